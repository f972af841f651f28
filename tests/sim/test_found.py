"""Faults that were found in the session, each in its smallest form."""

import pytest

from p2pgolf.rules.events import Withdrew
from p2pgolf.session.gossip.catch_up import lacking
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.codec import Malformed, decode
from p2pgolf.wire.frames import Ballot, Change, GameFrame, Message, Note, Phase, Request, Stand
from p2pgolf.wire.signing import UNSIGNED
from scripts.simulator.room import Room
from scripts.simulator.stand_in import stand_in_deck


@pytest.fixture
def room():
    with stand_in_deck():
        yield Room(3).run_to(MoveStep)


def prepare(room, number, *requests):
    change = Change(tuple(room.sign(Request(0, *it, UNSIGNED)) for it in requests))
    return room.sign(Ballot(0, Phase.PREPARE, number, 0, change, number % 8, UNSIGNED))


def signed(room, peer, kind):
    frames = (decode(entry.frame, GameFrame) for entry in room.journals[peer])
    return [frame for frame in frames if isinstance(frame, kind) and frame.peer == peer]


def test_a_peer_dropped_before_the_table_is_signed_is_told_once():
    with stand_in_deck():
        room = Room(3, links=[(0, 1)], patience=5)
        room.wait(6)
        for peer in 0, 1:
            room.do(peer, room[peer].drop(2))
        room.wait(1)
        room.rejoin(2)
        room.wait(3)
    assert room[2].log.game.started
    assert room.events(2, Withdrew) == [Withdrew(2, "no answer")]


@pytest.mark.parametrize(("age", "answered"), [(15, True), (16, False)])
def test_a_liar_cannot_keep_an_honest_vote_for_later(room, age, answered):
    head = room.run(lambda: room[0].log.step > 20)[0].log.heads[-1 - age]
    room.hand(1, 0, prepare(room, 9, (head, 2, 0), (head, 2, 1)))
    assert bool(signed(room, 0, Ballot)) == answered


@pytest.mark.parametrize(("age", "answered"), [(0, True), (15, True), (16, False)])
def test_a_frozen_peers_vote_lapses_too(age, answered):
    with stand_in_deck():
        room = Room(4).run_to(MoveStep)
        room.do(3, room[3].resign())
        room.run(lambda: room[0].log.cuts)
        votes = Change(tuple(room.sign(Request(1, None, 2, it, UNSIGNED)) for it in (0, 1)))
        ballot = room.sign(Ballot(1, Phase.PREPARE, 9, 0, votes, 1, UNSIGNED))
        room.run(lambda: room[0].log.step > room[0].log.cuts[0] + age)
        assert room[0].replica.withdrawal.take(ballot, room.now) == answered


def test_whoever_puts_a_change_signs_no_message_until_the_choice(room):
    room.isolate(0)
    room.do(0, room[0].resign())
    before = signed(room, 0, Message)
    room.do(0, room[0].play(0, room[0].view(0).legal[0]))
    assert signed(room, 0, Ballot) and signed(room, 0, Message) == before


def test_a_flood_of_rounds_does_not_set_the_pace_of_our_disk(room):
    for turn in range(1, 100):
        room.hand(1, 0, prepare(room, 8 * turn + 1, (None, 1, 1)))
    assert len(signed(room, 0, Ballot)) == 16
    room.tick()
    assert signed(room, 0, Ballot)[16].number == 8 * 99 + 1


def test_a_stand_cannot_claim_the_cut_that_waits_for_it(room):
    room.do(2, room[2].resign())
    room.run(lambda: room[0].replica.withdrawal.frozen)
    log = room[0].log
    with pytest.raises(Malformed, match="claims a cut"):
        room.hand(1, 0, room.sign(Stand(1, 99, log.head, (log.step,), 1, UNSIGNED)))
    assert not log.cuts


@pytest.mark.parametrize(("peer", "compared"), [(1, True), (2, False)])
def test_a_withdrawn_peer_on_a_dead_end_is_not_sent_steps_to_compare(room, peer, compared):
    room.do(2, room[2].resign())
    replica = room.run(lambda: room[0].log.cuts)[0].replica
    note = Note(1, 3, bytes(32), (), 1, 1, (), (), False, False, peer, UNSIGNED)
    assert bool(lacking(note, replica.log, replica.withdrawal)) == compared


def test_a_lying_stand_cannot_have_us_log_a_change_before_we_have_stood_for_it():
    with stand_in_deck():
        room = Room(4).run_to(MoveStep)
        room.do(3, room[3].resign())
        room.run(lambda: room[0].log.cuts).run_to(MoveStep).deliver()
        room.isolate(0)
        room.do(2, room[2].resign())
        room.deliver()
        room.do(0, room[0].woke())  # It signs no stand until it has heard a note.
        room.hand(1, 0, room[1].replica.withdrawal.choices[1])
        log = room[0].log
        room.hand(1, 0, room.sign(Stand(2, log.step + 5, bytes(32), (log.step,), 1, UNSIGNED)))
        assert len(log.cuts) == 1
        room.rejoin(0)
        room.wait(2)
    assert [stand.roster for stand in signed(room, 0, Stand)] == [1, 2]
