"""The `review` command."""

import json
from contextlib import suppress
from pathlib import Path

import click

from p2pgolf.audit import review as audit
from p2pgolf.audit.verdict import BadRecord, Damaged, read
from p2pgolf.cli.options import home_option, json_option, plain_report_option
from p2pgolf.cli.overwriting import confirm_page, refuse_record
from p2pgolf.cli.records import (
    STATUSES,
    latest_record,
    named_record,
    open_report,
    progress_follower,
)
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports import review as words
from p2pgolf.reports.phrases import listed
from p2pgolf.store.files import check_writable, write_atomically
from p2pgolf.store.home import Home, StoreError
from p2pgolf.text import harmless, tidy_name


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
    kept = Home(home)
    if html:
        check_writable(html)
        refuse_record(html, "--html", "game.html")
        confirm_page(html, as_json)
    path = named_record(record, kept) if record else latest_record(home)
    report = open_report(kept, plain)
    try:
        data = read(path)
        with report.progress("Grading") as show:
            graded = audit.review(data, progress_follower(data, show))
    except BadRecord as error:
        status = Status.REFUSED if isinstance(error, Damaged) else Status.UNUSABLE
        raise Failure(f"Cannot review {harmless(str(path))}: {error}.", status) from None
    only = [] if player is None else _named(graded, player)
    subject = only[-1] if only else words.usual_subject(graded, _our_seat(kept, graded, path))
    if html:
        from p2pgolf.reports.review_page import page  # Jinja is slow to load.

        write_atomically(html, page(graded, subject, alone=bool(only)).encode())
    if as_json:
        print(json.dumps(words.facts(graded, only) | {"record": str(path)}))
    else:
        words.tell(report, graded, subject, alone=bool(only))
        if html:
            report.heading(f"The page is in {harmless(str(html))}.")
    return STATUSES[graded.verdict.status]


def _named(graded: audit.Review, name: str) -> list[audit.PlayerReview]:
    if name.strip() and (found := graded.named(tidy_name(name))):
        return found
    names = dict.fromkeys(it.player.name for it in graded.players)
    raise Failure(f"Nobody called {name[:40]!r} played in this game. Name {listed(names, 'or')}.")


def _our_seat(home: Home, graded: audit.Review, path: Path) -> int | None:
    """Copies that share a home each have an entry for the game, with a file of its own."""
    with suppress(StoreError):
        game = graded.verdict.log.game.id.hex()
        ours = [past for past in home.filed_games() if past.game == game]
        for past in [past for past in ours if past.record == path.absolute()] or ours:
            return past.seat
    return None
