"""Says who held which seat when."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from p2pgolf.audit.seating import Participant, Role
from p2pgolf.reports.phrases import listed


def label(name: str, role: Role) -> str:
    """What to call a player, so that a stand-in is not taken for the person."""
    return f"{name}'s stand-in" if role == "stand-in" else name


def holes_in_words(holes: Sequence[int]) -> str:
    """Like "holes 1 to 3 and 7"."""
    parts: list[object] = []
    for _, run in groupby(enumerate(holes), lambda pair: pair[1] - pair[0]):
        numbers = [hole for _, hole in run]
        parts += [f"{numbers[0]} to {numbers[-1]}"] if len(numbers) > 2 else numbers
    return f"hole{'s' * (len(holes) > 1)} {listed(parts)}" if holes else "no whole hole"


def seat_by_seat(players: Iterable[Participant]) -> Iterator[str]:
    for seat, holders in groupby(players, lambda player: player.seat):
        yield f"Seat {seat}: {'; '.join(map(_holes_played, holders))}."


def _holes_played(player: Participant) -> str:
    name = label(player.name, player.role) + (" (a bot)" if player.bot else "")
    if not player.holes_left:
        return f"{name} played {holes_in_words(player.holes)}"
    began = f"began {holes_in_words(player.holes_left)}"
    if not player.holes:
        return f"{name} {began}"
    return f"{name} played {holes_in_words(player.holes)}, and {began}"


def holder_facts(players: Iterable[Participant]) -> list[dict[str, object]]:
    return [
        {"seat": it.seat, "name": it.name, "role": it.role, "holes": it.holes} for it in players
    ]
