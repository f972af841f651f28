"""Measures `review`, `standings` and `fairness`. docs/performance.md has the figures."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

import click

from p2pgolf import bots
from p2pgolf.audit.gathering import orders_from
from p2pgolf.audit.review import chance_of
from p2pgolf.bots.grader import Grader, Luck
from p2pgolf.bots.local import play_game
from p2pgolf.rules.events import Event
from p2pgolf.rules.match import Match
from p2pgolf.store.cache import CachedRecord
from p2pgolf.store.history import recorded_game
from p2pgolf.store.home import Home
from scripts.tools.simulator.room import Room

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
        home = Home(Path(folder, "home"))
        file = Path(folder, "game.golf")
        file.write_bytes(record)

        def forget() -> None:
            shutil.rmtree(home.path / "cache", ignore_errors=True)

        def just_played() -> None:
            forget()
            CachedRecord(home, record).note_as_checked()

        _time(home, ["verify", str(file)], ["review", str(file)], before=forget)
        click.echo("Of a game that this home has just played:")
        _time(home, ["review", str(file)], before=just_played)
        _fill(home, record, games)
        assert json.loads(_run(home, ["standings", "--json"]))["games"] == games
        assert json.loads(_run(home, ["fairness", "--json"]))["deals"] == 9 * games
        click.echo(f"With {games:,} known games of {len(record) // 1000} kB:")
        _time(home, ["standings"], ["fairness"])


def _run(home: Home, arguments: Sequence[str]) -> bytes:
    command = [sys.executable, "-m", "p2pgolf", *arguments, "--home", str(home.path)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def _time(home: Home, *commands: Sequence[str], before: Callable[[], None] = lambda: None) -> None:
    """Prints each command's medians. They take turns, so that any other load falls on all alike."""
    times: list[list[tuple[float, float]]] = [[] for _ in commands]
    for _ in range(REPEATS):
        for command, taken in zip(commands, times, strict=True):
            before()
            began = monotonic()
            spent = _childrens_cpu()
            _run(home, command)
            taken.append((monotonic() - began, _childrens_cpu() - spent))
    for command, taken in zip(commands, times, strict=True):
        clock, cpu = map(median, zip(*taken, strict=True))
        click.echo(f"{command[0]}: {clock:.2f} s on the clock, {cpu:.2f} s of CPU")


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def _fill(home: Home, record: bytes, games: int) -> None:
    """Fills a home with known games. Playing and checking 1,000 real ones would take hours.

    Each is the one record with another ending, and its cache entry has a new id and new deals.
    A known game is only read, hashed and added up, so these cost what real ones would.
    """
    home.prepare()
    facts = CachedRecord(home, record).graded_facts(lambda _: None)
    for _ in range(games):
        game = os.urandom(32)
        data = record[: -len(game)] + game
        path = home.record_path(home.new_id(game))
        path.write_bytes(data)
        decks = []
        for deck in facts.decks:
            seeds = tuple(os.urandom(len(seed)) for seed in deck.seeds)
            order, shuffles = orders_from(seeds, len(deck.order))
            decks.append(
                deck._replace(head=os.urandom(32), seeds=seeds, order=order, shuffles=shuffles)
            )
        fresh = replace(facts, game=game.hex(), decks=tuple(decks))
        CachedRecord(home, data).keep(fresh)
        home.add_to_history(replace(recorded_game(fresh, datetime.now(), path), seat=0))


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
    grader = Grader()
    rng = Random(seed)
    cards: list[Luck] = []

    def observe(events: list[Event], match: Match) -> None:
        cards.extend(grade for grade in grader.feed(events, match.view) if isinstance(grade, Luck))

    play_game(
        [lambda view: bots.choose(view, "normal", rng)] * 2, holes, seed=seed, observer=observe
    )
    return chance_of(sum(-card.points if card.seat else card.points for card in cards), cards)
