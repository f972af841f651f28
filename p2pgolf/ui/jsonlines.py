"""The view for programs: an event a line. Outside programs rely on every name here.

Each object is made from one update, so this view keeps no `TableState`.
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
    say = on_loop(console.say)

    @on_loop
    def warn(message: str) -> None:
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)

    def show(update: Update) -> None:
        """Most updates make no JSON, and those do not wake the thread that prints."""
        if isinstance(update.event, Notice):
            warn(update.event.message)
        elif event := as_object(update):
            say([json.dumps(event)])

    return await console.run_node(plan, options, show, console.forward_lines)


def as_object(update: Update) -> Object | None:
    """None for an update that only people need."""
    event, view = update
    match event:
        case TableInfo():
            keys = ["name", "addresses", "port", "holes", "locked", "started", "players"]
            return _object("table", event, *keys, rules=rule_names(event.rules))
        case Seated():
            return _object("lobby", event, "players")
        case protocol.Started():
            keys = ["game", "code", "seat", "players", "holes", "protocol"]
            ours = list(event.seats or ([] if event.seat is None else [event.seat]))
            return _object("start", event, *keys, rules=rule_names(event.rules), seats=ours)
        case game.Dealt():
            return _object("deal", event, "hole", "dealer", "discard")
        case protocol.Asked() if view:
            legal = [str(move) for move in view.legal]
            return _object("ask", event, "seat", legal=legal, **_cards(view))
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
            return _object("score", event, "hole", "grids", "scores", "totals", "penalties")
        case protocol.Said():
            return _object("say", event, "seat", "text")
        case protocol.Remarked():
            return _object("chat", event, "name", "text")
        case protocol.Knocked(names, needs_vote=True, ours=False):
            return _object("knock", event, "names", "take", name=names[0])
        case protocol.AdmitVoted(by, names):
            return _object("admit", event, "votes", "needed", seat=by, name=names[0])
        case protocol.SeatsChanged():
            return _object("seats", event, "hole", "players", "holders", "seats", "totals")
        case AwayChanged():
            return _object("away", event, "seats", "leaving")
        case protocol.ContinueAsked(by):
            return _object("continue", event, "without", "missing", seat=by)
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
        case game.StoodIn():
            return _object("stand-in", event, "seat", "reason", "penalty")
        case protocol.OthersAway():
            return _object("others-away", event, "seats")
        case protocol.Paused():
            return _object("paused", event, "reason", "can_continue")
        case LeftTable(game_waits_here):
            reason = "the game waits on this computer" if game_waits_here else "you left the table"
            return {"event": "paused", "reason": reason, "can_continue": False}
        case protocol.Cheated():
            return _object("cheat", event, "seat", "reason", "record", "can_continue")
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
