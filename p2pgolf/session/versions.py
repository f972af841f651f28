"""The table versions that this copy plays. A table's version picks what is owed and what is valid.

A released version is never changed or removed, because its records and saved games must open.
`Version` is the newest, and each earlier one overrides what differed.
"""

from collections.abc import Sequence

from p2pgolf.session import schedule
from p2pgolf.session.earlier import KEEP_MY_SEAT, ReadyOrLeavingStep, Version1Game, Version2Game
from p2pgolf.session.game import Game, Past
from p2pgolf.session.legs.steps import LegSignStep, SeatStep
from p2pgolf.session.steps import AnyStep, ReadyStep
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.table import Holder, LegTable, Table, Version2Table, Version3Table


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
        if not game.started:
            return LegSignStep(game, head)  # It is owed even if the leg has too few seats to play.
        if game.at_break:
            return None
        if game.seat_step_due and not game.match.over:
            return SeatStep(game, head)
        return schedule.next_step(game, number, head, self.ready_step)

    def allows_withdrawal(self, game: Game) -> bool:
        """Not until the table is signed, so that every key in a record has signed it."""
        return game.signed

    def head_for_leaving(self, game: Game, heads: Sequence[bytes]) -> bytes:
        """What a request to leave names, so that nobody can move it back past a scored hole."""
        scored_here = game.scored[len(game.past.scored) if game.past else 0 :]
        return scored_here[-1] if scored_here else heads[1]

    def steps_before_proof(self, proof_step: int, checkpoint: int) -> int:
        """How many steps a record keeps. A proof about an earlier step undoes no scored hole."""
        return max(proof_step, checkpoint)


class Version2(Version):
    """A chain of legs, between which seats can change hands."""

    number, layout, game, ready_step = 2, Version2Table, Version2Game, ReadyOrLeavingStep

    def head_for_leaving(self, game: Game, heads: Sequence[bytes]) -> bytes:
        return KEEP_MY_SEAT


class Version1(Version):
    """One game among fixed players."""

    number, layout, game = 1, Table, Version1Game

    def next_step(self, game: Game, number: int, head: bytes) -> AnyStep | None:
        return schedule.next_step(game, number, head, self.ready_step)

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
