"""The commands about past games: `history` and `replay`."""

import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from p2pgolf.audit.seating import Participant, has_comings_or_goings, may_have_legs
from p2pgolf.audit.verdict import BadRecord, check, read
from p2pgolf.cli.mode import Mode, choose_mode, run_on_console
from p2pgolf.cli.options import home_option, json_option, plain_option
from p2pgolf.cli.records import (
    latest_record,
    named_record,
    numbered_games,
    open_report,
    read_history,
)
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.reports.past_cheats import CheatsSeats, past_cheats
from p2pgolf.reports.seating import holder_facts, seat_by_seat
from p2pgolf.reports.standings import describe_game, game_facts, history_notes, statistics, summary
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home, PastGame
from p2pgolf.terminal import for_stdout
from p2pgolf.text import harmless
from p2pgolf.ui import lookback

Players = tuple[Participant, ...]


@click.command()
@click.option("--name", metavar="NAME", help="Who you are, in a shared or rebuilt history.")
@home_option
@json_option
def history(name: str | None, home: Path | None, as_json: bool) -> None:
    """Show your past games, with your wins and your mean score a hole."""
    found = read_history(Home(home), name)
    games = numbered_games(found)
    for note in history_notes(found):
        print(harmless(note), file=sys.stderr)
    shared = _shared_games(Home(home), games)
    own_hands = {
        game.record: _own_hands(game, players) for game in games if (players := shared[game.record])
    }
    with open_report(Home(home), plain=False).progress("Reading records") as show:
        cheats = past_cheats(Home(home), games, show)
    if as_json:
        past = [_entry(game, shared[game.record], cheats.get(game.record, ())) for game in games]
        print(json.dumps({**statistics(games, own_hands)._asdict(), "past": past}))
        return
    for number, game in enumerate(games, 1):
        print(for_stdout(f"{number}. {describe_game(game, cheats.get(game.record, ()))}"))
        for line in seat_by_seat(shared[game.record]):
            print(for_stdout(f"   {line}"))
    print(summary(games, bool(found.possible_names), own_hands))


def _entry(game: PastGame, players: Players, cheats: CheatsSeats) -> dict[str, object]:
    of_legs = {"holders": holder_facts(players), "cheats": cheats}
    return game_facts(game) | {name: facts for name, facts in of_legs.items() if facts}


def _shared_games(home: Home, games: list[PastGame]) -> dict[Path, Players]:
    """By record, everyone who held a seat if any changed hands, and otherwise nobody.

    The history has only the last table, so this comes from the record, if that is still sound.
    """
    cache = RecordCache(home, "seats", Players)

    def players(record: bytes) -> Players:
        if not has_comings_or_goings(record):
            return ()
        verdict = check(record)
        return verdict.players if verdict.seats_changed_hands else ()

    found: dict[Path, Players] = {game.record: () for game in games}
    with open_report(home, plain=False).progress("Reading records") as show:
        for done, path in enumerate(found, 1):
            with suppress(BadRecord, UnsafeLibrary, OSError):
                if may_have_legs(path):
                    record = read(path)
                    found[path] = cache.get(record, partial(players, record))
            show(done / len(found))
    return found


def _own_hands(game: PastGame, players: Players) -> set[tuple[int, int]]:
    ours = (player for player in players if player.name == game.name and not player.bot)
    return {(hole, player.seat) for player in ours for hole in player.holes}


@click.command()
@click.argument("record", required=False, type=click.Path(path_type=Path))
@home_option
@plain_option
@json_option
def replay(record: Path | None, home: Path | None, plain: bool | None, as_json: bool) -> int | None:
    """Step through a game, forwards and back.

    RECORD is a .golf file, or a game's number in `p2pgolf history`; by default the latest game.
    """
    path = named_record(record, Home(home)) if record else latest_record(home)
    with open_report(Home(home), bool(plain)).progress("Checking") as show:
        checked = lookback.replay(path, show)
    game = checked.game
    mode = choose_mode(Home(home), plain, as_json)
    if mode is Mode.SCREEN:
        from p2pgolf.ui.screen import app

        if (exit_status := app.replay(checked)) is not None:
            return exit_status
    if mode is Mode.JSON:
        from p2pgolf.ui.jsonlines import as_object

        for event in filter(None, map(as_object, game.updates)):
            print(json.dumps(event | ({"record": str(path)} if "record" in event else {})))
        return None
    from p2pgolf.ui.plain.replay import step_through

    return run_on_console(step_through, checked)
