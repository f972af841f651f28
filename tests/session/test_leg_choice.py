"""Which leg a peer follows unasked, which it asks its player about, and which it ignores.

The tests hold every key, so they can make a valid leg with any signers, from any step.
"""

import pytest

from p2pgolf.rules.events import Scored
from p2pgolf.session.events import Paused
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.steps import RevealStep
from p2pgolf.wire.frames import Change, Choice
from p2pgolf.wire.legs import InLeg
from scripts.tools.cheats.liar import log_after
from scripts.tools.simulator.room import Room
from tests.session.playing import (
    LIAR,
    after_hole,
    ask,
    ballot,
    dies_on_completing,
    evening,
    finish,
    go,
    holes,
    in_hole,
    nonsense,
    resignation,
    resume,
    say,
    send,
    show,
    signed_by_all,
)

pytestmark = pytest.mark.usefixtures("cheap")


def dealt(peers, **more):
    room = evening(peers, **more)
    room.deliver()
    return room


def table_of(room, signers, base):
    others = [other for other in base.game.roster if other not in signers]
    departures = [ask(room, other, other, head=base.heads[1]) for other in others]
    return next_table(base.game, base.head, signers, departures=departures)


def shown(room, signers, base=None, peer=0):
    """Shows a leg that goes on from `base`, by default from before the deal, with only these."""
    base = base or log_after(room[peer].log, 1)
    table = table_of(room, signers, base)
    show(room, signed_by_all(room, table), base.record(), peer)
    assert room[peer].table == table or table.game in room[peer].handover.candidates
    return table


def follows(room, signers, base=None, peer=0):
    return shown(room, signers, base, peer) == room[peer].table


def as_it_stands(room):
    return log_after(room[0].log, room[0].log.step)


def hears_nobody(room, peer=0):
    room.isolate(peer)
    room.wait(5)


def hears_playing(room, table, *signers, peer=0):
    for signer in signers:
        room.do(peer, room[peer].linked(room.identities[signer].key))
        room.hand(signer, peer, InLeg(table.game, b""))


def questions(room, peer=0):
    return [pause.reason for pause in room.events(peer, Paused) if pause.follows]


# Who vouches for a leg.


@pytest.mark.parametrize(
    ("peers", "signers", "vouched"),
    [
        pytest.param(5, (0,), True, id="we signed it"),
        pytest.param(4, (1, 2), True, id="half"),
        pytest.param(5, (1, 2), False, id="fewer than half"),
        pytest.param(5, (1, 2, 3), True, id="most"),
    ],
)
@pytest.mark.parametrize("reachable", [False, True])
def test_a_leg_needs_our_signature_or_half_of_the_players(peers, signers, vouched, reachable):
    room = dealt(peers)
    if not reachable:
        hears_nobody(room)
    assert follows(room, signers) == vouched


def test_a_peer_in_its_own_roster_takes_no_single_players_word():
    room = dealt(3)
    go(room, "leave_now", 1)
    assert not follows(room, [LIAR])


@pytest.mark.parametrize(("signers", "vouched"), [((1, 2), True), ((2, 4), False)])
@pytest.mark.parametrize("eli", ["cheats", "asks to go"])
def test_cheats_and_those_who_have_asked_to_go_are_not_players(eli, signers, vouched):
    room = dealt(5)
    frame = nonsense(room, 4, seen_by=0) if eli == "cheats" else ask(room, 4, 4, head=None)
    send(room, 4, 0, frame)
    assert follows(room, signers) == vouched


@pytest.mark.parametrize(("heard", "vouched"), [((), True), ((2,), True), ((1,), False)])
def test_a_peer_with_no_seat_takes_one_word_of_two_unless_the_other_is_heard(heard, vouched):
    room = dealt(3)
    say(room, "leave_now", 0)
    room.deliver()
    room.unlink(1, 2)
    hears_nobody(room)
    for other in heard:
        room.link(0, other)
    room.wait(1)
    assert follows(room, [LIAR]) == vouched


@pytest.mark.parametrize("steps_short", [0, 1])
def test_a_record_that_passes_our_checkpoint_vouches_for_itself(steps_short):
    room = dealt(3)
    base = log_after(room[0].log, room[0].log.checkpoint - steps_short)
    assert follows(room, [LIAR], base) == (steps_short == 0)


@pytest.mark.parametrize(("age", "vouched"), [(7, True), (8, False)])
def test_unless_it_uses_a_lapsed_vote(age, vouched):
    room = dealt(3)
    room.run(lambda: room[0].log.step > 20).deliver()
    base = as_it_stands(room)
    votes = (ask(room, voter, 1, head=base.heads[-1 - age]) for voter in (0, LIAR))
    base.cut(Change(tuple(votes)))
    assert follows(room, [LIAR], base) == vouched


@pytest.mark.parametrize(("resigner", "vouched"), [(1, True), (3, False)])
def test_or_holds_another_change_than_the_one_that_was_chosen(resigner, vouched):
    room = dealt(4)
    base = as_it_stands(room)
    base.cut(resignation(room, resigner))
    chosen = resignation(room, 1)
    send(room, 1, 0, Choice(tuple(ballot(room, peer, chosen) for peer in (1, 2, 3))))
    assert follows(room, [LIAR], base) == vouched


@pytest.mark.parametrize("hears_a_player", [False, True])
def test_a_peer_that_counts_for_nothing_and_hears_only_itself_follows_at_once(hears_a_player):
    """It is still in its own roster, as a copy of its seat has cheated. The rival ranks lower."""
    room = dealt(6)
    base = log_after(room[0].log, 1)
    rival = table_of(room, [1, 2, 3, 4], base)
    room.isolate(0)
    assert follows(room, [0, 1, 2], base)
    room.wait(5)
    send(room, 1, 0, nonsense(room, 0, seen_by=0))
    if hears_a_player:
        room[0].presence.heard(2, room[0]._now)
    show(room, signed_by_all(room, rival), base.record(), 0)
    hears_playing(room, rival, 1)
    assert (room[0].table == rival) != hears_a_player


# Scored holes.


def first_hole_played_otherwise(peers):
    other = evening(peers)
    other.rng.seed(1)
    return after_hole(in_hole(other, 2)[0].log, 1)


@pytest.mark.parametrize("seated", [False, True])
def test_nobody_who_has_had_a_seat_follows_a_leg_that_lacks_a_hole_they_saw(seated):
    room = in_hole(evening(3), 2)
    if not seated:
        say(room, "resign", 0)
        room.deliver()
    hears_nobody(room)
    assert not follows(room, [1, 2])
    room.do(0, room[0].unlinked(room.identities[LIAR].key))
    assert not follows(room, [1, 2], first_hole_played_otherwise(3))
    assert not questions(room)


def watching(peers=3):
    room = in_hole(evening(peers), 2)
    watcher = room.watch(through=0)
    room.wait(2)
    return room, watcher


def test_a_watcher_who_hears_a_player_follows_only_a_game_that_is_no_shorter():
    room, watcher = watching()
    assert not follows(room, [1, 2], peer=watcher)
    room.do(watcher, room[watcher].unlinked(room.identities[LIAR].key))
    assert follows(room, [1, 2], first_hole_played_otherwise(3), watcher)


def test_a_watcher_follows_the_only_game_in_sight_unasked():
    room, watcher = watching()
    room.isolate(watcher)
    assert follows(room, [LIAR], peer=watcher) and not questions(room, watcher)


def test_another_watcher_keeps_a_watcher_here_only_until_the_other_leg_is_heard():
    room, watcher = watching()
    room.watch(through=watcher)
    room.wait(2)
    room.unlink(0, watcher)
    table = shown(room, [LIAR], peer=watcher)
    assert room[watcher].table == room.table
    room.do(watcher, room[watcher].linked(room.identities[LIAR].key))
    room.hand(LIAR, watcher, InLeg(table.game, b""))
    assert room[watcher].table == table


# The question.


CANNOT_TELL = "Cy's game goes on, but this computer cannot tell whether it is the true one. "
LACKS_A_HOLE = "{0}'s game goes on, but it lacks a hole that you saw scored. Follow {0}'s game?"


@pytest.mark.parametrize("seated", [False, True])
def test_a_peer_that_hears_no_player_in_its_own_leg_is_asked_once(seated):
    room = dealt(4)
    if not seated:
        say(room, "leave_now", 0)
        room.deliver()
    hears_nobody(room)
    table = shown(room, [LIAR])
    hears_playing(room, table, LIAR)
    room.wait(30)
    assert questions(room) == [CANNOT_TELL + "Follow Cy's game?"]
    assert room[0].table == room.table and room.events(0, Paused)[-1].can_continue
    room.do(0, room[0].play_on())
    assert room[0].table == table


def test_the_question_says_when_a_scored_hole_would_be_lost_and_the_yes_outlasts_a_restart():
    room = in_hole(evening(3), 2)
    hears_nobody(room)
    table = shown(room, [1, 2])
    hears_playing(room, table, 1, 2)
    assert questions(room) == [LACKS_A_HOLE.format("Ben")] and holes(room) == 1
    room.do(0, room[0].play_on())
    room.start(0)
    assert (room[0].table, holes(room), room[0].handover.scored) == (table, 0, set())


def test_the_question_is_withdrawn_when_a_player_is_heard_here_again():
    room = dealt(3)
    hears_nobody(room)
    hears_playing(room, shown(room, [LIAR]), LIAR)
    assert room[0].can_continue
    room.link(0, 1)
    room.wait(1)
    assert not room[0].can_continue


def test_nobody_is_asked_about_a_leg_in_which_only_a_watcher_is_heard():
    room = dealt(3)
    hears_nobody(room)
    hears_playing(room, shown(room, [LIAR]), 1)
    assert not questions(room)


def test_someone_who_never_had_a_seat_is_not_asked():
    room, watcher = watching()
    room.links -= {(0, watcher)}  # The link stays up, but nothing comes on it.
    room.wait(5)
    hears_playing(room, shown(room, [LIAR], peer=watcher), LIAR, peer=watcher)
    assert room[watcher].table == room.table and not questions(room, watcher)


def test_nobody_is_asked_to_follow_a_proven_cheat():
    room = dealt(3)
    hears_nobody(room)
    send(room, LIAR, 0, nonsense(room, LIAR, seen_by=0))
    hears_playing(room, shown(room, [LIAR]), LIAR)
    assert not questions(room)


def test_the_only_peer_of_a_leg_is_never_asked_to_give_it_up():
    room = dealt(3)
    for peer in 1, 2:
        go(room, "leave_now", peer)
    hears_playing(room, shown(room, [LIAR]), LIAR)
    assert not questions(room)


def test_nobody_is_asked_to_give_up_a_finished_game():
    room = dealt(3, holes=1)
    finish(room)
    hears_nobody(room)
    hears_playing(room, shown(room, [LIAR]), LIAR)
    assert not questions(room) and room[0].log.finished


def test_a_dropped_player_who_alone_saw_a_hole_scored_is_asked_before_it_is_forgotten():
    room = Room(3, holes=2, patience=5)
    dies_on_completing(room, 2, RevealStep)
    room.wait(7)
    for voter in 0, 1:
        room.do(voter, room[voter].drop(2))
    resume(in_hole(room, 2), 2)
    room.wait(30)
    (own,), (theirs,) = room.events(2, Scored), room.events(0, Scored)
    assert own != theirs and questions(room, 2) == [LACKS_A_HOLE.format("Ann")]
    room.do(2, room[2].play_on())
    room.run(lambda: room[2].log.finished)
    assert room.events(2, Scored) == [own, *room.events(0, Scored)]
    assert room[2].record() == room[0].record()
