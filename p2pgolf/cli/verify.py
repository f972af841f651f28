"""The `verify` command."""

import json
from pathlib import Path

import click

from p2pgolf.audit.verdict import Damaged, Unreadable, check, read
from p2pgolf.cli.options import home_option, json_option
from p2pgolf.cli.records import latest_record
from p2pgolf.session.events import Cheated


@click.command()
@click.argument("records", nargs=-1, type=Path)
@home_option
@json_option
def verify(records: tuple[Path, ...], home: Path | None, as_json: bool) -> int:
    """Check every signature, shuffle, move and score of a game, offline."""
    statuses = []
    for path in records or [latest_record(home)]:
        facts: dict[str, object]
        try:
            verdict = check(read(path))
        except Unreadable as fault:
            facts = {"status": "unreadable", "reason": str(fault)}
        except Damaged as fault:
            facts = {"status": "damaged", "step": fault.step, "reason": str(fault)}
        else:
            log, last = verdict.log, verdict.events[-1]
            facts = {"status": verdict.status, "step": log.step, "totals": log.game.match.totals}
            if isinstance(last, Cheated):
                facts |= {"step": last.step, "seat": last.seat, "reason": last.reason}
            elif verdict.status == "complete":
                facts |= {"digest": log.head.hex(), "winners": log.game.match.winners}
        print(json.dumps(facts))
        statuses.append(
            {"complete": 0, "unfinished": 3, "unreadable": 2}.get(str(facts["status"]), 1)
        )
    return max(statuses, key=(0, 3, 2, 1).index)
