"""A liar in a withdrawal gets no honest peer dropped, keeps no choice, and leaves no block."""

import pytest

from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.events import Cheated
from p2pgolf.session.steps import MoveStep
from p2pgolf.session.withdrawal.agreement import State
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Ballot, Change, Phase, Stand
from p2pgolf.wire.signing import UNSIGNED
from scripts.tools.simulator.member import sent_frame
from scripts.tools.simulator.room import Room
from tests.session.playing import LIAR, agree, ask, ballot, resignation, send, wait

pytestmark = pytest.mark.usefixtures("cheap")


def signed(room, peer, kind):
    """The frames of this kind that the peer has signed and sent, in order."""
    frames = (sent_frame(data) for sender, _, data in room.sent if sender == peer)
    return list(dict.fromkeys(each for each in frames if type(each) is kind and each.peer == peer))


def vote_against_1(room, head):
    return Change((ask(room, 0, 1, head=head), ask(room, LIAR, 1, head=head)))


def test_a_peer_that_backs_a_change_is_not_overdue_and_the_stuck_table_names_its_subject():
    room = Room(3).run_to(MoveStep)
    room.run(lambda: room[0].due and room[0].log.missing == [0])
    room.idle, change = {1, LIAR}, resignation(room, LIAR)
    room.kill(LIAR)
    for turn in range(100, 115):
        # Both hear the liar's higher prepare before they hear each other, so no round ends.
        for peer in 1, 0:
            send(room, LIAR, peer, ballot(room, LIAR, change, Phase.PREPARE, 8 * turn + LIAR))
        if turn == 100:
            room.do(0, room[0].resign())
            send(room, 0, 1, ballot(room, 0, change, Phase.PREPARE, 8))
        room.wait(1)
    assert room[1].log.missing == [0] and not room[1].log.cuts
    assert room[1].overdue == (LIAR,)
    with pytest.raises(IllegalMove, match="has not kept the table waiting"):
        room[1].drop(0)


def test_a_peer_that_has_accepted_signs_no_message_until_the_choice():
    room = Room(3).run_to(MoveStep)
    room.deliver()
    change, step = vote_against_1(room, room[0].log.head), room[0].log.step
    send(room, LIAR, 0, ballot(room, LIAR, change, Phase.PROPOSE, 8 + LIAR))
    room.queue.clear()
    while room.step():
        pass
    assert [vote.phase for vote in signed(room, 0, Ballot)] == [Phase.ACCEPT]
    assert room[1].log.step == step
    room.run(lambda: room[0].log.cuts)
    assert room[0].log.cuts == [step]


@pytest.mark.parametrize("restart", [False, True])
def test_a_change_offered_at_the_last_moment_lapses_for_nobody(restart):
    room = Room(3)
    room.run(lambda: room[0].log.step > 20 and room[0].log.missing == [LIAR])
    room.deliver()
    step = room[0].log.step
    change = vote_against_1(room, room[0].log.heads[-16])
    send(room, LIAR, 0, ballot(room, LIAR, change, Phase.PROPOSE, 8 + LIAR))
    room.queue.clear()
    if restart:
        room.kill(0)
    room.run(lambda: room[1].log.step > step)
    room.kill(LIAR)
    if restart:
        room.start(0)
        room.rejoin(0)
    assert room[1].log.missing != [] and signed(room, 1, Ballot) == []
    room.wait(5)
    assert room[1].withdrawn == "no answer"


def test_a_promise_does_not_lead_a_peer_to_back_a_change_that_has_since_lapsed():
    room = Room(3)
    room.run(lambda: room[0].log.step > 20)
    change = vote_against_1(room, room[0].log.heads[-15])
    send(room, LIAR, 0, ballot(room, LIAR, change, Phase.PREPARE, 8 + LIAR))
    room.queue.clear()
    step = room[0].log.step
    room.run(lambda: room[0].log.step > step + 2)
    room.wait(5)
    assert [vote.phase for vote in signed(room, 0, Ballot)] == [Phase.PROMISE]
    assert room[0].replica.withdrawal.state is State.PLAYING


@pytest.mark.parametrize("number", [2**32 - 8, 2**33 - 8, 2**62, 2**63 - 8])
@pytest.mark.parametrize("phase", Phase)
def test_no_ballot_number_blocks_a_withdrawal_once_its_author_has_gone(number, phase):
    room = Room(3).run_to(MoveStep)
    send(room, LIAR, 0, ballot(room, LIAR, resignation(room, LIAR), phase, number + LIAR))
    room.kill(LIAR)
    room.wait(12)
    for peer in 0, 1:
        if not room[peer].log.cuts:
            room.do(peer, room[peer].drop(LIAR))
    room.wait(8)
    assert room[0].log.game.roster == room[1].log.game.roster == (0, 1)


def test_a_peer_comes_level_with_one_that_a_liar_drove_up_in_private():
    room = Room(3).run_to(MoveStep)
    room.isolate(0)
    room.kill(LIAR)
    for rise in range(2, 5):
        prepare = ballot(room, LIAR, resignation(room, LIAR), Phase.PREPARE, rise * 2**32 - 6)
        send(room, LIAR, 0, prepare)
        room.wait(1)
    ballots = room[0].replica.withdrawal.paxos.ballots.values()
    assert max(each.number for each in ballots if each.peer == 0) > 3 * 2**32
    room.rejoin(0)
    room.wait(12)
    assert room[1].log.game.roster == (0, 1)


def four_with_a_resignation(lies):
    """Peer 3 resigns. The liar's own stand is kept back, and each peer gets `lies[peer]`."""
    room = Room(4).run_to(MoveStep)
    room.deliver()
    log, liar = room[0].log, room[LIAR]
    true = Stand(1, log.step, log.head, (), LIAR, UNSIGNED)
    room.kill(LIAR)
    room.do(3, room[3].resign())
    room.wait(1)
    room.kill(3)
    assert liar.log.head == log.head and room[0].replica.withdrawal.frozen
    for peer, lie in lies.items():
        step, head = lie(true.step, true.head)
        send(room, LIAR, peer, room.sign(Stand(1, step, head, (), LIAR, UNSIGNED)))
    room.queue.clear()
    return room


FALSE_STANDS = {
    "here": lambda step, head: (step, bytes(32)),
    "earlier": lambda step, head: (step - 1, head),
    "ahead": lambda step, head: (step + 50, head),
}


@pytest.mark.parametrize("lie", FALSE_STANDS)
def test_a_false_stand_names_its_author_who_can_then_be_dropped(lie):
    room = four_with_a_resignation(dict.fromkeys((0, 1), FALSE_STANDS[lie]))
    wait(room, 12)
    assert room[0].overdue == room[1].overdue == (LIAR,)
    assert not room[0].strayed
    for peer in 0, 1:
        room.do(peer, room[peer].drop(LIAR))
    assert [total is None for total in agree(room).totals] == [False, False, False, True]


@pytest.mark.parametrize("lie", FALSE_STANDS)
def test_a_false_stand_told_to_one_peer_gives_way_to_the_true_one(lie):
    room = four_with_a_resignation({0: FALSE_STANDS[lie], 1: lambda *true: true})
    assert room[1].log.cuts and not room[0].log.cuts
    room.wait(2)
    assert room[0].log.cuts == room[1].log.cuts


def test_a_stream_of_stands_costs_two_entries():
    room = four_with_a_resignation({})
    room.isolate(0)
    before = len(room.journals[0])
    for step in range(50):
        send(room, LIAR, 0, room.sign(Stand(1, step, bytes(32), (), LIAR, UNSIGNED)))
    assert len(room.journals[0]) - before <= 3


def test_two_stands_that_part_the_logs_name_their_author_and_no_honest_peer():
    room = Room(4)
    room.run(lambda: room[LIAR].due and room[LIAR].log.missing == [LIAR])
    room.deliver()
    liar, step, head = room[LIAR], room[0].log.step, room[0].log.head
    room.kill(LIAR)
    room.do(3, room[3].resign())
    room.wait(1)
    room.kill(3)
    liar.play(LIAR, liar.view(LIAR).legal[0])
    send(room, LIAR, 0, room.sign(Stand(1, step, head, (), LIAR, UNSIGNED)))
    send(room, LIAR, 1, liar.log.entries[step][LIAR])
    send(room, LIAR, 1, room.sign(Stand(1, step + 1, liar.log.head, (), LIAR, UNSIGNED)))
    room.queue.clear()
    assert (room[0].log.cuts, room[1].log.cuts) == ([step], [step + 1])
    wait(room, 14)
    assert room[0].overdue == room[1].overdue == (LIAR,)
    assert not room.events(0, Cheated)


def test_a_ballot_that_begins_no_round_does_not_let_its_author_stall():
    room = Room(3)
    room.run(lambda: room[LIAR].due and room[0].log.missing == [LIAR])
    room.deliver()
    room.kill(LIAR)
    send(room, LIAR, 0, ballot(room, LIAR, resignation(room, LIAR), Phase.ACCEPT, 0))
    room.wait(5)
    assert room[1].log.game.roster == (0, 1)


def test_an_invalid_ballot_is_refused_even_behind_a_higher_one():
    room = Room(3).run_to(MoveStep)
    send(room, LIAR, 0, ballot(room, LIAR, resignation(room, LIAR), Phase.PREPARE, 800 + LIAR))
    vote = vote_against_1(room, room[0].log.head)
    with pytest.raises(Malformed, match="another peer's number"):
        send(room, LIAR, 0, ballot(room, LIAR, vote, Phase.PREPARE, 8))


def test_a_peer_whose_resignation_is_spoilt_may_abandon():
    room = Room(3).run_to(MoveStep)
    room.run(lambda: room[LIAR].due and room[0].log.missing == [LIAR])
    room.deliver()
    room.kill(LIAR)
    change = resignation(room, 1)
    for turn in range(100, 113):
        for peer in 0, 1:
            send(room, LIAR, peer, ballot(room, LIAR, change, Phase.PREPARE, 8 * turn + LIAR))
        wait(room, 1)
    assert room[1].stalled and not room[1].overdue and room[0].overdue == (1,)


def test_an_old_copy_of_a_seat_takes_its_stand_back_and_signs_no_other():
    room = Room(3)
    room.run(lambda: room[0].due and room[0].log.missing == [0] and room[0].view(0).turn == 0)
    room.deliver()
    old = list(room.journals[0])
    room.isolate(0)
    room.do(0, room[0].play(0, room[0].view(0).legal[0]))
    room.do(2, room[2].resign())
    room.wait(2)
    room.kill(2)
    room.rejoin(0)
    room.wait(3)
    room.kill(0)
    room.journals[0] = old
    room.start(0)
    room.rejoin(0)
    room.wait(3)
    assert room[0].log.cuts == room[1].log.cuts != []
