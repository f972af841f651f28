from itertools import pairwise, permutations
from statistics import fmean

import pytest

from p2pgolf.bots.odds import Odds, ranks_of
from p2pgolf.rules.scoring import grid_points
from tests.bots.tables import play, position


@pytest.mark.parametrize("grid", ["7 2 Q ? ? Q", "? 2 5 ? 2 A", "4 4 ? 4 4 9"])
@pytest.mark.parametrize("rules", ["", "jokers keep-negative-pairs", "twos-plus four-of-a-kind"])
def test_a_grid_is_expected_to_score_its_mean_over_the_unseen_cards(grid, rules):
    view = position(grid, "7 K ? ? ? ?", rules=rules)
    slack = 0.02 if "four" in rules else 1e-9  # the bonus counts once its cards show
    scores = [
        grid_points([card or unseen.pop() for card in view.grid], view.rules)
        for unseen in map(list, permutations(view.maybe_face_down, grid.count("?")))
    ]
    assert Odds.seen_from(view).expected(ranks_of(view.grid)) == pytest.approx(
        fmean(scores), abs=slack
    )


def test_a_drawn_card_is_foreseen_before_and_after_a_restock():
    moves, _ = play(["normal"] * 6, 0)
    views = [view for view, _ in moves]
    draws = [(view, then) for view, then in pairwise(views) if then.held and then.stock]
    assert {view.restocked for view, _ in draws} == {False, True}
    for view, then in draws:
        foreseen, seen = Odds.seen_from(view).after_drawing(then.held.rank), Odds.seen_from(then)
        assert (foreseen.stock, foreseen.hidden) == (seen.stock, seen.hidden)


@pytest.mark.parametrize("rules", ["", "jokers keep-negative-pairs four-of-a-kind"])
def test_the_chance_of_being_undercut_is_the_share_of_cards_that_do_it(rules):
    view = position("K 4 3 K 4 2", "A A 7 A A ?", "Q J 9 8 7 6", rules=rules)
    own, *others = map(ranks_of, view.grids)
    lower = [
        grid_points([*view.grids[1][:5], card], view.rules) < grid_points(view.grid, view.rules)
        for card in view.maybe_face_down
    ]
    assert Odds.seen_from(view).chance_undercut(own, others) == pytest.approx(fmean(lower))
