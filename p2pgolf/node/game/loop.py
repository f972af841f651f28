"""One game at one peer, from the table's signing until it is safe to leave."""

from enum import Enum, auto
from functools import partial

import trio

from p2pgolf.node.commands import Rematch
from p2pgolf.node.context import GameSetup, NodeContext
from p2pgolf.node.events import Abandoned, CaughtUp, LeftTable, Notice, Seated
from p2pgolf.node.game.attendance import Attendance
from p2pgolf.node.game.controllers import Controllers
from p2pgolf.node.game.handler import CommandHandler
from p2pgolf.node.game.recorder import GameRecorder
from p2pgolf.node.game.router import LinkRouter
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.node.plans import Status
from p2pgolf.node.saved import replay_journal
from p2pgolf.node.tasks import background
from p2pgolf.rules.events import StoodIn, Withdrew
from p2pgolf.session.events import Asked, Paused, SeatsChanged, Update
from p2pgolf.session.legs.chain import open_session
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session
from p2pgolf.store.journal import Journal
from p2pgolf.wire.lobby import Again, Reseat
from p2pgolf.wire.table import Holder

_EXIT_STATUS = {
    "complete": Status.DONE,
    "resigned": Status.DONE,
    "cheat": Status.REFUSED,
    "no answer": Status.REFUSED,
}


class NextStage(Enum):
    """What follows a game that does not end the program."""

    REMATCH = auto()
    SIT_AGAIN = auto()  # A guest never signed the table.
    WATCH_AGAIN = auto()  # The peer that we followed was dropped, and its last steps with it.


class GameLoop:
    """Runs a game's tasks: the clock, the links, the commands and each seat's controller."""

    def __init__(self, context: NodeContext, setup: GameSetup) -> None:
        options, journal, online = context.options, setup.journal, setup.online
        self._context, self._setup, self._until = context, setup, context.monitor.wait_until
        self._session = open_session(
            setup.table, setup.identity, trio.current_time(), options.patience
        )
        self._recorder = GameRecorder(self._session, context.home, journal, options.record)
        net = online.net if online else None
        self._runner = SessionRunner(self._session, self._recorder, net, self._show)
        self._controllers = Controllers(context, self._runner)
        self._attendance = Attendance(context, self._runner, self._controllers, journal is not None)
        self._handler = CommandHandler(context, self._runner, self._controllers, self._attendance)
        self._router = LinkRouter(context, self._runner, setup, online) if online else None
        seated = self._session.peer is not None
        self._live = seated and setup.saved is None  # Nothing is being repeated.
        self._paused = self._withdrew = self._said_unconfirmed = self._said_no_room = False

    @property
    def session(self) -> Session:
        return self._session

    @property
    def rematch(self) -> Rematch:
        """The terms that the player gave with `again`."""
        return self._handler.rematch or Rematch()

    @property
    def rematch_hosts(self) -> list[bytes]:
        return self._router.rematch_hosts if self._router else []

    async def run(self) -> Status | NextStage:
        jobs = [self._tick, self._handler.run, self._handler.leave_scorecards]
        jobs += [self._controllers.run_bots, self._controllers.drop_lost_peers]
        jobs += [self._controllers.tell_who_is_away]
        if self._router:
            await self._router.open()
            jobs += [self._router.run, self._attendance.advise_if_nobody_answers]
        await self._start()
        async with background(*jobs) as tasks:
            interruption = await self._play()
            ending = await self._after_the_result() if interruption is None else interruption
            # With the monitor held, no task is stopped between signing a message and saving it.
            async with self._context.monitor.hold():
                await self._close(ending)
                tasks.cancel_scope.cancel()
        return ending

    async def _start(self) -> None:
        session, setup = self._session, self._setup
        if setup.journal and setup.saved is not None:
            await self._runner.call(partial(self._replay, setup.journal, setup.saved))
            if not self._recorder.started:
                table = setup.table
                self._context.tell(Seated(table.names, table.bots, session.seat, session.people))
        else:
            if setup.journal and session.peer is None:
                self._attendance.ask_for_seat(setup.take)
            await self._runner.call(session.start)

    def _replay(self, journal: Journal, frames: list[bytes]) -> Outcome:
        outcome = replay_journal(self._session, journal, frames)
        self._attendance.come_back(self._setup.take)
        return outcome

    async def _tick(self) -> None:
        while True:
            async with self._context.monitor.hold():
                await self._runner.call(partial(self._session.tick, trio.current_time()))
                if self._router:
                    await self._router.tick()
                self._say_if_no_room()
            await trio.sleep(self._context.timing.tick)

    # What the view is shown.

    def _show(self, updates: list[Update]) -> None:
        if self._router:
            self._router.follow_seats()
        is_going = self._handler.done and not self._session.over
        for update in updates:
            event = update.event
            if self._withdrew and is_going and not isinstance(event, Withdrew | StoodIn | Notice):
                continue  # We stay only to be sure that the others know.
            if isinstance(event, Withdrew | StoodIn) and event.seat in self._session.people:
                self._withdrew = True
            elif isinstance(event, Paused):
                self._paused = not event.can_continue
            elif isinstance(event, SeatsChanged):
                self._paused = False
                self._withdrew &= not event.seats
            if isinstance(event, Asked):
                self._ask(event.seat)
            else:
                self._context.show(update)
        if self._setup.saved is not None or (self._recorder.started and self._session.caught_up):
            self._go_live()

    def _ask(self, seat: int) -> None:
        if self._controllers.asked == seat:
            self._go_live()
            if self._session.log.game.hole.held is None:
                self._handler.refuse_early_moves()
            self._controllers.person.ask(seat)

    def _go_live(self) -> None:
        if not self._live:
            self._live = True
            self._context.tell(CaughtUp(), self._runner.view)

    def _say_if_no_room(self) -> None:
        chain = self._runner.chain
        if chain and chain.admission.no_room and not self._said_no_room:
            self._said_no_room, table = True, chain.table
            game = chain.log.game
            free = [table.names[seat] for seat in table.bots if game.holder(seat) is Holder.BOT]
            cause = "That seat cannot be taken" if self._setup.take else "Every seat is taken"
            advice = f" You could join with --take {free[0]}." if free else ""
            self._context.notice(f"{cause}, so you are watching.{advice}", self._runner.view)

    # When the game is over for us.

    async def _play(self) -> Status | NextStage | None:
        """Waits for a result and returns None, unless the game is broken off without one."""
        recorder, setup = self._recorder, self._setup
        if self._router and setup.hosting and setup.saved is None:
            # The host decides, for it is the one peer that every guest had a link to.
            limit = min(self._context.timing.signing, self._context.options.patience * 0.8)
            with trio.move_on_after(limit) as signing:
                await self._until(lambda: recorder.started or self._interruption() is not None)
            if signing.cancelled_caught and not recorder.started:
                return NextStage.SIT_AGAIN
        async with self._context.monitor.hold(
            lambda: self._handler.done or self._interruption() is not None
        ):
            return None if self._handler.done else self._interruption()

    def _interruption(self) -> Status | NextStage | None:
        gives_up = self._paused and not self._context.policy.stays_when_paused
        if self._handler.abandoning:
            return Status.DONE
        if self._leaving and self._recorder.result and not self._continuing:
            return _EXIT_STATUS[self._recorder.result]
        if self._leaving or self._has_left or (gives_up and self._handler.idle):
            return Status.UNFINISHED
        if self._session.strayed:
            return NextStage.WATCH_AGAIN
        if self._router and self._router.reseating and not self._recorder.hole:
            return NextStage.SIT_AGAIN
        return None

    async def _after_the_result(self) -> Status | NextStage:
        """Stays for players who may lack the ending, less long for watchers, and for `again`."""
        session, handler, began = self._session, self._handler, trio.current_time()
        patience = self._context.options.patience
        with trio.move_on_after(patience):
            await self._until(lambda: self._leaving or self._settled)
        with trio.move_on_at(began + min(patience, self._context.timing.watchers)):
            await self._until(
                lambda: self._leaving or not (session.over and session.watchers_behind)
            )
        async with self._context.monitor.hold():
            if not self._settled:
                self._say_unconfirmed()
            elif self._controllers.leaving and session.log.finished:
                self._context.notice("You may shut this computer.", self._runner.view)
            handler.take_scripted_again()
            stays = self._context.policy.offers_rematch and session.over
        if stays:
            await self._until(lambda: self._leaving or handler.rematch)
        if handler.rematch and not self._leaving:
            return NextStage.REMATCH
        return _EXIT_STATUS[self._recorder.result or "complete"]

    @property
    def _leaving(self) -> bool:
        return self._context.commands.leaving or self._handler.quit

    @property
    def _has_left(self) -> bool:
        return self._runner.chain is not None and self._runner.chain.has_left

    @property
    def _continuing(self) -> bool:
        return self._runner.chain is not None and self._runner.chain.continuing

    @property
    def _keeps_key(self) -> bool:
        """Whether the journal may be needed again, to play or to hear how the game ends."""
        return self._continuing or (self._runner.chain is not None and not self._session.over)

    @property
    def _never_sat(self) -> bool:
        """Whether we asked for a seat at a game under way, and have signed no table of it."""
        chain = self._runner.chain
        if chain is None or chain.handover.ours:
            return False
        return self._setup.identity.key not in chain.log.game.keys

    @property
    def _settled(self) -> bool:
        session = self._session
        if not (self._setup.journal and self._router):
            return True
        # Those who finished the game without us need nothing from us.
        return session.settled or bool(session.log.finished and session.withdrawn)

    def _say_unconfirmed(self) -> None:
        if not self._said_unconfirmed:
            self._said_unconfirmed = True
            self._context.notice(
                "The result is unconfirmed: not everyone has shown that they have it. "
                "Run p2pgolf resume while they do, to deliver it.",
                self._runner.view,
            )

    async def _close(self, ending: Status | NextStage) -> None:
        session, recorder, journal = self._session, self._recorder, self._setup.journal
        if self._router:
            await self._router.tick()  # We may be the only link by which two others can meet.
        if self._handler.abandoning:
            self._show(await trio.to_thread.run_sync(recorder.abandon))
            record = str(recorder.filed.record) if recorder.filed else ""
            self._context.tell(Abandoned(record), self._runner.view)
            return
        if self._router and ending is NextStage.REMATCH:
            self._router.broadcast(Again())
        elif self._router and ending is NextStage.SIT_AGAIN and self._setup.hosting:
            self._router.broadcast(Reseat())
        # A withdrawal may have reached our log since its record was first written.
        paused, withdrawn = ending is Status.UNFINISHED, session.withdrawn and not session.over
        if (paused and recorder.started) or withdrawn:
            _, notices = await trio.to_thread.run_sync(recorder.write_record)
            self._show(notices)
        chain = self._runner.chain
        if paused and chain and (chain.has_left or (self._leaving and withdrawn)):
            self._context.tell(LeftTable(chain.game_waits_here), self._runner.view)
        elif paused and journal and self._leaving and not self._never_sat:
            self._context.tell(Paused("you left the table"), self._runner.view)
        finished = recorder.result and self._settled and not self._keeps_key
        if journal and (ending is NextStage.SIT_AGAIN or finished or self._never_sat):
            await trio.to_thread.run_sync(journal.delete)
        elif journal:
            out = bool(chain and withdrawn and recorder.result)
            ended = out or journal.summary.ended
            await trio.to_thread.run_sync(partial(journal.update_summary, ended=ended, out=out))
