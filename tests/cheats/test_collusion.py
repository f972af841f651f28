"""Every other peer tries to get the one honest peer blamed."""

from itertools import combinations_with_replacement

import pytest
from msgspec.structs import replace

from p2pgolf.audit.verdict import Damaged, check
from p2pgolf.rules.events import StoodIn
from p2pgolf.session.events import Cheated
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.bodies import MarkedPlay
from p2pgolf.wire.codec import encode
from p2pgolf.wire.frames import Message, Proof
from scripts.tools.cheats.catalogue import CHEATS
from scripts.tools.simulator.liar_room import LiarRoom, record_holding
from scripts.tools.simulator.member import sent_frame
from tests.session.playing import send

HONEST = 1  # it shuffles what one liar hands it, and hands its shuffle to the other


def signed_by_honest(room):
    frames = (sent_frame(data) for _, _, data in room.sent)
    return list(dict.fromkeys(it for it in frames if isinstance(it, Message) and it.peer == HONEST))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("rogue-key", "copied-key"),
        ("bad-point", "stacked-deck"),
        ("duplicated-card", "swapped-card"),
        ("unseeded-shuffle", "unseeded-shuffle"),
        ("forged-accusation", "unseeded-shuffle"),
        ("two-faced", "false-accusation"),
    ],
)
def test_between_two_liars_the_honest_peer_is_never_the_one_named(before, after):
    room = LiarRoom(3, {0: CHEATS[before], 2: CHEATS[after]}).play_out()
    named = room.events(HONEST, Cheated)
    assert named and HONEST not in [cheat.seat for cheat in named]
    assert all(cheat.reason.startswith(room.liars[cheat.seat].reason) for cheat in named)
    verified = check(room[HONEST].record()).events[-1]
    assert (verified.seat, verified.reason) == (named[-1].seat, named[-1].reason)


def test_no_choice_of_an_honest_peers_messages_is_a_proof():
    """Not even when it was killed twice, and a withdrawal voided a step that it had signed."""
    room = LiarRoom(3)
    for step in 1, 5:
        room.run(lambda step=step: room[HONEST].log.step == step)
        room.kill(HONEST)
        room.start(HONEST)
        room.rejoin(HONEST)
    room.idle = {2}
    room.run(lambda: isinstance(room[0].log.due, MoveStep) and room[0].log.missing == [2])
    room.do(2, room[2].resign())
    room.run(lambda: not room.queue and any(room[HONEST].view(HONEST).turns))
    log, messages = room[HONEST].log, signed_by_honest(room)
    (voided,) = [it for it in messages if it.step in log.cuts]
    watcher = room.watch(through=0)
    room.run(lambda: room[watcher].log.head == log.head)

    for one, other in combinations_with_replacement(messages, 2):
        for judge in HONEST, watcher:
            send(room, 0, judge, Proof((one,)))
            send(room, 0, judge, Proof((one, other)))
    assert not (room.refused or room.events(HONEST, Cheated) or room.events(watcher, Cheated))

    again = next(it for it in messages if it.step > voided.step and it.body == voided.body)
    for step, accusation in (voided.step, (voided,)), (again.step, (voided, again)):
        with pytest.raises(Damaged):
            check(record_holding(log, step, Proof(accusation)))
    assert check(room.run()[HONEST].record()).status == "complete"


def test_a_resumed_peer_cannot_be_led_down_another_history():
    room = LiarRoom(2)
    room.run(lambda: not room.queue and room[0].due and room[0].view(0).turn == 0)
    other_move = room.message(0, MarkedPlay(("take 6",), b""), seen_by=0)
    room.run(lambda: not room.queue and room[HONEST].log.step > other_move.step + 1)
    room.kill(HONEST)
    room.start(HONEST)
    send(room, 0, HONEST, other_move)
    room.rejoin(HONEST)
    room.wait(2)

    assert [(it.seat, it.step) for it in room.events(HONEST, Cheated)] == [(0, other_move.step)]
    steps = [message.step for message in signed_by_honest(room)]
    assert len(steps) == len(set(steps))


def test_a_move_put_in_an_honest_peers_mouth_only_closes_the_link():
    room = LiarRoom(2).run_to(MoveStep)
    room.run(lambda: HONEST in room[0].log.messages_at(6))
    illegal = encode(MarkedPlay(("flip 1 2 3",), b""))
    altered = replace(room[0].log.messages_at(6)[HONEST], body=illegal)
    for frame in altered, Proof((altered,)), room.sign(altered, by=0):
        send(room, 0, HONEST, frame)
    assert room.refused == [(0, HONEST)] * 3
    assert check(room.run()[HONEST].record()).status == "complete"


def test_a_majority_can_drop_an_honest_peer_but_not_call_it_a_cheat():
    room = LiarRoom(3).run_to(MoveStep)
    room.deliver()
    for peer in 0, 2:  # without waiting out their patience
        replica = room[peer].replica
        replica.send_withdrawal_frame(replica.withdrawal.votes.request(peer, HONEST), 0)
        room.do(peer, room[peer].tick(room.now))
    room.deliver()
    verdict = check(room.run()[0].record())
    assert verdict.status == "complete"
    assert StoodIn(HONEST, "no answer", penalty=10) in verdict.events
    assert room[HONEST].withdrawn == "no answer"
