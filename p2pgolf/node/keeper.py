"""Puts a game on disk as it goes: the journal, and at the end the record and the history."""

from datetime import datetime
from pathlib import Path

from p2pgolf.node.desk import Desk
from p2pgolf.node.events import Notice
from p2pgolf.rules.events import Dealt
from p2pgolf.session.events import Cheated, Ended, Started, Update
from p2pgolf.session.outbox import Entry, Outcome
from p2pgolf.session.session import Session
from p2pgolf.store.files import StoreError, write_atomically
from p2pgolf.store.home import PastGame, Result
from p2pgolf.store.journal import Journal


class Keeper:
    """A watcher has nothing to resume, and so no journal."""

    def __init__(self, desk: Desk, id: str, key: bytes, journal: Journal | None) -> None:
        self._home, self._copy = desk.home, desk.options.record
        self._record = desk.home.record_path(id)
        self._key, self._journal = key, journal
        self._unsaved: list[Entry] = []
        self.started: Started | None = None
        self.hole = 0  # the last one dealt
        self.result: Result | None = None  # set once the game is over for this seat
        self.filed: PastGame | None = None  # its entry in the history, once it has one

    def keep(self, session: Session, batch: Outcome) -> list[Update]:
        """Saves one batch, and gives its updates back with the record's name filled in."""
        self._unsaved += batch.save
        # The others' frames can wait for our next one, as a crash would only fetch them again.
        if batch.send or session.over or any(entry.durable for entry in batch.save):
            if self._journal:
                self._journal.save(self._unsaved)
            self._unsaved = []
        updates = batch.updates
        for event, _ in updates:
            match event:
                case Started(code=code):
                    self.started = event
                    self._relabel(code=code)
                case Dealt(hole=hole):
                    self.hole = hole
                    self._relabel(hole=hole)
        if not batch.ended and (self.result or not session.withdrawn):
            return updates
        record, notices = self.write_record(session)
        last = [session.ending(str(record))] if batch.ended else []
        ending = last[0].event if last else None
        self.result = "cheat" if isinstance(ending, Cheated) else session.withdrawn or "complete"
        self._add_to_history(session, self.result, ending)
        self._relabel(ended=True)
        return notices + updates + last

    def abandon(self, session: Session) -> list[Update]:
        """Files the game as it stands, and returns any notice about the record.

        A game that is already over for this seat keeps its result. One that never started has
        no valid record, so nothing is filed and `filed` stays None. The caller then stops using
        the session and deletes the journal.
        """
        notices = self.write_record(session)[1] if self.started else []
        if self.result is None:
            # A resignation stands even if nobody was left to agree on it.
            self.result = "resigned" if session.replica.withdrawal.resigning else "abandoned"
            self._add_to_history(session, self.result, None)
        return notices

    def write_record(self, session: Session) -> tuple[Path, list[Update]]:
        """If `--record` has become unwritable, the copy in the home has to do."""
        data = session.record()
        write_atomically(self._record, data)
        try:
            if self._copy:
                write_atomically(self._copy, data)
        except StoreError as error:
            notice = Notice(f"{error} The record is in {self._record}.")
            return self._record, [Update(notice, session.view(session.seat))]
        return self._copy or self._record, []

    def _relabel(self, **changes: object) -> None:
        if self._journal:
            self._journal.update_summary(**changes)

    def _add_to_history(self, session: Session, result: Result, ending: object) -> None:
        started, view = self.started, session.view(session.seat)
        if started:
            game = PastGame(
                game=started.game,
                when=datetime.now(),
                players=started.players,
                bots=started.bots,
                seat=started.seat,
                key=self._key if self._journal else None,
                rules=started.rules,
                scorecard=view.scorecard,
                totals=view.totals,
                winners=ending.winners if isinstance(ending, Ended) else (),
                result=result,
                seeded=bool(self._journal and self._journal.summary.seeded),
                record=self._record,
            )
            self._home.add_to_history(game)
            self.filed = game
