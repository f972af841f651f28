"""The table versions that this copy plays. A table's version picks what is owed and what is valid.

A released version is never changed or removed, because its records and saved games must open.
A new one subclasses the last, overrides what differs, and is added to `VERSIONS`.
"""

from p2pgolf.session import schedule
from p2pgolf.session.game import Game, Past
from p2pgolf.session.legs.steps import ReadyOrLeavingStep, SeatStep
from p2pgolf.session.steps import AnyStep, ReadyStep, SignStep
from p2pgolf.session.withdrawal.changes import check_change
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Change
from p2pgolf.wire.table import Holder, LegTable, Table


class Version1:
    """One game among fixed players."""

    number = 1

    def check_table(self, table: Table, past: Past | None = None) -> None:
        if isinstance(table, LegTable):
            raise Malformed(f"the table is not laid out as protocol {table.version} requires")
        table.check()

    def next_step(self, game: Game, number: int, head: bytes) -> AnyStep | None:
        return schedule.next_step(game, number, head, self._before_deal)

    def _before_deal(self, game: Game, head: bytes) -> AnyStep | None:
        return ReadyStep(game, head) if game.match.scorecard else None

    def allows_withdrawal(self, game: Game) -> bool:
        return True

    def steps_before_proof(self, proof_step: int, checkpoint: int) -> int:
        """How many steps a record keeps before a proof of cheating."""
        return proof_step

    def check_change(self, game: Game, change: Change, number: int) -> None:
        """Raises Malformed unless this change may be logged now, as the one with this number."""
        if game.match.over:
            raise Malformed("a withdrawal comes after the end of the game")
        if not self.allows_withdrawal(game):
            raise Malformed("a withdrawal comes before the table is signed")
        check_change(change, number, game.roster, game.signatures)


class Version2(Version1):
    """A chain of legs, between which seats can change hands."""

    number = 2

    def check_table(self, table: Table, past: Past | None = None) -> None:
        """A later leg's table has been checked against its `past` by `Log.past_for`."""
        if not isinstance(table, LegTable):
            raise Malformed(f"the table is not laid out as protocol {table.version} requires")
        table.check()
        follows = (table.previous, table.cheat, table.left_out) != (None, None, ())
        if past is None and (follows or Holder.NOBODY in table.holders):
            raise Malformed("a game's first table has an empty seat, or follows another")

    def next_step(self, game: Game, number: int, head: bytes) -> AnyStep | None:
        if not game.started:
            return SignStep(game, head)  # It is owed even if the leg has too few seats to play.
        if game.at_break:
            return None
        if game.leavers is not None and not game.match.over:
            return SeatStep(game, head)
        return super().next_step(game, number, head)

    def _before_deal(self, game: Game, head: bytes) -> AnyStep | None:
        due = len(game.match.scorecard) > game.seated_after
        return ReadyOrLeavingStep(game, head) if due else None

    def allows_withdrawal(self, game: Game) -> bool:
        """Not until the table is signed, so that every key in a record has signed it."""
        return game.signed

    def steps_before_proof(self, proof_step: int, checkpoint: int) -> int:
        """A proof about an earlier step undoes no scored hole."""
        return max(proof_step, checkpoint)


VERSIONS = {version.number: version for version in [Version1(), Version2()]}


def checked_version(table: Table, past: Past | None = None) -> Version1:
    """The version that judges this table's game. Raises Malformed unless the table is valid."""
    if table.version not in VERSIONS:
        known = " and ".join(map(str, VERSIONS))
        raise Malformed(f"the table speaks protocol {table.version}; this copy speaks {known}")
    version = VERSIONS[table.version]
    version.check_table(table, past)
    return version
