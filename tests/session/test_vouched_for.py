"""A liar that was once alone at the table can make a valid leg, for which nobody else vouches."""

import pytest
from msgspec.structs import replace

from p2pgolf.session.events import Paused
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.log import Log
from p2pgolf.session.steps import ReadyStep
from p2pgolf.wire.bodies import Ready, ReadyOrLeaving
from p2pgolf.wire.codec import encode
from scripts.tools.cheats.liar import log_after, signed_offer
from tests.session.playing import (
    LIAR,
    admit,
    after_hole,
    arrive,
    at_scorecard,
    claim_to_be_in,
    evening,
    in_hole,
    offer,
    play_on,
    resume,
    say,
    show,
    signed_by_all,
    silence,
    tell,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cheap")]
in_both_versions = pytest.mark.parametrize("version", [2, 3])


def others_are_knocking(peers, version=3, stayers=(LIAR,)):
    """The liar has played hole 2 without them, and keeps that record. It lacks no scored hole."""
    room = evening(peers, holes=4, patience=5, version=version)
    leavers = [peer for peer in range(peers) if peer not in stayers]
    for peer in leavers:
        room.do(peer, room[peer].leave())
    in_hole(room, 2, LIAR)
    for peer in leavers:
        room[peer].ask_for_seat((room.table.names[peer],))
    room.wait(3)
    at_scorecard(room, 2)
    return room, after_hole(room[LIAR].log, 2)


def others_are_back(peers, version=3):
    room, fork = others_are_knocking(peers, version)
    in_hole(room, 3)
    assert len(room[0].table.peers) == peers
    silence(room, LIAR)
    return room, fork


def show_fork(room, fork, *peers):
    """The liar shows its own leg, and says that it is playing there."""
    table = offer(room, fork, fork.game.stayers, *peers)
    for peer in peers:
        assert table.game in room[peer].handover.candidates or room[peer].table == table
        room[peer]._links.heard(room.identities[LIAR].key, table.game, 0)
    return table


def finish_without_the_liar(room, *peers):
    """Each of them still has a seat at the end, and was never asked which game is the true one."""
    room.wait(20)
    for peer in peers:
        if LIAR in room[peer].overdue:
            room.do(peer, room[peer].drop(LIAR))
    game = play_on(room, *peers)
    assert game.keys_of(game.roster) == {room.identities[peer].key for peer in peers}
    assert not any(pause.follows for peer in peers for pause in room.events(peer, Paused))


@in_both_versions
@pytest.mark.parametrize("lengthened", [False, True])
def test_a_leg_that_a_liar_made_alone_takes_no_seat(version, lengthened):
    room, fork = others_are_back(3, version)
    if lengthened:
        table = next_table(fork.game, fork.head, fork.game.stayers)
        fork = Log(table, past=fork.past_for(table))
        fork.add(signed_offer(room.identities[LIAR], table).signed[0])
        fork.complete()
    show_fork(room, fork, 0, 1)
    finish_without_the_liar(room, 0, 1)


@in_both_versions
def test_it_does_not_replace_a_leg_that_left_the_liar_out(version):
    room, fork = others_are_back(3, version)
    for peer in 0, 1:
        room[peer].handover.agree(frozenset([LIAR]), room[peer]._now)
    room.run(lambda: len(room[0].table.peers) == len(room[1].table.peers) == 2)
    show_fork(room, fork, 0, 1)
    finish_without_the_liar(room, 0, 1)


@in_both_versions
@pytest.mark.parametrize("heard", [False, True])
@pytest.mark.parametrize("word", ["resign", "leave_now"])
def test_those_who_are_going_are_not_led_away_while_the_others_need_them(version, heard, word):
    room, fork = others_are_back(5, version)
    for peer in 3, 4:
        room.do(peer, getattr(room[peer], word)())
    table = show_fork(room, fork, 0, 1, 3, 4)
    if not heard:
        room.queue.clear()
    room.wait(12)
    assert table not in [room[peer].table for peer in (0, 1)]
    assert set(room[0].replica.withdrawal.roster) == {0, 1, LIAR}
    finish_without_the_liar(room, 0, 1)


def test_a_resigner_whom_nobody_has_heard_yet_is_not_led_away():
    room, fork = others_are_back(5)
    room.do(3, room[3].resign())
    room.wait(2)
    room.kill(3)
    room.isolate(4)
    room.do(4, room[4].resign())
    table = show_fork(room, fork, 4)
    assert room[4].table != table
    room.rejoin(4)
    finish_without_the_liar(room, 0, 1)


@in_both_versions
def test_newcomers_keep_their_seats_when_those_who_once_left_resign(version):
    room, fork = others_are_knocking(3, version)
    newcomers = [arrive(room, name, through=LIAR) for name in ("Zoe", "Yan")]
    for newcomer in newcomers:
        room.rejoin(newcomer)
        admit(room, newcomer, LIAR)
    in_hole(room, 3)
    silence(room, LIAR)
    for peer in 0, 1:
        room.do(peer, room[peer].resign())
    room.wait(3)
    show_fork(room, fork, *newcomers)
    finish_without_the_liar(room, *newcomers)


@in_both_versions
def test_two_liars_who_once_stayed_and_have_since_left_take_no_seat(version):
    room, fork = others_are_knocking(4, version, stayers=(LIAR, 3))
    in_hole(room, 3)
    for liar in LIAR, 3:
        room.do(liar, room[liar].leave_now())
    room.wait(3)
    silence(room, LIAR)
    room.kill(3)
    table = next_table(fork.game, fork.head, fork.game.stayers)
    show(room, signed_by_all(room, table), fork.record(), 0, 1)
    assert table.game in room[0].handover.candidates
    claim_to_be_in(room, table, 0, 1)
    finish_without_the_liar(room, 0, 1)


def test_in_version_2_an_answer_changed_after_all_had_left_takes_no_seat():
    room = evening(3, holes=2, patience=5, version=2)
    say(room, "leave", 0, 1, LIAR)
    log = room.run(lambda: room[0].log.game.adjournments)[0].log
    fork = log_after(log, log.step - 1)
    for peer, message in log.messages_at(fork.step).items():
        stays = room.sign(replace(message, body=encode(ReadyOrLeaving(False, leaving=False))))
        fork.add(stays if peer == LIAR else message)
    fork.complete()
    room.deliver()
    for peer in 0, 1:
        room[peer].ask_for_seat((room.table.names[peer],))
    silence(in_hole(room, 2), LIAR)
    show_fork(room, fork, 0, 1)
    finish_without_the_liar(room, 0, 1)


def test_a_leave_that_the_last_peer_took_back_takes_no_seat_later():
    room = at_scorecard(evening(2))
    say(room, "leave_now", 0, 1)
    room.wait(5)
    (last,) = room[0].log.game.roster
    liar, fork = 1 - last, after_hole(room[last].log, 1)
    taken_back = room[last].replica.withdrawal.asked_to_go[last]
    room.kill(liar)
    resume(room, last)
    in_hole(room, 2, last)
    table = next_table(fork.game, fork.head, [liar], departures=[taken_back])
    offer(room, fork, [liar], last, table=table, liar=liar)
    assert table.game in room[last].handover.candidates
    assert play_on(room, last).roster == (last,)


def newcomer_has_signed():
    """The leavers are back, and only Zoe knows yet that she has signed the table that seats her."""
    room, fork = others_are_knocking(3)
    zoe = arrive(room, through=LIAR)
    room.rejoin(zoe)
    admit(room, zoe, LIAR)
    room.run(lambda: room[zoe].handover.ours)
    return room, fork, zoe, room[zoe].handover.ours.offer


def newcomer_hears_only_the_liar_for_a_moment(room, fork, zoe):
    room.do(zoe, room[zoe].linked(room.identities[LIAR].key))
    show_fork(room, fork, zoe)
    room.rejoin(zoe)
    finish_without_the_liar(room, 0, 1, zoe)


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_newcomer_who_restarts_after_signing_keeps_the_seat(power_cut):
    room, fork, zoe, signature = newcomer_has_signed()
    room.kill(zoe)
    journal = room.journals[zoe]
    while power_cut and not journal[-1].durable:
        journal.pop()
    room.deliver()
    for peer in 0, 1, LIAR:
        room.hand(zoe, peer, signature)
    room.run(lambda: len(room[0].table.peers) == len(room[1].table.peers) == 4)
    silence(room, LIAR)
    room.start(zoe)
    room[zoe].ask_for_seat(("Zoe",))
    newcomer_hears_only_the_liar_for_a_moment(room, fork, zoe)


def test_a_newcomer_is_not_led_away_through_the_table_without_it():
    room, fork, zoe, signature = newcomer_has_signed()
    room.isolate(zoe)
    room.deliver()
    silence(room, LIAR)
    room.wait(4)  # Zoe's signature is late, so the others sign the table without her.
    rival = room[0].handover.ours
    for peer in 0, 1:
        room.hand(LIAR, peer, signature)
    room.deliver()
    show(room, signed_by_all(room, rival.table), rival.past.record, zoe)
    assert len(room[0].table.peers) == 4 and room[zoe].table == rival.table
    newcomer_hears_only_the_liar_for_a_moment(room, fork, zoe)


def test_a_checkpoint_that_only_a_watcher_saw_does_not_keep_it_from_the_players():
    room = evening(4, holes=3, patience=5)
    watcher = room.watch(0)
    at_scorecard(room)
    for peer in 0, 1, 3:
        room.do(peer, room[peer].finish())
    room.deliver()
    assert isinstance(room[watcher].log.due, ReadyStep) and room[watcher].log.missing == [LIAR]
    silence(room, LIAR)
    room.isolate(watcher)
    tell(room, room.message(LIAR, Ready(finish=False), seen_by=0), watcher)
    for peer in 0, 1, 3:
        room[peer].handover.agree(frozenset([LIAR]), room[peer]._now)
    room.wait(3)
    room.do(watcher, room[watcher].unlinked(room.identities[LIAR].key))
    room.rejoin(watcher)
    room.wait(5)
    assert room[watcher].table == room[0].table != room.table
