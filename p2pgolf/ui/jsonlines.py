"""The view for programs: an event a line. Outside programs rely on every name here.

Each object is made from one update and the table's version, so this view keeps no `TableState`.
"""

import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from p2pgolf.node.commands import COMMANDS, Look, Word
from p2pgolf.node.events import (
    Abandoned,
    AwayChanged,
    Hinted,
    LeftTable,
    Notice,
    Queried,
    Rejected,
    Seated,
    TableInfo,
)
from p2pgolf.node.plans import Options, Plan
from p2pgolf.rules import events as game
from p2pgolf.rules.cards import Card
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.view import View
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update
from p2pgolf.ui.bridge import on_loop
from p2pgolf.ui.console import Console

Object = dict[str, Any]


async def table(console: Console, plan: Plan, options: Options) -> int:
    """Plays the plan, and returns the exit status."""

    say, stream = on_loop(console.say), JsonStream(options.protocol)

    @on_loop
    def warn(message: str) -> None:
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)

    def show(update: Update) -> None:
        """Most updates make no JSON, and those do not wake the thread that prints."""
        if isinstance(update.event, Notice):
            warn(update.event.message)
        elif event := stream.object_for(update):
            say([json.dumps(event)])

    return await console.run_node(plan, options, show, console.forward_lines)


class JsonStream:
    """Makes each update's object, with version 2's events and keys only where they apply.

    A program that has not asked for version 2 sees exactly the released ones at a version 1 table.
    """

    def __init__(self, highest_version: int = 1) -> None:
        self._asked_for_2 = self._version_2 = highest_version > 1

    def object_for(self, update: Update) -> Object | None:
        """None for an update that only people need."""
        if isinstance(update.event, protocol.Started):
            self._version_2 = self._asked_for_2 or update.event.protocol > 1
        released = as_object(update)
        if self._version_2 and (added := _added_in_version_2(update.event)):
            return (released or {}) | added
        return released


def _added_in_version_2(event: game.Event) -> Object | None:
    """The new keys of a released event, or the whole of a new one."""
    match event:
        case protocol.Started(seat=seat, seats=seats):
            ours = list(seats or ([] if seat is None else [seat]))
            return {"protocol": event.protocol, "seats": ours}
        case protocol.Asked():
            return _fields(event, ["seat"])
        case protocol.Paused() | protocol.Cheated():
            return _fields(event, ["can_continue"])
        case LeftTable():
            return {"event": "paused", "reason": "you left the table", "can_continue": False}
        case protocol.SeatsChanged():
            return _object("seats", event, "hole", "players", "holders", "seats", "totals")
        case protocol.Knocked(names, needs_vote=True, ours=False):
            return _object("knock", event, "names", "take", name=names[0])
        case protocol.AdmitVoted(by, names):
            return _object("admit", event, "votes", "needed", seat=by, name=names[0])
        case protocol.ContinueAsked(by):
            return _object("continue", event, "without", "missing", seat=by)
        case AwayChanged():
            return _object("away", event, "seats", "leaving")
        case protocol.Remarked():
            return _object("chat", event, "name", "text")
    return None


def as_object(update: Update) -> Object | None:
    """The update as version 1 gives it, or None if that has no object for it."""
    event, view = update
    match event:
        case TableInfo():
            keys = ["name", "addresses", "port", "holes", "locked", "started", "players"]
            return _object("table", event, *keys, rules=rule_names(event.rules))
        case Seated():
            return _object("lobby", event, "players")
        case protocol.Started():
            keys = ["game", "code", "seat", "players", "holes"]
            return _object("start", event, *keys, rules=rule_names(event.rules))
        case game.Dealt():
            return _object("deal", event, "hole", "dealer", "discard")
        case protocol.Asked() if view:
            return {"event": "ask", "legal": [str(move) for move in view.legal], **_cards(view)}
        case game.Flipped():
            return _object("flip", event, "seat", "slots", "cards")
        case game.Restocked():
            return _object("restock", event, "size")
        case game.Drew():
            return _object("draw", event, "seat", "card")
        case game.Took():
            return _object("take", event, "seat", "slot", "card", "out")
        case game.Placed():
            return _object("place", event, "seat", "slot", "card", "out")
        case game.Discarded():
            return _object("discard", event, "seat", "card")
        case game.Scored():
            return _object("score", event, "hole", "grids", "scores", "totals")
        case protocol.Said():
            return _object("say", event, "seat", "text")
        case protocol.FinishAsked():
            return _object("finish", event, "seat")
        case protocol.Unreachable():
            return _object("waiting", event, "seats")
        case protocol.Overdue():
            return _object("overdue", event, "seats")
        case protocol.Warned(by):
            return {"event": "warned", "seat": by}
        case game.Withdrew():
            return _object("withdrawn", event, "seat", "reason")
        case protocol.Paused():
            return _object("paused", event, "reason")
        case protocol.Cheated():
            return _object("cheat", event, "seat", "reason", "record")
        case protocol.Ended():
            return _object("end", event, "totals", "winners", "digest", "record")
        case Abandoned():
            return _object("abandoned", event, "record")
        case Rejected():
            return _object("error", event, "message")
        case Hinted(move, reason):
            return {"event": "hint", "move": str(move), "reason": reason}
        case Queried(question):
            return _answer(question, view)
    return None


def _answer(question: Look | Word, view: View | None) -> Object:
    if question is Word.HELP:
        usages = [f"{usage.word} {usage.arguments}".strip() for usage in COMMANDS]
        return {"event": "help", "commands": usages}
    if view is None:
        return {"event": "error", "message": "the game has not started"}
    if question is Word.SCORES:
        return _object("scores", view, "scorecard", "totals")
    return _object("look", view, "hole", "turn", "stock", **_cards(view))


def _cards(view: View) -> Object:
    return _fields(view, ["grids", "discard", "held"])


def _object(kind: str, source: object, /, *keys: str, **more: object) -> Object:
    return {"event": kind, **_fields(source, keys), **more}


def _fields(source: object, keys: Iterable[str]) -> Object:
    return {key: _value(getattr(source, key)) for key in keys}


def _value(value: object) -> object:
    if isinstance(value, Card):
        return str(value)
    return [_value(item) for item in value] if isinstance(value, tuple) else value
