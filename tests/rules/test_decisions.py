import pytest

from p2pgolf.rules.view import Decision, decision_due, discards_that_flip
from tests.rules.dealing import Game


def test_a_decision_is_due_only_to_a_seat_that_can_move():
    played = Game().deal()

    def due():
        return [decision_due(played.view(seat)) for seat in (0, 1, None)]

    assert due() == [Decision.FLIP, Decision.FLIP, None]
    played.flip_all()
    assert due() == [None, Decision.DRAW_OR_TAKE, None]
    played.play(1, "draw")
    assert due() == [None, Decision.PLACE_OR_DISCARD, None]


@pytest.mark.parametrize(("rules", "slots"), [([], []), (["flip-on-discard"], [3, 4, 5, 6])])
def test_a_discard_flips_only_under_that_house_rule(rules, slots):
    view = Game(rules=rules).deal().flip_all("flip 1 2").play(1, "draw").view(1)
    assert [move.slot for move in discards_that_flip(view)] == slots
