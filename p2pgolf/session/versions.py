"""The table versions that this copy plays. A table's version picks what is owed and what is valid.

A released version is never changed or removed, because its records and saved games must open.
A new one subclasses the last, overrides what differs, and is added to `VERSIONS`.
"""

from p2pgolf.session import schedule
from p2pgolf.session.game import Game
from p2pgolf.session.steps import AnyStep
from p2pgolf.session.withdrawal.changes import check_change
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Change
from p2pgolf.wire.table import Table


class Version1:
    """One game among fixed players."""

    number = 1

    def check_table(self, table: Table) -> None:
        table.check()

    def next_step(self, game: Game, number: int, head: bytes) -> AnyStep | None:
        return schedule.next_step(game, number, head)

    def check_change(self, game: Game, change: Change, number: int) -> None:
        """Raises Malformed unless this change may be logged now, as the one with this number."""
        if game.match.over:
            raise Malformed("a withdrawal comes after the end of the game")
        check_change(change, number, game.roster, game.signatures)


VERSIONS = {version.number: version for version in [Version1()]}


def checked_version(table: Table) -> Version1:
    """The version that judges this table's game. Raises Malformed unless the table is valid."""
    if table.version not in VERSIONS:
        known = " and ".join(map(str, VERSIONS))
        raise Malformed(f"the table speaks protocol {table.version}; this copy speaks {known}")
    version = VERSIONS[table.version]
    version.check_table(table)
    return version
