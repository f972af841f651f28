import pytest

from p2pgolf.bots.evaluation import Reply
from p2pgolf.bots.odds import DOWN, RANKS, Odds, ranks_of
from p2pgolf.rules.cards import ACE, QUEEN
from tests.bots.tables import position


def reply_of(grid):
    view = position("3 4 ? ? ? ?", grid)
    return Reply(ranks_of(view.grids[1]), Odds.seen_from(view))


def test_a_card_that_pairs_is_taken_and_its_neighbour_thrown_out():
    reply = reply_of("Q K ? 8 K ?")
    assert (reply.takes[QUEEN], reply.saves[QUEEN], reply.turns[QUEEN]) == (True, 18, False)
    assert reply.leaves([rank == 8 for rank in RANKS], QUEEN) == 1


def test_a_useless_card_is_passed_over_for_a_draw():
    reply = reply_of("Q K ? 8 K ?")
    assert not reply.takes[10]
    assert 0 < reply.saves[10] < reply.saves[ACE]
    assert 0 < reply.takes[DOWN] < 1


def test_a_seat_that_goes_out_leaves_us_nothing():
    reply = reply_of("K 2 A K A ?")
    assert reply.goes_out and reply.turns[ACE]
    assert reply.leaves([1] * len(RANKS), ACE) == 0
    assert reply.leaves([1] * len(RANKS), 10) == pytest.approx(1 - reply.turns[10])
