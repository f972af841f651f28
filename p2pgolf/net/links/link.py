"""One live connection, after its handshake (protocol/links.md, "Keeping a link")."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.errors import BrokenConnection
from p2pgolf.net.limits import LinkLimits
from p2pgolf.net.links.stream import HEADER, RECORD, Stream, framed
from p2pgolf.wire.codec import MAX_FRAME, encode
from p2pgolf.wire.hello import DiallerHello, ListenerHello, Probe, Role

_PING = b""
_PROBE = encode(Probe())


class Link:
    """An authenticated connection to one key, with a send queue and a keep-alive."""

    def __init__(
        self,
        stream: Stream,
        theirs: DiallerHello | ListenerHello,
        role: Role,
        port: int,
        limits: LinkLimits,
    ) -> None:
        """`theirs` is the other end's hello, and `port` is where it listens, or 0."""
        self.key = theirs.key
        self.run = theirs.run
        self.role = role  # The dialler's role, whichever end that is.
        self.dialled = isinstance(theirs, ListenerHello)  # Whether we are the dialler.
        self.address = stream.address
        self.endpoint = Endpoint(stream.address, port) if port else None
        self.closed = False
        self._stream = stream
        self._limits = limits
        self._scope = trio.CancelScope()
        self._queue: list[bytes] = []
        self._backlog = 0  # The bytes that are queued or partly written.
        self._writer = trio.lowlevel.ParkingLot()  # The writing task parks here while idle.
        self._heard = trio.lowlevel.ParkingLot()  # `answers` parks here until bytes arrive.
        self._delivering = False
        # These count ticks, not seconds, so that a pause of our own process closes no link.
        self._idle = self._silent = self._stalled = 0

    def send(self, frame: bytes) -> None:
        """Queues a frame without waiting.

        If the backlog is full the frame is dropped, and the session's gossip sends it again.
        """
        if not self.closed and self._backlog + len(frame) < self._limits.backlog:
            self._queue.append(frame)
            self._backlog += HEADER + len(frame)
            self._idle = 0
            self._writer.unpark()

    def close(self) -> None:
        """Closes the link once what is queued has been sent. Nothing more is received."""
        if not self.closed:
            self.closed = True
            self._scope.deadline = trio.current_time() + self._limits.linger
            self._writer.unpark()

    def abort(self) -> None:
        """Closes the link at once, and drops what is queued."""
        self.closed = True
        self._scope.cancel()

    def tick(self) -> None:
        """Pings if we have been idle, and aborts if the peer has stopped sending or reading."""
        limits = self._limits
        self._idle += 1
        self._silent = 0 if self._delivering else self._silent + 1
        self._stalled = self._stalled + 1 if self._backlog else 0
        if self._silent >= limits.ticks_of_silence or self._stalled >= limits.ticks_of_stall:
            self.abort()
        elif self._idle >= limits.ticks_to_ping:
            self.send(_PING)

    async def answers(self) -> bool:
        """Probes the other end, and returns whether it answered in time."""
        with trio.move_on_after(self._limits.probe_time):
            for _ in range(2):  # The first bytes that we read may be a dead peer's last.
                if not self.closed:
                    self.send(_PROBE)
                    await self._heard.park()
            return not self.closed
        return False

    async def carry(self, deliver: Callable[[list[bytes]], Awaitable[None]]) -> None:
        """Writes what is queued and passes what arrives to `deliver`, until the link ends."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write)
                    with suppress(BrokenConnection):
                        await self._read(deliver)
                    self.abort()
        finally:
            self.closed = True
            self._heard.unpark_all()

    def release(self) -> None:
        """Frees the socket of a link that has ended, or that was never started."""
        self._queue.clear()
        self._stream.close()

    async def _write(self) -> None:
        """Writes together all the frames that were queued since it last ran."""
        # After an error the reader ends the link, once it has delivered what it has read.
        with suppress(BrokenConnection):
            while self._queue or not self.closed:
                if not self._queue:
                    await self._writer.park()
                data = framed(self._queue)
                self._queue.clear()
                # Writing one record at a time tells a slow reader from one that has stopped.
                for start in range(0, len(data), RECORD):
                    record = data[start : start + RECORD]
                    await self._stream.send(record)
                    self._backlog -= len(record)
                    self._stalled = 0
            self._stream.finish_writing()

    async def _read(self, deliver: Callable[[list[bytes]], Awaitable[None]]) -> None:
        while True:
            batch = []
            while (frame := self._stream.take(MAX_FRAME)) is not None:
                batch.append(frame)
            if _PROBE in batch:
                self.send(_PING)
            frames = [frame for frame in batch if frame not in (_PING, _PROBE)]
            if frames and not self.closed:
                self._delivering = True
                await deliver(frames)
                self._delivering = False
            if batch and self.role is Role.WATCHER and not self.dialled:
                size = sum(HEADER + len(frame) for frame in batch)
                await trio.sleep(size / self._limits.watcher_bytes_a_second)
            await self._stream.fill()
            self._silent = 0
            self._heard.unpark_all()
