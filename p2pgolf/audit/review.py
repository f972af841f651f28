"""Grades a record with the bots' judge: the cost of each move, and the luck of each card.

Figures are points of a seat's margin. Only deals that were played to the score are graded, since
no other counts towards the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from p2pgolf.audit.replay import Replay
from p2pgolf.audit.seating import Participant, Role, role_at
from p2pgolf.audit.verdict import Follower, Verdict, check
from p2pgolf.bots.grader import Grade, GradedMove, Grader, Luck
from p2pgolf.rules.events import Discarded, Drew, Event, Flipped, Placed, Scored, Took
from p2pgolf.rules.match import Match
from p2pgolf.rules.moves import Draw
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.steps import MoveStep

# The least costs at which a move is marked as doubtful, as bad, and as very bad.
MARKS = (1, 2, 4)
_MOVE_EVENTS = (Flipped, Drew, Took, Placed, Discarded)


@dataclass(frozen=True)
class ReviewedMove(GradedMove):
    """A graded move, with who made it and where a replay shows it."""

    player: Participant
    update: int  # The index of its event in the replay's `updates`.

    @property
    def severity(self) -> int:
        """How many of `MARKS` its cost reaches: 0 for a sound move, and at most 3."""
        return sum(self.cost >= mark for mark in MARKS)


class HoleGrade(NamedTuple):
    """One player's figures for one hole."""

    hole: int
    cost: float
    luck: float


@dataclass(frozen=True)
class PlayerReview:
    """The grades of one person or bot, for the holes in which they held the seat."""

    player: Participant
    moves: tuple[ReviewedMove, ...]
    cards: tuple[Luck, ...]

    @property
    def cost(self) -> float:
        return round(sum(hole.cost for hole in self.holes), 2)

    @property
    def luck(self) -> float:
        return round(sum(hole.luck for hole in self.holes), 2)

    @property
    def holes(self) -> list[HoleGrade]:
        """Those that they played, with any that they left part-way through."""
        numbers = {it.hole for it in self.moves} | {it.hole for it in self.cards}
        return list(map(self.in_hole, sorted(numbers)))

    def in_hole(self, hole: int) -> HoleGrade:
        cost = sum(move.cost for move in self.moves if move.hole == hole)
        luck = sum(card.points for card in self.cards if card.hole == hole)
        return HoleGrade(hole, round(cost, 2), round(luck, 2))

    def costliest(self, count: int) -> list[ReviewedMove]:
        """Up to so many of the moves that are marked, worst first."""
        marked = (move for move in self.moves if move.severity)
        return sorted(marked, key=lambda move: -move.cost)[:count]


class Comparison(NamedTuple):
    """One player against another, over the holes dealt to both. More is better for the first."""

    rival: PlayerReview
    holes: tuple[int, ...]
    margin: int
    luck: float
    costs: tuple[float, float]  # The player's, and the rival's.
    chance: float  # How often luck leans at least this far towards the one whom it favoured.
    penalties: tuple[int, int]  # What each was charged for leaving any of these holes part-way.
    stand_ins: float  # What the stand-ins' luck and play were worth in the rest of those holes.

    @property
    def play(self) -> float:
        return self.costs[1] - self.costs[0]


@dataclass(frozen=True)
class Review:
    """A checked record, with the grades of everyone who held a seat in it."""

    verdict: Verdict
    replay: Replay
    players: tuple[PlayerReview, ...]  # In the order of the verdict's `players`.

    @property
    def moves(self) -> list[ReviewedMove]:
        """Every decision, in the order of play."""
        return sorted((move for it in self.players for move in it.moves), key=lambda it: it.update)

    def costly_moves(self) -> dict[int, ReviewedMove]:
        """The moves to mark in a replay, by their index in `replay.updates`, in rising order."""
        return {move.update: move for move in self.moves if move.severity}

    def named(self, name: str) -> list[PlayerReview]:
        """Those with this name in any case: the person if there is one, and otherwise the bot."""
        found = [it for it in self.players if it.player.name.casefold() == name.casefold()]
        return [it for it in found if not it.player.bot] or found

    def compare(self, one: PlayerReview) -> Comparison | None:
        """The player against the best-placed of those who shared a hole with them, if any did."""
        totals, own = self.verdict.totals, one.player

        def standing(other: PlayerReview) -> tuple[bool, int]:
            total = totals[other.player.seat] if other.player.has_result else None
            return total is None, total or 0

        others = (it for it in self.players if it.player.seat != own.seat)
        met = [it for it in others if self._dealt_to(it.player) & self._dealt_to(own)]
        if not met:
            return None
        rival = min(met, key=standing)
        holes = tuple(sorted(self._dealt_to(own) & self._dealt_to(rival.player)))
        rows = [self.verdict.scorecard[hole - 1] for hole in holes]
        margin = sum((row[rival.player.seat] or 0) - (row[own.seat] or 0) for row in rows)
        ours, theirs = ([it.in_hole(hole) for hole in holes] for it in (one, rival))
        luck = sum(it.luck for it in ours) - sum(it.luck for it in theirs)
        costs = sum(it.cost for it in ours), sum(it.cost for it in theirs)
        cards = [card for card in (*one.cards, *rival.cards) if card.hole in holes]
        (own_penalty, own_help), (their_penalty, their_help) = (
            self._holes_left(graded.player, holes) for graded in (one, rival)
        )
        penalties, stand_ins = (own_penalty, their_penalty), own_help - their_help
        chance = chance_of(luck, cards)
        return Comparison(rival, holes, margin, luck, costs, chance, penalties, stand_ins)

    def _dealt_to(self, player: Participant) -> set[int]:
        """A hole that a person left part-way is theirs, and not their stand-in's."""
        left = {hole for hole, seat in self.verdict.penalties if seat == player.seat}
        return (set(player.holes) - left) | set(player.holes_left)

    def _holes_left(self, player: Participant, among: Sequence[int]) -> tuple[int, float]:
        """The charge for leaving these holes, and the stand-in's luck less its cost in them."""
        holes = [hole for hole in player.holes_left if hole in among]
        grades = [
            graded.in_hole(hole)
            for graded in self.players
            if (graded.player.seat, graded.player.role) == (player.seat, "stand-in")
            for hole in holes
        ]
        penalty = sum(self.verdict.penalties[hole, player.seat] for hole in holes)
        return penalty, sum(grade.luck - grade.cost for grade in grades)


def chance_of(luck: float, cards: Sequence[Luck]) -> float:
    """How often such cards add up to this much luck or more, in its direction.

    Each card's luck averages 0 whatever came before it. So their sum is nearly normal, and the
    sum of their squares estimates its variance.
    """
    spread = sqrt(sum(card.points**2 for card in cards))
    return NormalDist().cdf(-abs(luck) / spread) if spread else 0.5


class _Found(NamedTuple):
    leg: int
    role: Role
    update: int
    grade: Grade


class _Grading:
    """Follows a record, and keeps the grades of each deal that reaches its score."""

    def __init__(self) -> None:
        self.replay = Replay()
        self.scored: list[_Found] = []
        self._begin_leg(0)

    def _begin_leg(self, leg: int) -> None:
        self._leg, self._grader = leg, Grader()
        self._unscored: list[_Found] = []
        self._move_step = 0  # The last step at which a move was due.

    def follow(self, reader: RecordReader, events: list[Event]) -> None:
        if (leg := len(reader.logs) - 1) != self._leg:
            self._begin_leg(leg)
        first = len(self.replay.updates)
        self.replay.follow(reader, events)
        # A step has at most one move by each seat. Its first event is the one that shows it.
        shown: dict[int, int] = {}
        for index, event in enumerate(events, first):
            if isinstance(event, _MOVE_EVENTS):
                shown.setdefault(event.seat, index)
        log, match = reader.log, reader.log.game.match
        for grade in self._grader.feed(events, match.view):
            # A move belongs to whoever chose it, even if they go before its cards turn over.
            follows_no_move = isinstance(grade, Luck) and grade.kind in ("dealt", "revealed")
            role = role_at(log, grade.seat, log.step if follows_no_move else self._move_step)
            self._unscored.append(_Found(leg, role, shown.get(grade.seat, first), grade))
        if self._draw_was_undone(match):
            self._unscored.pop()
        if isinstance(log.due, MoveStep):
            self._move_step = log.step
        if any(isinstance(event, Scored) for event in events):
            self.scored += self._unscored
            self._unscored = []

    def _draw_was_undone(self, match: Match) -> bool:
        """Whether the card that was last drawn has gone back, so that its turn begins again."""
        last = self._unscored[-1].grade if self._unscored else None
        if not (isinstance(last, GradedMove) and isinstance(last.move, Draw) and match.hole):
            return False
        return match.hole.held is None and last.seat in match.playing

    def of(self, player: Participant) -> PlayerReview:
        own = [
            found
            for found in self.scored
            if (found.grade.seat, found.role) == (player.seat, player.role)
            and found.leg in player.legs
        ]
        moves = (
            ReviewedMove(**vars(grade), player=player, update=update)
            for *_, update, grade in own
            if isinstance(grade, GradedMove)
        )
        cards = (it.grade for it in own if isinstance(it.grade, Luck))
        return PlayerReview(player, tuple(moves), tuple(cards))


def review(record: bytes, *followers: Follower) -> Review:
    """Checks a record and grades it, in one pass. Raises as `check` does."""
    grading = _Grading()
    verdict = check(record, grading.follow, *followers)
    return Review(verdict, grading.replay, tuple(map(grading.of, verdict.players)))


def judge_version() -> str:
    """A hash of the bots' code and weights, so that no grade outlives the judge that gave it."""
    parts = (it for it in files("p2pgolf.bots").iterdir() if it.name.endswith((".py", ".weights")))
    in_order = sorted(parts, key=lambda part: part.name)
    return sha256(b"".join(part.read_bytes() for part in in_order)).hexdigest()
