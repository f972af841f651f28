"""Feeds a record to the same log that a live peer keeps."""

from collections.abc import Iterator, Sequence

from p2pgolf.rules.events import Event
from p2pgolf.session.log import Cheat, Log
from p2pgolf.wire.codec import Malformed, decode
from p2pgolf.wire.frames import Change, Message, Proof
from p2pgolf.wire.record import check_table_version, read_record
from p2pgolf.wire.table import Table


class RecordReader:
    """Checks a record frame by frame, as it is iterated.

    Raises NotARecord, or Malformed for damage, which accuses nobody; `log.step` says where.
    """

    def __init__(self, record: bytes) -> None:
        self._frames = read_record(record)
        first = next(self._frames, b"")
        check_table_version(first)
        self.log = Log(decode(first, Table))
        self.cheat: Cheat | None = None
        self.bytes_read = len(first)

    def __iter__(self) -> Iterator[list[Event]]:
        """Yields each frame's events, with the log standing just after them."""
        log = self.log
        for data in self._frames:
            if log.due is None or self.cheat:
                raise Malformed("there is more after the end of the game")
            self.bytes_read += len(data)
            frame = decode(data, Message | Change | Proof)
            if isinstance(frame, Message):
                events = self._message(frame)
            elif log.held:
                raise Malformed("a step lacks a message")
            else:
                events = log.cut(frame) if isinstance(frame, Change) else self._proof(frame)
            yield [*events, log.ending(self.cheat)] if log.due is None or self.cheat else events
        if log.held and not self.cheat:
            raise Malformed("a step lacks a message")
        if log.step == 0 and not self.cheat:
            raise Malformed("nobody has signed the table")
        yield from filter(None, [log.game.start()])  # if all that it holds is a withdrawal

    @property
    def unsigned_seats(self) -> tuple[int, ...]:
        """The seats of peers whose keys have signed nothing in the frames read so far."""
        signers = {message.peer for message in self.cheat.proof.messages} if self.cheat else set()
        for entry in self.log.entries:
            signed = entry.requests if isinstance(entry, Change) else entry.values()
            signers.update(frame.peer for frame in signed)
        seats = enumerate(self.log.game.table.seats)
        return tuple(number for number, seat in seats if seat.peer not in signers)

    def _message(self, message: Message) -> list[Event]:
        log = self.log
        self._check_signed_here([message])
        if message.peer != log.missing[0]:
            raise Malformed("a message is out of order")
        try:
            events = log.add(message)
        except Cheat as cheat:
            # No honest peer writes this: a real cheat's messages go into the record's proof.
            raise Malformed(f"a step holds a message that no peer would accept ({cheat})") from None
        return events + (log.complete() if log.ready else [])

    def _proof(self, proof: Proof) -> list[Event]:
        self._check_signed_here(proof.messages)
        try:
            self.log.judge_pair(proof)
            for message in filter(self.log.is_news, proof.messages):
                self.log.add(message)
        except Cheat as cheat:
            if cheat.proof == proof:
                self.cheat = cheat
                return self.log.game.start()
        raise Malformed("its accusation proves nothing")

    def _check_signed_here(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self.log.signatures.check(message)
            if (message.step, message.head) != (self.log.step, self.log.head):
                raise Malformed("a message does not follow from the steps before it")
