"""Carries out what the player types during a game."""

from contextlib import suppress
from functools import partial

import trio

from p2pgolf import bots
from p2pgolf.node.command_queue import Input
from p2pgolf.node.commands import (
    Admit,
    Away,
    Back,
    BadCommand,
    Command,
    Drop,
    EndOfInput,
    Kick,
    Look,
    Rematch,
    Say,
    Word,
    seat_named,
)
from p2pgolf.node.context import NodeContext
from p2pgolf.node.events import Hinted, Queried
from p2pgolf.node.game.attendance import Attendance
from p2pgolf.node.game.controllers import Controllers, PersonController
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.rules.decisions import Decision, decision_due, discards_that_flip
from p2pgolf.rules.moves import IllegalMove, Move


class CommandHandler:
    """Takes commands from the queue as they come due, and moves on from scorecards.

    Our bots move first, then commands are carried out, and the next hole comes last. So a
    script meets the same table on every run.
    """

    def __init__(
        self,
        context: NodeContext,
        runner: SessionRunner,
        controllers: Controllers,
        attendance: Attendance,
    ) -> None:
        self._context, self._policy, self._queue = context, context.policy, context.commands
        self._runner, self._session, self._recorder = runner, runner.session, runner.recorder
        self._controllers, self._attendance = controllers, attendance
        self._resigning = False
        # What the player has asked for, which the game loop acts on.
        self.quit = self.abandoning = False
        self.rematch: Rematch | None = None

    @property
    def done(self) -> bool:
        """Whether the game is over for us, and we will not stay to play in it again."""
        session, chain = self._session, self._runner.chain
        if self._attendance.follows and session.withdrawn == "resigned" and not session.over:
            return False
        if self._recorder.result is None or not (chain and session.may_play_again):
            return self._recorder.result is not None
        waits_for_a_seat = self._policy.stays_when_paused or chain.admission.wanted
        return session.withdrawn is not None and not waits_for_a_seat

    @property
    def idle(self) -> bool:
        """Whether no command is due, and none has ended the game."""
        return not (self.quit or self.abandoning or self._due_command())

    async def run(self) -> None:
        def ready() -> object:
            return self._due_command() and self._controllers.bot_to_move is None

        while not (self.quit or self.abandoning):
            async with self._context.monitor.hold(ready):
                if command := self._due_command():
                    self._queue.remove(command)
                    await self._handle_or_reject(command)

    async def leave_scorecards(self) -> None:
        """Goes on to each next hole unasked, if nobody at this keyboard is to type `next`."""
        monitor, session, controllers = self._context.monitor, self._session, self._controllers

        def unasked() -> bool:
            return session.between_holes and not (self._at_scorecard or controllers.leaving)

        while True:
            await monitor.wait_until(unasked)
            await trio.sleep(controllers.pause(self._context.timing.at_scorecard))
            async with monitor.hold(lambda: self.idle):
                if unasked():
                    await self._runner.call(session.go_on)

    def take_scripted_again(self) -> None:
        """A script's game ends the program, unless `again` is the next thing in it."""
        first = self._queue.peek(lambda _: False)
        if self._policy.commands_wait and (first is Word.AGAIN or isinstance(first, Rematch)):
            self._queue.remove(first)
            self.rematch = first if isinstance(first, Rematch) else Rematch()

    def refuse_early_moves(self) -> None:
        """A move typed before the table asked for it was chosen without seeing the table."""
        if not self._policy.commands_wait:
            for move in self._queue.remove_all(lambda command: isinstance(command, Move)):
                self._reject(IllegalMove(f'"{move}" was typed before your turn'))

    # When a command is due.

    def _due_command(self) -> Input | None:
        return self._queue.peek(self._waits, self._overtakes)

    @property
    def _asked(self) -> bool:
        return self._controllers.asked is not None

    @property
    def _at_scorecard(self) -> bool:
        waits = self._policy.waits_at_scorecard and self._session.between_holes
        return waits and self._controllers.attended

    @property
    def _offered_continue(self) -> bool:
        chain = self._runner.chain
        return chain is not None and chain.can_continue and not chain.continuing

    def _waits(self, command: Input) -> bool:
        scripted, session, chain = self._policy.commands_wait, self._session, self._runner.chain
        if self.done:  # Whatever is left in a script must not keep the ending from the others.
            return scripted
        if isinstance(command, EndOfInput):
            needs_input = self._asked or self._at_scorecard or self._offered_continue
            return self._resigning or not needs_input
        if not scripted:
            return False
        match command:
            case _ if isinstance(command, Move) or command is Word.HINT:
                will_sit = bool(session.people or (chain and chain.admission.wanted))
                return will_sit and not self._policy.bot_plays_our_seat and not self._asked
            case Word.AGAIN | Rematch():
                return not self._asked
            case Word.SCORES | Word.FINISH | Look():
                return not self._recorder.hole
            case Word.RESIGN | Word.LEAVE | Word.LEAVE_NOW | Away() | Say():
                return self._recorder.started is None
            case Word.QUIT:
                return self._resigning or self._controllers.leaving
            case Word.ABANDON | Word.CONTINUE | Admit():
                return not (self._asked or self._overtakes(command))
        return False

    def _overtakes(self, command: Input) -> bool:
        """Whether a command may pass a scripted move, which might otherwise wait for ever."""
        session = self._session
        match None if self.done else command:
            case Word.ABANDON:
                return session.stalled
            case Word.CONTINUE:
                return session.can_continue
            case Word.QUIT | EndOfInput():
                return self._offered_continue
            case Back():
                return bool(self._controllers.away)
            case Admit() as admit:
                return self._attendance.is_knocking(admit)
            case Drop(name):
                with suppress(BadCommand):
                    return seat_named(name, session.table.names) in session.overdue
        return False

    # What a command does.

    async def _handle_or_reject(self, command: Input) -> None:
        try:
            if isinstance(command, BadCommand):
                raise command
            await self._handle(command)
        except (BadCommand, IllegalMove) as why:
            self._reject(why)
            if (seat := self._controllers.asked) is not None:
                self._controllers.person.ask(seat)

    async def _handle(self, command: Command) -> None:
        """The commands that someone with no seat can give too."""
        session = self._session
        match command:
            case Word.QUIT | EndOfInput():
                self.quit = True
            case Word.HELP | Word.SCORES | Look():
                self._context.tell(Queried(command), self._runner.view)
            case Word.START | Word.BOT | Kick():
                raise IllegalMove("the seats were settled when the game started")
            case Word.AGAIN | Rematch():
                if not self.done:
                    raise IllegalMove("a rematch has to wait until this game is over")
                self.rematch = command if isinstance(command, Rematch) else Rematch()
            case Say(text) if not session.people or (self._runner.chain and session.withdrawn):
                await self._attendance.remark(text)
            case Say(text):
                await self._runner.call(partial(session.say, text))
            case Back() if not self.done:
                self._attendance.back(command)
            case Word.ABANDON if self._recorder.journalled and not self.done:
                if not session.stalled:
                    raise IllegalMove("only a paused game can be abandoned; resign gives up a seat")
                self.abandoning = True
            case Word.CONTINUE if (session.people or session.can_continue) and not self.done:
                await self._attendance.play_on()
            case _ if session.seat is None:
                raise IllegalMove("you are only watching")
            case _ if self.done:
                raise IllegalMove("the game is over")
            case _:
                await self._handle_in_play(command, session.seat)

    async def _handle_in_play(self, command: Command, seat: int) -> None:
        """The commands that need a seat in a game that is still going on."""
        session, call, controller = self._session, self._runner.call, self._controllers.of(seat)
        match command:
            case Word.HINT:
                if not (view := session.view(seat)).legal:
                    raise IllegalMove("there is nothing to hint at until your move is due")
                self._context.tell(Hinted(*await trio.to_thread.run_sync(bots.hint, view)), view)
            case Word.NEXT:
                if self._policy.bots_pause:  # Otherwise holes follow each other unasked.
                    await call(session.go_on)
            case Word.FINISH:
                await call(session.finish)
            case Word.RESIGN:
                await call(session.resign)
                self._resigning, self._attendance.follows = True, False
                if session.unreachable and not self.done:
                    advice = "A resignation needs a majority to hear it. You can wait, or quit."
                    self._context.notice(advice, self._runner.view)
            case Drop(name):
                await call(partial(session.drop, seat_named(name, session.table.names)))
            case Admit():
                await self._attendance.admit(command)
            case Away():
                self._attendance.away(command)
            case Word.LEAVE | Word.LEAVE_NOW:
                await self._attendance.leave(command)
            case _:
                assert isinstance(command, Move), f"nothing handles {command}"
                if not isinstance(controller, PersonController):
                    raise IllegalMove("a bot is playing this seat")
                await controller.play(seat, command)

    def _reject(self, why: Exception) -> None:
        self._context.reject(why, self._allowed(), self._runner.view)

    def _allowed(self) -> str:
        """What follows "You can" in the answer to a refused command."""
        view = self._runner.view
        if self.done:
            return "type again, or quit"
        if self._offered_continue:
            return "type continue, or quit"
        if self._controllers.away and not self._controllers.attended:
            return "type back, or quit"
        if self._at_scorecard:
            return "type next, or finish"
        if self._session.withdrawn and self._runner.chain:
            return "type back, look, scores or quit"
        if not self._session.people:
            return "type look, scores or quit"
        match decision_due(view) if self._asked else None:
            case Decision.FLIP:
                return "flip two slots, like flip 1 4"
            case Decision.DRAW_OR_TAKE:
                return "draw, or take the discard into a slot, like take 3"
            case Decision.PLACE_OR_DISCARD:
                flips = discards_that_flip(view)
                also = f" ({flips[0]} also turns that slot up)" if flips else ""
                return f"place the card in a slot, like place 3, or discard it{also}"
        return "wait, or type look, scores, say TEXT or quit"
