import re

import pytest

from p2pgolf.bots import hint
from p2pgolf.bots.judge import Judge
from p2pgolf.bots.reasons import going_out_behind, reason
from p2pgolf.rules.moves import Discard, Flip, Place, Take, parse_move
from p2pgolf.rules.scoring import COLUMNS, grid_points, is_pair
from p2pgolf.rules.view import Decision
from p2pgolf.ui.howto import tip
from tests.bots.tables import play, position, rules_of

RIVAL = "Q 9 ? ? ? ?"


@pytest.mark.parametrize(
    ("grid", "table", "move", "words"),
    [
        ("7 4 ? 7 ? ?", {"pile": "4"}, "take 5", "pairs your fours, which saves about 9"),
        ("6 4 ? 8 ? ?", {"held": "6"}, "place 4", "pairs your sixes, which saves 14"),
        ("J 4 ? 5 ? ?", {"held": "K"}, "place 1", "swaps your jack for the king, which saves 10"),
        (
            "3 4 ? ? ? ?",
            {"held": "A"},
            "place 3",
            "a face-down card for the ace, which saves about",
        ),
        ("3 4 ? ? ? ?", {"held": "7"}, "place 3", "nearer to going out while you lead"),
        ("3 4 ? ? ? ?", {"held": "J"}, "place 3", "; you may still pair or replace it"),
        ("3 4 ? ? ? ?", {"pile": "J"}, "draw", "the jack would not lower your score"),
        ("3 4 ? ? ? ?", {"pile": "5"}, "draw", "and a drawn card saves"),
        ("3 4 ? ? ? ?", {"held": "J"}, "discard", "the jack would not lower your score"),
        ("Q 4 ? 3 4 ?", {"held": "8"}, "discard", "but the next player could pair your queen"),
        ("7 4 ? 3 4 ?", {"held": "5", "pile": "5"}, "discard", "more sevens than fives are left"),
        ("K 2 ? K A ?", {"held": "3"}, "discard", "face down leaves you more time"),
        ("8 6 ? ? ? ?", {"pile": "2", "rules": "flip-on-discard"}, "draw", "lets you turn up"),
        ("Q 7 ? 3 4 ?", {"held": "K"}, "place 2", "slot 1 would save more, but the next player"),
        ("J 4 ? 3 4 ?", {"held": "Q"}, "place 1", "keeps it from the next player"),
        ("J 4 ? 3 4 ?", {"held": "10", "pile": "J J"}, "place 1", "more tens than jacks are left"),
        ("K 2 ? K A 3", {"held": "7"}, "place 3", "ends the hole with 9 against about 39"),
        ("K 2 ? K A 3", {"held": "7", "rules": "final-turn"}, "place 3", "before the last turns"),
        ("K 2 ? K A 3", {"held": "A"}, "discard", "you would go out too soon, with 3 against"),
        ("J J ? 10 10 Q", {"held": "7"}, "place 3", "playing on is likely to be worse"),
        ("J J ? 10 10 Q", {"held": "7", "rules": "out-penalty"}, "place 3", "penalty of 10"),
        ("K 2 ? K A 3", {"held": "J", "rules": "flip-on-discard"}, "discard 3", "hole with about"),
        ("K 2 ? K ? 3", {"held": "J", "rules": "flip-on-discard"}, "discard 3", "turning up a"),
    ],
)
def test_reasons(grid, table, move, words):
    assert words in reason(position(grid, RIVAL, **table), parse_move(move))


def test_a_seat_that_has_gone_out_is_not_said_to_want_a_card():
    view = position("Q 4 ? 3 4 ?", "Q 9 K 5 K K", held="8", rules="final-turn", out=1)
    assert "next player" not in reason(view, parse_move("discard"))


@pytest.mark.slow
@pytest.mark.parametrize("bits", [0, 255, 0b01010101, 0b10101010])
def test_a_hint_is_the_judges_move_and_tells_the_truth(bits):
    moves, _ = play(["hard", "easy", "hard"], bits, rules_of(bits))
    for view, _ in moves:
        move, words = hint(view)
        assert move == Judge(view).best
        assert words.isascii() and words[0].islower()
        assert bool(re.search("goes out|ends the hole", words)) == view.goes_out(move)
        assert ("ends the hole" in words) == view.ends_hole(move)
        if isinstance(move, Flip):
            assert "different columns" in words and move.slots not in COLUMNS
        if isinstance(move, Take | Place):
            after = list(view.grid)
            after[move.slot - 1] = card = view.held or view.discard
            if words.startswith("pairs"):
                assert is_pair(card, after[move.slot - 4])
            if exact := re.search(r"which (saves|costs) (\d+)", words):
                saved = grid_points(view.grid, view.rules) - grid_points(after, view.rules)
                assert saved == int(exact[2]) * (1 if exact[1] == "saves" else -1)


def test_a_hint_says_what_it_gains_over_the_obvious_move():
    view = position("K 2 ? K A 3", RIVAL, held="7")
    values = Judge(view).values
    gain = values[Place(3)] - values[Discard()]
    assert gain > 1 and hint(view)[1].endswith(f"gains about {gain:.1f} over discard")
    assert " over " not in hint(position("7 4 ? ? ? ?", RIVAL, pile="7"))[1]


def test_the_hint_and_the_tip_agree_on_keeping_an_early_queen():
    view = position("10 2 ? ? ? ?", "9 4 ? ? ? ?", pile="10 Q", held="Q", turns=0)
    move, words = hint(view)
    assert move == Place(3) and "costs about 5" in words and "over discard" in words
    for text in (words, tip(Decision.PLACE_OR_DISCARD, view.rules)):
        assert "nearer to going out" in text


def test_going_out_is_blamed_only_when_behind():
    behind, ahead = (position(grid, RIVAL, pile="K") for grid in ("Q J 9 J Q ?", "K A 2 K A ?"))
    assert going_out_behind(behind, Take(6)).startswith("went out with 49 against about")
    assert going_out_behind(behind, Take(1)) is going_out_behind(ahead, Take(6)) is None
