"""Records that no peer wrote: each is a sound game with one thing wrong."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from p2pgolf.crypto.group import IDENTITY, SIZE
from p2pgolf.wire.bodies import Body, Commit, Play, Prove, Ready, Seeds, Shuffle
from p2pgolf.wire.codec import Frame, decode, encode
from p2pgolf.wire.frames import Change, Proof, Request
from p2pgolf.wire.record import MARK, write_record
from p2pgolf.wire.signing import UNSIGNED, Signatures
from p2pgolf.wire.table import Table
from scripts.tools.simulator.liar_room import LiarRoom, frames_before, record_holding
from scripts.tools.vectors.games import RecordVector, failing, last_seat_left
from scripts.tools.vectors.primitives import NON_CANONICAL, plus_order

# The steps of the first hole with two peers.
COMMIT, HOST_SHUFFLE, PROVE, FLIPS, FIRST_TURN = 1, 2, 4, 6, 8


# A name, what it shows, the record, its class of failure, what a checker needs, and the step.
_Damage = tuple[str, str, bytes, str, str, int | None]
_Body = TypeVar("_Body", bound=Body)


def forged_records() -> Iterator[RecordVector]:
    room = LiarRoom(2, seed="forged", bots=1, version=1).run()
    for make in (_files, _tables, _steps, _withdrawals, _moved_resignation):
        for name, about, record, failure, needs, step in make(room):
            unreadable = failure == "not-a-record"
            expected = failing("unreadable" if unreadable else "damaged", failure, needs, step)
            yield name, about, record, expected
    yield from _signed_lies(room)


def _flipped(data: bytes) -> bytes:
    return data[:-1] + bytes([data[-1] ^ 1])


def _files(room: LiarRoom) -> Iterator[_Damage]:
    record = record_holding(room[0].log, COMMIT + 1)
    table = encode(room.table)
    at = len(MARK) + 1
    newer = MARK + b"\2" + record[at:]
    long_tag = table[:1] + b"\xcc" + table[1:]
    loose = record[:at] + len(long_tag).to_bytes(4) + long_tag + record[at + 4 + len(table) :]
    for name, about, data, failure, step in [
        ("empty", "No bytes at all.", b"", "not-a-record", None),
        ("foreign", "A line of text.", b"Fore!\n", "not-a-record", None),
        ("newer-format", "The format byte is 2.", newer, "not-a-record", None),
        ("cut-in-a-frame", "The file stops inside a message.", record[:-40], "cut-off", COMMIT),
        ("cut-at-a-step", "The trailer is missing.", record[:-12], "cut-off", COMMIT + 1),
        ("trailing-byte", "A byte follows the trailer.", record + b"\0", "framing", COMMIT + 1),
        ("long-integer", "The table's tag is written in two bytes.", loose, "encoding", 0),
    ]:
        yield name, about, data, failure, "encoding", step


def _tables(room: LiarRoom) -> Iterator[_Damage]:
    """Every peer signs each of these tables, so nothing but the table is at fault."""
    sound = room.table
    (host, guest) = room.table.peers
    changes: list[tuple[str, str, dict[str, object]]] = [
        ("other-version", "The table is of protocol version 2.", {"version": 2}),
        ("nineteen-holes", "The table has 19 holes.", {"holes": 19}),
        ("unknown-rule", "The table has a house rule that does not exist.", {"rules": ("gimme",)}),
        ("one-key-twice", "Both peers have the host's key.", {"peers": (host, host)}),
        ("guest-in-seat-0", "The guest has the first seat.", {"seats": sound.seats[::-1]}),
    ]
    for name, about, change in changes:
        yield name, about, _signed_table(room, replace(sound, **change)), "table", "rules", 0
    weak = replace(sound, peers=(host, replace(guest, key=IDENTITY)))
    about = "The guest's key is the identity."
    yield "identity-signer", about, _signed_table(room, weak), "table", "signatures", 0


def _signed_table(room: LiarRoom, table: Table) -> bytes:
    signatures = Signatures(table)
    frames: list[Frame] = [table]
    for peer, listed in enumerate(table.peers):
        author = room.table.peer_with(listed.key)
        author = peer if author is None else author
        message = replace(room[0].log.messages_at(0)[author], head=table.game, peer=peer)
        frames.append(signatures.sign(message, room.identities[author]))
    return write_record(frames)


def _steps(room: LiarRoom) -> Iterator[_Damage]:
    log = room[0].log
    first, second = log.messages_at(COMMIT).values()
    move = log.messages_at(FIRST_TURN)[0]

    def at(
        step: int, name: str, about: str, frames: Iterable[Frame], failure: str, needs: str
    ) -> _Damage:
        return name, about, record_holding(log, step, *frames), failure, needs, step

    changes: list[tuple[str, str, dict[str, object]]] = [
        ("altered-signature", "One bit of a signature.", {"signature": _flipped(first.signature)}),
        ("altered-body", "One bit of a body.", {"body": _flipped(first.body)}),
        ("large-s", "A signature's S is out of range.", {"signature": plus_order(first.signature)}),
        ("stranger", "A message names peer 2, of two.", {"peer": 2}),
    ]
    for name, about, change in changes:
        yield at(COMMIT, name, about, [replace(first, **change), second], "signature", "signatures")
    astray = room.sign(replace(first, head=_flipped(first.head)))
    skipping = log.messages_at(HOST_SHUFFLE).values()
    misplaced: list[tuple[str, str, Iterable[Frame], str]] = [
        ("wrong-head", "A message is signed for another head.", [astray, second], "chain"),
        ("missing-step", "A whole step is left out.", skipping, "chain"),
        ("swapped-messages", "A step is not in peer order.", [second, first], "order"),
        ("repeated-message", "A message appears twice.", [first, first, second], "order"),
        ("half-a-step", "The record ends inside a step.", [first], "order"),
        ("same-twice", "A proof holds one message twice.", [Proof((first, first))], "accusation"),
    ]
    for name, about, frames, failure in misplaced:
        yield at(COMMIT, name, about, frames, failure, "chain")
    about = "A proof holds one sound message."
    yield at(COMMIT, "sound-accusation", about, [Proof((first,))], "accusation", "proofs")

    illegal = room.sign(replace(move, body=encode(Play(("discard",), b""))))
    about = "A signed illegal move stands among the steps, and not in a proof."
    yield at(FIRST_TURN, "illegal-step", about, [illegal], "step", "rules")
    yield at(log.step, "after-the-end", "A message follows the end.", [move], "order", "rules")
    yield at(0, "table-alone", "Nobody has signed the table.", [], "order", "chain")
    renamed = replace(room.table, seats=(replace(room.table.seats[0], name="Zed"),) * 2)
    renamed = replace(renamed, seats=(*renamed.seats, room.table.seats[2]))
    record = write_record([renamed, *frames_before(log, COMMIT)[1:]])
    yield "altered-table", "Names are changed after signing.", record, "signature", "signatures", 0


def _withdrawals(_: LiarRoom) -> Iterator[_Damage]:
    room = LiarRoom(4, seed="withdrawals", version=1)
    log = room.run(lambda: room[0].log.step == COMMIT)[0].log

    def vote(peer: int, roster: int = 0, head: bytes | None = log.head, drop: int = 3) -> Request:
        return room.sign(Request(roster, head, drop, peer, UNSIGNED))

    for name, about, votes in [
        ("half-the-votes", "Two of four vote to drop a peer.", [vote(0), vote(1)]),
        ("one-voter-twice", "A vote is counted twice.", [vote(0), vote(1), vote(1)]),
        (
            "stale-vote",
            "One vote names another head.",
            [vote(0), vote(1), vote(2, 0, log.heads[0])],
        ),
        ("other-roster", "A resignation names roster 1, not 0.", [vote(3, 1, None)]),
    ]:
        record = record_holding(log, COMMIT, Change(tuple(votes)))
        yield name, about, record, "withdrawal", "rules", COMMIT


def _moved_resignation(_: LiarRoom) -> Iterator[_Damage]:
    log = last_seat_left()[0].log
    change = log.entries[-2]
    close = log.messages_at(log.step - 1)
    assert isinstance(change, Change)
    record = record_holding(log, COMMIT, change, *close.values())
    about = "The steps before a resignation that ended the game are cut out."
    yield "moved-resignation", about, record, "chain", "chain", COMMIT + 1


def _signed_lies(room: LiarRoom) -> Iterator[RecordVector]:
    """The host signs each of these. It is named by seat 0, even for a move of its bot's."""
    log = room[0].log
    reveal = room[0].log.step - 1

    def said(step: int, kind: type[_Body], peer: int = 0) -> _Body:
        return decode(log.messages_at(step)[peer].body, kind)

    key = said(COMMIT, Commit).data
    cards = said(HOST_SHUFFLE, Shuffle).cards
    proof = said(PROVE, Prove).proof
    no_key = Commit(key[:SIZE] + IDENTITY + key[2 * SIZE :])
    loose = b"\x92\xcc" + encode(said(COMMIT, Commit))[1:]
    lies: dict[tuple[str, str], list[tuple[str, str, int, Body | bytes]]] = {
        ("point", "group"): [
            ("identity-key", "The key share is the identity.", COMMIT, no_key),
            ("identity-card", "A card has the identity.", HOST_SHUFFLE, _first(cards, IDENTITY)),
            ("large-y", "A point's y is out of range.", HOST_SHUFFLE, _first(cards, NON_CANONICAL)),
        ],
        ("scalar", "proofs"): [
            (
                "large-key-scalar",
                "A key proof's s is out of range.",
                COMMIT,
                Commit(plus_order(key)),
            ),
            ("large-proof-scalar", "The last z is out of range.", PROVE, Prove(plus_order(proof))),
        ],
        ("shuffle-proof", "proofs"): [
            ("copied-proof", "The proof is the other peer's.", PROVE, said(PROVE, Prove, 1)),
        ],
        ("length", "encoding"): [
            ("no-cards", "A shuffle of no cards.", HOST_SHUFFLE, Shuffle(b"")),
            ("extra-card", "A shuffle of 53 cards.", HOST_SHUFFLE, Shuffle(cards + cards[:64])),
        ],
        ("body", "encoding"): [
            ("wrong-kind", "A body of another step's kind.", COMMIT, Ready(True)),
            ("loose-body", "A body's tag is written in two bytes.", COMMIT, loose),
        ],
        ("move", "rules"): [
            ("bot-left-out", "The host flips for one of two seats.", FLIPS, _play("flip 1 2")),
            ("short-move", "A move in the prompt's shorthand.", FIRST_TURN, _play("t3")),
            ("place-undrawn", "The bot places with no card drawn.", FIRST_TURN, _play("place 1")),
            ("needless-share", "A draw carries a share.", FIRST_TURN, Play(("draw",), key)),
        ],
        ("seed", "commitments"): [("no-seeds", "The reveal has no seeds.", reveal, Seeds(()))],
    }
    for (failure, needs), cases in lies.items():
        for name, about, step, body in cases:
            data = body if isinstance(body, bytes) else encode(body)
            message = room.sign(replace(log.messages_at(step)[0], body=data))
            record = record_holding(log, step, Proof((message,)))
            yield name, about, record, failing("cheat", failure, needs, step, 0)


def _first(cards: bytes, point: bytes) -> Shuffle:
    return Shuffle(point + cards[SIZE:])


def _play(move: str) -> Play:
    return Play((move,), b"")
