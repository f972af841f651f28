"""A peer's identity for one game, and its signatures."""

from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from p2pgolf.crypto.group import is_point
from p2pgolf.crypto.hashing import digest


class Identity:
    """Everything that a peer needs derives from one fresh 32-byte secret."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._signer = Ed25519PrivateKey.from_private_bytes(digest("signing-key", secret))
        self.key = self._signer.public_key().public_bytes_raw()
        self.nonce = digest("table-nonce", secret)
        self.nonce_hash = hash_nonce(self.key, self.nonce)

    def sign(self, data: bytes) -> bytes:
        return self._signer.sign(data)


def hash_nonce(key: bytes, nonce: bytes) -> bytes:
    return digest("nonce", key, nonce)


def is_key(key: bytes) -> bool:
    return _verifier(key) is not None


def signed_by(key: bytes, signature: bytes, data: bytes) -> bool:
    verifier = _verifier(key)
    if verifier is None:
        return False
    try:
        verifier.verify(signature, data)
    except InvalidSignature:
        return False
    return True


@lru_cache(maxsize=64)
def _verifier(key: bytes) -> Ed25519PublicKey | None:
    # OpenSSL would accept any message under the identity, or another key of small order.
    return Ed25519PublicKey.from_public_bytes(key) if is_point(key) else None
