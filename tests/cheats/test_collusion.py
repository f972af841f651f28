"""Every other peer tries to get the one honest peer blamed."""

from itertools import combinations_with_replacement

import pytest
from msgspec.structs import replace

from p2pgolf.audit.verdict import Damaged, check
from p2pgolf.rules.events import Withdrew
from p2pgolf.session.events import Cheated
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.bodies import Play
from p2pgolf.wire.codec import decode, encode
from p2pgolf.wire.frames import GameFrame, Message, Proof
from tests.cheats.catalogue import CHEATS
from tests.cheats.den import Den, record_holding

HONEST = 1  # it shuffles what one liar hands it, and hands its shuffle to the other


def signed_by_honest(den):
    frames = (decode(data, GameFrame) for _, _, data in den.sent)
    return list(dict.fromkeys(it for it in frames if isinstance(it, Message) and it.peer == HONEST))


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
    den = Den(3, {0: CHEATS[before], 2: CHEATS[after]}).play_out()
    (named,) = den.events(HONEST, Cheated)
    assert named.seat != HONEST
    assert named.reason.startswith(den.liars[named.seat].reason)
    assert check(den[HONEST].record()).events[-1] == named


def test_no_choice_of_an_honest_peers_messages_is_a_proof():
    """Not even when it was killed twice, and a withdrawal voided a step that it had signed."""
    den = Den(3)
    for step in 1, 5:
        den.run(lambda step=step: den[HONEST].log.step == step)
        den.kill(HONEST)
        den.start(HONEST)
        den.rejoin(HONEST)
    den.idle = {2}
    den.run(lambda: isinstance(den[0].log.due, MoveStep) and den[0].log.missing == [2])
    den.do(2, den[2].resign())
    den.run(lambda: not den.queue and any(den[HONEST].view(HONEST).turns))
    log, messages = den[HONEST].log, signed_by_honest(den)
    (voided,) = [it for it in messages if it.step in log.cuts]
    watcher = den.watch(through=0)
    den.run(lambda: den[watcher].log.head == log.head)

    for one, other in combinations_with_replacement(messages, 2):
        for judge in HONEST, watcher:
            den.hand(0, judge, Proof((one,)))
            den.hand(0, judge, Proof((one, other)))
    assert not (den.refused or den.events(HONEST, Cheated) or den.events(watcher, Cheated))

    again = next(it for it in messages if it.step > voided.step and it.body == voided.body)
    for step, accusation in (voided.step, (voided,)), (again.step, (voided, again)):
        with pytest.raises(Damaged):
            check(record_holding(log, step, Proof(accusation)))
    assert check(den.run()[HONEST].record()).status == "complete"


def test_a_resumed_peer_cannot_be_led_down_another_history():
    den = Den(2)
    den.run(lambda: not den.queue and den[0].due and den[0].view(0).turn == 0)
    other_move = den.message(0, Play(("take 6",), b""), seen_by=0)
    den.run(lambda: not den.queue and den[HONEST].log.step > other_move.step + 1)
    den.kill(HONEST)
    den.start(HONEST)
    den.hand(0, HONEST, other_move)
    den.rejoin(HONEST)
    den.wait(2)

    assert [(it.seat, it.step) for it in den.events(HONEST, Cheated)] == [(0, other_move.step)]
    steps = [message.step for message in signed_by_honest(den)]
    assert len(steps) == len(set(steps))


def test_a_move_put_in_an_honest_peers_mouth_only_closes_the_link():
    den = Den(2).run_to(MoveStep)
    den.run(lambda: HONEST in den[0].log.messages_at(6))
    altered = replace(den[0].log.messages_at(6)[HONEST], body=encode(Play(("flip 1 2 3",), b"")))
    for frame in altered, Proof((altered,)), den.sign(altered, by=0):
        den.hand(0, HONEST, frame)
    assert den.refused == [(0, HONEST)] * 3
    assert check(den.run()[HONEST].record()).status == "complete"


def test_a_majority_can_drop_an_honest_peer_but_not_call_it_a_cheat():
    den = Den(3).run_to(MoveStep)
    den.deliver()
    for peer in 0, 2:  # without waiting out their patience
        replica = den[peer].replica
        replica.sign_part(replica.withdrawal.request(HONEST), 0)
        den.do(peer, den[peer].tick(den.now))
    den.deliver()
    verdict = check(den.run()[0].record())
    assert verdict.status == "complete"
    assert Withdrew(HONEST, "no answer") in verdict.events
    assert den[HONEST].withdrawn == "no answer"
