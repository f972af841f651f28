import pytest
from click.testing import CliRunner

from p2pgolf.bots.arena import Contest
from p2pgolf.rules.house import PRINTED
from scripts.tools import arena


def contest(name, against, seats, deals):
    contest = Contest(name, against, seats, PRINTED)
    for deal in range(deals):
        contest.play_deal(f"test {deal}")
    return contest


@pytest.mark.parametrize(("better", "worse"), [("hard", "normal"), ("normal", "easy")])
def test_each_level_beats_the_one_below(better, worse):
    assert contest(better, worse, 2, deals=20).margin > 2


def test_the_same_deal_from_both_sides_favours_neither_player():
    there, back = contest("normal", "baseline", 2, 20), contest("baseline", "normal", 2, 20)
    assert there.scores == pytest.approx(back.others)
    assert len(set(there.scores)) > 5


def test_stalled_holes_are_counted():
    assert contest("baseline", "baseline", 6, deals=6).stalled > 0


def test_the_script_prints_a_margin_and_its_error():
    run = CliRunner().invoke(arena.main, "normal easy --seats 3 --deals 4 --rule jokers")
    assert run.exit_code == 0
    name, against, seats, holes, own, others, margin, _, error, *_ = run.output.split("\n")[
        1
    ].split()
    assert (name, against, seats, holes) == ("normal", "easy", "3", "12")
    assert float(margin) == pytest.approx(float(others) - float(own), abs=0.02)
    assert float(error) > 0
