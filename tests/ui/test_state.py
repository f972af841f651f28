"""What the views are told that the player can do."""

from copy import copy
from dataclasses import replace

import pytest

from p2pgolf.node.commands import Word
from p2pgolf.node.events import Abandoned, Seated, TableInfo
from p2pgolf.rules.events import StoodIn, Withdrew
from p2pgolf.rules.house import PRINTED
from p2pgolf.rules.moves import Draw, Place
from p2pgolf.rules.view import Decision
from p2pgolf.session.events import (
    Asked,
    Awaiting,
    Ended,
    HoleChecked,
    Overdue,
    Paused,
    Started,
    Update,
    Warned,
)
from p2pgolf.ui.state import Situation, TableState, Tally
from tests.rules.dealing import Game

NAMES = ("Ann", "Bob", "Cy")
ENDED = Ended((1, 2, 3), (0,), "00")


def table_after(*events, seat=1, played=None):
    """Unless `played` is given, seat 1 is about to draw or take."""
    table, view = TableState(), (played or Game(seats=3).deal().flip_all()).view(seat)
    for event in (Started("id", "code", seat, NAMES, 9, PRINTED, (), 3), *events):
        table.apply(Update(event, view))
    return table


@pytest.mark.parametrize(
    ("seat", "events", "situation"),
    [
        (1, [], Situation.WAITING),
        (1, [Asked(1)], Situation.OUR_MOVE),
        (1, [Asked(1), Withdrew(2, "resigned")], Situation.OUR_MOVE),
        (1, [Asked(1), StoodIn(2, "left", 10)], Situation.OUR_MOVE),
        (1, [Asked(1), Withdrew(1, "resigned")], Situation.WITHDRAWN),
        (1, [Asked(1), StoodIn(1, "no answer", 10)], Situation.MAY_KNOCK),
        (1, [Asked(1), Abandoned("")], Situation.WITHDRAWN),
        (1, [Asked(1), ENDED], Situation.GAME_OVER),
        (0, [Overdue((1,), droppable=True)], Situation.MAY_DROP),
        (0, [Overdue((1,), droppable=False)], Situation.WAITING),
        (None, [Overdue((1,), droppable=True)], Situation.WAITING),
    ],
)
def test_the_situation_follows_from_the_events(seat, events, situation):
    assert table_after(*events, seat=seat).situation is situation


def test_a_move_is_offered_until_a_legal_one_is_sent():
    table = table_after(Asked(1))
    table.note_sent(Place(1))
    assert table.decision is Decision.DRAW_OR_TAKE
    table.note_sent(Draw())
    assert (table.decision, table.legal) == (None, ())


def test_moving_on_is_offered_until_we_or_the_table_say_that_we_have():
    played = Game(seats=3).deal().flip_all()
    played.go_out(1)
    sent, reported = (table_after(Awaiting((0, 1), "next"), played=played) for _ in range(2))
    assert sent.situation is Situation.MAY_MOVE_ON
    sent.note_sent(Word.NEXT)
    reported.apply(Update(Awaiting((0,), "next")))
    assert sent.situation is reported.situation is Situation.WAITING


def test_a_rematch_keeps_only_what_describes_the_table():
    info = TableInfo("Den", (), 7, 9, PRINTED, False, False)
    table = table_after(info, HoleChecked(1, 1, 0), Warned(0), Paused("alone"), ENDED)
    table.note_sent(Word.AGAIN)
    assert table.situation is Situation.AWAITING_REMATCH
    table.apply(Update(Seated(("Bob",), (), 0)))
    kept = TableState(info, tally=Tally(1, (("Ann", 1), ("Bob", 0), ("Cy", 0))))
    assert table == replace(kept, players=("Bob",), kinds=("person",), seats=(0,), own_seats=(0,))
    assert table.situation is Situation.NOT_STARTED


def test_a_copy_stays_as_it_was():
    table = table_after()
    before = copy(table)
    table.apply(Update(HoleChecked(1, 1, 0)))
    assert (before.checked, table.checked) == (set(), {1})


def test_the_next_hole_is_offered_again_after_everyone_has_said_that_they_are_leaving():
    everyone = Awaiting((0, 1, 2), "next")
    table = table_after(everyone, Awaiting((0, 2), "next"))
    assert table.moved_on
    table.apply(Update(everyone, None))
    assert not table.moved_on
