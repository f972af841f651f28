"""The primitives as functions of plain JSON values, and the inputs that the vectors give them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from p2pgolf.crypto import elgamal, group, hashing, seed, share_proof, shuffle_proof
from p2pgolf.crypto.group import ORDER, SIZE, Forgery, G, Point
from p2pgolf.crypto.keys import Identity, signed_by
from p2pgolf.session.game import table_code
from scripts.tools.cheats.catalogue import ORDER_TWO

Fields = dict[str, Any]
Function = Callable[..., Fields]
Case = tuple[Function, str, Fields, bool | None]

unhex = bytes.fromhex


def _scalars(numbers: Iterable[int]) -> list[str]:
    return [group.write_scalars(number).hex() for number in numbers]


def _points(data: bytes) -> list[Point]:
    return [data[at : at + SIZE] for at in range(0, len(data), SIZE)]


def _passes(check: Callable[..., None], *arguments: object) -> Fields:
    try:
        check(*arguments)
    except Forgery:
        return {"valid": False}
    return {"valid": True}


def hashes(label: str, parts: Sequence[str | int]) -> Fields:
    values = [unhex(part) if isinstance(part, str) else part for part in parts]
    return {
        "pack": hashing.pack(label, *values).hex(),
        "digest": hashing.digest(label, *values).hex(),
        "stream": hashing.stream(48, label, *values).hex(),
        "scalars": _scalars(group.hash_to_scalars(2, label, *values)),
    }


def point(encoding: str) -> Fields:
    return {"valid": group.is_point(unhex(encoding))}


def generators(size: int) -> Fields:
    h, h_list = shuffle_proof.generators(size)
    return {"points": [point.hex() for point in (h, *h_list)]}


def card_points(size: int) -> Fields:
    return {"points": [elgamal.card_point(index).hex() for index in range(size)]}


def from_seed(game: str, deck: int, peer: int, value: str, size: int) -> Fields:
    own_seed = unhex(value)
    return {
        "commitment": seed.commitment(unhex(game), deck, peer, own_seed).hex(),
        "key_share": _scalars([seed.key_share(own_seed)])[0],
        "key": group.times(seed.key_share(own_seed), G).hex(),
        "permutation": seed.permutation(own_seed, size),
        "first_masks": _scalars(seed.masks(own_seed, size)[:2]),
    }


def dealt_order(seeds: Sequence[str], size: int) -> Fields:
    return {"order": list(seed.dealt_order(map(unhex, seeds), size))}


def code(game: str, nonces: Sequence[str]) -> Fields:
    return {"code": table_code(unhex(game), map(unhex, nonces))}


def signature(key: str, data: str, value: str) -> Fields:
    return {"valid": signed_by(unhex(key), unhex(value), unhex(data))}


def shares(context: str, key: str, bases: str, proof: str) -> Fields:
    points = _points(unhex(bases))
    return _passes(share_proof.check, unhex(context), unhex(key), points, unhex(proof))


def shuffle(context: str, key: str, before: str, after: str, proof: str) -> Fields:
    decks = (
        elgamal.read_cards(unhex(cards), len(cards) // (4 * SIZE)) for cards in (before, after)
    )
    statement = shuffle_proof.Statement(unhex(context), unhex(key), *decks)
    return _passes(shuffle_proof.check, statement, unhex(proof))


_FUNCTIONS: list[Function] = [hashes, point, generators, card_points, from_seed]
_FUNCTIONS += [dealt_order, code, signature, shares, shuffle]
FUNCTIONS = {function.__name__: function for function in _FUNCTIONS}


def plus_order(data: bytes) -> bytes:
    """The same last scalar, out of range."""
    return data[:-SIZE] + (int.from_bytes(data[-SIZE:], "little") + ORDER).to_bytes(SIZE, "little")


# y = p + 3, where the point whose y is 3 is on the curve.
NON_CANONICAL = (2**255 - 19 + 3).to_bytes(SIZE, "little")
_GAME, _SECRET, *_SEEDS = (bytes([byte]) * 32 for byte in range(1, 6))
_CONTEXT = hashing.pack("context", _GAME, 1, bytes(32), 0)


def cases() -> Iterator[Case]:
    """Each is a function, what the case is about, and its inputs; and `valid`, if it is a check."""
    for about, parts in [
        ("no parts", []),
        ("bytes and a number", [b"golf", 258, b""]),
        ("ab, c", [b"ab", b"c"]),
        ("a, bc", [b"a", b"bc"]),
    ]:
        yield hashes, about, {"label": "example", "parts": parts}, None
    for about, encoding in [
        ("the base point", G),
        ("the identity", group.IDENTITY),
        ("the point of order 2", ORDER_TWO),
        ("the base point plus the point of order 2", group.add(G, ORDER_TWO)),
        ("y is not below the field's prime", NON_CANONICAL),
        ("not on the curve", (2).to_bytes(SIZE, "little")),
    ]:
        yield point, about, {"encoding": encoding}, encoding == G
    yield generators, "H, then H1 to H108", {"size": 108}, None
    yield card_points, "indices 0 to 107", {"size": 108}, None
    for peer, (value, size) in enumerate(zip(_SEEDS, (4, 52, 108), strict=True)):
        given = {"game": _GAME, "deck": 1, "peer": peer, "value": value, "size": size}
        yield from_seed, f"{size} cards", given, None
    yield dealt_order, "three peers", {"seeds": _SEEDS, "size": 52}, None
    yield code, "three peers", {"game": _GAME, "nonces": _SEEDS}, None
    yield from _signatures()
    yield from _share_proofs()
    yield from _shuffle_proofs()


def _variants(function: Function, sound: Fields, changes: Mapping[str, Fields]) -> Iterator[Case]:
    yield function, "sound", sound, True
    for about, change in changes.items():
        yield function, about, sound | change, False


def _signatures() -> Iterator[Case]:
    signer = Identity(_SECRET)
    value = signer.sign(b"golf")
    anything = G + group.write_scalars(1)  # holds for any data under the identity
    changes = {
        "other data": {"data": b"gulf"},
        "S out of range": {"value": plus_order(value)},
        "the identity as the key": {"key": group.IDENTITY, "value": anything},
    }
    return _variants(signature, {"key": signer.key, "data": b"golf", "value": value}, changes)


def _share_proofs() -> Iterator[Case]:
    x = seed.key_share(_SEEDS[0])
    key = group.times(x, G)
    bases = [group.times(mask, G) for mask in seed.masks(_SEEDS[1], 2)]
    proof = share_proof.prove(_CONTEXT, _SECRET, x, key, bases)
    sound = {"context": _CONTEXT, "key": key, "bases": b"".join(bases), "proof": proof}
    of_key = share_proof.prove(_CONTEXT, _SECRET, x, key, [])
    yield shares, "no cards: a proof of the key", sound | {"bases": b"", "proof": of_key}, True
    changes = {
        "another context": {"context": _CONTEXT[:-1] + b"\1"},
        "another key": {"key": G},
        "the cards in another order": {"bases": bases[1] + bases[0]},
        "a false share": {"proof": group.add(proof[:SIZE], G) + proof[SIZE:]},
        "a share outside the group": {"proof": group.add(proof[:SIZE], ORDER_TWO) + proof[SIZE:]},
        "s out of range": {"proof": plus_order(proof)},
    }
    yield from _variants(shares, sound, changes)


def _shuffle_proofs() -> Iterator[Case]:
    key = group.times(seed.key_share(_SEEDS[0]), G)
    before = elgamal.unshuffled(3, key)
    masks = seed.masks(_SEEDS[0], 3)

    def proved(order: Sequence[int]) -> Fields:
        after = elgamal.shuffle(before, key, order, masks)
        statement = shuffle_proof.Statement(_CONTEXT, key, before, after)
        proof = shuffle_proof.prove(statement, _SECRET, [2, 0, 1], masks)
        return {"after": elgamal.write_cards(after), "proof": proof}

    sound = {"context": _CONTEXT, "key": key, "before": elgamal.write_cards(before)}
    sound |= proved([2, 0, 1])
    changes = {
        "another context": {"context": _CONTEXT[:-1] + b"\1"},
        "another key": {"key": G},
        "a card twice, proved anyway": proved([2, 0, 0]),
        "the identity as the first C": {"proof": group.IDENTITY + sound["proof"][SIZE:]},
        "the last z out of range": {"proof": plus_order(sound["proof"])},
        "a scalar short": {"proof": sound["proof"][:-SIZE]},
    }
    return _variants(shuffle, sound, changes)
