"""The floor of a piece of work: its group and signature operations, times what each costs."""

from collections.abc import Callable, Mapping
from itertools import count
from statistics import fmean
from time import thread_time
from timeit import timeit
from types import SimpleNamespace
from unittest.mock import patch

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl import bindings

from p2pgolf.crypto import group, keys
from p2pgolf.wire import signing

Counts = Mapping[str, float]  # How often each operation was done.
Costs = Mapping[str, float]  # The seconds of CPU that each takes.

_CALLS = 12
_GROUP = {
    "crypto_scalarmult_ed25519_noclamp": "multiply",
    "crypto_scalarmult_ed25519_base_noclamp": "multiply G",
    "crypto_core_ed25519_add": "add",
    "crypto_core_ed25519_sub": "add",
    "crypto_core_ed25519_is_valid_point": "validate",
}


class Tally:
    """Counts the operations of this process from now on."""

    def __init__(self) -> None:
        # `next` on a counter is atomic, which the proof threads need.
        self._counters = {name: count() for name in (*_GROUP.values(), "sign", "verify")}
        self._readings = 0
        calls = {
            call: self._counted(name, getattr(bindings, call)) for call, name in _GROUP.items()
        }
        patch.object(group, "sodium", SimpleNamespace(**calls)).start()
        patch.object(keys.Identity, "sign", self._counted("sign", keys.Identity.sign)).start()
        patch.object(signing, "signed_by", self._counted("verify", keys.signed_by)).start()

    def _counted(self, name: str, operation: Callable[..., object]) -> Callable[..., object]:
        counter = self._counters[name]

        def counted(*arguments: object) -> object:
            next(counter)
            return operation(*arguments)

        return counted

    def read(self) -> Counts:
        counts = {name: next(counter) - self._readings for name, counter in self._counters.items()}
        self._readings += 1
        return counts


class Meter:
    """Times each operation straight from its library, again and again while the work runs.

    A shared machine's speed drifts, so a cost that was timed a minute earlier would mislead.
    """

    def __init__(self) -> None:
        scalar = group.write_scalars(group.ORDER // 3)
        point = bindings.crypto_scalarmult_ed25519_base_noclamp(scalar)
        signer = Ed25519PrivateKey.generate()
        text = bytes(250)
        verifier = signer.public_key()
        signature = signer.sign(text)
        self._operations: dict[str, Callable[[], object]] = {
            "multiply": lambda: bindings.crypto_scalarmult_ed25519_noclamp(scalar, point),
            "multiply G": lambda: bindings.crypto_scalarmult_ed25519_base_noclamp(scalar),
            "add": lambda: bindings.crypto_core_ed25519_add(point, point),
            "validate": lambda: bindings.crypto_core_ed25519_is_valid_point(point),
            "sign": lambda: signer.sign(text),
            "verify": lambda: verifier.verify(signature, text),
        }
        self._samples: list[list[float]] = []

    def sample(self) -> None:
        # The setup call warms the caches, so that this is the least that an operation can cost.
        timed = (
            timeit(operation, setup=operation, timer=thread_time, number=_CALLS)
            for operation in self._operations.values()
        )
        self._samples.append([seconds / _CALLS for seconds in timed])

    def costs(self) -> Costs:
        """Mean seconds of CPU for each operation, since this was last asked."""
        self.sample()
        samples = self._samples
        self._samples = []
        return dict(zip(self._operations, map(fmean, zip(*samples, strict=True)), strict=True))


METER = Meter()


def floor(counts: Counts, costs: Costs) -> float:
    return sum(number * costs[name] for name, number in counts.items())
