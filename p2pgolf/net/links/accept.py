"""The listener's half of a handshake: who may come in, and on what proof."""

import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

from p2pgolf.net import limits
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
    def __init__(self, local: LocalEnd, links: LinkPool, password: str | None) -> None:
        self.password = password
        self.summary: TableSummary | None = None
        self.table: Table | None = None
        self.game: bytes | None = None
        self._local = local
        self._links = links
        self._guesses = GuessThrottle()
        # Two crowds, so that no flood of junk pushes out someone who is proving a password.
        self._arriving, self._proving = HandshakeLimiter(), HandshakeLimiter()

    @property
    def locked(self) -> bool:
        return self.table.locked if self.table else bool(self.password)

    async def greet(self, context: ssl.SSLContext, certificate: bytes, sock: socket.socket) -> None:
        """Makes a link of a new connection, or closes it."""
        with suppress(BrokenConnection), ExitStack() as unless_linked:
            stream = Stream(sock, context)
            unless_linked.callback(stream.close)
            async with _stage(self._arriving, stream):
                dialler_hello, listener_hello, signed = await self._answer(stream, certificate)
            if dialler_hello.role is not Role.QUERY:
                async with _stage(self._proving, stream):
                    await receive_signature(stream, dialler_hello.key, "dialler", signed)
                    if needs_password(dialler_hello, listener_hello):
                        await self._check_password(stream, signed)
                    await self._welcome(stream, dialler_hello)
                    unless_linked.pop_all()

    async def _answer(
        self, stream: Stream, certificate: bytes
    ) -> tuple[DiallerHello, ListenerHello, bytes]:
        local = self._local
        await stream.secure()
        await send_frames(stream, GREETING)
        await receive_greeting(stream)
        dialler_hello = await receive_frame(stream, DiallerHello)
        self._check(dialler_hello, stream.address)
        listener_hello = ListenerHello(
            local.identity.key, new_nonce(), local.run, self.game, self.locked, self.summary
        )
        signed = transcript(certificate, dialler_hello, listener_hello)
        await send_frames(stream, listener_hello, local.sign("listener", signed))
        return dialler_hello, listener_hello, signed

    async def _welcome(self, stream: Stream, dialler_hello: DiallerHello) -> None:
        link = Link(
            stream,
            dialler_hello.key,
            dialler_hello.run,
            dialler_hello.port,
            dialler_hello.role,
            dialled=False,
        )
        await self._links.check_duplicate(link)
        self._check(dialler_hello, stream.address)  # the table may have filled or started meanwhile
        link.send(encode(Welcome()))
        self._links.add(link)

    def _check(self, dialler_hello: DiallerHello, address: str) -> None:
        """Refuses what we can without any proof, so that nobody types a password in vain."""
        ours = self._local.identity.key
        if (self.table if dialler_hello.role is Role.PEER else self.summary) is None:
            raise Refused(RefusalReason.NO_TABLE)
        if dialler_hello.key == ours or dialler_hello.wanted not in (None, ours):
            raise Refused(RefusalReason.WRONG_PEER)
        seated = self.table is not None and self.table.peer_with(dialler_hello.key) is not None
        if dialler_hello.game not in (None, self.game) or seated != (
            dialler_hello.role is Role.PEER
        ):
            raise Refused(RefusalReason.WRONG_PEER)
        others = self._links.callers(dialler_hello.role)
        if dialler_hello.role is Role.GUEST and self.summary:
            if self.table or self.summary.started:
                raise Refused(RefusalReason.STARTED)
            if len(self.summary.players) >= (self.summary.seats or MAX_SEATS):
                raise Refused(RefusalReason.FULL)
            if len(others) >= limits.GUESTS:
                raise Refused(RefusalReason.BUSY)
        if dialler_hello.role is Role.WATCHER:
            if self.locked and not self.password:
                raise Refused(RefusalReason.CANNOT_CHECK)
            neighbours = sum(link.address == address for link in others)
            if len(others) >= limits.WATCHERS or neighbours >= limits.WATCHERS_PER_ADDRESS:
                raise Refused(RefusalReason.BUSY)

    async def _check_password(self, stream: Stream, signed: bytes) -> None:
        theirs = await receive_frame(stream, Spake)
        right = await self._guesses.take_turn(stream.address)
        if not self.password:
            raise Refused(RefusalReason.CANNOT_CHECK)
        exchange = PasswordExchange(self.password, signed, dialling=False)
        await send_frames(stream, await exchange.start())
        ours, expected = await exchange.finish(theirs)
        await receive_confirmation(stream, expected)
        right.set()
        await send_frames(stream, ours)


@asynccontextmanager
async def _stage(limiter: HandshakeLimiter, stream: Stream) -> AsyncIterator[None]:
    """Limits one stage of a handshake. Sends any refusal, and then raises BrokenConnection."""
    with limiter.slot(stream.address):
        try:
            yield
        except Refused as refused:
            await send_frames(stream, Refusal(refused.reason))
            await stream.linger()
            raise BrokenConnection from refused
