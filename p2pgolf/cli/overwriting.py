"""Asks before an output file replaces one of another kind. Programs and pipes are never asked."""

from collections.abc import Callable
from pathlib import Path

import click

from p2pgolf.cli.mode import can_ask
from p2pgolf.node.plans import Failure
from p2pgolf.text import harmless

_ENOUGH_TO_TELL = 512  # bytes


def confirm_record(path: Path | None, as_json: bool) -> None:
    if path and can_ask(as_json):
        from p2pgolf.wire.record import MARK  # slow to load

        _confirm(path, "--record", "a game's record", lambda start: start.startswith(MARK))


def confirm_plot(path: Path, as_json: bool) -> None:
    if can_ask(as_json):
        _confirm(path, "--plot", "an SVG picture", lambda start: b"<svg" in start)


def confirm_page(path: Path, as_json: bool) -> None:
    if can_ask(as_json):
        _confirm(path, "--html", "a review", lambda start: b'content="p2pgolf"' in start)
    elif path.suffix.lower() not in (".html", ".htm") and path.is_file() and path.stat().st_size:
        raise Failure(f"{path} exists, and is left as it is. Give --html a name such as game.html.")


def refuse_record(path: Path, option: str, example: str) -> None:
    """`fairness --plot *.golf` and the like would otherwise destroy the first record."""
    from p2pgolf.wire.record import MARK  # slow to load

    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(MARK)) == MARK:
                raise Failure(f"{path} is a game's record. Give {option} a name such as {example}.")


def _confirm(path: Path, option: str, kind: str, is_that_kind: Callable[[bytes], bool]) -> None:
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            start = file.read(_ENOUGH_TO_TELL)
        if not start or is_that_kind(start):
            return
    except OSError:
        pass  # a file that cannot be read may be anything
    if not click.confirm(harmless(f"{path} exists, and is not {kind}. Overwrite it?")):
        raise Failure(f"{path} is left as it is. Give {option} another name.")
