"""A liar that kept a record in which all the others left cannot take their seats with it."""

import pytest
from msgspec.structs import replace

from p2pgolf.rules.events import Withdrew
from p2pgolf.session.earlier import ReadyOrLeavingStep
from p2pgolf.session.legs.chain import open_session
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.legs.transfer import chunks
from p2pgolf.session.log import Log
from p2pgolf.session.steps import MoveStep
from p2pgolf.wire.bodies import ReadyOrLeaving
from p2pgolf.wire.codec import encode
from p2pgolf.wire.legs import InLeg, Offer
from scripts.cheats.liar import log_after, signed_offer
from scripts.simulator.stand_in import stand_ins
from tests.session.leg_liar import LIAR, claim_to_be_in, offer, play_on, silence, tell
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


def test_newcomers_keep_their_seats_when_those_who_once_left_resign():
    room, fork = all_have_left_and_come_back(3)
    room.idle = {0, 1, LIAR}
    zoe, yan = arrive(room), arrive(room, "Yan")
    for newcomer in zoe, yan:
        room.rejoin(newcomer)
        admit(room, newcomer, 0, 1, LIAR)
    room.idle = set()
    room.run(lambda: all(it.log.game.past for it in room.sessions.values()))
    silence(room, LIAR)
    for peer in 0, 1:
        room.do(peer, room[peer].resign())
    room.wait(3)
    offer(room, fork, [LIAR], zoe, yan)
    assert None not in (room[zoe].peer, room[yan].peer)
    room.wait(15)
    for peer in zoe, yan:
        room.do(peer, room[peer].drop(LIAR))
    play_on(room, zoe, yan)


def test_two_who_left_and_sat_down_again_keep_their_seats_when_the_stayers_resign():
    room, fork = all_have_left_and_come_back(5)
    for peer in 0, 1:
        room.do(peer, room[peer].leave())
    room.deliver()
    for peer in 0, 1:
        room[peer].ask_for_seat((room.table.names[peer],))
    room.wait(2)
    room.run(lambda: all(it.log.game.past for it in room.sessions.values()))
    assert len(room[0].table.peers) == 5
    silence(room, LIAR)
    for peer in 3, 4:
        room.do(peer, room[peer].resign())
    room.wait(3)
    offer(room, fork, [LIAR], 0, 1)
    assert (room[0].withdrawn, room[1].withdrawn) == (None, None)


def entrant_has_signed():
    room, fork = all_have_left_and_come_back(3)
    zoe = arrive(room)
    room.link(zoe, 1)
    admit(room, zoe, 0, 1, LIAR)
    room.run(lambda: room[zoe].handover.ours)
    return room, fork, zoe


def three_finish_without_the_liar(room, fork, zoe):
    """Zoe hears only from the liar for a moment, and then from everyone."""
    room.do(zoe, room[zoe].linked(room.identities[LIAR].key))
    table = offer(room, fork, [LIAR], zoe)
    claim_to_be_in(room, table, zoe)
    room[zoe]._links.heard(room.identities[LIAR].key, table.game, 0)
    room.rejoin(zoe)
    room.wait(30)
    for peer in 0, 1, zoe:
        if room[peer].peer is not None:
            room.do(peer, room[peer].drop(LIAR))
    play_on(room, 0, 1)
    room.wait(3)
    assert room[zoe].table == room[0].table


def test_an_entrant_that_restarts_after_signing_is_not_led_away():
    room, fork, zoe = entrant_has_signed()
    signature = room[zoe].handover.ours.offer
    room.kill(zoe)
    for peer in 0, 1, LIAR:
        room.hand(zoe, peer, signature)
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    assert len(room[0].table.peers) == 4
    silence(room, LIAR)
    room.sessions[zoe] = open_session(room.table, room.identities[zoe], room.now, room.patience)
    room[zoe].ask_for_seat(("Zoe",))  # The program asks before it replays the journal.
    room.do(zoe, room[zoe].start([entry.frame for entry in room.journals[zoe]]))
    three_finish_without_the_liar(room, fork, zoe)


def test_an_entrant_is_not_led_away_through_the_table_without_it():
    room, fork, zoe = entrant_has_signed()
    late = room[zoe].handover.ours.offer
    room.isolate(zoe)
    room.run(lambda: all(room[it].log.game.at_break for it in (0, 1, LIAR))).deliver()
    log = room[0].log
    silence(room, LIAR)
    room.wait(4)  # Zoe's signature is late, so the others sign the table without her.
    rival = room[0].handover.ours
    assert rival.table == next_table(log.game, log.head, range(3))
    signed = *rival.offer.signed, *signed_offer(room.identities[LIAR], rival.table).signed
    for peer in 0, 1:
        room.hand(LIAR, peer, late)
    room.deliver()
    assert len(room[0].table.peers) == 4
    room.hand(LIAR, zoe, Offer.of(rival.table, signed))
    assert room[zoe].table == rival.table
    three_finish_without_the_liar(room, fork, zoe)


def test_a_game_that_the_others_left_is_refused_after_the_liar_has_added_a_leg_to_it():
    room, fork = all_have_left_and_come_back(4)
    room.do(3, room[3].leave())
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    silence(room, LIAR)
    first = next_table(fork.game, fork.head, [LIAR])
    longer = Log(first, past=fork.past_for(first))
    longer.add(signed_offer(room.identities[LIAR], first).signed[0])
    longer.complete()
    table = offer(room, longer, [0], 0, 1, 3)
    assert table.game in room[0].handover.candidates
    claim_to_be_in(room, table, 0, 1, 3)
    room.wait(15)
    assert table not in [room[peer].table for peer in (0, 1, 3)]


@pytest.mark.parametrize("restart", [False, True])
def test_a_newcomer_who_has_sat_down_is_not_led_away_through_the_table_without_it(restart):
    room, fork, zoe = entrant_has_signed()
    late = room[zoe].handover.ours.offer
    room.isolate(zoe)
    room.run(lambda: all(room[it].log.game.at_break for it in (0, 1, LIAR))).deliver()
    log = room[0].log
    silence(room, LIAR)
    room.wait(4)  # Zoe's signature is late, so the others sign the table without her.
    rival = room[0].handover.ours
    signed = *rival.offer.signed, *signed_offer(room.identities[LIAR], rival.table).signed
    for peer in 0, 1:
        room.hand(LIAR, peer, late)
        room.link(zoe, peer)
    room.wait(2)
    assert room[zoe].table == room[0].table and room[zoe].peer is not None
    room.isolate(zoe)
    room.hand(LIAR, zoe, Offer.of(rival.table, signed))
    for chunk in chunks(rival.table.game, log.record()):
        room.hand(LIAR, zoe, chunk)
    assert room[zoe].table == rival.table
    if restart:
        room.start(zoe)
        room.do(zoe, room[zoe].linked(room.identities[LIAR].key))
    table = offer(room, fork, [LIAR], zoe)
    room.hand(LIAR, zoe, InLeg(table.game, b""))
    room[zoe]._links.heard(room.identities[LIAR].key, table.game, 0)
    room.rejoin(zoe)
    room.wait(30)
    for peer in 0, 1, zoe:
        if room[peer].peer is not None:
            room.do(peer, room[peer].drop(LIAR))
    play_on(room, 0, 1)


def test_a_resignation_that_is_copied_into_an_old_leaving_leads_no_other_resigner_away():
    room, fork = game_that_the_others_left(5)
    room.do(3, room[3].resign())
    room.idle = set(range(5))
    room.wait(2)
    log = room[0].log
    fork.cut(log.entries[log.cuts[0]])
    room.kill(3)
    silence(room, LIAR)
    room.isolate(4)
    room.do(4, room[4].resign())
    offer(room, fork, [LIAR], 4)
    room.rejoin(4)
    room.idle = set()
    room.wait(30)
    for peer in 0, 1:
        room.do(peer, room[peer].drop(LIAR))
    play_on(room, 0, 1)


def two_liars_have_left():
    """Ann alone has stayed, and let Zoe in. Two liars hold a record in which only they stayed."""
    room, _ = table_that_all_have_left(5)
    liars, log = (LIAR, 3), room[0].log
    fork = log_after(log, log.step - 1)
    for peer, message in log.messages_at(fork.step).items():
        stays = room.sign(replace(message, body=encode(ReadyOrLeaving(False, False))))
        fork.add(stays if peer in liars else message)
    fork.complete()
    room.deliver()
    room[0].ask_for_seat(("Ann",))
    zoe = arrive(room)
    admit(room, zoe, 0)
    for peer in range(1, 5):
        room.do(peer, room[peer].leave())
    room.run(lambda: room[0].log.game.past)
    assert room[0].table.peer_with(room.identities[zoe].key) is not None
    table = next_table(fork.game, fork.head, liars)
    signed = tuple(signed_offer(room.identities[it], table).signed[0] for it in liars)

    def show(peer):
        room.hand(LIAR, peer, Offer.of(table, signed))
        for chunk in chunks(table.game, fork.record()):
            room.hand(LIAR, peer, chunk)
        assert table.game in room[peer].handover.candidates or room[peer].table == table

    return room, zoe, show


def test_two_liars_who_once_stayed_and_have_since_left_take_no_seat():
    room, _, show = two_liars_have_left()
    show(0)
    assert room[0].withdrawn is None


@pytest.mark.parametrize("wants_seat", [False, True])
def test_a_checkpoint_that_only_a_newcomer_saw_does_not_keep_it_from_the_players(wants_seat):
    room = evening(5, holes=4)
    zoe = room.watch(0)
    if wants_seat:
        room[zoe].ask_for_seat(("Zoe",))
    room.wait(3)
    room.run(lambda: len(room[LIAR].log.game.scored) == 1)
    room.idle = {LIAR}
    room.run_to(ReadyOrLeavingStep).run(lambda: room[0].log.missing == [LIAR])
    room.deliver()
    silence(room, LIAR)
    room.isolate(zoe)
    tell(room, room.message(LIAR, ReadyOrLeaving(False, False), 0), zoe)
    players = 0, 1, 3, 4
    room.wait(15)
    for peer in players:
        room.do(peer, room[peer].drop(LIAR))
    room.wait(3)
    for peer in 3, 4:
        room.do(peer, room[peer].leave())
    room.run(lambda: room[0].log.game.past and room[1].log.game.past).deliver()
    room.kill(3)
    room.kill(4)
    room.do(zoe, room[zoe].unlinked(room.identities[LIAR].key))
    room.rejoin(zoe)
    room.wait(60)
    assert room[zoe].table == room[0].table


def test_a_newcomer_keeps_its_seat_when_two_liars_who_once_stayed_have_left():
    room, zoe, show = two_liars_have_left()
    room.run(lambda: room[zoe].log.game.past)
    room.link(zoe, LIAR)
    show(zoe)
    assert room[zoe].peer is not None


def test_a_drop_that_voided_the_old_leaving_leads_no_resigner_away():
    room = evening(5, holes=2)
    for peer in 0, 1, 4:
        room.do(peer, room[peer].leave())
    room.run(lambda: room[LIAR].log.game.scored)
    room.idle = {LIAR, 3}
    room.run_to(ReadyOrLeavingStep).run(lambda: room[0].log.missing == [LIAR, 3]).deliver()
    log = room[0].log
    fork = log_after(log, log.step)
    # Peer 3 left as well, but only the liar heard it before its computer died.
    unheard = [room.message(it, ReadyOrLeaving(False, it == 3), 0) for it in (LIAR, 3)]
    for message in *log.held.values(), *unheard:
        fork.add(message)
    fork.complete()
    room.idle = set(range(5))
    for peer in 0, 1, 4:
        room[peer].ask_for_seat((room.table.names[peer],))
    room.kill(3)
    room.wait(15)
    for peer in 0, 1, 4:
        room.do(peer, room[peer].drop(3))
    room.wait(2)
    fork.cut(log.entries[log.cuts[0]])
    silence(room, LIAR)
    room.isolate(4)
    room.do(4, room[4].resign())
    table = offer(room, fork, [LIAR], 4)
    assert table.game in room[4].handover.candidates and room[4].table == room.table


def test_a_newcomer_who_has_signed_is_not_led_away_after_a_power_cut():
    room, fork, zoe = entrant_has_signed()
    signature = room[zoe].handover.ours.offer
    room.kill(zoe)
    journal = room.journals[zoe]
    while journal and not journal[-1].durable:
        journal.pop()
    for peer in 0, 1, LIAR:
        room.hand(zoe, peer, signature)
    room.run(lambda: room[0].log.game.past and room[1].log.game.past)
    silence(room, LIAR)
    room.start(zoe)
    room[zoe].ask_for_seat(("Zoe",))
    three_finish_without_the_liar(room, fork, zoe)
