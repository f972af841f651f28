"""Answers a note with what its author lacks. This alone makes up for every lost frame."""

from collections.abc import Iterator

from p2pgolf.session.log import Log
from p2pgolf.session.withdrawal.agreement import Withdrawal
from p2pgolf.wire.codec import Frame
from p2pgolf.wire.frames import Message, Note

_BATCH_BYTES = 96 * 1024  # the next note asks for more
_FORK_STEPS = 32  # peers who need each other's shares cannot part for longer than this


def lacking(note: Note, log: Log, withdrawal: Withdrawal) -> list[Frame]:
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


def is_behind(log: Log, withdrawal: Withdrawal, note: Note, me: int | None) -> bool:
    """Whether the note's author holds later steps or choices than ours, or a message of our own."""
    if note.chosen > len(withdrawal.choices):
        return True
    ours_lost = me in note.held and me not in log.held
    return note.step > log.step or (note.head == log.head and ours_lost)


def _messages(note: Note, log: Log) -> Iterator[Message]:
    if log.passes_through(note.step, note.head):
        for step in range(note.step, log.step + 1):
            for peer, message in log.messages_at(step).items():
                if step > note.step or peer not in note.held:
                    yield message
    elif note.step <= log.step and note.peer in (None, *log.game.roster):
        # Our heads differ, so someone has signed two messages. Comparing will show who.
        for step in reversed(range(max(note.step - _FORK_STEPS, 0), note.step)):
            yield from log.messages_at(step).values()
