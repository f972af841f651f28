"""Works out the reports on a past game, for any view to show.

The work is slow, so run it with `bridge.in_thread`. A record that fails its check is a Failure.
This module loads the protocol, so a lobby imports it only when it is needed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from p2pgolf.audit.fairness import RecordedDecks, Sample, recorded_decks
from p2pgolf.audit.replay import Replay
from p2pgolf.audit.review import Review
from p2pgolf.audit.review import review as grade
from p2pgolf.audit.verdict import BadRecord, Damaged, Follower, check, read
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.node.plans import Failure, Status
from p2pgolf.reports import bias
from p2pgolf.reports import review as review_words
from p2pgolf.reports import verdict as verdict_words
from p2pgolf.reports.report import Report, ReportWriter
from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home, PastGame, StoreError
from p2pgolf.text import harmless
from p2pgolf.ui.bridge import Progress


def work_out(word: str, home: Home, records: Sequence[Path], progress: Progress) -> ReportWriter:
    try:
        if word == "fairness":
            return fairness(home, records, progress)
        return {"review": review, "verify": verify}[word](home, records[0], progress)
    except Failure as failure:
        lines = failure.message.splitlines()
        return lambda report: report.say(*lines)


def verify(home: Home, path: Path, progress: Progress) -> ReportWriter:
    """What `p2pgolf verify` says of one record. Damage is a finding, and not a Failure."""
    with _failing_to("verify", path):
        record = read(path)
        try:
            verdict = check(record, _follower(record, progress))
        except Damaged as damage:
            return partial(verdict_words.tell_damage, file=harmless(path.name), damage=damage)
    ours = _entries(home, path)

    def write(report: Report) -> None:
        verdict_words.tell_verdict(report, harmless(path.name), verdict, ours)
        report.say(verdict_words.own_randomness(verdict.legs, ours))
        verdict_words.tell_checks(report, verdict_words.work_done(verdict))
        verdict_words.tell_limits(report)

    return write


def review(home: Home, path: Path, progress: Progress) -> ReportWriter:
    """What `p2pgolf review` says, from the side of our seat if the history knows it."""
    with _failing_to("review", path):
        graded = _graded(read(path), progress)
    seat = next((past.seat for past in _entries(home, path)), None)
    subject = review_words.usual_subject(graded, seat)
    return partial(review_words.tell, review=graded, subject=subject, alone=False)


def fairness(home: Home, paths: Sequence[Path], progress: Progress) -> ReportWriter:
    """What `p2pgolf fairness` says. Of several records, those that fail are left out."""
    cache, sample, skipped = RecordCache(home, "decks", RecordedDecks), Sample(), 0
    for done, path in enumerate(paths):
        show_part = _share_of(progress, done, len(paths))
        try:
            with _failing_to("test", path):
                record = read(path)
                work_out = partial(recorded_decks, record, _follower(record, show_part))
                sample.add_decks(cache.get(record, work_out))
        except Failure:
            skipped += 1
            if skipped == len(paths):
                raise
        show_part(1)
    return partial(bias.tell, sample=sample, tests=sample.tests(), skipped=skipped)


class CheckedReplay(NamedTuple):
    """A game to step through. Its moves take longer to grade, so that is left until later."""

    game: Replay
    grade: Callable[[Progress], Review]  # The review's `costly_moves` index the game's updates.


def replay(path: Path, progress: Progress) -> CheckedReplay:
    game = Replay()
    with _failing_to("replay", path):
        record = read(path)
        check(record, game.follow, _follower(record, progress))
    return CheckedReplay(game, partial(_graded, record))


def _graded(record: bytes, progress: Progress) -> Review:
    return grade(record, _follower(record, progress))


@contextmanager
def _failing_to(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except UnsafeLibrary as fault:
        raise Failure(str(fault)) from None
    except BadRecord as fault:
        status = Status.REFUSED if isinstance(fault, Damaged) else Status.UNUSABLE
        raise Failure(f"Cannot {verb} {harmless(str(path))}: {fault}.", status) from None


def _follower(record: bytes, progress: Progress) -> Follower:
    return lambda reader, _: progress(reader.bytes_read / len(record))


def _share_of(progress: Progress, done: int, parts: int) -> Progress:
    return lambda part: progress((done + part) / parts)


def _entries(home: Home, path: Path) -> list[PastGame]:
    """What the history has of the game in this file."""
    with suppress(StoreError):  # a record can be checked even if the home is broken
        return [past for past in home.filed_games() if past.record == path.absolute()]
    return []
