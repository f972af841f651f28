"""A liar that holds a second leg cannot lead the players into it, or keep them apart."""

import pytest
from msgspec.structs import replace

from p2pgolf.rules.events import Withdrew
from p2pgolf.session.legs.steps import ReadyOrLeavingStep
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.legs.transfer import chunks
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.bodies import ReadyOrLeaving
from p2pgolf.wire.codec import encode
from p2pgolf.wire.frames import Request
from p2pgolf.wire.legs import InLeg, Offer
from p2pgolf.wire.signing import UNSIGNED
from scripts.cheats.liar import log_after, signed_offer
from scripts.simulator.stand_in import stand_ins
from tests.session.leg_liar import LIAR, offer, play_on, silence, tell
from tests.session.test_legs import admit, arrive, evening, holes


@pytest.fixture(autouse=True)
def cheap():
    with stand_ins():
        yield


def table_that_all_have_left(peers):
    """All said that they were leaving. The liar keeps a log in which it alone stayed."""
    room = evening(peers, holes=2)
    for peer in range(peers):
        room.do(peer, room[peer].leave())
    room.run(lambda: room[0].log.game.adjournments)
    fork = log_after(room[0].log, room[0].log.step - 1)
    for peer, message in room[0].log.messages_at(fork.step).items():
        stays = room.sign(replace(message, body=encode(ReadyOrLeaving(False, False))))
        fork.add(stays if peer == LIAR else message)
    fork.complete()
    return room, fork


def game_that_the_others_left(peers):
    """The same, once they have played on to the next hole."""
    room, fork = table_that_all_have_left(peers)
    room.run(lambda: room[0].view(0).hole == 2).run_to(MoveStep)
    return room, fork


def claim_to_be_in(room, table, *peers):
    for peer in peers:
        if room[peer].table != table:
            room.hand(LIAR, peer, InLeg(table.game, b""))


def test_a_liar_cannot_keep_a_game_that_the_others_left_until_it_has_a_bad_hand():
    room, fork = game_that_the_others_left(3)
    table = offer(room, fork, [LIAR], 0)
    assert table.game in room[0].handover.candidates and room[0].table == room.table


def test_a_liar_and_a_peer_that_resigns_take_nobody_to_a_game_that_it_left():
    room, fork = game_that_the_others_left(4)
    silence(room, LIAR)
    room.do(3, room[3].resign())
    table = offer(room, fork, [LIAR], 0, 1, 3)
    claim_to_be_in(room, table, 0, 1)
    room.wait(12)
    assert [room[peer].table for peer in (0, 1, 3)] == [room.table, room.table, table]


def test_a_liar_and_two_that_resign_take_nobody_to_a_game_that_it_left():
    room, fork = game_that_the_others_left(5)
    silence(room, LIAR)
    for peer in 3, 4:
        room.do(peer, room[peer].resign())
    claim_to_be_in(room, offer(room, fork, [LIAR], 0, 1, 3, 4), 0, 1)
    room.wait(3)
    assert room[0].table == room[1].table == room.table


@pytest.mark.parametrize("heard", [False, True])
def test_two_that_resign_stay_until_the_others_can_finish_without_them(heard):
    room, fork = game_that_the_others_left(5)
    silence(room, LIAR)
    for peer in 3, 4:
        room.do(peer, room[peer].resign())
    table = offer(room, fork, [LIAR], 0, 1, 3, 4)
    if not heard:
        room.queue.clear()
    claim_to_be_in(room, table, 0, 1)
    room.wait(12)
    assert room[0].table == room[1].table == room.table
    assert set(room[0].replica.withdrawal.roster) == {0, 1, LIAR}


@pytest.mark.parametrize("whole", [False, True])
def test_a_liar_and_two_that_leave_take_nobody_to_a_game_that_it_left(whole):
    room, fork = table_that_all_have_left(5)
    room.deliver()
    silence(room, LIAR)
    for peer in 3, 4:
        room.do(peer, room[peer].leave())
    for peer in 0, 1:
        room.do(peer, room[peer].go_on())
    if whole:
        tell(room, room.message(LIAR, ReadyOrLeaving(False, False), 0), 0, 1, 3, 4)
    room.deliver()
    claim_to_be_in(room, offer(room, fork, [LIAR], 0, 1, 3, 4), 0, 1)
    room.wait(3)
    assert room[0].table == room[1].table == room.table
    assert whole or room[3].table == room[4].table == room.table


def test_two_whose_leaving_the_others_have_missed_take_nobody_to_a_game_that_it_left():
    room, fork = table_that_all_have_left(5)
    room.deliver()
    silence(room, LIAR)
    for peer in 0, 1:
        room.do(peer, room[peer].go_on())
    room.deliver()
    for peer in 3, 4:
        room.do(peer, room[peer].leave())
    tell(room, room[3].log.held[3], 4)
    tell(room, room[4].log.held[4], 3)
    tell(room, room.message(LIAR, ReadyOrLeaving(False, False), 0), 3, 4)
    table = offer(room, fork, [LIAR], 0, 1, 3, 4)
    room.queue.clear()
    claim_to_be_in(room, table, 0, 1)
    room.wait(3)
    assert room[0].table == room[1].table == room.table


def test_a_leaver_whom_a_liar_told_that_the_game_was_over_is_not_called_dropped():
    room = evening(4, holes=2)
    room.do(0, room[0].leave())
    for peer in 1, 3:
        room.do(peer, room[peer].finish())
    room.run(lambda: holes(room, LIAR) == 1)
    room.idle = {LIAR}
    room.run_to(ReadyOrLeavingStep).run(lambda: room[0].log.missing == [LIAR]).deliver()
    silence(room, LIAR)
    room.isolate(0)
    ends, goes_on = (room.message(LIAR, ReadyOrLeaving(it, False), 0) for it in (True, False))
    tell(room, ends, 0)
    tell(room, goes_on, 1, 3)
    tell(room, ends, 1, 3)
    assert room[0].log.finished
    for peer in 1, 3:
        room.do(peer, room[peer].play_on())
    room.deliver()
    room.rejoin(0)
    room.wait(3)
    assert room[0].withdrawn == "left" and room.events(0, Withdrew) == [Withdrew(0, "left")]


def two_complete_tables(peers=3, holes=2):
    """The players are in the leg with a newcomer. The liar holds the one without it."""
    room = evening(peers, holes=holes, patience=5)
    zoe = arrive(room)
    admit(room, zoe, *range(peers))
    room.run_to(ReadyOrLeavingStep).run(lambda: room[0].log.game.at_break)
    log = room[0].log
    rival = next_table(log.game, log.head, range(peers), (), None)
    signed = tuple(signed_offer(it, rival).signed[0] for it in room.identities[:peers])
    room.run(lambda: all(room[peer].log.game.past for peer in range(peers) if peer != LIAR))

    def show(peer):
        room.hand(LIAR, peer, Offer(rival, signed))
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
    assert play_on(room, 0, 1).match.playing == [0, 1]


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
    frames = [entry.frame for entry in room.journals[0]]
    past = room[0].log.game.past.record
    assert {frames.count(encode(chunk)) for chunk in chunks(first.game, past)} == {1}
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


def test_a_leaver_who_still_counts_is_not_led_away_and_silenced():
    room, _, _, show = two_complete_tables(holes=3)
    room.do(0, room[0].leave())
    room.run(lambda: 0 in room[0].log.leaving)
    room.isolate(0)
    room.do(0, room[0].linked(room.identities[LIAR].key))
    show(0)
    room.rejoin(0)
    room.wait(3)
    assert room[0].table == room[1].table and room[0].replica.local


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
    room.isolate(0)
    room.do(0, room[0].linked(room.identities[LIAR].key))
    show(0)
    assert room[0].table == rival and room[0].replica.withdrawal.resigning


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
    assert {room[it].table for it in watchers} == {rival}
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
    assert {room[it].table for it in watchers} == {room[0].table}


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


def all_have_left_and_come_back(peers):
    room, fork = table_that_all_have_left(peers)
    room.deliver()
    for peer in range(peers):
        room[peer].ask_for_seat((room.table.names[peer],))  # As `resume` does.
    return room, fork


def test_a_game_that_the_others_left_does_not_replace_the_leg_after_a_cheat():
    room, fork = all_have_left_and_come_back(3)
    room.run_to(MoveStep).deliver()
    silence(room, LIAR)
    tell(room, room.message(LIAR, b"fore", seen_by=0), 0, 1)
    for peer in 0, 1:
        room.do(peer, room[peer].play_on())
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    # A leg that holds a Proof outranks the liar's, so nothing should happen.
    offer(room, fork, [LIAR], 0, 1)
    assert play_on(room, 0, 1).match.playing == [0, 1]


def test_a_game_that_the_others_left_does_not_replace_a_later_leg():
    room, fork = all_have_left_and_come_back(4)
    room.do(3, room[3].leave())
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    room.kill(3)
    silence(room, LIAR)
    table = offer(room, fork, [LIAR], 0, 1)
    claim_to_be_in(room, table, 0, 1)
    room.wait(30)
    assert (room[0].withdrawn, room[1].withdrawn) == (None, None)
    for peer in 0, 1:
        room.do(peer, room[peer].drop(LIAR))
    play_on(room, 0, 1)


@pytest.mark.parametrize("seated", [False, True])
def test_a_newcomer_takes_nobody_to_a_game_that_the_others_left(seated):
    room, fork = all_have_left_and_come_back(3)
    zoe = arrive(room)
    room.link(zoe, 1)
    admit(room, zoe, 0, 1, LIAR)
    if seated:
        room.run(lambda: all(room[it].log.game.past for it in (0, 1, zoe)))
    else:
        room.run(lambda: room[zoe].handover.ours)
    room.do(zoe, room[zoe].linked(room.identities[LIAR].key))
    table = offer(room, fork, [LIAR], zoe)
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    silence(room, LIAR)
    for peer in 0, 1:
        offer(room, fork, [LIAR], peer)
    claim_to_be_in(room, table, 0, 1, zoe)
    room[zoe]._links.heard(room.identities[LIAR].key, table.game, 0)
    room.wait(30)
    assert [room[it].withdrawn for it in (0, 1)] == [None, None]
    assert room[zoe].table == room[0].table
    for peer in 0, 1, zoe:
        room.do(peer, room[peer].drop(LIAR))
    play_on(room, 0, 1, zoe)


def test_a_liar_that_is_left_out_cannot_end_the_game_with_one_that_the_others_left():
    room, fork = all_have_left_and_come_back(3)
    room.run_to(MoveStep).deliver()
    silence(room, LIAR)
    for peer in 0, 1:
        room[peer].handover.agree(frozenset([LIAR]), room[peer]._now)
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    offer(room, fork, [LIAR], 0, 1)
    room.wait(30)
    assert (room[0].withdrawn, room[1].withdrawn) == (None, None)
    assert play_on(room, 0, 1).match.playing == [0, 1]


def alone_with_the_liar(room, peer):
    room.isolate(peer)
    room.do(peer, room[peer].linked(room.identities[LIAR].key))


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
    alone_with_the_liar(room, 0)
    show(0)
    assert room[0].table == rival
    assert room[0].replica.withdrawal.resigning


def test_a_seat_that_was_asked_for_again_is_not_resigned_in_a_rival_leg():
    room, zoe, rival, show = two_complete_tables()
    first = room[0].table
    room.run_to(MoveStep).deliver()
    room.do(0, room[0].leave_now())
    room.wait(2)
    room[0].ask_for_seat(("Ann",))
    alone_with_the_liar(room, 0)
    for peer in 1, LIAR, zoe:
        room[peer].handover.transfer.want = lambda *_: None
    show(0)
    assert room[0].table == rival and not room[0].replica.withdrawal.resigning
    room.rejoin(0)
    room.wait(15)
    assert room[0].table == first
    assert room[0].admission.wanted is not None
