"""The `fairness` command."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from p2pgolf.audit.fairness import RecordedDecks, Sample, recorded_decks, simulated
from p2pgolf.cli import advice
from p2pgolf.cli.options import (
    home_option,
    json_option,
    number_option,
    plain_report_option,
    records_argument,
    rule_option,
)
from p2pgolf.cli.overwriting import confirm_plot, refuse_record
from p2pgolf.cli.records import (
    every_copy,
    open_report,
    read_history,
    read_through_cache,
    records_and_folders,
    worst_status,
)
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports import bias, heatmap
from p2pgolf.reports.report import Report
from p2pgolf.rules.house import Rules
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.files import check_writable, write_atomically
from p2pgolf.store.home import Home
from p2pgolf.text import harmless

MAX_DEALS = 10_000_000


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
    if simulate and records:
        raise Failure("Name records or give --simulate, not both.")
    if not simulate and (rules or seed is not None):
        raise Failure("--rule and --seed go with --simulate. A record has its own rules and seeds.")
    if plot:
        check_writable(plot)
        refuse_record(plot, "--plot", "deals.svg")
        confirm_plot(plot, as_json)
    kept, sample = Home(home), Sample()
    report = open_report(kept, plain)
    if simulate:
        _simulate(sample, report, simulate, rules, seed)
        skipped = []
    else:
        named = records_and_folders(records, kept)
        paths = named or [past.record for past in every_copy(read_history(kept))]
        skipped = _gather(sample, report, kept, paths)
    tests = sample.tests()
    if plot and sample.deals:
        write_atomically(plot, heatmap.svg(sample.pictured, bias.answer(sample, tests)).encode())
    if as_json:
        print(json.dumps(bias.facts(sample, tests) | {"skipped": skipped}))
    elif sample.deals or not skipped:
        bias.tell(report, sample, tests, len(skipped))
        if plot and sample.deals:
            report.say(f"The picture is in {harmless(str(plot))}.")
    status = worst_status(Counter(file["status"] for file in skipped))
    if plot and not sample.deals:
        advice.report(Failure(f"There are no deals to draw, so {plot} was not written."))
        return status or Status.UNFINISHED
    return Status.REFUSED if any(test.failed for test in tests) else status


def _simulate(sample: Sample, report: Report, deals: int, rules: Rules, seed: int | None) -> None:
    entropy = os.urandom(32) if seed is None else str(seed).encode()
    with report.progress("Dealing") as show:
        for done, deal in enumerate(simulated(deals, rules, entropy), 1):
            sample.add(deal)
            show(done / deals)


def _gather(
    sample: Sample, report: Report, home: Home, paths: Sequence[Path]
) -> list[dict[str, str]]:
    """Adds each record that passes, and returns what is wrong with the others."""
    cache = RecordCache(home, "decks", RecordedDecks)
    found, skipped = read_through_cache(report, paths, cache, recorded_decks)
    for _, decks in found:
        sample.add_decks(decks)
    return skipped
