"""Puts a game on disk as it goes: the journal, and at the end the record and the history."""

from datetime import datetime
from pathlib import Path

from p2pgolf.node.events import Notice
from p2pgolf.rules.events import Dealt
from p2pgolf.session.events import SeatsChanged, Started, Update
from p2pgolf.session.outbox import Entry, Outcome
from p2pgolf.session.session import Session
from p2pgolf.store.files import StoreError, write_atomically
from p2pgolf.store.home import Home, PastGame, Result
from p2pgolf.store.journal import Journal


class GameRecorder:
    """Saves one game. Every method but `take` waits for the disk, so call it on a worker thread.

    A watcher has nothing to resume, and so no journal. `copy` is the file that `--record` names.
    """

    def __init__(
        self, session: Session, home: Home, journal: Journal | None, copy: Path | None
    ) -> None:
        self._session, self._home, self._journal, self._copy = session, home, journal, copy
        id = journal.path.stem if journal else home.new_id(session.log.game.id)
        self._record = home.record_path(id)
        self.journalled = journal is not None
        self._unsaved: list[Entry] = []
        self._summary: dict[str, object] = {}  # Changes to the journal's summary, not yet saved.
        self.started: Started | None = None
        self.hole = 0  # The last one dealt.
        self.result: Result | None = None  # It is set once the game is over for this seat.
        self.filed: PastGame | None = None  # The game's entry in the history, once it has one.

    def take(self, outcome: Outcome) -> bool:
        """Notes an outcome in memory. True if it must go through `write` before it is sent."""
        if self._journal:
            self._unsaved += outcome.save
        for event, _ in outcome.updates:
            if isinstance(event, Started):
                self.started, self._summary["code"] = event, event.code
            elif isinstance(event, Dealt):
                self.hole = self._summary["hole"] = event.hole
            elif isinstance(event, SeatsChanged) and (seat := self._our_seat()) is not None:
                self._summary |= {"players": self._session.table.names, "seat": seat}
        # The others' frames can wait for our next one, as a crash would only fetch them again.
        pressing = outcome.send or self._session.over or any(it.durable for it in outcome.save)
        ends = outcome.ended or self._result_now() != self.result
        return bool((self._unsaved and pressing) or self._summary or ends)

    def write(self, outcome: Outcome) -> list[Update]:
        """Saves all that has been taken. Returns the outcome's updates, with any ending."""
        session, journal, updates = self._session, self._journal, outcome.updates
        if journal:
            journal.save(self._unsaved)
            self._unsaved = []
        result = self._result_now()
        if result is None and self.result:
            self.result, self._summary["ended"] = None, False
        elif result and (outcome.ended or result != self.result):
            record, notices = self.write_record()
            updates = notices + updates + ([session.ending(str(record))] if outcome.ended else [])
            self._file(result)
            self._summary["ended"] = not session.may_play_again
        if journal and self._summary:
            journal.update_summary(**self._summary)
        self._summary = {}
        return updates

    def write_record(self) -> tuple[Path, list[Update]]:
        """The file that holds the game so far, and a notice if `--record` could not be written."""
        session, data = self._session, self._session.record()
        write_atomically(self._record, data)
        try:
            if self._copy:
                write_atomically(self._copy, data)
        except StoreError as error:
            notice = Notice(f"{error} The record is in {self._record}.")
            return self._record, [Update(notice, session.view(session.seat))]
        return self._copy or self._record, []

    def abandon(self) -> list[Update]:
        """Files the game as it stands and deletes the journal. Returns any notice.

        A game that is already over for this seat keeps its result. One that never started has
        no valid record, so nothing is filed and `filed` stays None.
        """
        notices = self.write_record()[1] if self.started else []
        if self.result is None:
            # A resignation stands even if nobody was left to agree on it.
            self._file("resigned" if self._session.replica.withdrawal.resigning else "abandoned")
        if self._journal:
            self._journal.delete()
        return notices

    def _result_now(self) -> Result | None:
        """In version 2 a result can be taken back: after a cheat, or when we are let in again."""
        session = self._session
        if session.replica.cheat:
            return "cheat"
        if (withdrawn := session.withdrawn) and withdrawn != "left":
            return withdrawn
        return "complete" if session.over else None

    def _our_seat(self) -> int | None:
        """The first seat that our key holds, or held last."""
        game, key = self._session.log.game, self._session.replica.identity.key
        return min((seat for seat, owner in game.owners.items() if owner == key), default=None)

    def _file(self, result: Result) -> None:
        session, journal, game = self._session, self._journal, self._session.log.game
        self.result, match = result, game.match
        if self.started:
            self.filed = PastGame(
                game=self.started.game,
                when=datetime.now(),
                players=game.table.names,
                bots=tuple(seat for seat in game.table.bots if seat not in game.kept_seats),
                seat=self._our_seat(),
                key=session.replica.identity.key if journal else None,
                rules=match.rules,
                scorecard=tuple(match.scorecard),
                totals=match.totals,
                winners=match.winners if session.over and result != "cheat" else (),
                result=result,
                seeded=bool(journal and journal.summary.seeded),
                record=self._record,
            )
            self._home.add_to_history(self.filed)
