"""What plain mode says as people come and go."""

from dataclasses import replace

import pytest

from p2pgolf.node.events import AwayChanged, LeftTable, Seated, TableInfo
from p2pgolf.node.plans import Host, Options, Policy
from p2pgolf.rules.events import StoodIn
from p2pgolf.rules.house import PRINTED
from p2pgolf.session.events import (
    AdmitVoted,
    Asked,
    Cheated,
    Knocked,
    Paused,
    Remarked,
    SeatsChanged,
    Started,
    Update,
)
from p2pgolf.ui.plain.announcer import Announcer
from p2pgolf.ui.state import TableState
from tests.rules.dealing import Game

START = Started("id", "code", 0, ("Ann", "Bob", "Birdie"), 9, PRINTED, (2,), 3, (0,))


def last_said(*events, start=START, seat=0):
    table, view = TableState(), Game(seats=3).deal().flip_all().view(seat)
    announcer = Announcer(table, Host(), Policy.of(Options(paced=True)), first_game=False)
    for event in (start, *events):
        table.apply(Update(event, view))
        lines = announcer.lines_for(event)
    return " ".join(lines)


@pytest.mark.parametrize(
    ("event", "said"),
    [
        (Knocked(("Dee",), 2, True), "Dee asks for Birdie's seat. Type admit Dee to vote"),
        (Knocked(("Dee", "Eve"), None, True), "Dee and Eve ask for seats. Type admit Dee to"),
        (AdmitVoted(1, ("Dee",), 1, 2), "Bob voted to let Dee in: 1 of the 2 votes needed."),
        (AwayChanged((0,)), "A bot is playing for you. Type back"),
        (AwayChanged((0,), leaving=True), "The others may finish without you. A bot plays for"),
        (LeftTable(game_waits_here=True), "last to leave, so the game waits on this computer."),
        (LeftTable(), "may shut this computer"),
        (StoodIn(0, "no answer", 10), "Type back to ask for your seat again"),
        (Cheated(1, "lied", 3, can_continue=True), "play on without them. Type continue"),
        (Paused("Bob has it stuck", True), "Bob has it stuck. Type continue"),
        (Remarked("Bob", "hi"), "Bob (watching) said: hi"),
    ],
)
def test_an_event_says_what_to_type(event, said):
    assert said in last_said(event)


@pytest.mark.parametrize("players", ["ABCDE", "ABCDEF"])
def test_a_host_is_offered_a_bot_only_while_a_seat_is_free(players):
    opened = TableInfo("Friday", ("127.0.0.1",), 24654, 9, PRINTED, False, False)
    said = last_said(Seated(tuple(players), (), 0), start=opened)
    assert "start" in said and ("seat a bot" in said) == (len(players) < 6)


def test_a_change_of_seats_names_only_those_that_changed():
    players = ("Ann", "Bob", "Dee")
    changed = SeatsChanged(2, players, ("person", "bot", "person"), (0,), (0, 0, 0), (1,))
    assert last_said(changed) == "A bot plays Bob's seat. Dee took Birdie's seat."
    back = replace(changed, hole=3, holders=("person",) * 3, stand_ins=())
    assert last_said(changed, back) == "Bob came back."
    gone = replace(
        back, hole=2, holders=("person", None, "bot"), players=("Ann", "Bob", "Birdie 2")
    )
    assert last_said(Cheated(1, "lied", 3, can_continue=True), gone) == (
        "Bob is out of the game for cheating. Play goes on with hole 2."
    )


def test_people_who_share_a_keyboard_are_named():
    said = last_said(Asked(1), start=replace(START, seats=(0, 1)), seat=1)
    assert "Bob's grid shows" in said and "Bob's turn: type draw" in said
    assert "you" not in said.lower()


def test_leaving_a_game_against_bots_does_not_speak_of_others():
    left = Paused("you left the table")
    assert "others" in last_said(left)
    assert "others" not in last_said(left, start=replace(START, bots=(1, 2)))
