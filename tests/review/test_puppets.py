"""A liar can make any number of keys, and give each any name."""

import pytest

from p2pgolf.rules.events import StoodIn
from p2pgolf.session.events import Knocked, Paused
from p2pgolf.session.legs.succession import next_table
from p2pgolf.wire.legs import InLeg
from scripts.tools.cheats.liar import log_after, signed_knock
from tests.session.playing import (
    LIAR,
    admit,
    arrive,
    ask,
    drop,
    evening,
    go,
    in_hole,
    play_on,
    show,
    signed_by_all,
    silence,
)

pytestmark = pytest.mark.usefixtures("cheap")
BEN = 1


def left_behind_with_a_puppet_called(name):
    """Ben hears nobody. In a copy of the game, the liar was left alone and has seated a puppet."""
    room, private = evening(3), evening(3)
    for peer in 0, BEN:
        go(private, "leave_now", peer)
    puppet = arrive(private, name, through=LIAR)
    admit(private, puppet, LIAR)
    private.run(lambda: private[LIAR].log.game.past).deliver()
    room.identities = private.identities
    in_hole(room, 2).isolate(BEN)
    room.wait(5)
    return room, private, puppet


def hear_playing(room, leg, *signers):
    show(room, leg.offer, leg.past.record, BEN, liar=signers[0])
    for signer in signers:
        room.do(BEN, room[BEN].linked(room.identities[signer].key))
        room.hand(signer, BEN, InLeg(leg.id, b""))


def asked_to_follow(room):
    return [pause.follows for pause in room.events(BEN, Paused) if pause.follows]


def test_a_puppet_does_not_lend_the_liars_game_an_honest_name():
    room, private, puppet = left_behind_with_a_puppet_called("Ann")
    hear_playing(room, private[LIAR].handover.current, LIAR, puppet)
    assert asked_to_follow(room) == ["Cy"]


def test_a_game_in_which_only_a_puppet_is_heard_is_a_newcomers():
    room, private, puppet = left_behind_with_a_puppet_called("Ann")
    hear_playing(room, private[LIAR].handover.current, puppet)
    question = room.events(BEN, Paused)[-1].reason
    assert question.startswith("A newcomer's game") and "Ann" not in question
    assert asked_to_follow(room) == ["a newcomer"]


def doubtful_leg(room, signers):
    """A leg from before the first deal, which Ben can follow only if his player says so."""
    base = log_after(room[BEN].log, 1)
    others = [peer for peer in base.game.roster if peer not in signers]
    departures = [ask(room, peer, peer, head=base.heads[1]) for peer in others]
    table = next_table(base.game, base.head, signers, departures=departures)
    show(room, signed_by_all(room, table), base.record(), BEN, liar=0)
    return room[BEN].handover.candidates[table.game]


def test_the_question_names_the_signer_who_is_heard_in_that_game():
    room, _, _ = left_behind_with_a_puppet_called("Zoe")
    hear_playing(room, doubtful_leg(room, [0, LIAR]), LIAR)
    assert asked_to_follow(room) == ["Cy"]


def test_a_puppet_does_not_crowd_out_the_question_about_a_known_players_game():
    room, private, puppet = left_behind_with_a_puppet_called("Zoe")
    anns = doubtful_leg(room, [0])
    hear_playing(room, anns, 0)
    hear_playing(room, private[LIAR].handover.current, puppet)
    assert room[BEN].would_follow == anns.id and asked_to_follow(room) == ["Ann"]


def test_a_vote_to_give_a_seat_back_does_not_cover_other_seats_once_that_one_is_taken():
    """The players are shown the name of the owner's seat, and not the names in its knock."""
    room = evening(3, holes=4, patience=5)
    liar = room.identities[LIAR]
    drop(room, LIAR, 0, 1)

    def knock(beat):
        for peer in 0, 1:
            log = room[peer].log
            room.do(peer, room[peer].linked(liar.key))
            names = ("Sybil", "Sid", "Sam")
            room.hand(LIAR, peer, signed_knock(liar, log.game.id, log.head, beat, names))

    knock(beat=1)
    assert room.events(0, Knocked)[-1].names == ("Cy",)
    admit(room, LIAR, 0, 1)
    room.wait(5)
    admit(room, arrive(room, "Cy"), 0, 1)  # The liar says that it has moved to another computer.
    in_hole(room, 2)
    assert liar.key not in room[0].log.game.owners.values()

    room.run(lambda: room[0].log.game.awaits_ready)
    knock(beat=2)
    room.run(lambda: all(room[peer].log.game.seat_step_due for peer in (0, 1)))
    knock(beat=3)
    room.wait(1)
    assert not room[0].log.game.entrants
    assert room[0].admission.needing_votes == {liar.key: ("Sybil", "Sid", "Sam")}


def test_a_carried_knock_takes_no_seat_that_a_person_held_when_it_was_voted_for():
    room = evening(3, holes=2, patience=5)
    newcomers = room.watch(BEN), room.watch(BEN)
    first, second = sorted(newcomers, key=lambda peer: room.identities[peer].key)
    room[first].ask_for_seat(("Zoe",))
    room[second].ask_for_seat(("Ann",))
    room.wait(3)
    assert [knocked.take for knocked in room.events(BEN, Knocked)] == [None, None]
    for newcomer in first, second:
        admit(room, newcomer, 1, 2)
    room[0].handover._sign_at_break = lambda *_: None  # Ann's computer dies at the break.
    room.run(lambda: room[BEN].log.game.at_break).deliver()
    room.kill(0)
    room.kill(first)
    room.wait(15)
    assert play_on(room, 1, 2).owners[0] == room.identities[0].key


def test_a_liar_that_names_another_leg_can_be_dropped_before_a_new_deal_is_offered():
    room = evening(3, holes=1, patience=60)
    room.run(lambda: room[0].log.step > 20).deliver()
    silence(room, LIAR)
    for peer in 0, BEN:
        room.hand(LIAR, peer, InLeg(bytes(32), b""))
    room.wait(61)
    assert room[0].overdue == (LIAR,) and not room[0].can_continue
    for peer in 0, BEN:
        room.do(peer, room[peer].drop(LIAR))
    room.wait(2)
    assert room.events(0, StoodIn) == [StoodIn(LIAR, "no answer", 10)]
