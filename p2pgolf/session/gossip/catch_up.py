"""Catching up: what to send a peer that is behind, and when we are no longer behind ourselves.

Answering notes in this way is all that makes up for lost frames.
"""

from collections.abc import Iterator

from p2pgolf.session.gossip.presence import Presence
from p2pgolf.session.log import Log
from p2pgolf.session.replica import Replica
from p2pgolf.session.withdrawal.agreement import Withdrawal
from p2pgolf.wire.codec import Frame
from p2pgolf.wire.frames import Message, Note

_BATCH_BYTES = 96 * 1024  # the next note asks for more
_FORK_STEPS = 32  # peers who need each other's shares cannot part for longer than this
_STALL_SECONDS = 5.0  # without progress; so a note that lies cannot silence us for ever


class CatchUp:
    """Keeps us from signing until we have heard a note, and hold all that its author holds.

    This is needed after a restart, a sleep or a silence. The others may then hold a message of
    ours that we lack, signed by another copy of our seat, and a second one would be cheating.
    """

    def __init__(self, replica: Replica, presence: Presence) -> None:
        self._replica, self._presence = replica, presence
        self.ever_done = False
        self._done = False
        self._progress = 0, 0.0  # Our step while catching up, and since when.

    def skip(self) -> None:
        """A new game has nothing to catch up with."""
        self._done = self.ever_done = True

    def restart(self) -> None:
        if not self._replica.over:
            self._done = False
            self._presence.link_notes.clear()

    def review(self, now: float) -> bool:
        """Whether we may sign now."""
        replica, presence = self._replica, self._presence
        roster, step = replica.withdrawal.roster, replica.log.step
        leaving = {} if replica.withdrawal.frozen else replica.log.leaving
        left = presence.unreachable(list(leaving), now) if leaving else ()
        others = [peer for peer in roster if peer != replica.me and peer not in left]
        if not self._done:
            notes = [it for it in presence.link_notes.values() if it.peer in roster]
            if not notes or step != self._progress[0]:
                self._progress = step, now
            level = bool(notes) and not any(map(self._is_behind, notes))
            stalled = now - self._progress[1] >= _STALL_SECONDS
            self._done = level or stalled or not others or replica.over
            self.ever_done |= self._done
        if self._done and others and presence.unreachable(others, now) == others:
            self.restart()
        return self._done

    def _is_behind(self, note: Note) -> bool:
        log, me = self._replica.log, self._replica.me
        ours_lost = note.head == log.head and me in note.held and me not in log.held
        return (
            ours_lost or note.step > log.step or note.chosen > len(self._replica.withdrawal.choices)
        )


def lacking(note: Note, log: Log, withdrawal: Withdrawal) -> list[Frame]:
    """The frames with which to answer a note."""
    messages, size = [], 0
    for message in _messages(note, log):
        messages.append(message)
        size += len(message.body) + 128
        if size > _BATCH_BYTES:
            break
    # A peer that a liar's stand has led elsewhere needs ours too, to see that it signed two.
    with_stands = withdrawal.frozen or has_parted(note, log, withdrawal)
    evidence = withdrawal.evidence(note.chosen, with_stands)
    if log.due is None and note.logged == len(log.cuts):
        # The game ended before any further change was logged, so its subject may finish too.
        return [*messages, *evidence]
    # A peer must freeze before it is given the messages of a step that may be void.
    return [*evidence, *messages]


def has_parted(note: Note, log: Log, withdrawal: Withdrawal) -> bool:
    """Whether the note's author has yet to log a change that we know, or plays off our log."""
    elsewhere = note.peer in withdrawal.roster and not log.passes_through(note.step, note.head)
    return elsewhere or note.logged < len(withdrawal.choices)


def _messages(note: Note, log: Log) -> Iterator[Message]:
    if log.passes_through(note.step, note.head):
        for step in range(note.step, log.step + 1):
            for peer, message in log.messages_at(step).items():
                if step > note.step or peer not in note.held:
                    yield message
    elif note.step <= log.step and not _is_on_a_dead_end(note, log):
        # Our heads differ, so someone has signed two messages. Comparing will show who.
        for step in reversed(range(max(note.step - _FORK_STEPS, 0), note.step)):
            yield from log.messages_at(step).values()


def _is_on_a_dead_end(note: Note, log: Log) -> bool:
    """Whether a withdrawn peer's log differs only because it has gone past a change of ours."""
    return note.peer not in (None, *log.game.roster) and note.logged < len(log.cuts)
