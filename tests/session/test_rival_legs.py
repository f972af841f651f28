"""A liar that holds a second leg cannot lead the players into it, or keep them apart."""

import pytest

from p2pgolf.session.events import Paused
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.frames import Request
from p2pgolf.wire.journal import PastPart, read_leg_entry
from p2pgolf.wire.legs import InLeg
from p2pgolf.wire.signing import UNSIGNED
from p2pgolf.wire.table import Holder
from scripts.tools.cheats.liar import chunks
from tests.session.playing import (
    LIAR,
    admit,
    arrive,
    claim_to_be_in,
    evening,
    play_on,
    signed_by_all,
    silence,
    tell,
)

pytestmark = pytest.mark.usefixtures("cheap")


def two_complete_tables(peers=3, holes=2):
    """The players are in the leg with a newcomer. The liar holds the one without it."""
    room = evening(peers, holes=holes, patience=5)
    zoe = arrive(room)
    admit(room, zoe, *range(peers))
    room.run(lambda: room[0].log.game.at_break)
    log = room[0].log
    rival = next_table(log.game, log.head, range(peers))
    room.run(lambda: all(room[peer].log.game.past for peer in range(peers) if peer != LIAR))

    def show(peer):
        room.hand(LIAR, peer, signed_by_all(room, rival))
        for chunk in chunks(rival.game, log.record()):
            room.hand(LIAR, peer, chunk)

    return room, zoe, rival, show


def test_a_table_completed_late_takes_no_dealt_hand():
    room, _, rival, show = two_complete_tables()
    room.run_to(MoveStep)
    show(0)
    assert rival.game in room[0].handover.candidates and room[0].table != rival


def test_a_liar_that_is_half_of_those_who_stay_takes_no_dealt_hand():
    room, zoe, rival, show = two_complete_tables()
    room.run_to(MoveStep).deliver()
    silence(room, LIAR)
    for peer in 1, zoe:
        room.do(peer, room[peer].resign())
    room.deliver()
    show(0)
    claim_to_be_in(room, rival, 0)
    assert rival.game in room[0].handover.candidates and room[0].table != rival


def test_two_whom_a_liar_has_put_in_rival_legs_come_together_again():
    room, _, rival, show = two_complete_tables()
    room.run(lambda: room[0].log.game.has_dealt or room[1].log.game.has_dealt)
    show(int(room[0].log.game.has_dealt))
    room.kill(LIAR)
    assert [room[peer].table for peer in (0, 1)].count(rival) == 1
    game = play_on(room, 0, 1)
    assert game.holder(0) is game.holder(1) is Holder.PERSON


def test_half_of_a_table_goes_back_to_the_others_if_they_do_not_follow():
    room, _, rival, show = two_complete_tables(peers=4)
    first = room[0].table
    room.run(lambda: room[0].log.game.has_dealt)
    for peer in 1, 3:
        show(peer)
    room.wait(9)
    assert [room[peer].table for peer in range(4)] == [first, rival, first, rival]
    room.wait(5)
    assert [room[peer].table for peer in range(4)] == [first] * 4
    assert play_on(room, 0, 1, 3).match.playing == [0, 1, 2, 3, 4]


def test_two_halves_of_a_table_that_a_liar_has_change_places_come_together_again():
    room, zoe, rival, show = two_complete_tables(peers=4)
    first = room[0].table
    room.run(lambda: room[0].log.game.has_dealt)
    for peer in 1, 3:
        show(peer)
        room.link(zoe, peer)
    room.deliver()
    silence(room, LIAR)
    vote = Request(0, room[1].log.head, 0, LIAR, UNSIGNED)
    tell(room, room[1].log.signatures.sign(vote, room.identities[LIAR]), 1, 3)
    claim_to_be_in(room, first, 1, 3)
    while room[1].table == rival:
        room.deliver()
        room.tick()
    claim_to_be_in(room, rival, 0, zoe)
    assert [room[peer].table for peer in (0, 1, 3)] == [rival, first, first]
    play_on(room, 0, 1, 3)


def go_to_the_rival_and_back(room, zoe, rival, show, restart):
    """Peer 0 hears that everyone is in the rival leg, and then that they are in the first."""
    first = room[0].table
    room.isolate(0)
    for peer in 1, LIAR, zoe:
        room.do(0, room[0].linked(room.identities[peer].key))
        room.hand(peer, 0, InLeg(rival.game, b""))
        room[peer].handover.transfer.want = lambda *_: None  # So they stay where they are.
    show(0)
    assert room[0].table == rival
    if restart:
        room.start(0)
    room.rejoin(0)
    room.wait(3)
    assert room[0].table == first


def test_a_peer_that_comes_back_to_a_leg_saves_its_past_only_once_and_can_resume_there():
    room, *tables = two_complete_tables()
    first = room[0].table
    go_to_the_rival_and_back(room, *tables, restart=False)
    entries = [read_leg_entry(entry.frame) for entry in room.journals[0]]
    assert [entry.leg for entry in entries if isinstance(entry, PastPart)].count(first.game) == 1
    room.start(0)
    assert room[0].table == first


@pytest.mark.parametrize("restart", [False, True])
def test_a_peer_that_comes_back_to_a_leg_keeps_the_move_that_it_made_there(restart):
    room, *tables = two_complete_tables()
    room.run_to(MoveStep).deliver()
    room.isolate(0)
    room.do(0, room[0].play(0, room[0].view(0).legal[0]))
    move, step = room[0].log.held[0], room[0].log.step
    go_to_the_rival_and_back(room, *tables, restart)
    assert not room[0].due
    assert play_on(room, 0, 1).legs == room[0].log.game.legs
    assert room[1].log.entries[step][0] == move


@pytest.mark.parametrize("restart", [False, True])
def test_a_peer_that_comes_back_to_a_leg_is_still_bound_by_its_continue(restart):
    room, *tables = two_complete_tables()
    room.run_to(MoveStep).deliver()
    room[0].handover.agree(frozenset(), room[0]._now)
    go_to_the_rival_and_back(room, *tables, restart)
    assert room[0].continuing and not room[0].due


@pytest.mark.parametrize("dealt", [False, True])
def test_a_leaver_whom_a_liar_shows_a_rival_leg_still_leaves(dealt):
    room, zoe, _, show = two_complete_tables(holes=3)
    room.rejoin(zoe)
    if dealt:
        room.run_to(MoveStep)
    room.do(0, room[0].leave())
    room.run(lambda: room[0].replica.withdrawal.going)
    alone_with_the_liar(room, 0)
    show(0)
    room.rejoin(0)
    room.run(lambda: room[0].has_left and room[0].table == room[1].table)
    assert play_on(room, 1, LIAR).kept_seats == {0}


def test_a_liar_cannot_keep_a_player_from_its_deal_by_sending_it_to_and_fro():
    room, zoe, rival, show = two_complete_tables()
    room.link(zoe, 1)
    room.run(lambda: room[0].log.game.has_dealt)
    room.queue.clear()
    for _ in range(8):
        while room.queue:
            if room[1].table != rival:
                show(1)
            room.step()
        room.tick()
    assert room[1].table == room[0].table and room[1].log.game.has_dealt


def test_a_player_who_has_resigned_does_not_play_in_a_rival_leg():
    room, _, rival, show = two_complete_tables()
    room.run_to(MoveStep).deliver()
    room.do(0, room[0].resign())
    room.wait(2)
    assert room[0].withdrawn == "resigned"
    led_away(room, 0, rival, show)
    assert room[0].replica.withdrawal.going


def test_a_watcher_stays_with_the_players_once_a_card_is_shown():
    room, _, rival, show = two_complete_tables()
    watcher = room.run_to(MoveStep).watch(0)
    room.wait(3)
    room.link(watcher, LIAR)
    claim_to_be_in(room, rival, watcher)
    show(watcher)
    assert rival.game in room[watcher].handover.candidates
    assert room[watcher].table == room[0].table


def watchers_in_the_rival_leg(count):
    """They have heard from the liar alone, and the players are in the other leg."""
    room, _, rival, show = two_complete_tables()
    room.run_to(MoveStep).deliver()
    watchers = [room.watch(0) for _ in range(count)]
    room.wait(3)
    for watcher in watchers:
        room.unlink(0, watcher)
        room.do(watcher, room[watcher].linked(room.identities[LIAR].key))
        show(watcher)
    assert {room[watcher].table for watcher in watchers} == {rival}
    for peer in 0, 1:
        room[peer].handover.transfer.want = lambda *_: None
    return room, watchers


def test_two_watchers_do_not_keep_each_other_in_a_leg_that_nobody_plays():
    room, watchers = watchers_in_the_rival_leg(2)
    room.link(*watchers)
    room.wait(2)
    for watcher in watchers:
        room.link(0, watcher)
    room.wait(5)
    assert {room[watcher].table for watcher in watchers} == {room[0].table}


def test_a_liar_does_not_keep_a_watcher_in_a_leg_that_nobody_else_plays():
    room, (watcher,) = watchers_in_the_rival_leg(1)
    room[watcher]._links.heard(room.identities[LIAR].key, room[watcher].table.game, 0)
    for peer in 0, 1:
        room.link(peer, watcher)
    room.wait(15)
    assert room[watcher].table == room[0].table


def test_a_newcomer_follows_half_of_the_players_to_a_table_without_it():
    room, zoe, rival, show = two_complete_tables()
    room.link(zoe, 1)
    room.run_to(MoveStep, zoe).deliver()
    for peer in 0, 1:
        room[peer].handover.agree(frozenset(), room[peer]._now)
        show(peer)
    room.isolate(LIAR)
    room.wait(5)
    assert room[zoe].table == rival


def alone_with_the_liar(room, peer):
    room.isolate(peer)
    room.do(peer, room[peer].linked(room.identities[LIAR].key))


def led_away(room, peer, rival, show):
    """The peer hears nobody but the liar, who says that it is playing in the rival leg."""
    alone_with_the_liar(room, peer)
    show(peer)
    room[peer]._links.heard(room.identities[LIAR].key, rival.game, 0)
    room.wait(1)
    assert room[peer].table == rival


def test_a_resignation_outlasts_a_leg_that_is_only_watched():
    room, zoe, rival, show = two_complete_tables()
    room.link(zoe, 1)
    room.run_to(MoveStep).deliver()
    room.do(0, room[0].resign())
    room.wait(2)
    for peer in 1, LIAR, zoe:
        room[peer].handover.agree(frozenset(), room[peer]._now)
    room.wait(3)
    assert room[0].table == room[1].table and room[0].peer is None
    led_away(room, 0, rival, show)
    assert room[0].replica.withdrawal.going


def test_a_seat_that_was_asked_for_again_is_not_resigned_in_a_rival_leg():
    room, zoe, rival, show = two_complete_tables()
    first = room[0].table
    room.run_to(MoveStep).deliver()
    room.do(0, room[0].leave_now())
    room.wait(2)
    room[0].ask_for_seat(("Ann",))
    for peer in 1, LIAR, zoe:
        room[peer].handover.transfer.want = lambda *_: None
    led_away(room, 0, rival, show)
    assert not room[0].replica.withdrawal.going
    room.rejoin(0)
    room.wait(15)
    assert room[0].table == first
    assert room[0].admission.wanted is not None


def test_a_liar_does_not_keep_a_watcher_from_a_game_in_which_someone_has_since_left():
    room, zoe, rival, show = two_complete_tables(peers=4, holes=4)
    room.rejoin(zoe)
    room.run_to(MoveStep).deliver()
    watcher = room.watch(0)
    room.wait(3)
    alone_with_the_liar(room, watcher)
    show(watcher)
    assert room[watcher].table == rival
    room[watcher]._links.heard(room.identities[LIAR].key, rival.game, 0)
    room.do(3, room[3].leave())
    room.run(lambda: room[3].has_left)
    room.run_to(MoveStep).deliver()
    for peer in 0, 1, zoe:
        room.link(watcher, peer)
    room.wait(30)
    assert room[watcher].table == room[0].table


def test_a_player_who_cannot_continue_is_asked_about_a_rival_leg_that_it_signed():
    room, _, rival, show = two_complete_tables()
    room.run_to(MoveStep).deliver()
    alone_with_the_liar(room, 0)
    show(0)
    claim_to_be_in(room, rival, 0)
    room.wait(5)
    assert room[0].table != rival and room.events(0, Paused)[-1].follows


def test_someone_with_no_seat_goes_to_a_rival_leg_only_if_it_is_played_and_ours_is_not():
    room, zoe, rival, show = two_complete_tables()
    room.run_to(MoveStep, zoe).deliver()
    room.do(zoe, room[zoe].resign())
    room.wait(2)
    alone_with_the_liar(room, zoe)
    show(zoe)
    room.wait(5)
    assert room[zoe].table != rival
    claim_to_be_in(room, rival, zoe)
    assert room[zoe].table == rival
