#!/usr/bin/env python3
"""Check p2pgolf records with a second implementation of protocol/README.md.

It is written from that specification alone, and needs only the standard library. It checks
everything but the shuffle proofs. A deck whose seeds are revealed does not need them, as it is
derived again, point for point. Section numbers below are the specification's.

Exit status: 0 complete, 1 cheat or damaged, 2 unreadable, 3 unfinished, 4 undecided (the record
accuses a player of a false shuffle proof). With several records, the gravest.
"""

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from itertools import count
from typing import Any, NoReturn, Required, TypeAlias, TypedDict, TypeGuard, TypeVar

MARK = b"\x89p2pgolf"
MAX_RECORD, MAX_FRAME, MAX_BODY, MAX_ITEMS = 32 << 20, 65536, 16384, 64
TABLE, MESSAGE, PROOF, REQUEST, CHANGE = range(1, 6)
SIGN, COMMIT, SHUFFLE, PROVE, READY, OPEN, MOVE, REVEAL, CLOSE = range(1, 10)

T = TypeVar("T")


class Invalid(Exception):
    """A check failed. The text is always our own, never the record's."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


# 1. Encodings: msgpack

Value: TypeAlias = "bool | int | str | bytes | list[Value] | None"
Shape: TypeAlias = "type | int | Sequence[Shape] | set[Shape]"
# A frame or a body is laid out as its tag and then the shape of each field.
Layout: TypeAlias = tuple[int, *tuple[Shape, ...]]
# The types of an array's fields follow from the shape that it was checked against at run time,
# which a type checker cannot see.
Fields: TypeAlias = list[Any]

CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
# For each type: its one-byte form (first tag, how many), then its longer forms (tag: width).
FORMS: dict[type, tuple[int, int, dict[int, int]]] = {
    int: (0x00, 128, {0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8}),
    str: (0xA0, 32, {0xD9: 1, 0xDA: 2, 0xDB: 4}),
    bytes: (0x00, 0, {0xC4: 1, 0xC5: 2, 0xC6: 4}),
    list: (0x90, 16, {0xDC: 2, 0xDD: 4}),
}
# The signed forms of an integer are never canonical, but section 10 reads a version in any form.
SIGNED_FORMS = {0xD0: 1, 0xD1: 2, 0xD2: 4, 0xD3: 8}


def enc(value: Value) -> bytes:
    if value is None or isinstance(value, bool):
        return bytes(tag for tag, constant in CONSTANTS.items() if constant is value)
    if isinstance(value, int):
        n, rest = value, b""
    elif isinstance(value, list):
        n, rest = len(value), b"".join(map(enc, value))
    else:
        rest = value.encode() if isinstance(value, str) else value
        n = len(rest)
    first, few, longer = FORMS[type(value)]
    if n < few:
        return bytes([first + n]) + rest
    tag = next(tag for tag, width in longer.items() if n < 256**width)
    return bytes([tag]) + n.to_bytes(longer[tag], "big") + rest


def dec(data: bytes) -> Value:
    """Decode loosely, then insist on the same bytes back: one value has one encoding."""
    bad, at = "the bytes are not canonical msgpack", 0

    def take(n: int) -> bytes:
        nonlocal at
        at += n
        require(at <= len(data), bad)
        return data[at - n : at]

    def value(depth: int) -> Value:
        tag = take(1)[0]
        if tag in CONSTANTS:
            return CONSTANTS[tag]
        for kind, (first, few, longer) in FORMS.items():
            if tag in longer or first <= tag < first + few:
                n = int.from_bytes(take(longer[tag]), "big") if tag in longer else tag - first
                if kind is int:
                    require(n < 2**63, bad)
                    return n
                if kind is list:
                    require(n <= MAX_ITEMS and depth < 3, bad)  # No frame of a record is deeper.
                    return [value(depth + 1) for _ in range(n)]
                # Bad UTF-8 is replaced here, and so fails to re-encode.
                return take(n).decode(errors="replace") if kind is str else take(n)
        raise Invalid(bad)

    result = value(0)
    require(enc(result) == data, bad)
    return result


def fits(value: Value, shape: Shape) -> bool:
    """A shape is a type, a length of bytes, a tuple of fields, [each item], or {alternatives}."""
    if isinstance(shape, type):
        return type(value) is shape  # Not isinstance: true must not pass for 1.
    if isinstance(shape, int):
        return type(value) is bytes and len(value) == shape
    if isinstance(shape, set):
        return any(fits(value, one) for one in shape)
    if type(value) is not list:
        return False
    shapes = shape * len(value) if isinstance(shape, list) else shape
    return len(value) == len(shapes) and all(map(fits, value, shapes))


def tagged(value: Value, tag: int, *fields: Shape) -> TypeGuard[Fields]:
    return isinstance(value, list) and fits(value, (int, *fields)) and value[0] == tag


def expect(value: Value, shape: Layout, reason: str) -> Fields:
    """Return the array, which must have this tag and these fields."""
    if not tagged(value, *shape):
        raise Invalid(reason)
    return value


# 1. Encodings: hashes


def pack(label: str, *parts: bytes | int) -> bytes:
    items = [p.to_bytes(8, "big") if isinstance(p, int) else p for p in parts]
    items.insert(0, b"p2pgolf/1/" + label.encode())
    return b"".join(len(item).to_bytes(4, "big") + item for item in items)


def digest(label: str, *parts: bytes | int) -> bytes:
    return hashlib.sha256(pack(label, *parts)).digest()


def split(data: bytes, size: int = 32) -> list[bytes]:
    return [data[i : i + size] for i in range(0, len(data), size)]


def little(data: bytes) -> int:
    return int.from_bytes(data, "little")


def scalars(n: int, label: str, *parts: bytes | int) -> list[int]:
    stream = hashlib.shake_256(pack(label, *parts)).digest(64 * n)
    return [little(block) % L for block in split(stream, 64)]


# 1. Encodings: the group and signatures. Every input is public, so timing does not matter.

P = 2**255 - 19
L = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
ROOT_OF_MINUS_ONE = pow(2, (P - 1) // 4, P)
Point = tuple[int, int, int, int]  # Extended coordinates: x = X/Z, y = Y/Z, xy = T/Z.
IDENTITY: Point = (0, 1, 1, 0)
G = b"\x58" + b"\x66" * 31


def add(p: Point, q: Point) -> Point:
    """The complete addition law of RFC 8032, 5.1.4."""
    a, b = (p[1] - p[0]) * (q[1] - q[0]) % P, (p[1] + p[0]) * (q[1] + q[0]) % P
    c, d = 2 * D * p[3] * q[3] % P, 2 * p[2] * q[2] % P
    e, f, g, h = b - a, d - c, d + c, b + a
    return e * f % P, g * h % P, f * g % P, e * h % P


def double(p: Point, times: int) -> Point:
    x, y, z, t = p
    e = h = 0
    for _ in range(times):
        a, b = x * x, y * y
        e, g, h = -2 * x * y % P, (a - b) % P, (a + b) % P
        f = (2 * z * z + g) % P
        x, y, z = e * f % P, g * h % P, f * g % P
    return x, y, z, e * h % P if times else t


def negate(p: Point) -> Point:
    return -p[0] % P, p[1], p[2], -p[3] % P


def encode(p: Point) -> bytes:
    z = pow(p[2], -1, P)
    return (p[1] * z % P | (p[0] * z % P & 1) << 255).to_bytes(32, "little")


@lru_cache(maxsize=1 << 15)
def decode(data: bytes) -> Point:
    """Any canonically encoded point of the curve (RFC 8032, 5.1.3)."""
    sign, y = divmod(little(data), 2**255)
    u, v = (y * y - 1) % P, (D * y * y + 1) % P
    x = u * pow(u * v, (P - 5) // 8, P) % P
    if (v * x * x - u) % P:
        x = x * ROOT_OF_MINUS_ONE % P
    require(y < P and (v * x * x - u) % P == 0 and (x or not sign), "a point is not on the curve")
    x = x if x & 1 == sign else P - x
    return x, y, 1, x * y % P


def multiples(p: Point) -> list[Point]:
    row = [IDENTITY, p]
    while len(row) < 16:
        row.append(add(row[-1], p))
    return row


def combine(*terms: tuple[int, Point]) -> Point:
    """The sum of k·p over the terms, four bits at a time, sharing the doublings."""
    rows, total = [(k, multiples(p)) for k, p in terms], IDENTITY
    for shift in range(252, -1, -4):
        total = double(total, 4)
        for k, row in rows:
            if digit := k >> shift & 15:
                total = add(total, row[digit])
    return total


@lru_cache(maxsize=64)
def comb(base: bytes) -> list[list[Point]]:
    rows = [multiples(decode(base))]
    while len(rows) < 64:
        rows.append(multiples(double(rows[-1][8], 1)))
    return rows


def times(k: int, base: bytes) -> Point:
    """k·base, from a table with no doublings: for G and for keys, which recur."""
    k, total = k % L, IDENTITY
    for i, row in enumerate(comb(base)):
        total = add(total, row[k >> 4 * i & 15])
    return total


@lru_cache(maxsize=1 << 15)
def valid_point(data: bytes) -> Point:
    p = decode(data)
    x, y, z, _ = combine((L, p))
    require(p != IDENTITY and x == 0 and y == z, "a point is the identity, or outside the group")
    return p


def valid_scalar(data: bytes) -> int:
    require(little(data) < L, "a scalar is out of range")
    return little(data)


@lru_cache(maxsize=1 << 12)
def signs(key: bytes, data: bytes, signature: bytes) -> bool:
    """Ed25519 without the cofactor, for a key that is known to be valid."""
    r, s = signature[:32], little(signature[32:])
    k = little(hashlib.sha512(r + key + data).digest())
    return s < L and encode(add(times(s, G), times(-k, key))) == r


@lru_cache(maxsize=128)
def card_point(j: int) -> Point:
    for k in count():
        with suppress(Invalid):
            return double(decode(digest("card", j, k)), 3)
    raise AssertionError("unreachable")


# 3. The game. A card is (rank, suit), so that cards sort as tuples; a joker is (0, 0).

Card = tuple[int, int]
RULES = {
    *("final-turn", "flip-on-discard", "four-of-a-kind", "jokers"),
    *("keep-negative-pairs", "out-penalty", "two-decks", "twos-plus"),
}
RANKS = ("JOKER", "A", *map(str, range(2, 11)), "J", "Q", "K")


def card_name(card: Card) -> str:
    return RANKS[card[0]] + ("CDHS"[card[1]] if card[0] else "")


def full_list(rules: list[str]) -> list[Card]:
    cards = [(rank, suit) for rank in range(1, 14) for suit in range(4)]
    cards += [(0, 0)] * (2 if "jokers" in rules else 0)
    return sorted(cards * (2 if "two-decks" in rules else 1))


def score(grid: list[Card], rules: list[str]) -> int:
    worth = (-2, 1, 2 if "twos-plus" in rules else -2, *range(3, 11), 10, 10, 0)
    total, pairs = 0, []
    for (top, _), (bottom, _) in zip(grid[:3], grid[3:], strict=True):
        column = worth[top] + worth[bottom]
        if top == bottom:
            pairs.append(top)
            column = min(column, 0) if "keep-negative-pairs" in rules else 0
        total += column
    return total - (10 if "four-of-a-kind" in rules and len(set(pairs)) < len(pairs) else 0)


# 5 and 6. A deck, and the share proof


def permutation(seed: bytes, n: int) -> list[int]:
    shake = hashlib.shake_256(pack("permutation", seed))
    stream = (byte for i in count() for byte in shake.digest(256 * (i + 1))[-256:])
    items = list(range(n))
    for i in range(n - 1, 0, -1):
        j = next(b for b in stream if b < 256 - 256 % (i + 1)) % (i + 1)
        items[i], items[j] = items[j], items[i]
    return items


def key_share(seed: bytes) -> int:
    return scalars(1, "key-share", seed)[0]


@lru_cache(maxsize=16)
def derive(seeds: tuple[bytes, ...], n: int, shuffles: int) -> tuple[list[int], bytes]:
    """The order of the cards, and the deck's bytes, once the first `shuffles` peers have shuffled.

    Card j is always (t·G, M_j + t·Y), from t = 1, and each shuffle adds a mask to t. The seeds give
    the logarithm of Y, so that G is the only base.
    """
    y, deck = sum(map(key_share, seeds)), [(j, 1) for j in range(n)]
    for seed in seeds[:shuffles]:
        moved = zip(permutation(seed, n), scalars(n, "masks", seed), strict=True)
        deck = [(deck[i][0], deck[i][1] + mask) for i, mask in moved]
    pairs = (encode(times(t, G)) + encode(add(card_point(j), times(t * y, G))) for j, t in deck)
    return [j for j, _ in deck], b"".join(pairs)


@lru_cache(maxsize=1 << 12)
def check_shares(context: bytes, key: bytes, bases: bytes, proof: bytes) -> list[Point]:
    """Check that one x gives the key from G and each share from its base; return the shares."""
    require(len(proof) == len(bases) + 64, "the shares have the wrong length")
    shares = [valid_point(share) for share in split(proof[:-64])]
    c, s = map(valid_scalar, split(proof[-64:]))
    pairs = zip(split(G + bases), [valid_point(key), *shares], strict=True)
    t = b"".join(encode(combine((s, decode(a)), (c, negate(b)))) for a, b in pairs)
    again = scalars(1, "share-challenge", context, key, bases, proof[:-64], t)[0]
    require(c == again, "the proof of a key or a share is false")
    return shares


@dataclass
class Deck:
    number: int
    makers: list[int]
    cards: list[Card]
    positions: list[int]
    commitments: dict[int, bytes]
    keys: dict[int, bytes]
    outputs: list[bytes] = field(default_factory=list)  # Each maker's shuffle.
    opened: dict[int, int] = field(default_factory=dict)  # Place: index into `cards`.

    def pair(self, position: int) -> list[bytes]:
        at = 64 * self.positions.index(position)
        return split(self.outputs[-1][at : at + 64])

    def open(self, position: int, shares: list[Point]) -> Card:
        m = decode(self.pair(position)[1])
        for share in shares:
            m = add(m, negate(share))
        x, y, z, _ = m
        for j, card in enumerate(self.cards):
            cx, cy, cz, _ = card_point(j)
            if (x * cz - cx * z) % P == (y * cz - cy * z) % P == 0:
                if j in self.opened.values():
                    break
                self.opened[self.positions.index(position)] = j
                return card
        # The shares are proven, so only a shuffle can be at fault.
        raise Invalid("a card opens to no new card, so an earlier shuffle proof is false")

    def unseeded(self, seeds: tuple[bytes, ...]) -> int | None:
        """If the deck is not what the seeds give, the first peer whose shuffle strays."""
        n = len(self.cards)
        if derive(seeds, n, len(seeds))[1] == self.outputs[-1]:
            return None
        strays = (i for i, out in enumerate(self.outputs) if derive(seeds, n, i + 1)[1] != out)
        return self.makers[next(strays)]


# 2, 4, 7 and 9. The table and the log: who signed what, with no knowledge of cards


class Verdict(TypedDict, total=False):
    """What is printed for a record. The status decides which other keys are present."""

    status: Required[str]
    reason: str
    seat: int
    accused: int
    digest: str
    winners: list[int]
    step: int
    game: str
    players: list[str]
    totals: list[int | None]
    scores: list[list[int | None]]
    grids: list[list[str | None]]
    unrevealed_decks: int
    record: str
    not_checked: str


class Stop(Exception):
    """The record ends before the game does, with this verdict."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class Withdrawal(Exception):
    """A Change took the place of the step. Whoever catches this knows how play goes on."""


class TooFewSeats(Exception):
    """A Change ended the game."""


Bodies: TypeAlias = dict[int, T]  # For each peer that owed a step, what the check made of its body.


class Log:
    holes: int
    rules: list[str]
    peers: list[list[bytes]]  # Each peer has a key and a nonce hash.
    names: list[str]
    owners: list[int]

    def __init__(self, frames: Iterator[list[Value]]) -> None:
        self.frames = frames
        shape: Layout = (TABLE, int, int, [str], bool, [(32, 32)], [(str, int)])
        table = expect(next(frames, None), shape, "the record does not begin with a table")
        _, version, self.holes, self.rules, _, self.peers, seats = table
        self.names, self.owners = [name for name, _ in seats], [peer for _, peer in seats]
        self.roster = list(range(len(self.peers)))
        require(version == 1, "the table is of another protocol version")
        require(1 <= self.holes <= 18, "the table does not have 1 to 18 holes")
        require(self.rules == sorted(RULES & set(self.rules)), "the table's rules are not valid")
        require(2 <= len(seats) <= 6, "the table does not have 2 to 6 seats")
        require(all(len(name.encode()) <= 256 for name in self.names), "a name is too long")
        holders = [self.owners[0], *(peer for peer in self.owners if peer)]
        require(holders == self.roster, "the table's seats do not match its peers")
        keys = {valid_point(key) for key, _ in self.peers}
        require(len(keys) == len(self.peers), "the table has one key twice")
        self.game = self.head = digest("table", enc(table))
        self.steps = 0

    @property
    def playing(self) -> list[int]:
        return [seat for seat, peer in enumerate(self.owners) if peer in self.roster]

    def check_signature(self, label: str, frame: Fields) -> None:
        peer, signature = frame[-2:]
        require(peer < len(self.peers), f"a {label} names a peer that is not at the table")
        data = pack(label, self.game, enc(frame[:-1]))
        require(signs(self.peers[peer][0], data, signature), f"a {label} has a false signature")

    def message(self, frame: Value) -> tuple[int, bytes]:
        """The author and body of a Message that is signed for this very point of the log."""
        fields = expect(frame, (MESSAGE, int, 32, bytes, int, 64), "a step lacks a message")
        _, step, head, body, peer, _ = fields
        require(len(body) <= MAX_BODY, "a message is too long")
        self.check_signature("message", fields)
        require((step, head) == (self.steps, self.head), "a message is for another step or head")
        return peer, body

    def advance(self, label: str, frames: list[list[Value]]) -> None:
        self.head = digest(label, self.head, *(enc(frame[:-1]) for frame in frames))
        self.steps += 1

    def step(
        self,
        owed: Sequence[int],
        shape: Layout,
        check: Callable[..., T],
        effect: Callable[[Bodies[T]], None] | None = None,
        blame: Callable[[Bodies[T]], int | None] = lambda bodies: None,
    ) -> Bodies[T]:
        """Read the step that is due, or whatever stands in its place.

        `check(peer, *fields)` judges one body and changes nothing. `blame` and `effect` see the
        whole step before it counts, so that a fault that they find lies at this step.
        """

        def judge(peer: int, data: bytes) -> T:
            require(peer in owed, "a message was not owed")
            body = expect(dec(data), shape, "a body is not what the step calls for")
            return check(peer, *body[1:])

        first = next(self.frames, None)
        if first is None:
            require(self.steps, "nobody has signed the table")
            raise Stop({"status": "unfinished"})
        if tagged(first, CHANGE, list) and shape[0] != CLOSE:
            self.change(first[1])
        if tagged(first, PROOF, list):
            self.accusation(first[1], shape[0], judge, blame)
        frames: list[list[Value]] = []
        bodies: Bodies[T] = {}
        for due in owed:
            # If the frames have run out, the empty array is refused like any other non-Message.
            frames.append(next(self.frames, []) if frames else first)
            peer, data = self.message(frames[-1])
            require(peer == due, "a message is missing, repeated or out of order")
            bodies[peer] = judge(peer, data)
        require(blame(bodies) is None, "a shuffle does not follow from its seed")
        if effect:
            effect(bodies)
        self.advance("step", frames)
        return bodies

    def change(self, frames: list[Value]) -> NoReturn:
        head_or_nil: Shape = {32, type(None)}
        shape: Layout = (REQUEST, int, head_or_nil, int, int, 64)
        require(frames, "a change is malformed")
        requests = [expect(frame, shape, "a change is malformed") for frame in frames]
        for request in requests:
            self.check_signature("request", request)
        _, _, head, drop, _, _ = requests[0]
        asked = [len(self.peers) - len(self.roster), head, drop]
        signers = [request[4] for request in requests]
        require(
            all(request[1:4] == asked for request in requests)
            and drop in self.roster
            and signers == [peer for peer in self.roster if peer in signers]
            and (
                signers == [drop] or (drop not in signers and 2 * len(signers) > len(self.roster))
            ),
            "a withdrawal lacks the requests that it needs",
        )
        self.advance("change", requests)
        self.roster = [peer for peer in self.roster if peer != drop]
        if len(self.playing) >= 2:
            raise Withdrawal
        self.step(self.roster or [drop], (CLOSE,), lambda peer: None)
        raise TooFewSeats

    def accusation(
        self,
        frames: list[Value],
        kind: int,
        judge: Callable[[int, bytes], T],
        blame: Callable[[Bodies[T]], int | None],
    ) -> NoReturn:
        """Judge a Proof. It is unsigned, so only the Messages in it carry any weight."""
        require(1 <= len(frames) <= 6, "an accusation is malformed")
        messages = [self.message(frame) for frame in frames]
        peers = [peer for peer, _ in messages]
        require(set(peers) <= set(self.roster), "an accusation names a peer that has withdrawn")

        def stop(status: str, peer: int, reason: str) -> NoReturn:
            require(next(self.frames, None) is None, "something follows the accusation")
            seat = self.owners.index(peer)
            if status == "cheat":
                raise Stop({"status": status, "seat": seat, "reason": reason})
            raise Stop({"status": status, "accused": seat, "reason": reason})

        if len(peers) == 2 and peers[0] == peers[1] and messages[0] < messages[1]:
            stop("cheat", peers[0], "it signed two messages for one step")
        if len(peers) == 1:
            try:
                judge(*messages[0])
            except Invalid as fault:
                stop("cheat", peers[0], str(fault))
            if kind == PROVE:
                stop("undecided", peers[0], "it rests on a shuffle proof, which is not checked")
        if kind == REVEAL and peers == self.roster:
            culprit = blame({peer: judge(peer, data) for peer, data in messages})
            if culprit is not None:
                stop("cheat", culprit, "its shuffle does not follow from its seed")
        raise Invalid("an accusation shows no cheating")


# 3, 4, 5 and 7. The replay: plays the game, and asks the log for each step that play needs


def persist(action: Callable[[], T]) -> T:
    """Do something that a withdrawal makes the remaining peers begin again."""
    while True:
        with suppress(Withdrawal):
            return action()


def after(seat: int, seats: list[int]) -> int:
    return next((s for s in seats if s > seat), seats[0])


class Replay:
    def __init__(self, log: Log) -> None:
        self.log, self.rules = log, log.rules
        self.scores: list[list[int | None]] = []
        self.shown: list[list[str | None]] = []
        self.unrevealed: list[Deck] = []  # Proven decks whose seeds have not come.
        self.dealer = -1
        # The hole in play. Grids, pile and stock hold positions; a card is face up when known.
        self.decks: dict[int, Deck] = {}  # For each position, the newest deck that has it.
        self.known: dict[int, Card] = {}
        self.grids: dict[int, list[int]] = {}
        self.pile: list[int] = []
        self.stock: list[int] = []
        self.proven: list[Deck] = []

    def totals(self) -> list[int | None]:
        return [
            sum(hole[seat] or 0 for hole in self.scores) if seat in self.log.playing else None
            for seat in range(len(self.log.owners))
        ]

    def play(self) -> None:
        log = self.log

        def nonce(peer: int, value: bytes) -> None:
            key, promised = log.peers[peer]
            require(digest("nonce", key, value) == promised, "a nonce is not the one promised")

        with suppress(TooFewSeats):
            persist(lambda: log.step(log.roster, (SIGN, 32), nonce))
            while len(self.scores) < log.holes and persist(self.prepare):
                self.hole()
        require(next(log.frames, None) is None, "something follows the end of the game")

    def prepare(self) -> bool:
        """Make the next hole's deck; false if all ask to finish instead."""
        self.decks, self.known, self.proven = {}, {}, []
        cards = full_list(self.rules)
        self.make_deck(cards, list(range(len(cards))))
        if not self.scores:
            return True
        return not all(self.log.step(self.log.roster, (READY, bool), lambda _, f: f).values())

    def context(self, number: int, peer: int) -> bytes:
        return pack("context", self.log.game, number, self.log.head, peer)

    def make_deck(self, cards: list[Card], positions: list[int]) -> None:
        log, n, number = self.log, len(cards), self.log.steps

        def commit(peer: int, data: bytes) -> list[bytes]:
            check_shares(self.context(number, peer) + data[:32], data[32:64], b"", data[64:])
            return split(data[:64])

        def shuffle(peer: int, data: bytes) -> bytes:
            for point in split(data):
                valid_point(point)
            return data

        def prove(peer: int, data: bytes) -> None:
            for scalar in split(data[64 * n :]):  # The rest of this proof goes unchecked.
                valid_scalar(scalar)

        sent = log.step(log.roster, (COMMIT, 128), commit)
        commitments, keys = ({peer: sent[peer][i] for peer in sent} for i in (0, 1))
        deck = Deck(number, log.roster, cards, positions, commitments, keys)
        for peer in deck.makers:
            deck.outputs.append(log.step([peer], (SHUFFLE, 64 * n), shuffle)[peer])
        log.step(log.roster, (PROVE, 32 * (4 * n + 5)), prove)
        self.decks.update(dict.fromkeys(positions, deck))
        self.proven.append(deck)
        self.unrevealed.append(deck)

    def usable(self, position: int) -> Deck:
        """The position's deck, made anew from its unopened cards if one of its makers has gone."""
        deck = self.decks[position]
        if deck.makers != self.log.roster:
            cards = [card for j, card in enumerate(deck.cards) if j not in deck.opened.values()]
            self.make_deck(cards, [p for p in deck.positions if p not in self.known])
        return self.decks[position]

    def shares(self, peer: int, positions: list[int], proof: bytes) -> list[Point]:
        deck = self.decks[positions[0]]
        bases = b"".join(deck.pair(position)[0] for position in positions)
        return check_shares(self.context(deck.number, peer), deck.keys[peer], bases, proof)

    def open(self, positions: list[int]) -> None:
        deck = self.usable(positions[0])  # One Open never spans two packs.

        def effect(sent: Bodies[list[Point]]) -> None:
            for i, position in enumerate(positions):
                self.known[position] = deck.open(position, [s[i] for s in sent.values()])

        self.log.step(deck.makers, (OPEN, bytes), lambda p, b: self.shares(p, positions, b), effect)

    def hole(self) -> None:
        log, seats = self.log, self.log.playing
        self.dealer, m = after(self.dealer, seats), len(seats)
        first = seats.index(after(self.dealer, seats))
        self.grids = {s: list(range((i - first) % m, 6 * m, m)) for i, s in enumerate(seats)}
        self.pile, self.stock = [6 * m], list(range(6 * m + 1, len(self.decks)))
        persist(lambda: self.open([6 * m]))
        chosen = persist(lambda: log.step(log.roster, (MOVE, [str], 0), self.flips))
        flips = sorted(flip for some in chosen.values() for flip in some)
        persist(lambda: self.open([self.grids[seat][slot] for seat, slot in flips]))

        turns, seat = dict.fromkeys(seats, 0), self.dealer
        out: int | None = None
        last_turns: set[int] = set()  # Who may still move once a seat is out.
        while any(turns[s] < 50 and (out is None or s in last_turns) for s in log.playing):
            seat = after(seat, log.playing)
            if self.turn(seat):
                turns[seat] += 1
                last_turns.discard(seat)
                if out is None and all(p in self.known for p in self.grids[seat]):
                    out = seat
                    last_turns = set(seats) - {seat} if "final-turn" in self.rules else set()
        persist(self.reveal)

        grids = {s: [self.known[p] for p in self.grids[s]] for s in log.playing}
        scores = {s: score(grid, self.rules) for s, grid in grids.items()}
        if "out-penalty" in self.rules and out in scores and min(scores.values()) < scores[out]:
            scores[out] += 10
        names = {s: " ".join(map(card_name, grid)) for s, grid in grids.items()}
        self.scores.append([scores.get(s) for s in range(len(log.owners))])
        self.shown.append([names.get(s) for s in range(len(log.owners))])

    def flips(self, peer: int, moves: list[str], share: bytes) -> list[tuple[int, int]]:
        seats = [seat for seat, owner in enumerate(self.log.owners) if owner == peer]
        require(len(moves) == len(seats), "there is not one flip for each seat")
        legal = {f"flip {a + 1} {b + 1}": (a, b) for b in range(6) for a in range(b)}
        require(all(move in legal for move in moves), "a move is not allowed")
        return [(s, slot) for s, move in zip(seats, moves, strict=True) for slot in legal[move]]

    def turn(self, seat: int) -> bool:
        """Play one turn; false if the seat withdrew before its last move, so that it is void."""
        log, peer, grid = self.log, self.log.owners[seat], self.grids[seat]
        others: list[Point] = []  # The other peers' shares of the drawn card.

        def move(legal: str, held: list[int]) -> str:
            def check(peer: int, moves: list[str], share: bytes) -> tuple[str, list[Point]]:
                require(len(moves) == 1 and re.fullmatch(legal, moves[0]), "a move is not allowed")
                return moves[0], self.shares(peer, held, share) if held else []

            def effect(sent: Bodies[tuple[str, list[Point]]]) -> None:
                for p in held:
                    self.known[p] = self.decks[p].open(p, others + sent[peer][1])

            return log.step([peer], (MOVE, [str], 96 if held else 0), check, effect)[peer][0]

        def draw() -> None:
            if not self.stock:
                cards = sorted(self.known[p] for p in self.pile[:-1])
                positions = list(range(len(self.decks), len(self.decks) + len(cards)))
                self.make_deck(cards, positions)
                self.pile, self.stock = self.pile[-1:], list(positions)
            top = self.stock[:1]
            if owed := [p for p in self.usable(top[0]).makers if p != peer]:
                sent = log.step(owed, (OPEN, bytes), lambda p, b: self.shares(p, top, b))
                others.extend(share for (share,) in sent.values())

        def while_seated(action: Callable[[], T]) -> T | None:
            return persist(lambda: action() if peer in log.roster else None)

        text = while_seated(lambda: move("draw|take [1-6]", []))
        if text == "draw":
            while_seated(draw)
            legal = "place [1-6]|discard"
            if "flip-on-discard" in self.rules:
                legal += "".join(f"|discard {i + 1}" for i in range(6) if grid[i] not in self.known)
            text = while_seated(lambda: move(legal, self.stock[:1]))
        if text is None:
            return False  # A drawn card has not left the stock yet.
        verb, _, slot = text.partition(" ")
        card = self.pile.pop() if verb == "take" else self.stock.pop(0)
        named = grid[int(slot) - 1] if slot else card
        if verb != "discard":
            grid[int(slot) - 1], card = card, named
        self.pile.append(card)
        if named not in self.known:
            persist(lambda: self.open([named]))
        return True

    def reveal(self) -> None:
        log = self.log
        for position in (p for seat in log.playing for p in self.grids[seat]):
            if position not in self.known:
                self.usable(position)
        decks = [deck for deck in self.proven if deck.makers == log.roster]

        def check(peer: int, seeds: list[bytes]) -> list[bytes]:
            require(len(seeds) == len(decks), "there is not one seed for each deck")
            for deck, seed in zip(decks, seeds, strict=True):
                commitment = digest("commitment", log.game, deck.number, peer, seed)
                require(commitment == deck.commitments[peer], "a seed is not the one committed to")
                key = encode(times(key_share(seed), G))
                require(key == deck.keys[peer], "a key share does not follow from its seed")
            return seeds

        def seeded(sent: Bodies[list[bytes]]) -> Iterator[tuple[Deck, tuple[bytes, ...]]]:
            return zip(decks, zip(*sent.values(), strict=True), strict=True)

        def blame(sent: Bodies[list[bytes]]) -> int | None:
            culprits = (deck.unseeded(seeds) for deck, seeds in seeded(sent))
            return next((peer for peer in culprits if peer is not None), None)

        def effect(sent: Bodies[list[bytes]]) -> None:
            for deck, seeds in seeded(sent):
                order, _ = derive(seeds, len(deck.cards), len(seeds))
                agree = all(order[place] == j for place, j in deck.opened.items())
                require(agree, "an opened card is not the one that the seeds deal")
                self.known.update(zip(deck.positions, (deck.cards[j] for j in order), strict=True))
                self.unrevealed.remove(deck)

        log.step(log.roster, (REVEAL, [32]), check, effect, blame)


# 10. The record


def newer_table(data: bytes) -> bool:
    """Whether the file has a good header, and then a whole frame that opens a newer table.

    A later version may change the layout and the encoding. So this reads only the array header,
    the tag and the version, in any form that msgpack allows, and cannot use `dec`.
    """
    start = len(MARK) + 5
    size = int.from_bytes(data[start - 4 : start], "big")
    if not data.startswith(MARK + b"\x01") or size > MAX_FRAME or start + size > len(data):
        return False
    frame = BytesIO(data[start : start + size])

    def take(n: int) -> bytes:
        chunk = frame.read(n)
        require(len(chunk) == n, "the frame ends too soon")
        return chunk

    def number(kind: type) -> int:
        tag = take(1)[0]
        first, few, longer = FORMS[kind]
        if tag in longer:
            return int.from_bytes(take(longer[tag]), "big")
        if kind is int and tag in SIGNED_FORMS:
            return int.from_bytes(take(SIGNED_FORMS[tag]), "big", signed=True)
        require(first <= tag < first + few, "the frame does not begin as a table does")
        return tag - first

    try:
        return number(list) >= 2 and number(int) == TABLE and number(int) > 2
    except Invalid:
        return False


def read_frames(data: bytes) -> Iterator[list[Value]]:
    """Yield frames one by one, so that damage is found at the step where it lies."""
    require(data.startswith(MARK), "the opening mark is damaged or cut off")
    at = len(MARK) + 1
    while True:
        start = at + 4
        size = int.from_bytes(data[at:start], "big")
        at = start + size
        require(size <= MAX_FRAME, "a frame is too long")
        require(at <= len(data), "the file is cut off")
        if size == 0:
            require(data[at:] == MARK, "the end of the file is damaged")
            return
        frame = dec(data[start:at])
        if not isinstance(frame, list):
            raise Invalid("a frame is not an array")
        yield frame


def check_record(data: bytes) -> Verdict:
    if len(data) > MAX_RECORD:
        return {"status": "unreadable", "reason": "the file is too large to be a record"}
    if not data or not (MARK.startswith(data[:8]) or data.endswith(MARK)):
        return {"status": "unreadable", "reason": "the file is not a p2pgolf record"}
    if data.startswith(MARK) and data[8:9] not in (b"", b"\x01"):
        return {"status": "unreadable", "reason": "the record is of another format"}
    if newer_table(data):
        reason = "the table is of a later protocol version, and needs a newer checker"
        return {"status": "unreadable", "reason": reason}
    log = None
    verdict: Verdict
    try:
        log = Log(read_frames(data))
        replay = Replay(log)
        replay.play()
        totals = {seat: total for seat, total in enumerate(replay.totals()) if total is not None}
        winners = [seat for seat in totals if totals[seat] == min(totals.values())]
        verdict = {"status": "complete", "digest": log.head.hex(), "winners": winners}
    except Invalid as fault:
        return {"status": "damaged", "step": log.steps if log else 0, "reason": str(fault)}
    except Stop as stop:
        verdict = stop.verdict
    assert log is not None
    return verdict | {
        "step": log.steps,
        "game": log.game.hex(),
        "players": log.names,
        "totals": replay.totals(),
        "scores": replay.scores,
        "grids": replay.shown,
        "unrevealed_decks": sum(bool(deck.opened) for deck in replay.unrevealed),
    }


# The command

EXITS = {"complete": 0, "unfinished": 3, "undecided": 4, "unreadable": 2, "damaged": 1, "cheat": 1}
SUMMARIES = {
    "complete": "complete, in {step} steps. Digest {digest}",
    "unfinished": "unfinished, after {step} valid steps.",
    "undecided": "cannot judge the accusation of seat {accused} at step {step}: {reason}.",
    "unreadable": "unreadable: {reason}.",
    "damaged": "damaged at step {step}: {reason}. This blames nobody.",
    "cheat": "seat {seat} cheated at step {step}: {reason}.",
}
NOT_CHECKED = "the zero-knowledge proofs of the shuffles"


def describe(verdict: Verdict) -> str:
    # Paths and names go through json.dumps, which leaves only printable ASCII.
    lines = [f"{json.dumps(verdict['record'])}: {SUMMARIES[verdict['status']].format(**verdict)}"]
    for seat, name in enumerate(verdict.get("players", [])):
        total = verdict["totals"][seat]
        result = "withdrew" if total is None else f"total {total}"
        wins = ", wins" if seat in verdict.get("winners", []) else ""
        lines.append(f"  Seat {seat}, {json.dumps(name)}: {result}{wins}")
    if verdict["status"] != "unreadable":
        lines.append(f"  Not checked: {NOT_CHECKED}.")
    if decks := verdict.get("unrevealed_decks"):
        lines.append(f"  Decks played but never revealed, whose cards rest on them: {decks}.")
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a record")
    parser.add_argument("records", nargs="+", metavar="RECORD")
    args = parser.parse_args()
    statuses = []
    for path in args.records:
        try:
            with open(path, "rb") as file:
                verdict = check_record(file.read(MAX_RECORD + 1))
        except OSError as error:
            verdict = {"status": "unreadable", "reason": (error.strerror or "no access").lower()}
        verdict |= {"record": path, "not_checked": NOT_CHECKED}
        print(json.dumps(verdict) if args.json else describe(verdict))
        statuses.append(verdict["status"])
    return EXITS[max(statuses, key=list(EXITS).index)]


if __name__ == "__main__":
    sys.exit(main())
