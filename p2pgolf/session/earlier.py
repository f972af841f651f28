"""How versions 1 and 2 differ. Their records are still read, and their paused games finished.

In both, a seat stops playing when its computer goes.
"""

from collections.abc import Collection, Mapping, Sequence

from p2pgolf.rules.events import Event, Leaving, StoodIn, Withdrew
from p2pgolf.session.game import Game
from p2pgolf.session.steps import ScorecardStep
from p2pgolf.wire.bodies import ReadyOrLeaving
from p2pgolf.wire.frames import Request
from p2pgolf.wire.legs import Knock
from p2pgolf.wire.table import Holder

KEEP_MY_SEAT = bytes(32)  # In version 2, it takes the place of the head in a `leave now`.


class Version1Game(Game):
    """A game among fixed players. The host's bots go with it."""

    seats_play_on = False

    def reason_for(self, request: Request) -> Leaving:
        return "resigned" if request.peer == request.drop else "no answer"

    def departure_of(self, peer: int, reason: Leaving) -> list[Withdrew | StoodIn]:
        return [Withdrew(seat, reason) for seat in self.table.seats_of(peer)]

    def _take_out(self, peer: int, reason: Leaving) -> None:
        self.match.withdraw(self.table.seats_of(peer), reason)
        self.roster = tuple(other for other in self.roster if other != peer)


class Version2Game(Version1Game):
    """A leg in which a leaver's seats wait for the next leg, and a bot keeps them there."""

    _waiting_bots: frozenset[int] = frozenset()  # Their host has left in mid-hole.

    def reason_for(self, request: Request) -> Leaving:
        reason = super().reason_for(request)
        return "left" if reason == "resigned" and request.head == KEEP_MY_SEAT else reason

    def _take_out(self, peer: int, reason: Leaving) -> None:
        if reason == "left" or peer in self.leavers:
            self._kept_seats |= set(self.table.people_of(peer))
            self._waiting_bots |= set(self.table.seats_of(peer)) & set(self.table.bots)
        super()._take_out(peer, reason)
        if not self.stayers:
            self.leavers, self.seat_step_due = (
                (),
                False,
            )  # Those who meant to leave are asked again.

    def next_holder(self, seat: int, going_on: Collection[int], emptied: Collection[int]) -> Holder:
        playing = seat in self.match.playing
        if seat in self.kept_seats | self._waiting_bots or (playing and seat in self.table.bots):
            return Holder.BOT
        return (
            Holder.PERSON if playing and self.table.seats[seat].peer in going_on else Holder.NOBODY
        )

    def admit(self, knocks: Sequence[Knock]) -> None:
        without_a_bot = (self.kept_seats | self._waiting_bots) - set(self.match.playing)
        self.entrants = tuple(knocks)
        self.at_break = bool(knocks or self.leavers or without_a_bot)


class ReadyOrLeavingStep(ScorecardStep[ReadyOrLeaving]):
    """Version 2's Ready: every peer says whether it goes on, wants to finish, or is leaving."""

    body = ReadyOrLeaving

    def complete(self, bodies: Mapping[int, ReadyOrLeaving]) -> list[Event]:
        game, staying = self.game, [body for body in bodies.values() if not body.leaving]
        if not staying:
            game.adjournments += 1  # Nobody is left to play, so the step is owed again.
        elif all(body.finish for body in staying):
            game.match.finish()
        else:
            game.leavers = tuple(peer for peer, body in bodies.items() if body.leaving)
            game.seat_step_due = True
        return []
