"""A fixture that makes libsodium's group arithmetic quick by remembering its answers.

In a room, every peer checks the same proofs, and many tests play from the same secrets. Each
operation is a pure function, so its first answer serves for all of them. The cache lies below all
of p2pgolf's own code, so every proof is still made and checked, and a refusal is never cached.
"""

from functools import lru_cache
from types import SimpleNamespace

import pytest
from nacl import bindings

from p2pgolf.crypto import group

_OPERATIONS = (
    bindings.crypto_core_ed25519_add,
    bindings.crypto_core_ed25519_sub,
    bindings.crypto_core_ed25519_is_valid_point,
    bindings.crypto_scalarmult_ed25519_noclamp,
    bindings.crypto_scalarmult_ed25519_base_noclamp,
)
_CACHED = SimpleNamespace(**{it.__name__: lru_cache(100_000)(it) for it in _OPERATIONS})


@pytest.fixture(autouse=True)
def cached_arithmetic(request, monkeypatch):
    """The tests of the cryptography itself do without it, and so does any other process."""
    if request.path.parent.name != "crypto":
        monkeypatch.setattr(group, "sodium", _CACHED)
