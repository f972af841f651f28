"""What a seed picks: the table, and what people do at which moments."""

from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import NamedTuple

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")  # One for each seat of a full table.


class Incident(StrEnum):
    LEAVE = "leave"
    LEAVE_NOW = "leave now"
    TWO_LEAVE_NOW = "two leave now"
    ALL_LEAVE_NOW = "all leave now"
    LEAVE_NOW_AND_RESIGN = "leave now, and another resigns"
    LEAVE_NOW_AND_FINISH = "leave now, and another asks to finish"
    RESIGN = "resign"
    ALL_FINISH = "all ask to finish"
    KILL_AND_RESUME = "killed, to resume"
    KILL_AND_DROP = "killed, to be dropped"
    KILL_HOST_AND_DROP = "the host is killed, to be dropped"
    LATECOMER = "a latecomer"
    LATECOMER_AND_LEAVE = "a latecomer, whose voter leaves"


class Moment(NamedTuple):
    """How far a game has got. With no moves typed yet, the next deck is being made."""

    holes_scored: int
    moves: int


@dataclass(frozen=True)
class Plan:
    seed: int  # It also picks the moves, who acts, and who comes back.
    people: int
    bots: int
    holes: int
    incidents: tuple[tuple[Moment, Incident], ...]


def random_plan(seed: int) -> Plan:
    rng = Random(seed)
    people = rng.choice([2, 3, 3, 3, 4, 4, 5])
    holes = rng.choice([3, 4])
    bots = min(rng.choice([0, 0, 1, 2]), len(NAMES) - people)
    incidents = []
    for incident in rng.choices(list(Incident), k=rng.randint(2, 4)):
        # The last hole is picked least often, as little can follow from what happens there.
        holes_scored = min(rng.randrange(holes), rng.randrange(holes))
        moves = rng.choice([0, rng.randrange(4 * people), rng.randrange(4 * people)])
        incidents.append((Moment(holes_scored, moves), incident))
    return Plan(seed, people, bots, holes, tuple(sorted(incidents)))
