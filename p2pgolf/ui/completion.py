"""Completes commands as they are typed."""

from collections.abc import Iterable

from p2pgolf.node.commands import COMMANDS, PLAIN_COMMANDS
from p2pgolf.rules.moves import VERBS
from p2pgolf.ui.state import TableState

_TAKE_A_NAME = [usage.word for usage in COMMANDS if "NAME" in usage.arguments]


def table_commands(table: TableState, typed: str) -> list[str]:
    """The commands to offer: single words at first, and whole lines once a space is typed.

    No move is offered unless it is legal now.
    """
    moves = [str(move) for move in table.legal]
    if " " in typed:
        named = [f"{verb} {name}" for verb in _TAKE_A_NAME for name in _names_after(verb, table)]
        return [*moves, *named, "leave now"]
    not_due = set(VERBS.values()) - {move.split()[0] for move in moves}
    return [word + " " * bool(more) for word, more, _ in COMMANDS if word not in not_due]


def plain_table_commands(table: TableState, typed: str) -> list[str]:
    """`table_commands`, and those that only plain mode has."""
    return [*table_commands(table, typed), *(usage.word for usage in PLAIN_COMMANDS)]


def _names_after(verb: str, table: TableState) -> Iterable[str]:
    if verb == "admit":
        return (knock.names[0] for knock in table.knocks)
    if verb in ("away", "back"):
        return (table.players[seat] for seat in table.seats)
    if verb == "look":
        return (*table.players, *["me"] * (not table.watching), "discard")
    return table.players


def starting_with(typed: str, lines: Iterable[str]) -> list[str]:
    """The lines that begin with what has been typed, in either case."""
    return [line for line in lines if line.casefold().startswith(typed.casefold())]
