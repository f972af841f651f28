"""People who come and go during a game of legs, as scripts like those of `faults.py`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from p2pgolf.session.legs.chain import ChainSession
from p2pgolf.session.legs.steps import SeatStep
from p2pgolf.session.steps import ScorecardStep
from scripts.simulator.cluster import Cluster
from scripts.simulator.faults import (
    Condition,
    Fault,
    Script,
    a_while,
    any_peer,
    apart,
    degrade,
    flap,
    one_peer,
)
from scripts.simulator.member import Crash, Member

COMINGS_AND_GOINGS: dict[Fault, int] = {}  # Each with the fewest peers at which it makes sense.
HOLES_NEEDED: dict[Fault, int] = {}


def needs(
    peers: int, holes: int, among: dict[Fault, int] = COMINGS_AND_GOINGS
) -> Callable[[Fault], Fault]:
    def register(fault: Fault) -> Fault:
        among[fault], HOLES_NEEDED[fault] = peers, holes
        return fault

    return register


def in_the_first_hole(cluster: Cluster) -> Condition:
    step = cluster.rng.randrange(2, 6 + 7 * len(cluster.table.seats))
    return lambda: cluster.step >= step


@contextmanager
def lingering(cluster: Cluster) -> Iterator[None]:
    """A simulated hole is over in a second or two, so the players must wait for a knock."""
    cluster.lingering += 1
    yield
    cluster.lingering = max(cluster.lingering - 1, 0)


def arrive(cluster: Cluster, member: Member) -> Script:
    with lingering(cluster):
        cluster.start(member)
        yield 2.5


def new_player(cluster: Cluster) -> Member:
    rng, table, member = cluster.rng, cluster.table, cluster.add_member(seated=True)
    names = (f"P{member.number}", f"Q{member.number}")[: rng.choice((1, 1, 1, 2))]
    bot = table.names[rng.choice(table.bots)] if table.bots and rng.random() < 0.6 else None
    member.wants = names, bot
    return member


def _trouble_between_legs(cluster: Cluster, mover: Member) -> Script:
    """Half of the time, something goes wrong just as the seats are to change."""
    rng = cluster.rng
    if rng.random() < 0.5:
        return
    kind = rng.choice((ScorecardStep, SeatStep, type(None)))
    yield any_peer(cluster, lambda it: isinstance(it.log.due, kind) and not it.between_holes)
    victim = rng.choice((mover, one_peer(cluster)))
    cluster.record_case("a fault between two legs")
    yield rng.random() * 0.03
    match rng.randrange(7):
        case 0:
            cluster.kill(victim)
        case 1:
            victim.planned_crash = rng.choice(list(Crash)), a_while(cluster)
        case 2:
            cluster.crash(victim, rng.choice((0.1, 4, 12)))
        case 3:
            with apart(cluster, [victim, one_peer(cluster)][: rng.randint(1, 2)]):
                yield rng.choice((2, 4, 14))
        case 4:
            yield from flap(cluster, 6)
        case 5:
            yield from degrade(cluster, 5)
        case 6:
            cluster.ask(victim, ChainSession.resign)


@needs(peers=1, holes=2)
def latecomer(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    member = new_player(cluster)
    yield from arrive(cluster, member)
    yield from _trouble_between_legs(cluster, member)


@needs(peers=2, holes=2)
def leaver(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    peer = one_peer(cluster)
    peer.away_for = cluster.rng.choice((0.1, 1000))
    cluster.record_case("leave")
    cluster.ask(peer, ChainSession.leave)
    yield from _trouble_between_legs(cluster, peer)


@needs(peers=2, holes=3)
def returning_leaver(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    peer = one_peer(cluster)
    cluster.ask(peer, ChainSession.leave)
    yield any_peer(cluster, lambda it: it.log.game.past)
    cluster.stop(peer)
    yield from arrive(cluster, peer)
    yield from _trouble_between_legs(cluster, peer)


@needs(peers=3, holes=2)
def hasty_leaver(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    peer = one_peer(cluster)
    peer.away_for = cluster.rng.choice((0.1, 1000))
    cluster.record_case("leave now")
    with lingering(cluster):
        cluster.ask(peer, ChainSession.leave_now)
        yield cluster.rng.choice((0, 3))
    yield from _trouble_between_legs(cluster, peer)


@needs(peers=2, holes=2)
def many_leave(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    for peer in cluster.peers:
        if cluster.rng.random() < 0.75:
            peer.away_for = cluster.rng.choice((0.1, 2, 1000))
            cluster.ask(peer, ChainSession.leave)
    yield from _trouble_between_legs(cluster, one_peer(cluster))


@needs(peers=3, holes=2)
def dropped_player_returns(cluster: Cluster) -> Script:
    yield in_the_first_hole(cluster)
    peer = one_peer(cluster)
    cluster.stop(peer)
    yield lambda: peer in cluster.withdrawn or peer.up
    yield from arrive(cluster, peer)
    yield from _trouble_between_legs(cluster, peer)
