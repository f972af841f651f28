"""Adds up many games by player: wins, scores, head-to-head, luck and play."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from p2pgolf.audit.review import PlayerReview, review
from p2pgolf.audit.seating import Participant, Role
from p2pgolf.audit.verdict import Follower, Verdict

PlayerKey = tuple[str, Role]  # The name is in folded case.


class PlayerResult(NamedTuple):
    """What one game gave one of its players."""

    name: str
    role: Role
    counts: bool  # Whether it is one of their games, as well as adding its holes.
    won: bool
    total: int | None  # None unless they have a seat's total at the end.
    holes: int  # The rest is over the holes that they played themselves.
    points: int
    luck: float
    cost: float

    @property
    def key(self) -> PlayerKey:
        return self.name.casefold(), self.role


class GameResult(NamedTuple):
    """All that the standings need of one record."""

    game: str
    status: str
    holes: int
    steps: int
    players: tuple[PlayerResult, ...]

    @property
    def progress(self) -> tuple[bool, int, int]:
        """Of several copies of a game, the one with the greatest progress is counted."""
        return self.status == "complete", self.holes, self.steps


def graded_result(record: bytes, *followers: Follower) -> GameResult:
    """Checks and grades a record. Raises BadRecord."""
    graded = review(record, *followers)
    return game_result(graded.verdict, graded.players)


def game_result(verdict: Verdict, grades: Sequence[PlayerReview] = ()) -> GameResult:
    """Without `grades`, which are slow to make, every luck and cost is 0."""
    by_player = {graded.player: graded for graded in grades}
    penalties = verdict.penalties

    def result(player: Participant) -> PlayerResult:
        seat, graded = player.seat, by_player.get(player)
        total = verdict.totals[seat] if player.has_result else None
        holes = [graded.in_hole(hole) for hole in player.holes] if graded else []
        # The record of one who resigns or is dropped may stop there, but the game was theirs.
        ended = verdict.status != "unfinished" or player.departure in ("resigned", "no answer")
        scores = (verdict.scorecard[hole - 1][seat] or 0 for hole in player.holes)
        return PlayerResult(
            player.name,
            player.role,
            counts=ended and (player.has_result or not player.bot),
            won=player.has_result and seat in verdict.winners,
            total=total,
            holes=len(player.holes),
            points=sum(scores) - sum(penalties.get((hole, seat), 0) for hole in player.holes),
            luck=sum(hole.luck for hole in holes),
            cost=sum(hole.cost for hole in holes),
        )

    seated = (it for it in verdict.players if it.seat not in verdict.never_sat_down)
    steps, game = sum(log.step for log in verdict.logs), verdict.log.game.id.hex()
    return GameResult(
        game, verdict.status, len(verdict.scorecard), steps, tuple(map(result, seated))
    )


class BestGame(NamedTuple):
    """A player's lowest score a hole, in a game that they played from start to end."""

    total: int
    holes: int


@dataclass
class Standing:
    """One player's season. `luck` and `cost` are sums over their holes."""

    name: str
    role: Role
    games: int = 0
    wins: int = 0
    holes: int = 0
    points: int = 0
    luck: float = 0
    cost: float = 0
    best: BestGame | None = None
    # By rival, how often this player finished "ahead", "behind" and "level".
    meetings: defaultdict[PlayerKey, Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    @property
    def bot(self) -> bool:
        return self.role != "person"

    @property
    def mean(self) -> float | None:
        return self.points / self.holes if self.holes else None


class Season:
    """The standings over some games. Each name is spelt as in the last game that has it."""

    def __init__(self, results: Iterable[GameResult]) -> None:
        self.games = self.unfinished = 0
        self.by_key: dict[PlayerKey, Standing] = {}
        furthest: dict[str, GameResult] = {}
        for result in results:
            known = furthest.get(result.game, result)
            furthest[result.game] = max(known, result, key=lambda copy: copy.progress)
        for result in furthest.values():
            self._add(result)

    @property
    def standings(self) -> list[Standing]:
        """The people and then the bots, by most wins and then by lowest mean."""
        players = self.by_key.values()
        return sorted(players, key=lambda it: (it.bot, -it.wins, not it.holes, it.mean, it.name))

    def _add(self, game: GameResult) -> None:
        for player in game.players:
            standing = self.by_key.setdefault(player.key, Standing(player.name, player.role))
            standing.name = player.name
            standing.holes += player.holes
            standing.points += player.points
            standing.luck += player.luck
            standing.cost += player.cost
            if game.status == "complete" and player.total is not None:
                self._note_best(standing, player, game)
        # A person who held two seats in turn has one game, with the result that has a total.
        by_total = sorted(game.players, key=lambda player: player.total is not None)
        counted = {player.key: player for player in by_total if player.counts}
        self.games += bool(counted)
        self.unfinished += not counted
        for key, player in counted.items():
            self.by_key[key].games += 1
            self.by_key[key].wins += player.won
        if game.status == "complete":
            for one, other in permutations(counted.values(), 2):
                place = _place(one.total, other.total)
                if place and (game.holes or place != "level"):
                    self.by_key[one.key].meetings[other.key][place] += 1

    @staticmethod
    def _note_best(standing: Standing, player: PlayerResult, game: GameResult) -> None:
        if player.holes == game.holes > 0:
            games = filter(None, (standing.best, BestGame(player.points, player.holes)))
            standing.best = min(games, key=lambda it: (it.total / it.holes, -it.holes))


def _place(own: int | None, other: int | None) -> str | None:
    """One who has no total finished behind anyone who has."""
    if own is None:
        return None if other is None else "behind"
    if other is None or own < other:
        return "ahead"
    return "level" if own == other else "behind"
