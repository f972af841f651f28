"""The one port on which a running program listens, whichever of its games a caller wants."""

import socket
import ssl
from contextlib import ExitStack, suppress
from functools import partial

import trio

from p2pgolf.net.endpoints import checked_interface
from p2pgolf.net.errors import BrokenConnection, Refused
from p2pgolf.net.limits import LINK_LIMITS, LinkLimits
from p2pgolf.net.links.accept import Acceptor, handshake_stage
from p2pgolf.net.links.handshake import GREETING, receive_frame, receive_greeting, send_frames
from p2pgolf.net.links.listener import HandshakeLimiter, open_port, serve
from p2pgolf.net.links.stream import Stream
from p2pgolf.net.links.tls import listening_context
from p2pgolf.wire.hello import DiallerHello, RefusalReason, Role


class Port:
    """Reads each caller's hello, and passes the caller to the acceptor of the game that it names.

    Making one raises BadAddress if it cannot listen.
    """

    def __init__(
        self, interface: str | None, number: int | None, limits: LinkLimits = LINK_LIMITS
    ) -> None:
        self._socket = open_port(checked_interface(interface), number)
        self.number: int = self._socket.getsockname()[1]
        self.acceptors: list[Acceptor] = []
        self._limits = limits
        # Each stage has its own limiter, so that junk cannot evict someone proving a password.
        self._greeting = HandshakeLimiter(limits)
        self._proving = HandshakeLimiter(limits)

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Runs until cancelled, and then closes the port."""
        with self._socket:
            tls = await trio.to_thread.run_sync(listening_context)
            task_status.started()
            await serve(self._socket, partial(self._accept, *tls))

    async def _accept(
        self, context: ssl.SSLContext, certificate: bytes, sock: socket.socket
    ) -> None:
        """Turns a new connection into a link, or closes it."""
        with suppress(BrokenConnection), ExitStack() as unless_linked:
            stream = Stream(sock, context)
            unless_linked.callback(stream.close)
            async with handshake_stage(self._greeting, stream, self._limits):
                await stream.secure()
                await send_frames(stream, GREETING)
                await receive_greeting(stream)
                theirs = await receive_frame(stream, DiallerHello)
                acceptor = self._acceptor_for(theirs)
                ours, transcript = await acceptor.prove_our_key(stream, theirs, certificate)
            if theirs.role is not Role.QUERY:
                async with handshake_stage(self._proving, stream, self._limits):
                    await acceptor.admit(stream, theirs, ours, transcript)
                    unless_linked.pop_all()

    def _acceptor_for(self, hello: DiallerHello) -> Acceptor:
        """A game that has ended answers only to its own id. Other callers get the one in hand."""
        for acceptor in self.acceptors:
            if hello.game is not None and hello.game == acceptor.game:
                return acceptor
        for acceptor in self.acceptors:
            if not acceptor.ended:
                return acceptor
        raise Refused(RefusalReason.NO_TABLE)
