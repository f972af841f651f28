"""Whole stories, found by review, in which a promise about legs was once broken."""

from collections import deque
from copy import copy

import pytest

from p2pgolf.rules.events import Dealt
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.events import Cheated, Paused
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.steps import OpenStep, RevealStep
from p2pgolf.wire.frames import Change, Request
from p2pgolf.wire.journal import Admitted, read_leg_entry
from p2pgolf.wire.legs import Offer
from p2pgolf.wire.signing import UNSIGNED
from scripts.tools.cheats.liar import log_after
from scripts.tools.simulator.member import sent_frame
from scripts.tools.simulator.room import Room
from tests.session.playing import (
    LIAR,
    admit,
    after_hole,
    arrive,
    at_scorecard,
    before_the_liars_answer,
    dies_on_completing,
    evening,
    holes,
    in_hole,
    nonsense,
    offer,
    play_on,
    silence,
    tell,
    wait,
)

pytestmark = pytest.mark.usefixtures("cheap")
in_both_versions = pytest.mark.parametrize("version", [pytest.param(2, marks=pytest.mark.slow), 3])


def one_more_hole_alone(room, liar):
    """The log that the liar gets by running a copy of its journal, and letting nobody in."""
    entries = room.journals[liar]
    journal = [entry for entry in entries if not isinstance(read_leg_entry(entry.frame), Admitted)]
    private = copy(room)
    private.sessions, private.updates, private.journals = {}, {}, {liar: journal}
    private.links, private.queue = set(), deque()
    private.start(liar)
    hole = holes(private, liar) + 1
    private.run(lambda: holes(private, liar) == hole)
    return after_hole(private[liar].log, hole)


def cheat_and_show_the_longer_game(room, liar, fork, honest):
    silence(room, liar)
    tell(room, nonsense(room, liar, seen_by=honest[0]), *honest, liar=liar)
    for peer in honest:
        room.do(peer, room[peer].play_on())
    room.run(lambda: all(room[peer].log.game.cheats for peer in honest))
    table = offer(room, fork, fork.game.stayers, *honest, liar=liar)
    assert all(table.game in room[peer].handover.candidates for peer in honest)
    room.wait(60)
    game = play_on(room, *honest)
    assert game.cheats == {room.identities[liar].key}
    assert game.keys_of(game.roster) == {room.identities[peer].key for peer in honest}


@in_both_versions
def test_a_host_who_began_with_bots_cannot_unseat_those_who_joined(version):
    room = evening(1, holes=4, bots=1, version=version)
    guests = [arrive(room, name) for name in ("Zoe", "Yan", "Xi")]
    for guest in guests:
        room.rejoin(guest)
        admit(room, guest, 0)
    fork = one_more_hole_alone(at_scorecard(room), liar=0)
    cheat_and_show_the_longer_game(in_hole(room, 2), 0, fork, guests)


@in_both_versions
def test_two_who_left_and_came_back_cannot_be_unseated_by_the_one_who_stayed(version):
    room = evening(3, holes=5, version=version)
    for peer in 0, 1:
        room.do(peer, room[peer].leave())
    in_hole(room, 2, LIAR)
    for peer in 0, 1:
        room[peer].ask_for_seat((room.table.names[peer],))
    room.wait(3)
    fork = one_more_hole_alone(at_scorecard(room, 2), LIAR)
    cheat_and_show_the_longer_game(in_hole(room, 3), LIAR, fork, [0, 1])


@in_both_versions
def test_a_lapsed_vote_takes_no_seat(version):
    """Ann once voted against Ben, alone. A hole later she leaves and sits straight down again."""
    room = evening(3, holes=4, patience=5, version=version)
    room.isolate(1)
    room.wait(7)
    room.do(0, room[0].drop(1))
    room.deliver()
    log, withdrawal = room[LIAR].log, room[LIAR].replica.withdrawal
    anns_vote = withdrawal.votes.requests[0, 1]
    room.rejoin(1)
    in_hole(room, 2).do(0, room[0].leave())
    at_scorecard(room, 2)
    room[0].ask_for_seat(("Ann",))
    room.wait(2)
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    silence(room, LIAR)

    # Version 2 has Ann's leaving in the Ready step, and version 3 takes her request as a departure.
    fork = log_after(log, log.step - 1) if version == 2 else after_hole(log, 2)
    fork.cut(Change((anns_vote, sign_vote(room, log, anns_vote))))
    departures = list(withdrawal.asked_to_go.values())
    table = next_table(fork.game, fork.head, [LIAR], departures=departures)
    offer(room, fork, [LIAR], 0, 1, table=table)
    assert table.game in room[0].handover.candidates
    room.wait(60)
    assert [(room[peer].peer, room[peer].withdrawn) for peer in (0, 1)] == [(0, None), (1, None)]


def sign_vote(room, log, like):
    vote = Request(like.roster, like.head, like.drop, LIAR, UNSIGNED)
    return log.signatures.sign(vote, room.identities[LIAR])


@in_both_versions
def test_a_yes_to_deal_again_gives_away_no_leavers_seat(version):
    room = evening(4, holes=2, patience=5, version=version)
    room.do(3, room[3].leave())
    before_the_liars_answer(room)
    room.kill(3)
    table = offer(room, after_hole(room[0].log, 1), [0, 1, LIAR], 0, 1)
    assert table.left_out == (3,)
    wait(room, 12)
    for peer in 0, 1:
        room.do(peer, room[peer].play_on())
    wait(room, 5)
    assert list(room[0].handover.candidates[table.game].signed) == [LIAR]
    assert play_on(room, 0, 1).kept_seats == {3}


@in_both_versions
def test_a_friend_cannot_wash_a_proof_out_of_the_record(version):
    room = evening(5, holes=2, patience=5, version=version)
    room.deliver()
    honest, cheat = (0, 1, 4), 3
    before_the_deal = log_after(room[0].log, 3)
    silence(room, LIAR)
    silence(room, cheat)
    tell(room, nonsense(room, cheat, seen_by=0), *honest, liar=cheat)
    for peer in honest:
        room.do(peer, room[peer].play_on())
    table = offer(room, before_the_deal, [0, 1, LIAR, 4], *honest)
    wait(room, 5)
    assert list(room[0].handover.candidates[table.game].signed) == [LIAR]
    assert play_on(room, *honest).cheats == {room.identities[cheat].key}


@in_both_versions
def test_a_liar_cannot_use_up_an_honest_signers_room(version):
    room = evening(3, holes=2, patience=5, version=version)
    local, key = room[LIAR].replica.local, room.identities[LIAR].key
    truth = local.answer
    local.answer = lambda step: None if isinstance(step, RevealStep) else truth(step)
    room.run_to(RevealStep).deliver()
    log = room[LIAR].log
    silence(room, LIAR)
    for peer, steps in (0, range(1, 9)), (1, range(10, 18)):  # As many tables as there is room for.
        for step in steps:
            offer(room, log_after(log, step), [0, 1, LIAR], peer)
            room.do(peer, room[peer].unlinked(key))
            room.do(peer, room[peer].linked(key))
    wait(room, 12)
    room.do(0, room[0].play_on())
    wait(room, 35)  # Ann's peer may now sign the liar's tables, and pass them on to Ben.
    tell(room, nonsense(room, LIAR, seen_by=1), 1)
    tell(room, room.message(LIAR, truth(log.due), seen_by=0), 0)
    room.wait(2)
    assert room.events(1, Cheated)
    game = play_on(room, 0, 1)
    assert len(game.roster) == 2


@in_both_versions
def test_two_dead_laptops_do_not_take_the_hole_with_them(version):
    """Dropping one voids the votes against the other, which nobody has to type again."""
    room = evening(5, patience=5, version=version)
    room.run(lambda: room[0].log.step > 25).deliver()
    room.kill(3)
    room.kill(4)
    room.wait(7)
    for peer in 0, 1, 2:
        for dead in 3, 4:
            room.do(peer, room[peer].drop(dead))
            room.deliver()
    room.wait(15)
    assert not any(room.events(peer, Paused) for peer in (0, 1, 2))
    assert play_on(room, 0, 1, 2).roster == (0, 1, 2)
    assert [dealt.hole for dealt in room.events(1, Dealt)] == [1, 2, 3]


def test_two_late_newcomers_and_a_split_network_do_not_make_two_games():
    """Nobody lies. Ann gets the table with a newcomer, and Ben and Cy get the one without."""
    room = evening(3, holes=2, patience=5)
    newcomers = [arrive(room, name) for name in ("Zoe", "Yan")]
    for newcomer in newcomers:
        room.rejoin(newcomer)
        admit(room, newcomer, 0, 1, 2)
    room.run(lambda: room[0].log.game.at_break)
    anns_side, late = (0, *newcomers), []
    for second in range(5):
        while room.queue:
            sender, receiver, frame = room.queue.popleft()
            is_slow = sender in newcomers or (receiver in anns_side and second >= 3)
            if is_slow and isinstance(sent_frame(frame), Offer):
                late.append((sender, receiver, frame))
            else:
                room.hand(sender, receiver, frame)
        room.tick()
    for one in 1, 2:
        for other in anns_side:
            room.unlink(one, other)
    room.queue = deque(item for item in late if item[:2] in room.links)
    room.wait(7)
    assert [len(room[peer].table.peers) for peer in range(3)] == [4, 3, 3]

    play_on(room, 1, 2)
    room.wait(60)
    for refused in lambda: room[0].drop(1), room[0].play_on:
        with pytest.raises(IllegalMove):
            refused()
    assert holes(room, 0) == 1
    for peer in room.sessions:
        room.rejoin(peer)
    room.wait(30)
    assert {session.log.head for session in room.sessions.values()} == {room[1].log.head}


@in_both_versions
def test_a_player_dropped_in_a_checkpoint_step_is_asked_before_following_the_one_left(version):
    room = Room(3, holes=3, patience=5, version=version)
    dies_on_completing(room, 2, OpenStep)  # Cy alone sees the first discard.
    room.wait(7)
    for peer in 0, 1:
        room.do(peer, room[peer].drop(2))
    room.do(1, room[1].leave())
    admit(room, arrive(room), 0, 1)
    room.run(lambda: room[0].log.game.past).deliver()
    room.kill(1)
    room.start(2)
    room.rejoin(2)
    room.wait(60)

    assert room[2].table == room.table
    question = room.events(2, Paused)[-1]
    assert (question.follows, question.can_continue) == ("Ann", True)
    assert question.reason.endswith("Follow Ann's game?")
    room.do(2, room[2].play_on())
    room.wait(3)
    assert room[2].log.head == room[0].log.head and room[2].withdrawn == "no answer"
