"""A seat that leaves, at each stage of a hole."""

import pytest

from p2pgolf.rules.events import Dealt, Drew, Placed, Scored, Took, Withdrew
from tests.rules.dealing import Game, cards

BEST = "KC KD AC KH KS AD"


def three(**options):
    return Game(seats=3, **options).deal("", BEST, stock="2S 3S").flip_all()


def test_a_withdrawn_seat_cannot_win_and_its_grid_is_set_aside():
    game = three(holes=1).withdraw(1, reason="no answer")
    assert game.events[-1] == Withdrew(1, "no answer")
    assert game.view(0).grids[1] is None
    scored = game.go_out(0).last(Scored)
    assert (scored.grids[1], scored.scores[1], scored.totals[1]) == (None, None, None)
    assert 1 not in game.match.winners


def test_it_is_skipped_for_turns():
    game = three().withdraw(2).pass_turns(4)
    assert [event.seat for event in game.events if isinstance(event, Drew)] == [1, 0, 1, 0]


def test_it_is_skipped_for_deals():
    game = three().go_out(0).withdraw(1).deal()
    assert game.last(Dealt).dealer == 2
    assert (sorted(game.hole.grids), game.view(0).stock) == ([0, 2], 39)


def test_it_is_skipped_for_the_turn_limit():
    assert three().withdraw(2).pass_turns(100).last(Scored).out is None


def test_the_last_seat_left_wins_at_once():
    match = three().withdraw(0, 1).match
    assert (match.over, match.winners, match.hole) == (True, (2,), None)
    assert match.view(2).legal == ()


def test_before_the_first_deal_the_next_seat_deals():
    assert Game(seats=3).withdraw(0).deal().last(Dealt).dealer == 1


def test_while_the_first_discard_is_being_opened():
    game = Game(seats=3).deal(settle=False).withdraw(1).settle()
    assert game.choosers == (0, 2)


def test_during_the_flips_nobody_waits_for_it():
    game = Game(seats=3).deal().play(0, "flip 1 2").play(2, "flip 1 2").withdraw(1).settle()
    assert game.hole.turn == 2


def test_on_its_turn_the_turn_passes():
    assert three().withdraw(1).hole.turn == 2


def test_a_draw_that_it_has_not_yet_seen_is_undone():
    game = three().play(1, "draw", settle=False).withdraw(1).play(2, "draw")
    assert (game.view(2).held,) == cards("2S")


def test_a_card_that_it_held_goes_back_on_the_stock():
    game = three().play(1, "draw").withdraw(1)
    assert (game.view(0).holding, game.view(0).stock) == (False, 33)
    assert (game.play(2, "draw").view(2).held,) == cards("2S")


def test_another_seats_held_card_stays_held():
    game = three().play(1, "draw").withdraw(2).play(1, "place 1")
    assert game.events[-1] == Placed(1, 1, *cards("2S KC"))


def test_a_move_that_it_has_made_is_carried_out():
    game = three().play(1, "take 3", settle=False).withdraw(1).settle()
    assert (game.last(Took).out, game.view(0).discard) == cards("AC AC")
    assert game.hole.turn == 2


def test_a_hole_that_has_ended_stays_ended():
    game = three()
    for slot in (3, 4, 5):
        game.play(1, f"take {slot}").pass_turns(2)
    game.play(1, "take 6", settle=False).step()
    scored = game.withdraw(1).settle().last(Scored)
    assert (scored.out, scored.scores[1]) == (1, None)


@pytest.mark.parametrize("gone", [0, 1, 2])
def test_final_turns_go_to_those_who_remain(gone):
    game = three(rules=["final-turn", "out-penalty"]).go_out(1).withdraw(gone)
    game.pass_turns(2 if gone == 1 else 1)
    assert game.last(Scored).out == 1


def test_the_last_final_turn_is_not_waited_for():
    game = three(rules=["final-turn"]).go_out(1).pass_turns(1).withdraw(0).settle()
    assert game.last(Scored).hole == 1
