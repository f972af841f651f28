"""What a table holds after a cheat or a deadlock, and which of the others' tables a peer signs.

Each hand is worth the same in every hole: Ann's 5, Ben's 12, Cy's 8, Dee's 20 and Eli's 3.
"""

from unittest.mock import Mock

import pytest
from msgspec.structs import replace

from p2pgolf.audit.verdict import check
from p2pgolf.rules.events import StoodIn, Withdrew
from p2pgolf.session.events import Cheated, Paused, SeatsChanged
from p2pgolf.session.legs.succession import next_table
from p2pgolf.wire.bodies import MarkedPlay
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.frames import Message, Proof
from p2pgolf.wire.signing import UNSIGNED
from scripts.tools.cheats.liar import log_after
from tests.session.playing import (
    LIAR,
    after_hole,
    ask,
    at_scorecard,
    evening,
    go,
    in_hole,
    nonsense,
    offer,
    play_on,
    say,
    send,
    silence,
    tell,
    wait,
)

pytestmark = pytest.mark.usefixtures("fixed_hands")


# Several cheats.


@pytest.mark.parametrize("told_of_dee", [(0, 1), (1,)], ids=["all hear", "one hears"])
def test_a_table_names_every_cheat_so_that_none_gets_a_stand_in(told_of_dee):
    room = evening(4, holes=1)
    room.deliver()
    silence(room, 2)
    silence(room, 3)
    tell(room, nonsense(room, 2, seen_by=0), 0)
    tell(room, nonsense(room, 3, seen_by=0), *told_of_dee, liar=3)
    game = play_on(room, 0, 1)
    assert (game.table.cheats, game.match.totals) == ((2, 3), (5, 12, None, None))
    verified = check(room[0].record()).events
    assert [event.seat for event in verified if isinstance(event, Cheated)] == [2, 3]


# Requests to go that the log never held.


@pytest.mark.parametrize(
    ("word", "event", "total"),
    [("resign", Withdrew(0, "resigned"), None), ("leave_now", StoodIn(0, "left", 10), 5 + 10)],
)
def test_a_request_to_go_that_a_cheat_cuts_short_is_carried_out(word, event, total):
    room = evening(3, holes=1)
    room.deliver()
    silence(room, LIAR)
    tell(room, nonsense(room, LIAR, seen_by=1), 1)
    say(room, word, 0)
    room.deliver()
    room.kill(0)
    if total is None:
        # Ben alone holds a seat, so the next leg ends as soon as it is signed.
        assert play_on(room, 1).match.totals == (None, 0, None)
    else:
        assert play_on(room, 1).match.totals == (total, 12, None)
    game = room[1].log.game
    assert [request.peer for request in game.table.departures] == [0] and not game.table.left_out
    assert game.kept_seats == (set() if total is None else {0})
    shown = room.events(1, StoodIn | Withdrew | SeatsChanged)
    assert shown[:-1] == [event] and not shown[-1].in_place


@pytest.mark.parametrize(("word", "bens_total"), [("resign", None), ("leave_now", 12 + 10)])
def test_the_one_who_stays_can_continue_when_the_other_went_before_it_was_agreed(word, bens_total):
    room = evening(2, holes=1, bots=1, patience=5)
    room.deliver()
    say(room, word, 1)
    room.hand(*room.queue.popleft())  # The request arrives, and then the laptop is shut.
    room.kill(1)
    room.wait(20)
    assert room.events(0, Paused) == [Paused("the table is stuck, but can go on without Ben", True)]
    assert play_on(room, 0).match.totals == (5, bens_total, 8)


def test_those_who_asked_to_go_do_not_count_towards_the_half():
    room = evening(4)
    log = room[0].log
    requests = [ask(room, peer, peer, head=None) for peer in (2, 3)]
    table = next_table(log.game, log.head, [0, 1], departures=requests)
    assert log.past_for(table).departures == (Withdrew(2, "resigned"), Withdrew(3, "resigned"))
    with pytest.raises(Malformed, match="more than half"):
        log.past_for(next_table(log.game, log.head, [0], departures=requests))


def test_departures_are_the_players_own_signed_requests_in_order():
    room = evening(5)
    go(room, "resign", 4)
    log = room[0].log
    cy, dee, eli = (ask(room, peer, peer, head=None) for peer in (2, 3, 4))
    for departures, fault in [
        ([dee, cy], "distinct players, in order"),
        ([dee, dee], "distinct players, in order"),
        ([eli], "distinct players, in order"),
        ([ask(room, 3, 2, head=None)], "takes a vote"),
        ([ask(room, 3, 3, head=None, by=2)], "signature"),
    ]:
        with pytest.raises(Malformed, match=fault):
            log.past_for(next_table(log.game, log.head, [0, 1], departures=departures))


def test_a_cheat_cannot_keep_its_seat_by_leaving():
    room = evening(3)
    room.deliver()
    log = room[0].log
    cheat = log.judge(Proof((nonsense(room, LIAR, seen_by=0),)))
    leaves = ask(room, LIAR, LIAR, head=log.heads[1])
    table = next_table(log.game, log.head, [0, 1], cheats=[LIAR], departures=[leaves])
    with pytest.raises(Malformed, match="distinct players"):
        log.past_for(table, [cheat])


def test_a_departure_cannot_be_moved_to_an_earlier_hole():
    room = in_hole(evening(2), 3)
    go(room, "leave_now", 1)
    log = room[0].log

    def past_after(base):
        requests = log.entries[log.cuts[0]].requests
        return base.past_for(next_table(base.game, base.head, [0], departures=requests))

    assert past_after(after_hole(log, 2)).kept_seats == {1}
    with pytest.raises(Malformed, match="before the hole that their request names"):
        past_after(after_hole(log, 1))


# Signing another's table. Ann has said `continue`, and the liar offers its own.


def ann_signs(room, base, going_on=(0, 1, LIAR), without=(), cheats=(), departures=()):
    room.deliver()
    room.kill(1)
    silence(room, LIAR)
    room[0].handover.agree(frozenset(without), room[0]._now)
    culprits = [cheat.peer for cheat in cheats]
    table = next_table(base.game, base.head, going_on, (), culprits, departures)
    offer(room, base, going_on, 0, table=table, record=base.record(*cheats))
    wait(room, 5)
    return room.identities[0].key in room[0].handover.candidates[table.game].signed_keys


def caught(room, log, liar, body=b"fore"):
    message = room.sign(Message(log.step, log.head, body, liar, UNSIGNED))
    return log.judge(Proof((message,)))


def test_a_table_from_an_earlier_step_is_signed_if_it_has_every_scored_hole():
    room = in_hole(evening(3), 2)
    assert ann_signs(room, after_hole(room[0].log, 1))


def test_a_table_with_as_many_holes_is_not_signed_if_they_are_other_holes():
    room, other = in_hole(evening(3), 2), evening(3)
    other.rng.seed(1)
    assert not ann_signs(room, after_hole(in_hole(other, 2)[0].log, 1))


@pytest.mark.parametrize("how", ["resign", "leave"])
@pytest.mark.parametrize("carried_out", [False, True])
def test_a_table_is_not_signed_if_it_turns_a_request_to_go_into_a_drop(how, carried_out):
    room = at_scorecard(evening(4))
    go(room, how, 3)
    log = room[0].log
    departures = log.entries[log.cuts[0]].requests if carried_out else ()
    assert ann_signs(room, after_hole(log, 1), departures=departures) == carried_out


@pytest.mark.parametrize("dealt", [False, True])
def test_a_table_is_not_signed_if_it_drops_a_10(dealt):
    room = evening(4)
    room.deliver()
    log = room[0].log
    base = log_after(log, log.step if dealt else 1)
    go(room, "drop", 3)
    assert ann_signs(room, base) == dealt


def test_a_10_may_go_with_a_seat_that_is_emptied():
    room = evening(4)
    go(room, "drop", 3)
    resigns = ask(room, 3, 3, head=None)
    assert ann_signs(room, log_after(room[0].log, 1), departures=[resigns])


def dee_has_cheated(peers=4):
    room = evening(peers)
    room.run(lambda: room[0].view(0).turn is not None).deliver()
    base = log_after(room[0].log, room[0].log.step)
    room.kill(3)
    send(room, 3, 0, nonsense(room, 3, seen_by=0))
    return room, base


@pytest.mark.parametrize("names_dee", [False, True])
def test_a_table_must_name_the_cheat_but_may_hold_another_proof(names_dee):
    room, base = dee_has_cheated()
    cheats = [caught(room, base, 3, b"another lie")] if names_dee else []
    assert ann_signs(room, base, without=[3], cheats=cheats) == names_dee


def test_a_table_that_proves_another_cheat_in_place_of_ours_is_signed():
    """Eli cheated on a branch that Ann never saw, so no one table could hold both proofs."""
    room, base = dee_has_cheated(peers=5)
    room.kill(4)
    flips = base.step - 2
    branch = log_after(base, flips)
    for peer, message in base.entries[flips].items():
        other_flip = encode(MarkedPlay(("flip 1 2",), b"", by_bot=(4,)))
        branch.add(room.sign(replace(message, body=other_flip)) if peer == 4 else message)
    branch.complete()
    assert ann_signs(room, branch, without=[3, 4], cheats=[caught(room, branch, 4)])


def test_a_proof_outweighs_a_kept_seat():
    room = evening(5)
    room.deliver()
    branch = log_after(room[0].log, room[0].log.step)
    go(room, "leave_now", 3)  # Its cut voids the step in which Eli cheats, so Ann takes no proof.
    room.kill(4)
    assert ann_signs(room, branch, without=[4], cheats=[caught(room, branch, 4)])


@pytest.mark.parametrize("has_a_table", [False, True])
@pytest.mark.parametrize("names_dee", [False, True])
def test_a_peer_that_can_make_no_new_table_still_compares_with_its_log(has_a_table, names_dee):
    room = evening(4)
    room.run(lambda: room[0].view(0).turn is not None).deliver()
    handover, base = room[0].handover, log_after(room[0].log, room[0].log.step)
    if has_a_table:
        handover.agree(frozenset([3]), room[0]._now)
    handover.without = frozenset([3])  # With no table, that is how a restart leaves it.
    handover.agree = Mock()
    handover._continuation = Mock(side_effect=Malformed)
    room.kill(3)
    room.isolate(1)
    send(room, 3, 0, nonsense(room, 3, seen_by=0))
    cheats = [caught(room, base, 3)] if names_dee else []
    assert ann_signs(room, base, cheats=cheats) == names_dee
