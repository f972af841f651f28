"""What it costs to go in a dealt hole, and the scores that a seat is given for missed holes."""

import pytest

from p2pgolf.rules.events import Scored
from p2pgolf.rules.match import Match
from tests.rules.dealing import Game, cards


def test_the_10_is_in_the_score_of_that_hole_alone():
    game = Game(seats=2).deal("AC 3C 4C 5C 6C 7C", "AD 3D 4D 5D 6D 7D")
    game.match.absences |= game.match.hands_of([0])
    scored = game.flip_all().pass_turns(100).last(Scored)
    assert (scored.scores, scored.penalties) == ((26 + 10, 26), (10, 0))
    assert game.deal().flip_all().go_out(0).last(Scored).penalties == (0, 0)


def test_a_hole_is_dealt_once_its_first_discard_shows():
    game = Game(seats=2)
    assert not game.match.hands_of([0])
    assert not game.deal(settle=False).match.hands_of([0])
    assert game.settle().match.hands_of([0]) == {(1, 0)}


def test_a_turn_that_begins_again_puts_the_card_back_and_keeps_the_seat_on_turn():
    game = Game(seats=3).deal(stock="2S 3S").flip_all().play(1, "draw")
    game.hole.restart_turn([0, 2])
    assert game.view(1).holding
    game.hole.restart_turn([1])
    assert (game.view(1).holding, game.view(1).stock, game.hole.turn) == (False, 33, 1)
    assert (game.play(1, "draw").view(1).held,) == cards("2S")


@pytest.mark.parametrize(
    ("scorecard", "given"),
    [
        pytest.param([], [], id="no holes yet"),
        pytest.param([(20, 9, 1), (0, 15, 2)], [9, 15], id="one row, not each hole's worst"),
        pytest.param([(1, 4, 10), (2, 10, 4)], [4, 10], id="the lowest seat on a tie"),
        pytest.param([(-4, -2, -6)], [-2], id="all below zero"),
        pytest.param([(3, 5, 6), (9, 2, None)], [6, 9], id="a resigned seat, filled"),
    ],
)
def test_a_new_seat_starts_level_with_whoever_is_last(scorecard, given):
    before = Match(3)
    before.scorecard = scorecard
    held = [seat for seat in range(3) if all(row[seat] is not None for row in scorecard)]
    match = before.carried_on(5, [*held, 3, 4])
    match.start_level_with_last([3, 4])
    assert [row[3:] for row in match.scorecard] == [(score, score) for score in given]
    assert [row[:3] for row in match.scorecard] == scorecard
