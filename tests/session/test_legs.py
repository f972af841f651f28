"""People come and go between the legs of a version 2 game, and a cheat cannot end it."""

import pytest

from p2pgolf.audit.verdict import check
from p2pgolf.rules.events import Dealt, Scored, Withdrew
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.earlier import ReadyOrLeavingStep
from p2pgolf.session.events import (
    AdmitVoted,
    Cheated,
    Ended,
    Knocked,
    Paused,
    Remarked,
    SeatsChanged,
    Started,
)
from p2pgolf.session.legs.steps import SeatStep
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.legs import Admitting
from scripts.cheats.catalogue import CHEATS
from scripts.cheats.room import LiarRoom
from scripts.simulator.room import Room
from scripts.simulator.stand_in import stand_ins


@pytest.fixture
def cheap():
    with stand_ins():
        yield


def evening(peers=2, holes=3, **more):
    return Room(peers, holes=holes, version=2, **more).run_to(MoveStep)


def arrive(room, name="Zoe", through=0, bot=None, names=None):
    """Someone joins as a watcher, catches up and knocks."""
    newcomer = room.watch(through)
    room[newcomer].ask_for_seat(names or (name,), bot)
    room.wait(3)
    return newcomer


def admit(room, newcomer, *voters):
    for voter in voters:
        room.do(voter, room[voter].admit(room.identities[newcomer].key))


def holes(room, peer=0):
    return len(room[peer].log.game.match.scorecard)


def finish(room, *peers):
    """These peers end with one record, which verifies as the game that each of them was shown."""
    peers = peers or tuple(room.sessions)
    room.run(lambda: all(room[peer].log.finished for peer in peers)).wait(1)
    (record,) = {room[peer].record() for peer in peers}
    verdict = check(record)
    assert verdict.status == "complete"
    scored = [event for event in verdict.events if isinstance(event, Scored)]
    for peer in peers:
        assert room.events(peer, Scored) == scored
        assert room.events(peer, Ended) == verdict.events[-1:]
        assert len(room.events(peer, Started)) == 1
    return verdict.log.game


def test_a_game_in_which_nobody_comes_or_goes_has_one_leg(cheap):
    room = evening(3, bots=1)
    assert len(finish(room).legs) == 1
    assert not room.events(0, SeatsChanged)


def test_a_latecomer_is_let_in_by_a_majority_and_given_the_worst_scores():
    room = evening(3)
    room.run(lambda: holes(room) == 1 and room[0].view(0).hole == 2)
    zoe = arrive(room)
    assert room.events(2, Knocked) == [Knocked(("Zoe",), None, needs_vote=True)]
    admit(room, zoe, 0, 2)
    room.deliver()
    for peer in 1, zoe:  # She has a link to the host alone.
        assert room.events(peer, AdmitVoted)[-1] == AdmitVoted(2, ("Zoe",), votes=2, needed=2)
    game = finish(room)
    (change,) = room.events(zoe, SeatsChanged)
    assert (change.hole, change.players[3], change.seats) == (3, "Zoe", (3,))
    assert [row[3] for row in game.match.scorecard[:2]] == [
        max(scored.scores) for scored in room.events(0, Scored)[:2]
    ]
    assert game.match.given == {(1, 3), (2, 3)}
    assert [dealt.dealer for dealt in room.events(0, Dealt)] == [0, 1, 2]


def test_only_the_knocker_takes_a_players_word_for_anothers_vote(cheap):
    room = evening(3)
    zoe = arrive(room)
    stranger = room.watch(0)
    vote = Admitting(room.identities[zoe].key, room.identities[2].key)
    room.hand(0, 1, vote)
    room.hand(stranger, zoe, vote)
    assert not room.events(1, AdmitVoted) + room.events(zoe, AdmitVoted)


def test_a_change_of_seats_after_a_long_hole_pauses_nobody(cheap):
    room = evening(3)
    zoe = arrive(room)
    admit(room, zoe, 0, 1)
    room.wait(15)
    finish(room)
    assert not any(room.events(peer, Paused) for peer in room.sessions)


def test_half_of_the_votes_let_nobody_in(cheap):
    room = evening()
    zoe = arrive(room)
    admit(room, zoe, 0)
    assert len(finish(room).table.seats) == 2


def test_a_bots_seat_is_taken_with_its_scores_and_several_can_share_a_keyboard(cheap):
    room = evening(1, bots=2)
    zoe = arrive(room, names=("Zoe", "Yan"), bot="cy")
    admit(room, zoe, 0)
    game = finish(room)
    assert game.table.names == ("Ann", "Ben", "Zoe", "Yan")
    assert room[zoe].people == (2, 3) and game.match.given == {(1, 3)}


def test_a_full_table_has_no_room_except_in_a_bots_seat(cheap):
    room = evening(2, bots=4)
    zoe = arrive(room)
    assert room[zoe].admission.no_room and not room.events(0, Knocked)


@pytest.mark.parametrize("step", [ReadyOrLeavingStep, SeatStep, None])
def test_a_newcomer_who_vanishes_delays_nobody_for_long(cheap, step):
    room = evening(holes=2)
    zoe = arrive(room)
    admit(room, zoe, 0, 1)
    room.run(lambda: isinstance(room[0].log.due, step) if step else room[0].log.game.at_break)
    began = room.now
    room.kill(zoe)
    assert len(finish(room).table.seats) == 2
    assert room.now - began <= 6


@pytest.mark.parametrize("leaver", [0, 1])
def test_a_leaver_holds_nobody_up_and_comes_back_unasked(cheap, leaver):
    room = evening(3, holes=4, bots=1)
    room.do(leaver, room[leaver].leave())
    room.idle = {0, 1, 2} - {leaver}
    room.run(lambda: room[leaver].has_left or room.idle.clear() or holes(room) == 9)
    room.kill(leaver)
    room.run(lambda: holes(room, 2) == 2)
    assert room.events(2, SeatsChanged)[0].holders[leaver] == "bot"
    room.run(lambda: room[2].view(2).hole == 3)
    room.start(leaver)
    room[leaver].ask_for_seat(("ignored",))
    room.rejoin(leaver)
    room.wait(3)
    game = finish(room)
    assert room.events(2, SeatsChanged)[1].holders == ("person", "person", "person", "bot")
    assert game.table.names == ("Ann", "Ben", "Cy", "Dee") and not game.match.given


def test_a_leaver_may_go_while_the_others_read_the_scorecard(cheap):
    room = evening(patience=5)
    room.do(1, room[1].leave())
    room.run(lambda: holes(room) == 1)
    room.idle = {0}
    room.run(lambda: room[1].has_left)
    room.kill(1)
    room.wait(10)
    assert not room.events(0, Paused) and not room[0].overdue
    room.idle = set()
    assert finish(room).table.bots == (1,)


def test_nobody_else_can_take_a_leavers_seat(cheap):
    room = evening()
    room.do(1, room[1].leave())
    room.run(lambda: room[0].table.bots)
    room.kill(1)
    assert room[arrive(room, bot="Ben")].admission.no_room


def test_when_everyone_leaves_the_game_waits_for_them_all(cheap):
    room = evening()
    for peer in 0, 1:
        room.do(peer, room[peer].leave())
    room.idle = set()
    room.run(lambda: holes(room) == 1)
    room.deliver()
    assert room[0].has_left and room[1].has_left
    for peer in 0, 1:
        room.kill(peer)
        room.start(peer)
    room.link(0, 1)
    assert len(finish(room).legs) == 1


def test_leaving_at_once_misses_the_hole_with_a_penalty(cheap):
    room = evening(3, holes=2)
    room.do(0, room[0].leave_now())
    room.run(lambda: room[0].has_left)
    room.kill(0)
    game = finish(room)
    assert room.events(1, Withdrew) == [Withdrew(0, "left")]
    assert game.match.scorecard[0][0] == max(game.match.scorecard[0][1:]) + 10
    with pytest.raises(IllegalMove, match="would end the game"):
        evening()[0].leave_now()


def test_a_dropped_player_must_be_let_back_in(cheap):
    room = evening(3, holes=4)
    room.kill(2)
    room.wait(12)
    for peer in 0, 1:
        room.do(peer, room[peer].drop(2))
    room.run(lambda: room[0].view(0).hole == 2)
    room.start(2)
    room[2].ask_for_seat(("Cy",))
    room.rejoin(2)
    room.wait(4)
    assert room.events(0, Knocked) == [Knocked(("Cy",), None, needs_vote=True)]
    admit(room, 2, 0, 1)
    game = finish(room)
    first, second = game.match.scorecard[:2]
    assert (first[2], second[2]) == (max(first[:2]) + 10, max(second[:2]))


def test_a_latecomer_and_a_watcher_catch_up_across_legs(cheap):
    room = evening(holes=4)
    room.do(0, room[0].leave())
    room.run(lambda: room[1].view(1).hole == 3)
    room.kill(0)
    watcher, zoe = room.watch(through=1), arrive(room, through=1)
    admit(room, zoe, 1)
    room.do(watcher, room[watcher].remark("Wes", "hi\x1b"))
    assert len(finish(room).legs) == 3
    assert room.events(zoe, Remarked) == [Remarked("Wes", "hi?")]


@pytest.mark.parametrize("victim", range(3))
def test_any_peer_can_be_killed_at_any_frame_between_two_legs(cheap, victim):
    for frames in range(0, 60, 3):
        room = evening(holes=2)
        zoe = arrive(room)
        admit(room, zoe, 0, 1)
        room.run_to(ReadyOrLeavingStep)
        for _ in range(frames):
            room.step()
        room.kill(victim)
        room.start(victim)
        room[victim].ask_for_seat(("Zoe",))
        room.rejoin(victim)
        game = finish(room)
        assert victim == zoe or len(game.table.seats) == 3


@pytest.mark.parametrize("name", [name for name, cheat in CHEATS.items() if cheat.caught_at])
def test_the_others_finish_the_game_after_every_cheat(name):
    room = LiarRoom(3, {1: CHEATS[name]}, version=2).play_out()
    assert [it.can_continue for peer in (0, 2) for it in room.events(peer, Cheated)] == [True] * 2
    for peer in 0, 2:
        room.do(peer, room[peer].play_on())
    room.run(lambda: room[0].log.finished and room[2].log.finished)
    verdict = check(room[0].record())
    assert verdict.status == "complete" and verdict.log.head == room[2].log.head
    assert [it.seat for it in verdict.events if isinstance(it, Cheated)] == [1]
    assert verdict.log.game.match.totals[1] is None


def test_nothing_can_be_continued_at_a_table_that_is_not_stuck(cheap):
    with pytest.raises(IllegalMove, match="not stuck"):
        evening(3)[0].play_on()
