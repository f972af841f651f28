"""One game at one peer, from the table's signing until it is safe to leave."""

import math
from enum import Enum, auto
from functools import partial

import trio

from p2pgolf.node.autoplay import Autoplay
from p2pgolf.node.desk import Desk, Sitting
from p2pgolf.node.engine import Engine
from p2pgolf.node.events import Abandoned, CaughtUp, Notice, Seated
from p2pgolf.node.keeper import Keeper
from p2pgolf.node.neighbours import Neighbours
from p2pgolf.node.plans import Status
from p2pgolf.node.player import Player
from p2pgolf.node.sleep import SleepDetector
from p2pgolf.rules.events import Withdrew
from p2pgolf.session.events import Asked, Cheated, Ended, Paused, Update
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session
from p2pgolf.store.files import DamagedFile
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.lobby import Again, Reseat

TICK_SECONDS = 0.5
SIGNING_SECONDS = 10.0  # how long a host waits for every guest to sign the table
WATCHER_SECONDS = 30.0
_STATUS = {
    "complete": Status.DONE,
    "resigned": Status.DONE,
    "cheat": Status.REFUSED,
    "no answer": Status.REFUSED,
}


class Sequel(Enum):
    """What follows a game that does not end the program."""

    REMATCH = auto()
    RESEATING = auto()  # a guest never signed the table
    REWATCHING = auto()  # the peer that we followed was dropped, and its steps with it


class Game:
    def __init__(self, desk: Desk, sitting: Sitting) -> None:
        table, identity, journal = sitting.table, sitting.identity, sitting.journal
        self._desk, self._options, self._sitting = desk, desk.options, sitting
        self._began = self._tick_at = trio.current_time()
        self._session = Session(table, identity, self._began, desk.options.patience)
        id = journal.path.stem if journal else desk.home.new_id(table.game)
        self._keeper = Keeper(desk, id, identity.key, journal)
        self._engine = Engine(self._session, self._keeper, sitting.net, self._show)
        self._player = Player(desk, self._engine, table.names)
        level = journal.summary.level if journal else desk.options.level
        self._autoplay = Autoplay(self._engine, desk.options, level, identity.secret)
        self._neighbours = (
            Neighbours(desk, self._engine, sitting, sitting.net) if sitting.net else None
        )
        self._sleep = SleepDetector()
        self._live = journal is not None and sitting.saved is None
        self._paused = self._withdrew = self._said_unconfirmed = False
        self._ended_at = math.inf

    async def run(self) -> Status | Sequel:
        await self._engine.do(self._start)
        if self._sitting.saved is not None and not self._keeper.started:
            table, seat = self._sitting.table, self._session.seat
            self._desk.tell(Seated(table.names, table.seats_of(0)[1:], seat))
        while (ending := self._ending()) is None:
            if not await self._step():
                await self._desk.inbox.wait(min(self._tick_at, self._autoplay.wakes_at))
        self._close(ending)
        return ending

    def _start(self) -> Outcome:
        try:
            return self._session.start(self._sitting.saved or ())
        except Malformed as fault:
            assert self._sitting.journal is not None
            raise DamagedFile(self._sitting.journal.path, str(fault)) from None

    async def _step(self) -> bool:
        """A little of each kind of work, so that none starves another. False if there was none."""
        engine, now = self._engine, trio.current_time()
        if self._neighbours and self._sleep.has_slept():
            self._neighbours.hang_up()
            await engine.do(self._session.woke)
        if self._neighbours and not engine.busy:
            self._neighbours.listen()
        ticks = now >= self._tick_at
        if ticks:
            self._tick_at = now + TICK_SECONDS
            engine.queue(partial(self._session.tick, now))
        if worked := engine.busy:
            await engine.work()
        if ticks and self._neighbours:
            self._neighbours.tick()
            await self._autoplay.drop_the_lost()
        # Bots come first and the next hole last, so a script meets the same table on every run.
        acted = (
            await self._autoplay.move() or await self._player.obey() or await self._autoplay.go_on()
        )
        return worked or acted

    def _show(self, updates: list[Update]) -> None:
        for update in updates:
            event = update.event
            if self._withdrew and not isinstance(event, Withdrew | Ended | Cheated | Notice):
                continue  # we stay only to be sure that the others know
            self._withdrew |= isinstance(event, Withdrew) and event.seat == self._session.seat
            if isinstance(event, Asked):
                if self._options.auto:
                    continue
                self._go_live()
                if update.view and not update.view.holding:
                    self._player.refuse_early_moves()
            self._paused |= isinstance(event, Paused)
            self._desk.show(update)
        if self._sitting.journal or (self._keeper.started and self._session.caught_up):
            self._go_live()

    def _go_live(self) -> None:
        if not self._live:
            self._live = True
            self._desk.tell(CaughtUp(), self._engine.view)

    def _ending(self) -> Status | Sequel | None:
        options, result, leaving = self._options, self._keeper.result, self._leaving
        if self._player.abandoning:
            return Status.DONE
        if result is None:
            if leaving or (self._paused and (options.auto or not options.paced)):
                return Status.UNFINISHED
            if self._session.strayed:
                return Sequel.REWATCHING
            return Sequel.RESEATING if self._is_stillborn() else None
        if leaving:
            return _STATUS[result]
        if self._lingering():
            return None
        if self._player.wants_again():
            return Sequel.REMATCH
        return None if options.paced and self._session.over else _STATUS[result]

    def _is_stillborn(self) -> bool:
        """The host decides, for it is the one peer that every guest had a link to."""
        if self._neighbours is None or self._keeper.hole:
            return False
        if not self._sitting.hosting:
            return self._neighbours.reseating
        waited = trio.current_time() - self._began
        unsigned = self._keeper.started is None and self._sitting.saved is None
        return unsigned and waited > min(SIGNING_SECONDS, self._options.patience * 0.8)

    @property
    def _leaving(self) -> bool:
        return self._desk.inbox.leaving or self._player.quit

    @property
    def _settled(self) -> bool:
        return self._session.settled or not (self._sitting.journal and self._neighbours)

    def _lingering(self) -> bool:
        """Stays for players who may lack the ending, and less long for watchers who do."""
        now, patience = trio.current_time(), self._options.patience
        self._ended_at = min(self._ended_at, now)
        waited = now - self._ended_at
        if self._settled:
            watched = self._session.over and self._session.watchers_behind
            return watched and waited < min(patience, WATCHER_SECONDS)
        if waited >= patience:
            self._say_unconfirmed()
        return waited < patience

    def _say_unconfirmed(self) -> None:
        if self._said_unconfirmed:
            return
        self._said_unconfirmed = True
        self._desk.notice(
            "The result is unconfirmed: not everyone has shown that they have it. "
            "Run p2pgolf resume while they do, to deliver it.",
            self._engine.view,
        )

    def _close(self, ending: Status | Sequel) -> None:
        journal, over = self._sitting.journal, self._keeper.result is not None
        if journal and self._player.abandoning:
            self._show(self._keeper.abandon(self._session))
            journal.delete()
            filed = self._keeper.filed
            self._desk.tell(Abandoned(str(filed.record) if filed else ""), self._engine.view)
            return
        if self._neighbours and ending is Sequel.REMATCH:
            self._neighbours.tell_all(Again())
        elif self._neighbours and ending is Sequel.RESEATING and self._sitting.hosting:
            self._neighbours.tell_all(Reseat())
        elif ending is Status.UNFINISHED:
            self._pause()
        if self._session.withdrawn and not self._session.over:
            # The withdrawal may have reached our log since the record was first written.
            self._show(self._keeper.write_record(self._session)[1])
        if over and not self._settled:
            self._say_unconfirmed()
        if journal and (ending is Sequel.RESEATING or (over and self._settled)):
            journal.delete()

    def _pause(self) -> None:
        if self._keeper.started:
            self._show(self._keeper.write_record(self._session)[1])
        if self._sitting.journal and self._leaving:
            self._desk.tell(Paused("you left the table"), self._engine.view)
