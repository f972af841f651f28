"""Plays a seat through the JSON events: example_bot.py join, or example_bot.py solo --holes 1."""

import json
import subprocess
import sys
from typing import Any

POINTS = {"A": 1, "2": -2, "J": 10, "Q": 10, "K": 0, "JOKE": -2}


def points(card: str | None) -> int:
    if card is None:
        return 5  # face down, so about average
    rank = card[:-1]
    return POINTS[rank] if rank in POINTS else int(rank)


def choose(ask: dict[str, Any], seat: int) -> str:
    grid = ask["grids"][seat]
    if "flip 1 2" in ask["legal"]:
        return "flip 1 2"
    worst = max(range(6), key=lambda index: points(grid[index]))
    if ask["held"]:
        return f"place {worst + 1}" if points(ask["held"]) <= points(grid[worst]) else "discard"
    return f"take {worst + 1}" if points(ask["discard"]) <= 3 else "draw"


command = [sys.executable, "-m", "p2pgolf", *sys.argv[1:], "--json"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:
    assert game.stdout
    for line in game.stdout:
        event = json.loads(line)
        if event["event"] == "start":
            seat = event["seat"]
        elif event["event"] == "ask":
            print(choose(event, seat), file=game.stdin, flush=True)
        elif event["event"] == "end":
            print("won" if seat in event["winners"] else "lost", event["totals"])
sys.exit(game.returncode)
