"""The commands about past games: `history` and `replay`."""

import json
import sys
from pathlib import Path

import click

from p2pgolf.cli.mode import Mode, choose_mode, run_on_console
from p2pgolf.cli.options import home_option, json_option, plain_option
from p2pgolf.cli.records import latest_record, named_record, numbered_games, read_history
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports.standings import describe_game, game_facts, history_notes, statistics, summary
from p2pgolf.store.home import Home
from p2pgolf.terminal import for_stdout
from p2pgolf.text import harmless


@click.command()
@click.option("--name", metavar="NAME", help="Which player you were, in games that were rebuilt.")
@home_option
@json_option
def history(name: str | None, home: Path | None, as_json: bool) -> None:
    """Show your past games, with your wins and your mean score a hole."""
    found = read_history(Home(home), name)
    games = numbered_games(found)
    for note in history_notes(found):
        print(harmless(note), file=sys.stderr)
    if not as_json:
        for number, game in enumerate(games, 1):
            print(for_stdout(f"{number}. {describe_game(game)}"))
        print(summary(games, some_unclaimed=bool(found.possible_names)))
        return
    past = [game_facts(game) for game in games]
    print(json.dumps({**statistics(games)._asdict(), "past": past}))


@click.command()
@click.argument("record", required=False, type=click.Path(path_type=Path))
@home_option
@plain_option
@json_option
def replay(record: Path | None, home: Path | None, plain: bool | None, as_json: bool) -> int | None:
    """Step through a game, forwards and back.

    RECORD is a .golf file, or a game's number in `p2pgolf history`; by default the latest game.
    """
    from p2pgolf.audit import replay as audit
    from p2pgolf.audit.verdict import BadRecord, Damaged, read

    path = named_record(record, Home(home)) if record else latest_record(home)
    try:
        game = audit.replay(read(path))
    except BadRecord as error:
        status = Status.REFUSED if isinstance(error, Damaged) else Status.UNUSABLE
        raise Failure(f"Cannot replay {path}: {error}.", status) from None
    mode = choose_mode(Home(home), plain, as_json)
    if mode is Mode.SCREEN:
        from p2pgolf.ui.screen import app

        return app.replay(game)
    if mode is Mode.JSON:
        from p2pgolf.ui.jsonlines import JsonStream

        for event in filter(None, map(JsonStream().object_for, game.updates)):
            print(json.dumps(event | ({"record": str(path)} if "record" in event else {})))
        return None
    from p2pgolf.ui.plain.replay import step_through

    return run_on_console(step_through, game)
