"""Loads a player from a Python file, and turns each of its faults into advice."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from uuid import uuid4

from p2pgolf.bots.local import Strategy, checked_move
from p2pgolf.node.plans import Failure
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View

MAX_SOURCE = 10_000_000  # bytes


def load_player(path: Path) -> Strategy:
    """Runs the file, and gives its `choose`. Any fault of the file's raises Failure."""
    with path.open("rb") as file:
        source = file.read(MAX_SOURCE + 1)
    if len(source) > MAX_SOURCE:
        raise Failure(f"{path} is too large for a player: the limit is {MAX_SOURCE:,} bytes.")
    module = ModuleType(f"player_{uuid4().hex}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # `dataclasses` looks a class's module up here.
    sys.path.append(str(path.resolve().parent))  # The file may import those beside it.
    with _blaming(path, "could not be loaded"):
        exec(compile(source, str(path), "exec"), vars(module))
    choose = vars(module).get("choose")
    if not callable(choose):
        raise Failure(f"{path} must define choose(view), which returns one of view.legal.")

    def play(view: View) -> Move:
        with _blaming(path, "failed in choose(view)"):
            answer = choose(view)
        try:
            return checked_move(answer, view)
        except IllegalMove as error:
            raise Failure(f"{path} made an illegal move: {error}.") from None

    return play


@contextmanager
def _blaming(path: Path, fault: str) -> Iterator[None]:
    """Reports an error in the file's code with its last line there, rather than as our bug."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f", at line {lines[-1]}" if lines else ""
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise Failure(f"{path} {fault}{where}.\n{' '.join(cause.split())}") from None
