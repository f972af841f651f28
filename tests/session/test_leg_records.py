"""What a record of several legs may not hold."""

import pytest
from msgspec.structs import replace

from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.log import Cheat, Log
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.steps import SeatStep
from p2pgolf.wire.bodies import Entrants
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.frames import Change, Message, Proof, Request
from p2pgolf.wire.record import NotARecord, write_record
from p2pgolf.wire.signing import UNSIGNED, Signatures
from p2pgolf.wire.table import Holder, Seat
from scripts.tools.cheats.liar import log_after, signed_knock
from scripts.tools.simulator.liar_room import frames_before
from scripts.tools.simulator.room import identity, make_table
from tests.session.playing import evening, signed_by_all


@pytest.fixture
def room(cheap):
    return evening(3, holes=2)


def read(*frames):
    reader = RecordReader(write_record(frames))
    list(reader)
    return reader


def after(log, going_on=(0, 1)):
    return next_table(log.game, log.head, going_on)


def signed(room, table):
    return [table, *signed_by_all(room, table).signed]


def test_a_leg_follows_a_whole_step_and_is_signed_by_all(room):
    log = room[0].log
    before, (table, *consents) = frames_before(log, 1), signed(room, after(log_after(log, 1)))
    assert len(read(*before, table, *consents).logs) == 2
    false = Message(0, table.game, b"fore", 1, UNSIGNED)
    false = Signatures(table).sign(false, room.identities[1])
    for frames, fault in [
        ([*before, log.entries[1][0], table, *consents], "lacks a message"),
        ([*before, table, consents[0]], "lacks a message"),
        ([*before, table], "nobody has signed"),
        ([*before, table, Proof((false,))], "a later leg is not signed"),
        ([room.table, *signed(room, after(Log(room.table)))], "never signed"),
        ([table, *consents], "follows another"),
        ([*before, *signed(room, after(log_after(log, 1), [0]))], "more than half"),
        ([*before, *signed(room, replace(table, holes=9))], "does not follow"),
        ([*before, *signed(room, replace(table, cheats=(2,), left_out=()))], "does not follow"),
    ]:
        with pytest.raises(Malformed, match=fault):
            read(*frames)


def test_no_leg_follows_the_end_of_the_game(room):
    log = room.run()[0].log
    with pytest.raises(Malformed, match="after the end"):
        read(*frames_before(log, log.step), *signed(room, after(log)))


def test_no_withdrawal_comes_before_the_table_is_signed(room):
    with pytest.raises(Malformed, match="before the table is signed"):
        read(room.table, Change((room.sign(Request(0, None, 1, 1, UNSIGNED)),)))


def test_a_proof_follows_the_last_checkpoint(room):
    log = room[0].log
    proof = Proof((room.sign(Message(2, log.heads[2], b"fore", 1, UNSIGNED)),))
    assert read(*frames_before(log, log.checkpoint), proof).cheat.step == 2
    with pytest.raises(Malformed, match="does not follow"):
        read(*frames_before(log, 3), proof)


def test_an_unknown_house_rule_asks_for_a_newer_copy(room):
    with pytest.raises(NotARecord, match='"mulligans", which needs a newer'):
        read(replace(room.table, rules=("mulligans",)))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"holes": 0}, "a game has 1 to"),
        ({"holders": (Holder.PERSON,) * 2}, "who holds each seat"),
        ({"holders": (Holder.PERSON, Holder.BOT, Holder.BOT)}, "a person's seat"),
        ({"holders": (Holder.PERSON, Holder.PERSON, Holder.NOBODY)}, "an empty seat"),
        ({"seats": (Seat("Ann", 1), Seat("Ben", 0), Seat("Cy", 0))}, "in order"),
        ({"holders": (Holder.PERSON, Holder.PERSON, Holder.STAND_IN)}, "an empty seat"),
        ({"previous": bytes(32)}, "follows another"),
        ({"left_out": (1,)}, "follows another"),
        ({"cheats": (1,)}, "follows another"),
        ({"departures": (Request(0, None, 1, 1, UNSIGNED),)}, "follows another"),
    ],
)
def test_a_first_table_is_checked(change, fault):
    table = make_table([identity(0), identity(1)], bots=1)
    with pytest.raises(Malformed, match=fault):
        Log(replace(table, **change))


@pytest.mark.parametrize(("layout", "version"), [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)])
def test_each_version_needs_its_own_layout(layout, version):
    table = make_table([identity(0), identity(1)], version=layout)
    with pytest.raises(Malformed, match="not laid out"):
        Log(replace(table, version=version))


def test_a_seat_step_lists_only_true_knocks_for_itself_in_order(room):
    room[1].replica.local.entrants = lambda step: None
    log = room.run_to(SeatStep)[0].log
    knocks = sorted((signed_knock(identity(n), log.game.id, log.head) for n in (1, 2)), key=encode)
    stale = signed_knock(identity(1), log.game.id, log.heads[1])
    for listed in knocks[::-1], knocks[:1] * 2, [stale], [replace(knocks[0], take=1)]:
        with pytest.raises(Cheat, match="listed"):
            log.add(room.message(1, Entrants(tuple(listed)), seen_by=0))
    log.add(room.message(1, Entrants(tuple(knocks)), seen_by=0))
