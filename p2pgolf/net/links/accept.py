"""The listener's half of the handshake (protocol/links.md)."""

import socket
import ssl
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager, suppress

from p2pgolf.net.errors import BrokenConnection, Refused
from p2pgolf.net.links.handshake import (
    GREETING,
    LocalEnd,
    new_nonce,
    receive_confirmation,
    receive_frame,
    receive_greeting,
    receive_signature,
    send_frames,
)
from p2pgolf.net.links.link import Link
from p2pgolf.net.links.listener import HandshakeLimiter
from p2pgolf.net.links.password import GuessThrottle, PasswordExchange
from p2pgolf.net.links.pool import LinkPool
from p2pgolf.net.links.stream import Stream
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import (
    DiallerHello,
    ListenerHello,
    Refusal,
    RefusalReason,
    Role,
    Spake,
    TableSummary,
    Welcome,
    needs_password,
    transcript,
)
from p2pgolf.wire.table import Table


class Acceptor:
    """Authenticates each incoming connection, and decides whether it may become a link."""

    def __init__(self, local: LocalEnd, pool: LinkPool, password: str | None) -> None:
        self.password = password
        self.summary: TableSummary | None = None
        self.table: Table | None = None
        self.game: bytes | None = None
        self.players: Collection[bytes] = ()  # Every key that has had a seat in the game.
        self._local = local
        self._pool = pool
        self._guesses = GuessThrottle(local.limits.guess_pause)
        # Each stage has its own limiter, so that junk cannot evict someone proving a password.
        self._greeting = HandshakeLimiter(local.limits)
        self._proving = HandshakeLimiter(local.limits)

    @property
    def locked(self) -> bool:
        return self.table.locked if self.table else bool(self.password)

    async def accept(
        self, context: ssl.SSLContext, certificate: bytes, sock: socket.socket
    ) -> None:
        """Turns a new connection into a link, or closes it."""
        with suppress(BrokenConnection), ExitStack() as unless_linked:
            stream = Stream(sock, context)
            unless_linked.callback(stream.close)
            async with self._stage(self._greeting, stream):
                dialler_hello, listener_hello, hellos = await self._exchange_hellos(
                    stream, certificate
                )
            if dialler_hello.role is not Role.QUERY:
                async with self._stage(self._proving, stream):
                    await receive_signature(stream, dialler_hello.key, "dialler", hellos)
                    if needs_password(dialler_hello, listener_hello):
                        await self._check_password(stream, hellos)
                    await self._welcome(stream, dialler_hello)
                    unless_linked.pop_all()

    async def _exchange_hellos(
        self, stream: Stream, certificate: bytes
    ) -> tuple[DiallerHello, ListenerHello, bytes]:
        """Proves our key. Returns both hellos, and their transcript."""
        local = self._local
        await stream.secure()
        await send_frames(stream, GREETING)
        await receive_greeting(stream)
        dialler_hello = await receive_frame(stream, DiallerHello)
        self._check(dialler_hello, stream.address)
        listener_hello = ListenerHello(
            local.identity.key, new_nonce(), local.run, self.game, self.locked, self.summary
        )
        hellos = transcript(certificate, dialler_hello, listener_hello)
        await send_frames(stream, listener_hello, local.sign("listener", hellos))
        return dialler_hello, listener_hello, hellos

    async def _welcome(self, stream: Stream, hello: DiallerHello) -> None:
        link = Link(stream, hello, hello.role, hello.port, self._local.limits)
        await self._pool.check_duplicate(link)
        self._check(hello, stream.address)  # The table may have changed meanwhile.
        link.send(encode(Welcome()))
        self._pool.add(link)

    def _check(self, hello: DiallerHello, address: str) -> None:
        """Raises each refusal that needs no proof, so that nobody types a password in vain."""
        ours, limits = self._local.identity.key, self._local.limits
        if (self.table if hello.role is Role.PEER else self.summary) is None:
            raise Refused(RefusalReason.NO_TABLE)
        if hello.key == ours or hello.wanted not in (None, ours):
            raise Refused(RefusalReason.WRONG_PEER)
        # Someone who has been let in may still come as a watcher, until they hear of it.
        seated = hello.key in self.players
        right_role = seated == (hello.role is Role.PEER) or hello.role is Role.WATCHER
        if hello.game not in (None, self.game) or not right_role:
            raise Refused(RefusalReason.WRONG_PEER)
        others = self._pool.accepted(hello.role)
        if hello.role is Role.GUEST and self.summary:
            if self.table or self.summary.started:
                raise Refused(RefusalReason.STARTED)
            if len(self.summary.players) >= (self.summary.seats or MAX_SEATS):
                raise Refused(RefusalReason.FULL)
            if len(others) >= limits.guests:
                raise Refused(RefusalReason.BUSY)
        if hello.role is Role.WATCHER:
            if self.locked and not self.password:
                raise Refused(RefusalReason.CANNOT_CHECK)
            same_address = sum(link.address == address for link in others)
            if len(others) >= limits.watchers or same_address >= limits.watchers_per_address:
                raise Refused(RefusalReason.BUSY)

    async def _check_password(self, stream: Stream, hellos: bytes) -> None:
        theirs = await receive_frame(stream, Spake)
        right = await self._guesses.take_turn(stream.address)
        if not self.password:
            raise Refused(RefusalReason.CANNOT_CHECK)
        exchange = PasswordExchange(self.password, hellos, dialling=False)
        await send_frames(stream, await exchange.start())
        ours, expected = await exchange.finish(theirs)
        await receive_confirmation(stream, expected)
        right.set()
        await send_frames(stream, ours)

    @asynccontextmanager
    async def _stage(self, limiter: HandshakeLimiter, stream: Stream) -> AsyncIterator[None]:
        """Limits one stage of a handshake. Sends any refusal, and then raises BrokenConnection."""
        with limiter.slot(stream.address):
            try:
                yield
            except Refused as refused:
                await send_frames(stream, Refusal(refused.reason))
                await stream.linger(self._local.limits.linger)
                raise BrokenConnection from refused
