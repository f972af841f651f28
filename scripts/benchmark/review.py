"""Measures `review`, `standings` and `fairness`. docs/performance.md has the figures."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

import click

from p2pgolf import bots
from p2pgolf.audit.fairness import RecordedDecks, orders_from, recorded_decks
from p2pgolf.audit.review import chance_of, judge_version
from p2pgolf.audit.season import GameResult, graded_result
from p2pgolf.bots.grader import Grader, Luck
from p2pgolf.bots.local import play_game
from p2pgolf.rules.events import Event
from p2pgolf.rules.house import PRINTED
from p2pgolf.rules.match import Match
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home, PastGame
from scripts.simulator.room import Room

REPEATS = 5


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--games", type=click.IntRange(1), default=1000, show_default=True)
def speed(games: int) -> None:
    """Times each command, with its start-up, on nine holes at three peers."""
    room = Room(3, holes=9, player=lambda view, rng: bots.choose(view, "normal", rng))
    record = room.run()[0].record()
    with TemporaryDirectory() as folder:
        home, file = Home(Path(folder, "home")), Path(folder, "game.golf")
        file.write_bytes(record)
        _time(home, ["verify", str(file)], ["review", str(file)])
        _fill(home, record, games)
        assert json.loads(_run(home, ["standings", "--json"]))["games"] == games
        assert json.loads(_run(home, ["fairness", "--json"]))["deals"] == 9 * games
        click.echo(f"With {games:,} known games of {len(record) // 1000} kB:")
        _time(home, ["standings"], ["fairness"])


def _run(home: Home, arguments: Sequence[str]) -> bytes:
    command = [sys.executable, "-m", "p2pgolf", *arguments, "--home", str(home.path)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def _time(home: Home, *commands: Sequence[str]) -> None:
    """Prints each command's medians. They take turns, so that any other load falls on all alike."""
    times: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, taken in zip(commands, times, strict=True):
            began, spent = monotonic(), _childrens_cpu()
            _run(home, command)
            taken.append((monotonic() - began, _childrens_cpu() - spent))
    for command, taken in zip(commands, times, strict=True):
        clock, cpu = map(median, zip(*taken, strict=True))
        click.echo(f"{command[0]}: {clock:.2f} s on the clock, {cpu:.2f} s of CPU")


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def _fill(home: Home, record: bytes, games: int) -> None:
    """Fills a home with known games. Playing and checking 1,000 real ones would take hours.

    Each is the one record with another ending, and its cache entries have a new id and new deals.
    A known game is only read, hashed and added up, so these cost what real ones would.
    """
    home.prepare()
    result, dealt = graded_result(record), recorded_decks(record)
    results = RecordCache(home, "result", GameResult, judge_version())
    decks = RecordCache(home, "decks", RecordedDecks)
    names = tuple(player.name for player in result.players)
    for _ in range(games):
        game = os.urandom(32)
        data, path = record[: -len(game)] + game, home.record_path(home.new_id(game))
        path.write_bytes(data)
        results.put(data, result._replace(game=game.hex()))
        fresh = []
        for deck in dealt.decks:
            seeds = tuple(os.urandom(len(seed)) for seed in deck.seeds)
            order, shuffles = orders_from(seeds, len(deck.order))
            fresh.append(
                deck._replace(head=os.urandom(32), seeds=seeds, order=order, shuffles=shuffles)
            )
        decks.put(data, dealt._replace(decks=tuple(fresh)))
        scores = ((0,) * len(names),) * result.holes
        home.add_to_history(
            PastGame(
                game.hex(),
                datetime.now(),
                names,
                (),
                0,
                None,
                PRINTED,
                scores,
                scores[0],
                (0,),
                "complete",
                False,
                path,
            )
        )


@main.command()
@click.option("--games", type=click.IntRange(1), default=400, show_default=True)
@click.option("--holes", type=click.IntRange(1, 18), default=3, show_default=True)
def rarity(games: int, holes: int) -> None:
    """How often luck that a review calls "1 game in N" comes, between two `normal` bots."""
    chances = [_chance(holes, seed) for seed in range(games)]
    for once_in in (4, 10, 20, 50):
        # Either of the two players can be the unlucky one, so each game is two tries.
        seen = sum(chance <= 1 / once_in for chance in chances)
        click.echo(f"1 in {once_in} or rarer: {seen} times, and {2 * games / once_in:.0f} were due")


def _chance(holes: int, seed: int) -> float:
    grader, rng = Grader(), Random(seed)
    cards: list[Luck] = []

    def observe(events: list[Event], match: Match) -> None:
        cards.extend(it for it in grader.feed(events, match.view) if isinstance(it, Luck))

    play_game(
        [lambda view: bots.choose(view, "normal", rng)] * 2, holes, seed=seed, observer=observe
    )
    return chance_of(sum(-card.points if card.seat else card.points for card in cards), cards)
