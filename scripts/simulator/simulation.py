"""One simulated game: the faults run their course, all is healed, and the checkers speak."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from random import Random

from scripts.cheats.catalogue import CHEATS
from scripts.cheats.liar import Liar
from scripts.simulator.cases import CaseRecorder
from scripts.simulator.checkers import (
    BlameChecker,
    HeldBackChecker,
    HistoryChecker,
    NamedChecker,
    SendChecker,
    check_records,
)
from scripts.simulator.cluster import Cluster, Observer
from scripts.simulator.faults import (
    FAULTS,
    Condition,
    Fault,
    Script,
    bad_network,
    crashes,
    flapping_links,
    late_watcher,
    partition,
)
from scripts.simulator.liars import LIES
from scripts.simulator.progress import still_owed
from scripts.simulator.secrecy import SecrecyChecker
from scripts.simulator.stand_in import stand_ins
from scripts.simulator.violation import Violation

_STUCK = 60  # simulated seconds without a new step, once all is healed
# The faults that go with a lie. They start no second withdrawal, so the lie is about the first.
_FAULTS_WITH_A_LIE = [bad_network, partition, flapping_links, crashes, late_watcher]
_CHEATS_WITHOUT_CARDS = [
    *("false-nonce", "third-flip", "late-flip", "take-and-discard", "out-of-turn", "gibberish"),
    *("two-messages", "two-faced", "replayed-message", "other-game", "false-accusation"),
    *("forged-accusation", "forged-withdrawal", "lone-vote"),
]


class Simulation:
    """The game that a seed picks. `faults` replaces those that the seed would choose."""

    def __init__(
        self,
        seed: int,
        real: bool = False,
        faults: Sequence[Fault] | None = None,
        tracing: bool = False,
    ) -> None:
        rng = Random(f"faults {seed}")
        self.faults = faults or rng.choices(list(FAULTS), k=rng.randint(1, 4))
        if not faults and rng.random() < 0.15:
            self.faults = [
                rng.choice(list(LIES)),
                *rng.choices(_FAULTS_WITH_A_LIE, k=rng.randint(0, 2)),
            ]
        self.cluster = Cluster(seed, (FAULTS | LIES)[self.faults[0]], tracing)
        self.cluster.only_lies = set(self.faults) <= set(LIES)
        may_cheat = len(self.cluster.peers) > 1 and not faults and self.faults[0] not in LIES
        if may_cheat and rng.random() < (0.3 if real else 0.1):
            self._seat_a_liar(rng, list(CHEATS) if real else _CHEATS_WITHOUT_CARDS)
        self._waiting: dict[Script, Condition] = {}
        self._sleeping, self._over = 0, False

    def run(self) -> set[str]:
        """Raises a Violation, or whatever a session raised. Returns what happened."""
        cluster = self.cluster
        history, cases = HistoryChecker(cluster), CaseRecorder(cluster)
        with under_checkers(cluster, history, cases, NamedChecker(cluster)):
            self._run_faults()
            cluster.heal()
            owed = self._recover()
        heads = history.conclude()
        if owed:
            raise Violation("progress", owed)
        check_records(cluster)
        cases.conclude(heads, history.changes)
        return cluster.happened

    def _seat_a_liar(self, rng: Random, names: Sequence[str]) -> None:
        liar, name = rng.choice(self.cluster.peers), rng.choice(names)
        liar.make_session, liar.honest = partial(Liar, CHEATS[name]), False
        self.cluster.add_to_trace(f"{liar.name} will try {name}")
        self.cluster.record_case("a liar")

    def _run_faults(self) -> None:
        cluster = self.cluster
        for fault in self.faults:
            self._resume(fault(cluster))
        cluster.after(0, self._see_if_faults_are_over)
        while not self._over:
            cluster.advance()
            for script, condition in list(self._waiting.items()):
                if condition():
                    del self._waiting[script]
                    self._resume(script)

    def _see_if_faults_are_over(self) -> None:
        """The faults end when the game does, or when it has stalled and no script is asleep."""
        cluster = self.cluster
        stalled = cluster.now - cluster.moved_at > 2 * cluster.patience + 4
        ended = all(peer.done for peer in cluster.peers if not peer.gone)
        spent = not self._waiting and not any(peer.planned_crash for peer in cluster.peers)
        self._over = not self._sleeping and (spent or stalled or ended)
        cluster.after(0.5, self._see_if_faults_are_over)

    def _resume(self, script: Script, woken: bool = False) -> None:
        self._sleeping -= woken
        wait = next(script, None)
        if callable(wait):
            self._waiting[script] = wait
        elif wait is not None:
            self._sleeping += 1
            self.cluster.after(wait, self._resume, script, True)

    def _recover(self) -> str | None:
        cluster = self.cluster
        while (owed := still_owed(cluster)) and cluster.now - cluster.moved_at < _STUCK:
            until = cluster.now + 0.25
            while cluster.now < until:
                cluster.advance()
        return owed


@contextmanager
def under_checkers(cluster: Cluster, *observers: Observer) -> Iterator[None]:
    """Starts the peers under the checkers of those promises that hold whatever liars do."""
    secrecy = SecrecyChecker(cluster)
    cluster.observers = [SendChecker(secrecy), BlameChecker(cluster), HeldBackChecker(), *observers]
    with secrecy.listening():
        for peer in cluster.peers:
            cluster.start(peer)
        yield


def decks(real: bool) -> AbstractContextManager[None]:
    """The context in which simulations run."""
    return nullcontext() if real else stand_ins()
