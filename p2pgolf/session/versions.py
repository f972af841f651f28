"""The table versions that this copy plays. A table's version picks what is owed and what is valid.

A released version is never changed or removed, because its records and saved games must open.
`Version` and `Game` are the newest, and each earlier one overrides what differed. In versions 1
and 2, a seat stops playing when its computer goes.
"""

from collections.abc import Collection, Mapping, Sequence

from p2pgolf.rules.events import Event, Leaving, StoodIn, Withdrew
from p2pgolf.session.game import Game, Past
from p2pgolf.session.steps import AnyStep, ReadyStep, ScorecardStep, next_step
from p2pgolf.wire.bodies import ReadyOrLeaving
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Request
from p2pgolf.wire.legs import Knock
from p2pgolf.wire.table import Holder, LegTable, Table, Version2Table, Version3Table

KEEP_MY_SEAT = bytes(32)  # In version 2, it takes the place of the head in a `leave now`.


class Version1Game(Game):
    """A game among fixed players. The host's bots go with it."""

    seats_play_on = False

    def reason_for(self, request: Request) -> Leaving:
        return "resigned" if request.is_own else "no answer"

    def departure_of(self, peer: int, reason: Leaving) -> list[Withdrew | StoodIn]:
        return [Withdrew(seat, reason) for seat in self.table.seats_of(peer)]

    def _take_out(self, peer: int, reason: Leaving) -> None:
        self.match.withdraw(self.table.seats_of(peer), reason)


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
        if set(self.stayers) <= {peer}:
            # Nobody else would stay, so those who meant to leave are asked again.
            self.leavers = ()
            self.seat_step_due = False

    def next_holder(self, seat: int, going_on: Collection[int], emptied: Collection[int]) -> Holder:
        playing = seat in self.match.playing
        if seat in self.kept_seats | self._waiting_bots or (playing and seat in self.table.bots):
            return Holder.BOT
        if playing and self.table.seats[seat].peer in going_on:
            return Holder.PERSON
        return Holder.NOBODY

    def admit(self, knocks: Sequence[Knock]) -> None:
        without_a_bot = (self.kept_seats | self._waiting_bots) - set(self.match.playing)
        self.entrants = tuple(knocks)
        self.at_break = bool(knocks or self.leavers or without_a_bot)


class ReadyOrLeavingStep(ScorecardStep[ReadyOrLeaving]):
    """Version 2's Ready: every peer says whether it goes on, wants to finish, or is leaving."""

    body = ReadyOrLeaving

    def complete(self, bodies: Mapping[int, ReadyOrLeaving]) -> list[Event]:
        game = self.game
        staying = [body for body in bodies.values() if not body.leaving]
        if not staying:
            game.adjournments += 1  # Nobody is left to play, so the step is owed again.
        elif all(body.finish for body in staying):
            game.match.finish()
        else:
            game.leavers = tuple(peer for peer, body in bodies.items() if body.leaving)
            game.seat_step_due = True
        return []


class Version:
    """A chain of legs, in which computers come and go while their seats play on."""

    number = 3
    layout: type[Table] = Version3Table
    game: type[Game] = Game
    ready_step: type[AnyStep] = ReadyStep

    def check_table(self, table: Table, past: Past | None = None) -> None:
        """A later leg's table has been checked against its `past` by `Log.past_for`."""
        if type(table) is not self.layout:
            raise Malformed(f"the table is not laid out as protocol {table.version} requires")
        table.check()
        if isinstance(table, LegTable) and past is None:
            follows = table.previous is not None or table.goes_on_without_some
            if follows or not set(table.holders) <= {Holder.PERSON, Holder.BOT}:
                raise Malformed("a game's first table has an empty seat, or follows another")

    def next_step(self, game: Game, number: int, head: bytes) -> AnyStep | None:
        return next_step(game, number, head, self.ready_step)

    def allows_withdrawal(self, game: Game) -> bool:
        """Not until the table is signed, so that every key in a record has signed it."""
        return game.signed

    def head_for_leaving(self, game: Game, heads: Sequence[bytes]) -> bytes:
        """What a request to leave names, so that nobody can move it back past a scored hole."""
        return game.scored_here[-1] if game.scored_here else heads[1]

    def steps_before_proof(self, proof_step: int, checkpoint: int) -> int:
        """How many steps a record keeps. A proof about an earlier step undoes no scored hole."""
        return max(proof_step, checkpoint)


class Version2(Version):
    """A chain of legs, between which seats can change hands."""

    number = 2
    layout = Version2Table
    game = Version2Game
    ready_step = ReadyOrLeavingStep

    def head_for_leaving(self, game: Game, heads: Sequence[bytes]) -> bytes:
        return KEEP_MY_SEAT


class Version1(Version):
    """One game among fixed players."""

    number = 1
    layout = Table
    game = Version1Game

    def allows_withdrawal(self, game: Game) -> bool:
        return True

    def steps_before_proof(self, proof_step: int, checkpoint: int) -> int:
        return proof_step


VERSIONS = {version.number: version for version in [Version1(), Version2(), Version()]}


def checked_version(table: Table, past: Past | None = None) -> Version:
    """The version that judges this table's game. Raises Malformed unless the table is valid."""
    if table.version not in VERSIONS:
        newest = max(VERSIONS)
        raise Malformed(
            f"the table speaks protocol {table.version}; this copy speaks 1 to {newest}"
        )
    version = VERSIONS[table.version]
    version.check_table(table, past)
    return version
