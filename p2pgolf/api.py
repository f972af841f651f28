"""What `import p2pgolf` offers. docs/python-api.md describes it."""

from os import PathLike
from pathlib import Path

from p2pgolf.audit import review as _grading
from p2pgolf.audit.review import Review
from p2pgolf.audit.verdict import BadRecord, Verdict, check, read
from p2pgolf.bots.local import play_game
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View

__all__ = [
    "BadRecord",
    "IllegalMove",
    "Move",
    "Review",
    "Verdict",
    "View",
    "play_game",
    "review",
    "verify",
]

Record = bytes | str | PathLike[str]  # A record's contents, or the path of its file.


def verify(record: Record) -> Verdict:
    """Reads a record, and checks all of it. Raises BadRecord if it is unreadable or damaged."""
    return check(_contents(record))


def review(record: Record) -> Review:
    """Verifies a record, and grades every player's moves and luck. Raises BadRecord."""
    return _grading.review(_contents(record))


def _contents(record: Record) -> bytes:
    return record if isinstance(record, bytes) else read(Path(record))
