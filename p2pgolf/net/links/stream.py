"""Length-prefixed frames on a TLS socket.

This waits on a non-blocking `SSLSocket` directly. A small frame then costs both ends 27 µs of CPU
through the whole link, where `trio.SSLStream` alone costs 38 µs.
"""

import socket
import ssl
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

import trio
from trio.lowlevel import checkpoint, notify_closing, wait_readable, wait_writable

from p2pgolf.net.errors import BrokenConnection

HEADER = 4  # The bytes of length before each frame.
# With this socket option, Linux resends a lost packet at a steady rate, with no back-off.
_THIN_LINEAR_TIMEOUTS = 16
_RECORD = 16 * 1024  # The most bytes in one TLS record.
T = TypeVar("T")


def framed(frames: Iterable[bytes]) -> bytes:
    return b"".join([len(frame).to_bytes(HEADER) + frame for frame in frames])


class Stream:
    """A TLS socket that carries frames. One task may read while another writes.

    Every failure is raised as BrokenConnection.
    """

    def __init__(self, plain: socket.socket, context: ssl.SSLContext) -> None:
        try:
            plain.setblocking(False)
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            if sys.platform == "linux":
                with suppress(OSError):
                    plain.setsockopt(socket.IPPROTO_TCP, _THIN_LINEAR_TIMEOUTS, True)
            self.address: str = plain.getpeername()[0]
            self.socket = context.wrap_socket(
                plain,
                server_side=context.protocol == ssl.PROTOCOL_TLS_SERVER,
                do_handshake_on_connect=False,
            )
        except OSError as error:
            plain.close()
            raise BrokenConnection from error
        self._buffer = bytearray()
        self._drained = False  # Whether the last read left nothing in the socket.
        self._ended = False

    async def secure(self) -> None:
        """Performs the TLS handshake."""
        await self._retry(self.socket.do_handshake)

    async def write_some(self, data: bytes | memoryview) -> int:
        return await self._retry(lambda: self.socket.send(data))

    async def write(self, *frames: bytes) -> None:
        data = framed(frames)
        while data:
            data = data[await self.write_some(data) :]

    async def read(self, limit: int) -> bytes:
        while (frame := self.take(limit)) is None:
            await self.fill(limit)
        return frame

    def take(self, limit: int) -> bytes | None:
        """Removes the next frame from the buffer, or returns None if not all of it has come."""
        if len(self._buffer) < HEADER:
            return None
        end = HEADER + int.from_bytes(self._buffer[:HEADER])
        if end > HEADER + limit:
            raise BrokenConnection(f"a frame is longer than {limit} bytes")
        if len(self._buffer) < end:
            return None
        frame = bytes(self._buffer[HEADER:end])
        del self._buffer[:end]
        return frame

    async def fill(self, limit: int) -> None:
        """Waits for bytes, and reads them until there are enough for the longest frame."""
        if self._ended:
            raise BrokenConnection("the other end has gone")
        await (wait_readable(self.socket) if self._drained else checkpoint())
        self._drained = False
        try:
            while len(self._buffer) < HEADER + limit and not self._ended:
                chunk = self.socket.recv(_RECORD)
                self._buffer += chunk
                self._ended = not chunk
        except ssl.SSLWantReadError:
            self._drained = True
        except OSError:
            self._ended = True  # The frames that came before the error are still good.

    def finish_writing(self) -> None:
        # SSLSocket.shutdown would also stop decrypting what is still to be read.
        with suppress(OSError):
            socket.socket.shutdown(self.socket, socket.SHUT_WR)

    async def linger(self, seconds: float) -> None:
        """Discards input until the other end closes, so that it can read our last frames.

        Closing a socket that has unread bytes would reset the connection.
        """
        self.finish_writing()
        with trio.move_on_after(seconds), suppress(BrokenConnection):
            while True:
                self._buffer.clear()
                await self.fill(0)

    def close(self) -> None:
        if self.socket.fileno() != -1:
            notify_closing(self.socket)
            self.socket.close()

    async def _retry(self, operation: Callable[[], T]) -> T:
        """Repeats a non-blocking operation until the socket is ready for it."""
        while True:
            try:
                return operation()
            except ssl.SSLWantReadError:
                wait = wait_readable
            except ssl.SSLWantWriteError:
                wait = wait_writable
            except OSError as error:
                raise BrokenConnection(str(error)) from error
            try:
                await wait(self.socket)
            except trio.BusyResourceError as error:  # An honest peer cannot cause this.
                raise BrokenConnection(str(error)) from error
