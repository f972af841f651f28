"""Checks a past game for a view to step through. This loads the protocol, so import it late."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from p2pgolf.audit.replay import Replay
from p2pgolf.audit.review import Grading, Review
from p2pgolf.audit.verdict import BadRecord, Damaged, check, progress_follower, read, read_again
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports.catalog import cannot
from p2pgolf.store.cache import Progress


class CheckedReplay(NamedTuple):
    """A game to step through. Its moves take longer to grade, so that is left until later."""

    game: Replay
    grade: Callable[[Progress], Review]  # The review's `costly_moves` index the game's updates.


def replay(path: Path, progress: Progress) -> CheckedReplay:
    """This is slow, so run it on a thread. A record that fails its check is a Failure."""
    game = Replay()
    with failing_to("replay", path):
        record = read(path)
        check(record, game.follow, progress_follower(record, progress))
    return CheckedReplay(game, partial(_grade, record))


def _grade(checked_record: bytes, progress: Progress) -> Review:
    grading, follower = Grading(), progress_follower(checked_record, progress)
    return grading.review(read_again(checked_record, grading.follow, follower))


@contextmanager
def failing_to(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except UnsafeLibrary as fault:
        raise Failure(str(fault)) from None
    except BadRecord as fault:
        status = Status.REFUSED if isinstance(fault, Damaged) else Status.UNUSABLE
        raise Failure(cannot(verb, path, fault), status) from None
