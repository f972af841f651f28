"""Fuzz targets for frames, message bodies and records. Each takes any bytes at all."""

from contextlib import suppress
from copy import deepcopy
from functools import cache, reduce
from operator import or_
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from p2pgolf.session.log import Cheat, Log
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.steps import MoveStep, ReadyStep
from p2pgolf.wire import bodies, hello, lobby
from p2pgolf.wire.codec import Frame, Malformed, decode, encode, tag_of
from p2pgolf.wire.frames import Change, GameFrame, Message, Proof
from p2pgolf.wire.record import NotARecord, read_record, write_record
from p2pgolf.wire.table import Table
from scripts.fuzzing.choices import Choices
from scripts.simulator.room import Room
from scripts.simulator.stand_in import stand_in_deck

_RECORDED = Table | Message | Change | Proof


def _tagged_in(module: ModuleType) -> Any:
    kinds = (it for it in vars(module).values() if isinstance(it, type) and issubclass(it, Frame))
    return reduce(or_, (it for it in kinds if it.__struct_config__.tag is not None))


_KINDS = (GameFrame, bodies.Body, _RECORDED, _tagged_in(hello), _tagged_in(lobby))


@cache
def _games() -> tuple[Room, Room]:
    """A game with a resignation and one with a cheat, really signed, on the stand-in deck."""
    with stand_in_deck():
        resigned = Room(3, rules=["jokers"]).run_to(MoveStep)
        resigned.do(1, resigned[1].say("fore"))
        resigned.do(2, resigned[2].resign())
        cheated = Room(2, bots=1).run_to(MoveStep)
        cheated.hand(1, 0, cheated.message(1, b"fore", seen_by=0))
        return resigned.run(), cheated.run()


@cache
def sample_frames() -> list[bytes]:
    """Up to three of each kind."""
    sent = [frame for room in _games() for _, _, frame in room.sent]
    sent += read_record(_games()[0][0].record())
    by_tag: dict[int | None, list[bytes]] = {}
    for data in dict.fromkeys(sent):
        by_tag.setdefault(tag_of(data), []).append(data)
    return [data for frames in by_tag.values() for data in frames[:3]]


def frame(data: bytes) -> None:
    """Bytes are refused as Malformed, or are the one encoding of what they decode to."""
    choices = Choices(data)
    for candidate in data, choices.spoil_bytes(choices.pick(sample_frames())):
        for kind in _KINDS:
            with suppress(Malformed):
                decoded = decode(candidate, kind)
                assert encode(decoded) == candidate
                if isinstance(decoded, Table):
                    decoded.check()
                    assert all(decoded.names)


@cache
def _steps() -> list[tuple[Log, list[Message]]]:
    """One step of each shape from a game on the real deck: the log before it, and its messages."""
    room = Room(2, holes=2, rules=["flip-on-discard"]).run_to(ReadyStep)
    room.run(lambda: room[0].log.game.match.hole)
    log = Log(room.table)
    steps: dict[object, tuple[Log, list[Message]]] = {}
    for messages in map(room[0].log.messages_at, range(room[0].log.step)):
        shape = type(log.due), len(messages), len(next(iter(messages.values())).body) // 32
        if shape not in steps:
            steps[shape] = deepcopy(log), list(messages.values())
        for message in messages.values():
            log.add(message, checked=True)
        log.complete()
    return list(steps.values())


def body(data: bytes) -> None:
    """A changed body is its author's cheat, unless it is simply another legal choice."""
    choices = Choices(data)
    before, messages = choices.pick(_steps())
    true, log = choices.pick(messages), deepcopy(before)
    said = decode(true.body, bodies.Body)
    false = encode(choices.spoil(said)) if choices.below(4) else choices.spoil_bytes(true.body)
    try:
        log.add(replace(true, body=false))
    except Cheat as cheat:
        assert false != true.body and cheat.peer == true.peer and not log.held
        assert cheat.reason.isascii() and cheat.reason.isprintable()
        return
    # A false shuffle is caught at the next step, by its proof.
    assert false == true.body or isinstance(said, bodies.Shuffle | bodies.Ready | bodies.Play)
    for message in messages:
        if message is not true:
            log.add(message, checked=True)
    log.complete()


def record(data: bytes) -> None:
    """A record that passes is, byte for byte, the record of the steps that it holds.

    Whoever made it holds peer 1's key, so nobody else may be named in it, or misquoted.
    """
    choices = Choices(data)
    room = choices.pick(_games())
    true = room[0].record()
    if choices.below(3):
        frames = tuple(decode(it, _RECORDED) for it in read_record(true))
        frames = choices.spoil(frames[: choices.below(2 * len(frames)) + 1], room[0].log.heads)
        spoilt = write_record(_signed_by_peer_1(room, it) for it in frames)
    else:
        spoilt = choices.spoil_bytes(true)
    for candidate in data, spoilt:
        with stand_in_deck(), suppress(Malformed, NotARecord):
            reader = RecordReader(candidate)
            list(reader)
            assert reader.log.record(reader.cheat) == candidate
            assert reader.cheat is None or reader.cheat.peer == 1
            for step in range(reader.log.step):
                theirs = (it for it in reader.log.messages_at(step).values() if it.peer != 1)
                assert all(encode(message) in true for message in theirs)


def _signed_by_peer_1(room: Room, frame: Frame) -> Frame:
    if isinstance(frame, Proof):
        return Proof(tuple(room.sign(it) if it.peer == 1 else it for it in frame.messages))
    return room.sign(frame) if isinstance(frame, Message) and frame.peer == 1 else frame
