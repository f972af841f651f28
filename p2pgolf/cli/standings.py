"""The `standings` command."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from io import TextIOWrapper
from pathlib import Path

import click

from p2pgolf.audit.review import judge_version
from p2pgolf.audit.season import GameResult, Season, graded_result
from p2pgolf.cli.options import home_option, json_option, plain_report_option
from p2pgolf.cli.records import (
    every_copy,
    open_report,
    read_history,
    read_through_cache,
    records_and_folders,
    worst_status,
)
from p2pgolf.node.plans import Failure
from p2pgolf.reports import season as words
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home, PastGame, StoreError


def _day(_ctx: click.Context, _param: click.Parameter, given: str | None) -> date:
    try:
        return date.min if given is None else date.fromisoformat(given)
    except ValueError:
        raise click.BadParameter(f"write a date like 2026-01-31, not {given!r:.40}.") from None


@click.command()
@click.argument("records", metavar="[RECORD or FOLDER]...", nargs=-1, type=Path)
@click.option(
    "--since", metavar="DATE", callback=_day, help="Count games from this day, like 2026-01-31."
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@home_option
@plain_report_option
@json_option
def standings(
    records: tuple[Path, ...],
    since: date,
    as_csv: bool,
    home: Path | None,
    plain: bool,
    as_json: bool,
) -> int:
    """Show each player's games, wins, scores, luck and play.

    By default it covers your history. A game is counted once, however many copies there are.
    Each is verified and graded the first time that it is met, which takes a few seconds.
    """
    if as_csv and as_json:
        raise Failure("Give --csv or --json, not both.")
    kept = Home(home)
    report = open_report(kept, plain)
    history: list[PastGame] = []
    if records:
        paths = records_and_folders(records, kept)
        with suppress(StoreError):  # The history only dates the games here.
            history = kept.filed_games()
    else:
        history = every_copy(read_history(kept))
        paths = [past.record for past in history if past.when.date() >= since]
    cache = RecordCache(kept, "result", GameResult, judge_version())
    found, skipped = read_through_cache(report, paths, cache, graded_result)
    dates = _dates(found, history)
    recent = (result for _, result in found if dates[result.game].date() >= since)
    season = Season(sorted(recent, key=lambda result: dates[result.game]))
    if as_json:
        print(json.dumps(words.facts(season) | {"skipped": skipped}))
    elif as_csv:
        if isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")
        words.write_csv(season, sys.stdout)
    elif season.standings:
        words.tell(report, season)
    elif not skipped:
        print(f"There are no games {'yet' if since == date.min else f'since {since}'}.")
    return worst_status(Counter(file["status"] for file in skipped))


def _dates(
    found: Sequence[tuple[Path, GameResult]], history: Sequence[PastGame]
) -> dict[str, datetime]:
    """A record has no date. So a game has the one in the history, or that of its oldest file."""
    dates: dict[str, datetime] = {}
    for path, result in found:
        written = datetime.fromtimestamp(path.stat().st_mtime)
        dates[result.game] = min(written, dates.get(result.game, written))
    return dates | {past.game: past.when for past in history}
