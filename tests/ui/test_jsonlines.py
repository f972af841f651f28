"""The events that a short game does not bring. Programs rely on these very keys."""

import pytest

from p2pgolf.node.events import LeftTable
from p2pgolf.rules import events as game
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update
from p2pgolf.ui.jsonlines import JsonStream, as_object
from tests.rules.dealing import Game, cards


@pytest.mark.parametrize(
    ("event", "kind", "keys"),
    [
        (game.Restocked(15), "restock", {"size": 15}),
        (game.Withdrew(1, "no answer"), "withdrawn", {"seat": 1, "reason": "no answer"}),
        (
            game.Scored(1, (cards("10H JOKER"), None), (8, None), (8, None), 0),
            "score",
            {
                "hole": 1,
                "grids": [["10H", "JOKER"], None],
                "scores": [8, None],
                "totals": [8, None],
            },
        ),
        (protocol.Said(0, "hi"), "say", {"seat": 0, "text": "hi"}),
        (protocol.FinishAsked(1, (0,)), "finish", {"seat": 1}),
        (protocol.Unreachable(()), "waiting", {"seats": []}),
        (protocol.Overdue((2,), True), "overdue", {"seats": [2]}),
        (protocol.Warned(1), "warned", {"seat": 1}),
        (protocol.Paused("alone"), "paused", {"reason": "alone"}),
        (
            protocol.Cheated(1, "lied", 4, "a"),
            "cheat",
            {"seat": 1, "reason": "lied", "record": "a"},
        ),
    ],
)
def test_keys(event, kind, keys):
    assert as_object(Update(event)) == {"event": kind, **keys}


def streamed(event, asked=1, table=1):
    stream = JsonStream(asked)
    start = protocol.Started("id", "code", 0, ("Ann", "Bob"), 9, frozenset(), (), table, (0,))
    stream.object_for(Update(start))
    return stream.object_for(Update(event or start, Game().deal().view(0)))


@pytest.mark.parametrize(
    ("event", "added"),
    [
        (None, {"protocol": 2, "seats": [0]}),
        (protocol.Asked(0), {"seat": 0}),
        (protocol.Paused("stuck", True), {"can_continue": True}),
        (protocol.Cheated(1, "lied", 4), {"can_continue": False}),
        (
            protocol.Knocked(("Cy", "Di"), None, True),
            {"event": "knock", "name": "Cy", "names": ["Cy", "Di"], "take": None},
        ),
        (protocol.Knocked(("Cy",), None, False), {}),
        (protocol.Knocked(("Cy",), None, True, ours=True), {}),
        (
            protocol.SeatsChanged(2, ("Ann", "Bob"), ("bot", None), (), (4, None)),
            {
                "event": "seats",
                "hole": 2,
                "players": ["Ann", "Bob"],
                "holders": ["bot", None],
                "seats": [],
                "totals": [4, None],
            },
        ),
        (protocol.Remarked("Cy", "hi"), {"event": "chat", "name": "Cy", "text": "hi"}),
        (LeftTable(), {"event": "paused", "reason": "you left the table", "can_continue": False}),
    ],
)
def test_version_2_adds_keys_and_events_that_a_released_program_never_sees(event, added):
    released = streamed(event) or {}
    assert not released.keys() & added.keys()
    assert (streamed(event, table=2) or {}) == released | added
    assert (streamed(event, asked=2) or {}).keys() == (released | added).keys()


def test_ask_shows_the_held_card_and_no_hidden_one():
    played = Game(rules=["flip-on-discard"]).deal("AC 2C", "3C 4C", discard="5C", stock="6C")
    view = played.flip_all().play(1, "draw").view(1)
    assert as_object(Update(protocol.Asked(1), view)) == {
        "event": "ask",
        "legal": [
            *(f"place {slot}" for slot in range(1, 7)),
            *("discard", "discard 3", "discard 4", "discard 5", "discard 6"),
        ],
        "grids": [["AC", "2C", *[None] * 4], ["3C", "4C", *[None] * 4]],
        "discard": "5C",
        "held": "6C",
    }
