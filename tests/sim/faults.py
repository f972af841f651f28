"""What goes wrong, as scripts. A script yields seconds to wait, or a condition to wait for."""

from contextlib import contextmanager
from itertools import combinations, product

from p2pgolf.session.gossip.presence import SILENCE
from p2pgolf.session.steps import RevealStep
from tests.sim.world import Crash, Weather


def some_step(world):
    """Waits for a step anywhere in the game, with the first deal given more than its share."""
    length = world.table.holes * (6 + 9 * len(world.table.seats))
    step = world.rng.randrange(10 if world.rng.random() < 0.2 else length)
    return lambda: world.step >= step


def _a_while(world):
    """As likely as not, long enough to be dropped."""
    return world.rng.choice((0.5, world.patience + 2)) + 3 * world.rng.random()


def _any_peer(world, condition):
    return lambda: any(condition(peer.session) for peer in world.peers if peer.session)


def _one(world):
    return world.rng.choice(world.running or world.peers)


def _several(world, fewest):
    count = min(world.rng.randint(fewest, fewest + 1), len(world.peers))
    return world.rng.sample(world.peers, count)


@contextmanager
def _broken(world, pairs, noticed):
    """The links between these pairs go down, or else swallow frames without a sign."""
    numbers = [(one.number, other.number) for one, other in pairs]
    faults = world.severed if noticed else world.muted
    keys = [*numbers, *(pair[::-1] for pair in numbers)]
    faults.update(keys)
    world.tell(f"{'down' if noticed else 'silent'}: links {numbers}")
    world.relink()
    yield
    faults.subtract(keys)
    world.tell(f"mended: links {numbers}")
    world.relink()


def _apart(world, side):
    pairs = product(side, [peer for peer in world.peers if peer not in side])
    return _broken(world, pairs, noticed=world.rng.random() < 0.5)


def _flap(world, times):
    for _ in range(times):
        pairs = [pair for pair in combinations(world.peers, 2) if world.rng.random() < 0.5]
        with _broken(world, pairs, noticed=world.rng.random() < 0.3):
            yield world.rng.choice((0.01, 0.02, 0.04, 1.5))


def _storm(world, seconds):
    rng = world.rng
    world.weather = Weather(rng.choice((0, 0.2, 0.5)), rng.choice((0, 0.3)), rng.choice((0.1, 2)))
    world.tell(str(world.weather))
    if world.weather.delay > 1:
        world.note("delays of seconds")
    yield seconds
    world.weather = Weather()


def _go(world, peer):
    if world.rng.random() < 0.5:
        world.kill(peer)
    else:
        world.ask(peer, "resign")


def storm(world):
    yield some_step(world)
    yield from _storm(world, _a_while(world))


def partition(world):
    yield some_step(world)
    side = _several(world, 1)
    if len(side) < len(world.peers):
        world.note("partition")
    with _apart(world, side):
        yield _a_while(world)


def flapping_links(world):
    yield some_step(world)
    yield from _flap(world, 8)


def few_links(world):
    """This one is never healed: any connected set of links must do."""
    world.tree = [world.rng.randrange(1000) for _ in world.peers]
    if len(world.peers) > 2:
        world.note("only a tree of links")
    world.relink()
    yield 0


def crashes(world):
    for _ in range(world.rng.randint(1, 3)):
        yield some_step(world)
        _one(world).doom = world.rng.choice(list(Crash)), world.rng.choice((0.1, _a_while(world)))


def blackout(world):
    yield some_step(world)
    world.note("every peer crashes at once")
    for peer in world.peers:
        world.crash(peer, world.rng.random() * 3)
    yield 3


def death(world):
    yield some_step(world)
    world.kill(_one(world))


def resignation(world):
    yield some_step(world)
    world.ask(_one(world), "resign")


def slow_player(world):
    yield some_step(world)
    peer = _one(world)
    peer.idle = True
    yield _a_while(world)
    peer.idle = False


def scattered_votes(world):
    """Each player in turn loses patience with the same peer, at a different step."""
    world.hasty, slow = False, _one(world)
    for voter in world.peers[:3]:
        step = world.step + world.rng.randrange(4, 12)
        yield lambda step=step: world.step >= step
        slow.idle = True
        yield world.patience + 2
        world.ask(voter, "drop", slow.number)
        slow.idle = False


def closed_lid(world):
    yield some_step(world)
    peer = _one(world)
    peer.asleep = True
    with _apart(world, [peer]):
        yield _a_while(world)
        peer.asleep = False


def copied_home(world):
    """A lid is closed on a turn, and a copy of the home plays it. Then the lid is opened."""
    yield some_step(world)
    peer = _one(world)
    peer.idle = True
    yield lambda: peer.session and peer.session.due and peer.session.log.missing == [peer.number]
    first, journal = peer.session, list(peer.journal)
    moves = first.log.step + 1
    world.stop(peer)
    world.start(peer)
    peer.idle, world.hasty, copy = False, False, peer.session
    yield lambda: copy.log.step >= moves or peer.session is not copy
    peer.idle = True
    yield SILENCE + 1
    peer.idle = False
    heard = [it.session.log.step >= moves for it in world.running if it is not peer]
    if peer.session is not copy or peer.done or not heard or not all(heard) or world.withdrawn:
        return
    world.note("a lid is opened after a copy of the home played on")
    with _apart(world, [peer]):
        world.wake(peer, first, journal)
        yield 1


def ring(world):
    """Each hears nobody, and votes against its neighbour; or its two, so that all could go."""
    yield some_step(world)
    peers, reach = world.peers, world.rng.choice((1, 2, 5))
    for peer in peers:
        peer.idle = True
    with _broken(world, combinations(peers, 2), noticed=world.rng.random() < 0.5):
        yield world.patience + 2.5
        for peer, ahead in product(peers, range(1, reach + 1)):
            world.ask(peer, "drop", (peer.number + ahead) % len(peers))
    for peer in peers:
        peer.idle = False
    yield from _flap(world, world.rng.choice((0, 6)))


def second_death(world):
    yield some_step(world)
    _go(world, _one(world))
    early = world.rng.random() < 0.3
    yield _any_peer(
        world, lambda it: it.replica.withdrawal.evidence(0, True) if early else _frozen(it)
    )
    yield world.rng.random() * 0.03
    if world.rng.random() < 0.7:
        _go(world, _one(world))
    else:
        _one(world).doom = world.rng.choice(list(Crash)), _a_while(world)


def racing_resignations(world):
    yield some_step(world)
    for peer in _several(world, 2):
        world.ask(peer, "resign")
    yield from _flap(world, 10) if world.rng.random() < 0.6 else _storm(world, 5)


def hidden_choice(world):
    """A bare majority chooses, the first to know it is cut off, and another change is put."""
    yield some_step(world)
    peers = world.rng.sample(world.peers, len(world.peers))
    known = len(world.withdrawn)
    with _apart(world, peers[: len(peers) // 2 + 1]):
        world.ask(peers[0], "resign")
        yield lambda: len(world.withdrawn) > known
    with _apart(world, [peer for peer in world.running if _knows_more(peer.session, known)]):
        world.ask(peers[-1], "resign")
        yield 4


def resignation_in_a_storm(world):
    """The others play on while the change is chosen, so they stand at different steps."""
    yield some_step(world)
    world.weather = Weather(delay=0.2)
    world.ask(_one(world), "resign")
    yield world.rng.random() * 0.5
    yield from _flap(world, 3)
    yield from _storm(world, 2)


def last_step(world):
    """One peer hears the last step to its end, while its own part reaches few or none."""
    yield _any_peer(world, _in_last_step)
    peer = _one(world)
    if world.rng.random() < 0.3:
        world.ask(peer, "resign")
    unheard = [(peer.number, it.number) for it in world.peers if world.rng.random() < 0.9]
    world.tell(f"silent one way: links {unheard}")
    world.muted.update(unheard)
    yield world.patience + 3 * world.rng.random()
    world.muted.subtract(unheard)


def late_watcher(world):
    yield some_step(world)
    yield world.rng.choice((0, _a_while(world)))
    world.note("a watcher arrives")
    world.add_watcher()


def early_finish(world):
    yield some_step(world)
    for peer in world.peers:
        world.ask(peer, "say", "enough?")
        world.ask(peer, "finish")


def _frozen(session):
    return session.replica.withdrawal.frozen


def _knows_more(session, changes):
    return len(session.replica.withdrawal.choices) > changes


def _in_last_step(session):
    match = session.log.game.match
    return isinstance(session.log.due, RevealStep) and len(match.scorecard) + 1 == match.holes


# Each with the fewest peers at which it makes sense.
FAULTS = {
    storm: 2,
    partition: 2,
    flapping_links: 2,
    few_links: 3,
    crashes: 1,
    blackout: 1,
    death: 2,
    resignation: 1,
    slow_player: 2,
    scattered_votes: 3,
    closed_lid: 2,
    copied_home: 2,
    ring: 3,
    second_death: 4,
    racing_resignations: 2,
    hidden_choice: 3,
    resignation_in_a_storm: 3,
    last_step: 3,
    late_watcher: 1,
    early_finish: 1,
}
