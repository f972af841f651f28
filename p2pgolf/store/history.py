"""A past game, and its form as a row of home.db."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

from p2pgolf.rules.house import Rules, parse_rules, rule_names
from p2pgolf.text import harmless

Result = Literal["complete", "cheat", "resigned", "no answer", "abandoned"]


@dataclass(frozen=True)
class PastGame:
    """A game in the history."""

    game: str
    when: datetime
    players: tuple[str, ...]
    bots: tuple[int, ...]
    seat: int | None  # None if we watched
    key: bytes | None
    rules: Rules
    scorecard: tuple[tuple[int | None, ...], ...]
    totals: tuple[int | None, ...]
    winners: tuple[int, ...]
    result: Result
    seeded: bool
    record: Path
    rebuilt: bool = False  # from its record, which does not say whose seat was ours


def write_facts(game: PastGame) -> str:
    """The game as JSON, without the date and the record, which have columns of their own."""
    facts = vars(game) | {"key": game.key and game.key.hex(), "rules": rule_names(game.rules)}
    del facts["when"], facts["record"], facts["rebuilt"]
    return json.dumps(facts)


def read_facts(text: Any, ended: Any, record: Path) -> PastGame | None:
    """The game in a row, checked so that it is safe to show and count. None if it is damaged."""
    try:
        facts = json.loads(text)
        game = PastGame(
            game=bytes.fromhex(facts["game"]).hex(),
            when=datetime.fromtimestamp(ended),
            players=tuple(map(harmless, facts["players"])),
            bots=tuple(facts["bots"]),
            seat=facts["seat"],
            key=facts["key"] and bytes.fromhex(facts["key"]),
            rules=parse_rules(facts["rules"]),
            scorecard=tuple(map(tuple, facts["scorecard"])),
            totals=tuple(facts["totals"]),
            winners=tuple(facts["winners"]),
            result=facts["result"],
            seeded=facts["seeded"],
            record=record,
        )
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError):
        return None
    return game if _is_consistent(game) else None


def _is_consistent(game: PastGame) -> bool:
    seats = [*game.bots, *game.winners, *([] if game.seat is None else [game.seat])]
    rows = [*game.scorecard, *([game.totals] if game.totals else [])]
    return (
        game.result in get_args(Result)
        and all(type(seat) is int and 0 <= seat < len(game.players) for seat in seats)
        and all(len(row) == len(game.players) for row in rows)
        and all(score is None or type(score) is int for row in rows for score in row)
    )
