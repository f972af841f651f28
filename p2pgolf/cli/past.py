"""The commands that look back at past games. Each loads its report only when it is run."""

import json
import os
import sys
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import date
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING

import click

from p2pgolf.cli import advice
from p2pgolf.cli.mode import Mode, choose_mode, run_on_console
from p2pgolf.cli.options import (
    home_option,
    json_option,
    number_option,
    plain_option,
    plain_report_option,
    records_argument,
    rule_option,
)
from p2pgolf.cli.records import (
    every_copy,
    latest_record,
    named_record,
    named_records,
    numbered_games,
    open_report,
    read_history,
    records_and_folders,
)
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports.history import describe_game, game_as_json, history_notes, statistics, summary
from p2pgolf.reports.phrases import counted, holders_as_json, listed, seat_by_seat
from p2pgolf.rules.house import Rules
from p2pgolf.rules.limits import MAX_HOLES
from p2pgolf.store.files import check_output, write_atomically
from p2pgolf.store.home import Home, PastGame, StoreError
from p2pgolf.terminal import for_stdout
from p2pgolf.text import harmless, tidy_name

if TYPE_CHECKING:
    from p2pgolf.store.cache import SkippedRecord

MAX_DEALS = 10_000_000
# What can come of checking a record, worst first. The worst of several sets the exit status.
_STATUSES = {
    "cheat": Status.REFUSED,
    "damaged": Status.REFUSED,
    "unreadable": Status.UNUSABLE,
    "without that hole": Status.UNUSABLE,
    "unfinished": Status.UNFINISHED,
    "complete": Status.DONE,
}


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
    if as_json:
        past = list(map(_history_entry, games))
        print(json.dumps({**statistics(games)._asdict(), "past": past}))
        return
    for number, game in enumerate(games, 1):
        print(for_stdout(f"{number}. {describe_game(game)}"))
        for line in seat_by_seat(game.changing_holders):
            print(for_stdout(f"   {line}"))
    print(summary(games, bool(found.possible_names)))


def _history_entry(game: PastGame) -> dict[str, object]:
    entry = game_as_json(game)
    if game.changing_holders:
        entry["holders"] = holders_as_json(game.changing_holders)
    if game.cheats:
        entry["cheats"] = game.cheats
    return entry


@click.command()
@click.argument("record", required=False, type=click.Path(path_type=Path))
@home_option
@plain_option
@json_option
def replay(record: Path | None, home: Path | None, plain: bool | None, as_json: bool) -> int | None:
    """Step through a game, forwards and back.

    RECORD is a .golf file, or a game's number in `p2pgolf history`; by default the latest game.
    """
    from p2pgolf.ui.replay import check_replay

    path = named_record(record, Home(home))
    with open_report(Home(home), bool(plain)).progress("Checking") as show:
        checked = check_replay(path, show)
    game = checked.game
    mode = choose_mode(Home(home), plain, as_json)
    if mode is Mode.SCREEN:
        from p2pgolf.ui.screen import app

        if (exit_status := app.replay(checked)) is not None:
            return exit_status
    if mode is Mode.JSON:
        from p2pgolf.ui.jsonlines import as_object

        for event in filter(None, map(as_object, game.updates)):
            if "record" in event:
                event["record"] = str(path)
            print(json.dumps(event))
        return None
    from p2pgolf.ui.plain.replay import step_through

    return run_on_console(step_through, checked)


@click.command()
@records_argument
@number_option("--hole", 1, MAX_HOLES, help="Walk through this hole's deal.")
@home_option
@plain_report_option
@json_option
def verify(
    records: tuple[Path, ...], hole: int | None, home: Path | None, plain: bool, as_json: bool
) -> int:
    """Check every signature, shuffle, move and score of a game, offline.

    RECORD is a .golf file, or a game's number in `p2pgolf history`; by default the latest game.

    The exit status is 0 for a complete game, 1 for cheating or damage, 2 for a file that is no
    record, and 3 for a game that is valid but unfinished.
    """
    from p2pgolf.audit.verdict import Unreadable
    from p2pgolf.reports.verify import DamageFound, findings, tell_checks, tell_limits

    kept = Home(home)
    paths = named_records(records, kept) or [latest_record(kept)]
    report = open_report(kept, plain)
    outcomes: Counter[str] = Counter()
    games = []
    for number, path in enumerate(paths, 1):
        label = f"Checking {number} of {len(paths)}" if len(paths) > 1 else "Checking"
        try:
            with report.progress(label) as show:
                found = findings(kept, show, path, hole)
        except Unreadable as fault:
            _refuse(path, str(fault), {"status": "unreadable", "reason": str(fault)}, as_json)
            outcomes["unreadable"] += 1
            continue
        if not as_json:
            found.tell_game(report, str(path))
        if isinstance(found, DamageFound):
            outcomes["damaged"] += 1
        elif found.lacks_the_hole:
            deals = counted(max((deck.hole for deck in found.game.decks), default=0), "deal")
            cause = f"there is no hole {hole}: the record has {deals}"
            _refuse(path, cause, found.as_json(), as_json)
            outcomes["cheat" if found.game.status == "cheat" else "without that hole"] += 1
            continue
        else:
            outcomes[found.game.status] += 1
            games.append(found.game)
        if as_json:
            _print_json(found.as_json(), path)
    if any(game.steps for game in games) and not as_json:
        if not hole:
            tell_checks(report, games)
        tell_limits(report)
    if len(paths) > 1 and not as_json:
        kinds = ", ".join(f"{outcomes[kind]} {kind}" for kind in _STATUSES if outcomes[kind])
        report.heading(f"{len(paths)} files: {kinds}.")
    return _worst_status(outcomes)


def _refuse(path: Path, cause: str, found: dict[str, object], as_json: bool) -> None:
    """Under --json the record's one object is the error event too."""
    message = f"{harmless(str(path))}: {cause}."
    if as_json:
        _print_json({**found, "event": "error", "message": message}, path)
    advice.report(Failure(message))


def _print_json(found: dict[str, object], record: Path) -> None:
    print(json.dumps({**found, "record": str(record)}), flush=True)


@click.command()
@click.argument("record", required=False, type=Path)
@click.option("--player", metavar="NAME", help="Review this player alone.")
@click.option("--html", metavar="FILE", type=Path, help="Also write the review as a web page.")
@home_option
@plain_report_option
@json_option
def review(
    record: Path | None,
    player: str | None,
    html: Path | None,
    home: Path | None,
    plain: bool,
    as_json: bool,
) -> int:
    """Say how much of a game's result was luck and how much was play, with the costliest moves.

    RECORD is a .golf file, or a game's number in `p2pgolf history`; by default the latest game.
    The record is verified too, and the exit status is that of `p2pgolf verify`.
    """
    from p2pgolf.reports.review import ReviewReport, findings
    from p2pgolf.ui.replay import failing_to

    if html:
        check_output(html, "--html", ".html", ".htm")
    kept = Home(home)
    path, report = named_record(record, kept), open_report(kept, plain)
    with failing_to("review", path), report.progress("Grading") as show:
        found = findings(kept, show, path)
    game = found.review.facts
    if player is not None:
        named = found.review.named(tidy_name(player)) if player.strip() else []
        if not named:
            names = listed(dict.fromkeys(other.name for other in game.players), "or")
            raise Failure(f"Nobody called {player[:40]!r} played in this game. Name {names}.")
        found = ReviewReport(found.review, named[-1], alone=True)
    if html:
        from p2pgolf.reports.review_page import page  # Jinja is slow to load.

        write_atomically(html, page(found).encode())
    if as_json:
        _print_json(found.as_json(), path)
    else:
        found.tell(report)
        if html:
            report.heading(f"The page is in {harmless(str(html))}.")
    return _STATUSES[game.status]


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
    from p2pgolf.reports.standings import findings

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
    with report.progress("Checking records") as show:
        found = findings(kept, show, *paths, since=since, history=history)
    status = _report_skipped(found.skipped)
    if as_json:
        print(json.dumps(found.as_json()))
    elif as_csv:
        if isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")
        found.write_csv(sys.stdout)
    elif found.season.standings:
        found.tell(report)
    elif not found.skipped:
        print(f"There are no games {'yet' if since == date.min else f'since {since}'}.")
    return status


@click.command()
@records_argument
@number_option(
    "--simulate",
    1,
    MAX_DEALS,
    metavar="DEALS",
    help="Test this many fresh deals from the game's own shuffle.",
)
@click.option("--plot", metavar="FILE", type=Path, help="Also write the heat map as an SVG.")
@rule_option
@click.option("--seed", metavar="N", type=int, help="Repeat a simulation.")
@home_option
@plain_report_option
@json_option
def fairness(
    records: tuple[Path, ...],
    simulate: int | None,
    plot: Path | None,
    rules: Rules,
    seed: int | None,
    home: Path | None,
    plain: bool,
    as_json: bool,
) -> int:
    """Test deals for bias: card by position, neighbouring cards, and each seat's good cards.

    RECORD is a .golf file, a folder, or a number from `p2pgolf history`; by default all your games.
    """
    from p2pgolf.audit.fairness import Sample, simulated
    from p2pgolf.reports.fairness import FairnessReport, findings

    if simulate and records:
        raise Failure("Name records or give --simulate, not both.")
    if not simulate and (rules or seed is not None):
        raise Failure("--rule and --seed go with --simulate. A record has its own rules and seeds.")
    if plot:
        check_output(plot, "--plot", ".svg")
    kept = Home(home)
    report = open_report(kept, plain)
    if simulate:
        sample = Sample()
        entropy = os.urandom(32) if seed is None else str(seed).encode()
        with report.progress("Dealing") as show:
            for done, deal in enumerate(simulated(simulate, rules, entropy), 1):
                sample.add(deal)
                show(done / simulate)
        found = FairnessReport(sample)
    else:
        named = records_and_folders(records, kept)
        paths = named or [past.record for past in every_copy(read_history(kept))]
        with report.progress("Checking records") as show:
            found = findings(kept, show, *paths)
    status = _report_skipped(found.skipped)
    if plot and found.sample.deals:
        write_atomically(plot, found.as_svg().encode())
    if as_json:
        print(json.dumps(found.as_json()))
    elif not found.has_only_faults:
        found.tell(report)
        if plot and found.sample.deals:
            report.say(f"The picture is in {harmless(str(plot))}.")
    if plot and not found.sample.deals:
        advice.report(Failure(f"There are no deals to draw, so {plot} was not written."))
        return status or Status.UNFINISHED
    return Status.REFUSED if found.failures else status


def _report_skipped(skipped: Sequence["SkippedRecord"]) -> Status:
    for file in skipped:
        advice.report(Failure(f"{harmless(file.record)} is left out: {file.reason}."))
    return _worst_status([file.status for file in skipped])


def _worst_status(outcomes: Container[str]) -> Status:
    return next((status for kind, status in _STATUSES.items() if kind in outcomes), Status.DONE)
