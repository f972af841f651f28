"""The evening's tally: who has won how many of the games played at one table."""

from collections.abc import Sequence
from dataclasses import dataclass

from p2pgolf.reports.phrases import counted
from p2pgolf.session.events import Ended


@dataclass(frozen=True)
class Tally:
    """Wins over a game and its rematches. People are matched by name, and a shared win counts."""

    games: int = 0
    wins: tuple[tuple[str, int], ...] = ()  # of everyone who has finished a game, most first

    def after(self, ended: Ended, players: Sequence[str]) -> "Tally":
        """The tally with one more game."""
        wins = dict(self.wins)
        for seat, (name, total) in enumerate(zip(players, ended.totals, strict=False)):
            if total is not None:
                wins[name] = wins.get(name, 0) + (seat in ended.winners)
        return Tally(self.games + 1, tuple(sorted(wins.items(), key=lambda entry: -entry[1])))

    def __str__(self) -> str:
        wins = ", ".join(f"{name} {count}" for name, count in self.wins)
        return f"Wins after {counted(self.games, 'game')}: {wins}."
