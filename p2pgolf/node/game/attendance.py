"""Carries out the commands by which people come and go during a game."""

from functools import partial

import trio

from p2pgolf.node.commands import Admit, Away, Back, BadCommand, Word, seat_named
from p2pgolf.node.context import NodeContext
from p2pgolf.node.game.controllers import Controllers
from p2pgolf.node.game.runner import SessionRunner
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.legs.chain import ChainSession

_NOBODY_ANSWERS = (
    "Nobody answers, so the game may have ended since you left. If it has, abandon files your "
    "holes, and p2pgolf replay opens another player's record."
)


class Attendance:
    """`away` works at any table. Version 1 has none of the rest. Hold the node's monitor."""

    def __init__(
        self, context: NodeContext, runner: SessionRunner, controllers: Controllers, may_sit: bool
    ) -> None:
        self._context, self._runner, self._controllers = context, runner, controllers
        self._session = runner.session
        self._may_sit = may_sit  # False for a watcher, who has no journal to keep a seat in.
        self.follows = False  # We resigned before this run, and have resumed to hear the end.

    @property
    def _chain(self) -> ChainSession:
        if not isinstance(self._session, ChainSession):
            raise IllegalMove("the seats at this table are fixed, as it plays protocol 1")
        return self._session

    def ask_for_seat(self, bot: str | None = None) -> None:
        options = self._context.options
        self._chain.ask_for_seat((options.name, *options.companions), bot)

    def come_back(self, bot: str | None) -> None:
        """After a resume, asks for a seat if we turn out to have none, unless we gave it up."""
        if chain := self._runner.chain:
            self.follows = chain.has_resigned
            if not self.follows:
                self.ask_for_seat(bot)

    def is_knocking(self, command: Admit) -> bool:
        try:
            self._knocker(command.name)
        except (BadCommand, IllegalMove):
            return False
        return True

    async def admit(self, command: Admit) -> None:
        await self._runner.call(partial(self._chain.admit, self._knocker(command.name)))

    def away(self, command: Away) -> None:
        if self._context.policy.bot_plays_our_seat:
            raise IllegalMove("a bot is playing this seat already")
        session, controllers = self._session, self._controllers
        if len(session.people) > 1 and not command.name:
            names = ", ".join(session.table.names[seat] for seat in session.people)
            raise BadCommand(f"say which of these is stepping away: {names}")
        controllers.set_away(controllers.away | self._people(command.name), controllers.leaving)

    def back(self, command: Back) -> None:
        session, controllers = self._session, self._controllers
        seated = session.people and not session.withdrawn
        if seated and not controllers.away:
            raise IllegalMove("nobody at this keyboard is away")
        if not self._may_sit:
            raise IllegalMove("you are only watching; p2pgolf join asks for a seat")
        people = self._people(command.name) if seated else controllers.away
        if controllers.leaving or not seated:
            self.ask_for_seat()
        controllers.set_away(controllers.away - people)

    async def leave(self, command: Word) -> None:
        chain = self._chain
        people, at_once = frozenset(chain.people), command is Word.LEAVE_NOW
        await self._runner.call(chain.leave_now if at_once else chain.leave)
        self._controllers.set_away(people, leaving=True, at_once=at_once)
        if at_once and chain.unreachable and not chain.has_left:
            advice = "Leaving needs a majority to hear it. You can wait, or quit."
            self._context.notice(advice, self._runner.view)

    async def advise_if_nobody_answers(self) -> None:
        """Tells someone who is out of the game that the others may have finished it meanwhile."""
        session = self._session
        await trio.sleep(self._context.timing.returning)
        async with self._context.monitor.hold():
            is_out = session.withdrawn and not (self._controllers.leaving or session.over)
            if is_out and not session.presence.links:
                self._context.notice(_NOBODY_ANSWERS, self._runner.view)

    async def play_on(self) -> None:
        await self._runner.call(self._chain.play_on)

    async def remark(self, text: str) -> None:
        if not isinstance(self._session, ChainSession):
            raise IllegalMove("you are only watching")
        await self._runner.call(partial(self._session.remark, self._context.options.name, text))

    def _people(self, name: str) -> frozenset[int]:
        """The seat of the person at this keyboard with this name; with none, all of theirs."""
        people, names = self._session.people, self._session.table.names
        if not name:
            return frozenset(people)
        if (seat := seat_named(name, names)) not in people:
            raise IllegalMove(f"{names[seat]} does not play at this keyboard")
        return frozenset([seat])

    def _knocker(self, name: str) -> bytes:
        admission = self._chain.admission
        waiting = admission.needing_votes
        if not name:  # Those whom we have voted for already are meant only if nobody else knocks.
            unanswered = waiting.keys() - admission.admitted.keys()
            waiting = {key: names for key, names in waiting.items() if key in unanswered} or waiting
        people = [(key, person) for key, names in waiting.items() for person in names]
        if not people:
            raise IllegalMove("nobody is asking for a seat")
        if not name and len(waiting) == 1:
            return people[0][0]
        names = tuple(person for _, person in people)
        try:
            return people[seat_named(name, names)][0]
        except BadCommand:
            raise BadCommand(f"say which of these to admit: {', '.join(names)}") from None
