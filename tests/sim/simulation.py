"""One simulated game: the faults run their course, all is healed, and the checkers speak."""

import random
from contextlib import contextmanager, nullcontext
from functools import partial

from tests.cheats.catalogue import CHEATS
from tests.cheats.liar import Liar
from tests.sim.census import Census
from tests.sim.checks import Blame, HeldBack, History, Named, Wire, check_records
from tests.sim.faults import FAULTS, crashes, flapping_links, late_watcher, partition, storm
from tests.sim.liars import LIES
from tests.sim.progress import still_owed
from tests.sim.secrecy import Secrecy
from tests.sim.stand_in import stand_ins
from tests.sim.violation import require
from tests.sim.world import World

_STUCK = 60  # simulated seconds without a new step, once all is healed
# The faults that go with a lie. They start no second withdrawal, so the lie is about the first.
_WEATHER = [storm, partition, flapping_links, crashes, late_watcher]
_CHEATS_WITHOUT_CARDS = [
    *("false-nonce", "third-flip", "late-flip", "take-and-discard", "out-of-turn", "gibberish"),
    *("two-messages", "two-faced", "replayed-message", "other-game", "false-accusation"),
    *("forged-accusation", "forged-withdrawal", "lone-vote"),
]


class Simulation:
    """`faults` replaces those that the seed would choose."""

    def __init__(self, seed, real=False, faults=None, tracing=False):
        rng = random.Random(f"faults {seed}")
        self.faults = faults or rng.choices(list(FAULTS), k=rng.randint(1, 4))
        if not faults and rng.random() < 0.15:
            self.faults = [rng.choice(list(LIES)), *rng.choices(_WEATHER, k=rng.randint(0, 2))]
        self.world = World(seed, (FAULTS | LIES)[self.faults[0]], tracing)
        self.world.only_lies = set(self.faults) <= set(LIES)
        may_cheat = len(self.world.peers) > 1 and not faults and self.faults[0] not in LIES
        if may_cheat and rng.random() < (0.3 if real else 0.1):
            self._seat_a_liar(rng, list(CHEATS) if real else _CHEATS_WITHOUT_CARDS)
        self._waiting = {}  # script: the condition that it waits for
        self._sleeping, self._over = 0, False

    def run(self):
        """Raises a Violation, or whatever a session raised. Returns what happened."""
        world = self.world
        history, census = History(world), Census(world)
        with guarded(world, history, census, Named(world)):
            self._suffer()
            world.heal()
            owed = self._recover()
        heads = history.conclude()
        require(not owed, "progress", owed)
        check_records(world)
        census.conclude(heads, history.changes)
        return world.happened

    def _seat_a_liar(self, rng, names):
        liar, name = rng.choice(self.world.peers), rng.choice(names)
        liar.make_session, liar.honest = partial(Liar, CHEATS[name]), False
        self.world.tell(f"{liar.name} will try {name}")
        self.world.note("a liar")

    def _suffer(self):
        world = self.world
        for fault in self.faults:
            self._resume(fault(world))
        world.after(0, self._look)
        while not self._over:
            world.advance()
            for script, condition in list(self._waiting.items()):
                if condition():
                    del self._waiting[script]
                    self._resume(script)

    def _look(self):
        """The faults end when the game does, or when it has stalled and no script is asleep."""
        world = self.world
        stalled = world.now - world.moved_at > 2 * world.patience + 4
        ended = all(peer.done for peer in world.peers if not peer.gone)
        spent = not self._waiting and not any(peer.doom for peer in world.peers)
        self._over = not self._sleeping and (spent or stalled or ended)
        world.after(0.5, self._look)

    def _resume(self, script, woken=False):
        self._sleeping -= woken
        wait = next(script, None)
        if callable(wait):
            self._waiting[script] = wait
        elif wait is not None:
            self._sleeping += 1
            self.world.after(wait, self._resume, script, True)

    def _recover(self):
        world = self.world
        while (owed := still_owed(world)) and world.now - world.moved_at < _STUCK:
            until = world.now + 0.25
            while world.now < until:
                world.advance()
        return owed


@contextmanager
def guarded(world, *observers):
    """Starts the peers under the checkers of those promises that hold whatever liars do."""
    secrecy = Secrecy(world)
    world.observers = [it.observe for it in (Wire(secrecy), Blame(world), HeldBack(), *observers)]
    with secrecy.listening():
        for peer in world.peers:
            world.start(peer)
        yield


def decks(real):
    """The context in which simulations run."""
    return nullcontext() if real else stand_ins()
