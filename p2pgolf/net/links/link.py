"""A live connection to one known key."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from p2pgolf.net import limits
from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.errors import BrokenConnection
from p2pgolf.net.links.stream import HEADER, Stream, framed
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import Probe, Role
from p2pgolf.wire.limits import MAX_FRAME

_PING = b""
_PROBE = encode(Probe())


class Link:
    def __init__(
        self, stream: Stream, key: bytes, run: bytes, port: int, role: Role, *, dialled: bool
    ) -> None:
        self.key = key
        self.run = run
        self.role = role  # what the dialler came as
        self.dialled = dialled  # by us
        self.address = stream.address
        self.endpoint = (
            Endpoint(stream.address, port) if port else None
        )  # where the other end listens
        self.closed = False
        self._stream = stream
        self._scope = trio.CancelScope()
        self._queue: list[bytes] = []
        self._backlog = 0
        self._wake = trio.Event()
        self._heard = trio.Event()
        self._delivering = False
        # Counted in pulses, not read from a clock, so that our own stalls are not held against it.
        self._idle = self._silent = self._stalled = 0

    def send(self, frame: bytes) -> None:
        """Never waits. Past the backlog's limit frames are dropped, and notes repair the loss."""
        if not self.closed and self._backlog + len(frame) < limits.BACKLOG:
            self._queue.append(frame)
            self._backlog += HEADER + len(frame)
            self._idle = 0
            self._wake.set()

    def close(self) -> None:
        """Sends what is queued, then hangs up. Nothing more is received."""
        if not self.closed:
            self.closed = True
            self._scope.deadline = trio.current_time() + limits.LINGER
            self._wake.set()

    def abort(self) -> None:
        self.closed = True
        self._scope.cancel()

    def tick(self) -> None:
        """Pings if we have had nothing to say, and gives up on a silent or deaf peer."""
        self._idle += 1
        self._silent = 0 if self._delivering else self._silent + 1
        self._stalled = self._stalled + 1 if self._backlog else 0
        if self._silent >= limits.TICKS_OF_SILENCE or self._stalled >= limits.TICKS_OF_STALL:
            self.abort()
        elif self._idle >= limits.TICKS_TO_PING:
            self.send(_PING)

    async def answers(self) -> bool:
        """Whether the other end is still there."""
        with trio.move_on_after(limits.PROBE_TIME):
            for _ in range(2):  # the first bytes that we read may be a dead peer's last
                if self._heard.is_set() and not self.closed:
                    self._heard = trio.Event()
                self.send(_PROBE)
                await self._heard.wait()
            return not self.closed
        return False

    async def carry(self, deliver: Callable[[list[bytes]], Awaitable[None]]) -> None:
        """Moves frames both ways until the link ends."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write)
                    with suppress(BrokenConnection):
                        await self._read(deliver)
                    self.abort()
        finally:
            self.closed = True
            self._note_life()  # wakes `answers`

    def release(self) -> None:
        self._queue.clear()
        self._stream.close()

    async def _write(self) -> None:
        with suppress(
            BrokenConnection
        ):  # the reader ends the link, once it has read what did arrive
            while self._queue or not self.closed:
                await self._wake.wait()
                self._wake = trio.Event()
                while self._queue:
                    data, self._queue = memoryview(framed(self._queue)), []
                    while data:
                        written = await self._stream.write_some(data)
                        data = data[written:]
                        self._backlog -= written
                        self._stalled = 0
            self._stream.finish_writing()

    async def _read(self, deliver: Callable[[list[bytes]], Awaitable[None]]) -> None:
        while True:
            batch = list(iter(lambda: self._stream.take(MAX_FRAME), None))
            if _PROBE in batch:
                self.send(_PING)
            frames = [frame for frame in batch if frame not in (_PING, _PROBE)]
            if frames and not self.closed:
                self._delivering = True
                await deliver(frames)
                self._delivering = False
            if batch and self.role is Role.WATCHER and not self.dialled:
                size = sum(HEADER + len(frame) for frame in batch)
                await trio.sleep(size / limits.WATCHER_BYTES_A_SECOND)
            await self._stream.fill(MAX_FRAME)
            self._note_life()

    def _note_life(self) -> None:
        self._silent = 0
        self._heard.set()
