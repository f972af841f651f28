"""Everything that is hashed or signed goes through `pack`, under a label of its own."""

import hashlib

Part = bytes | int


def pack(label: str, *parts: Part) -> bytes:
    """The label and each part behind its length, so that no two inputs share an encoding."""
    packed = []
    for part in (f"p2pgolf/1/{label}".encode(), *parts):
        data = part.to_bytes(8) if isinstance(part, int) else part
        packed += [len(data).to_bytes(4), data]
    return b"".join(packed)


def digest(label: str, *parts: Part) -> bytes:
    return hashlib.sha256(pack(label, *parts)).digest()


def stream(length: int, label: str, *parts: Part) -> bytes:
    """The first `length` bytes of an endless stream."""
    return hashlib.shake_256(pack(label, *parts)).digest(length)
