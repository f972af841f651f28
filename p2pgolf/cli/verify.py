"""The `verify` command."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from p2pgolf.audit.trace import HoleTrace
from p2pgolf.audit.verdict import Damaged, Unreadable, Verdict, check, read
from p2pgolf.cli import advice
from p2pgolf.cli.options import (
    home_option,
    json_option,
    number_option,
    plain_report_option,
    records_argument,
)
from p2pgolf.cli.records import (
    STATUSES,
    latest_record,
    named_records,
    open_report,
    progress_follower,
    worst_status,
)
from p2pgolf.node.plans import Failure
from p2pgolf.reports import verdict as words
from p2pgolf.reports.phrases import counted
from p2pgolf.reports.report import Report
from p2pgolf.reports.walkthrough import hole_facts, walk_through
from p2pgolf.rules.limits import MAX_HOLES
from p2pgolf.store.home import Home, PastGame, StoreError
from p2pgolf.text import harmless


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
    kept = Home(home)
    paths = named_records(records, kept) or [latest_record(home)]
    checker = _Checker(kept, open_report(kept, plain), hole, as_json)
    outcomes = Counter(
        checker.examine(path, f"Checking {number} of {len(paths)}" if paths[1:] else "Checking")
        for number, path in enumerate(paths, 1)
    )
    if not as_json:
        checker.sum_up(outcomes)
    return worst_status(outcomes)


class _Checker:
    """Checks records one by one, prints each result, and adds up the work for a summary."""

    def __init__(self, home: Home, report: Report, hole: int | None, as_json: bool) -> None:
        self._report, self._hole, self._as_json = report, hole, as_json
        self._work: Counter[str] = Counter()
        self._history: list[PastGame] = []
        if not as_json:
            with suppress(StoreError):
                self._history = home.filed_games()

    def examine(self, path: Path, label: str) -> str:
        """Checks one record, says how it went, and returns that in a word."""
        trace = HoleTrace(self._hole) if self._hole else None
        try:
            record = read(path)
            with self._report.progress(label) as show:
                verdict = check(
                    record, progress_follower(record, show), *([trace.follow] if trace else [])
                )
        except Unreadable as fault:
            self._fail(path, f"{fault}.", {"status": "unreadable", "reason": str(fault)})
            return "unreadable"
        except Damaged as fault:
            if self._as_json:
                self._emit(path, {"status": "damaged", "step": fault.step, "reason": str(fault)})
            else:
                words.tell_damage(self._report, harmless(str(path)), fault)
            return "damaged"
        if not self._as_json:
            self._tell(path, verdict, trace)
        if trace and not trace.decks:
            last = max((batch.hole for leg in verdict.legs for batch in leg.batches), default=0)
            cause = f"there is no hole {trace.number}: the record has {counted(last, 'deal')}."
            self._fail(path, cause, words.facts(verdict))
            return "cheat" if verdict.status == "cheat" else "without that hole"
        if self._as_json:
            self._emit(path, words.facts(verdict) | (hole_facts(trace) if trace else {}))
        return verdict.status

    def sum_up(self, outcomes: Counter[str]) -> None:
        if self._work:
            if not self._hole:
                words.tell_checks(self._report, self._work)
            words.tell_limits(self._report)
        if outcomes.total() > 1:
            kinds = ", ".join(f"{outcomes[name]} {name}" for name in STATUSES if outcomes[name])
            self._report.heading(f"{outcomes.total()} files: {kinds}.")

    def _tell(self, path: Path, verdict: Verdict, trace: HoleTrace | None) -> None:
        report, game = self._report, verdict.log.game
        # Copies that share a home each have an entry for the game, with a file of its own.
        ours = [past for past in self._history if past.game == game.id.hex()]
        ours = [past for past in ours if past.record == path.absolute()] or ours
        words.tell_verdict(report, harmless(str(path)), verdict, ours)
        if trace and not trace.decks:
            return
        report.say(words.own_randomness(verdict.legs, ours, self._hole))
        if trace:
            walk_through(report, trace, several_legs=bool(verdict.earlier))
        self._work += words.work_done(verdict)

    def _fail(self, path: Path, cause: str, facts: dict[str, object]) -> None:
        """Under --json the record's one object is the error event too."""
        message = f"{harmless(str(path))}: {cause}"
        if self._as_json:
            self._emit(path, facts | {"event": "error", "message": message})
        advice.report(Failure(message))

    def _emit(self, path: Path, facts: dict[str, object]) -> None:
        print(json.dumps(facts | {"record": str(path)}), flush=True)
