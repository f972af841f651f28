"""The listener's half of a handshake: who may come in, and on what proof."""

import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

from p2pgolf.net import limits
from p2pgolf.net.errors import Broken, Refused
from p2pgolf.net.handshake import (
    GREETING,
    Us,
    hear,
    hear_confirmation,
    hear_greeting,
    hear_signature,
    new_nonce,
    say,
)
from p2pgolf.net.link import Link
from p2pgolf.net.links import Links
from p2pgolf.net.listener import Crowd
from p2pgolf.net.password import Exchange, Guesses
from p2pgolf.net.stream import Stream
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import (
    Answer,
    Knock,
    Poster,
    Refusal,
    Role,
    Spake,
    Welcome,
    Why,
    needs_password,
    transcript,
)
from p2pgolf.wire.table import Table


class Door:
    def __init__(self, us: Us, links: Links, password: str | None) -> None:
        self.password = password
        self.poster: Poster | None = None
        self.table: Table | None = None
        self.game: bytes | None = None
        self._us = us
        self._links = links
        self._guesses = Guesses()
        # Two crowds, so that no flood of junk pushes out someone who is proving a password.
        self._arriving, self._proving = Crowd(), Crowd()

    @property
    def locked(self) -> bool:
        return self.table.locked if self.table else bool(self.password)

    async def greet(self, context: ssl.SSLContext, certificate: bytes, sock: socket.socket) -> None:
        """Makes a link of a new connection, or closes it."""
        with suppress(Broken), ExitStack() as unless_linked:
            stream = Stream(sock, context)
            unless_linked.callback(stream.close)
            async with _stage(self._arriving, stream):
                knock, answer, hello = await self._answer(stream, certificate)
            if knock.role is not Role.LOOKER:
                async with _stage(self._proving, stream):
                    await hear_signature(stream, knock.key, "dialler", hello)
                    if needs_password(knock, answer):
                        await self._check_password(stream, hello)
                    await self._welcome(stream, knock)
                    unless_linked.pop_all()

    async def _answer(self, stream: Stream, certificate: bytes) -> tuple[Knock, Answer, bytes]:
        us = self._us
        await stream.secure()
        await say(stream, GREETING)
        await hear_greeting(stream)
        knock = await hear(stream, Knock)
        self._check(knock, stream.address)
        answer = Answer(us.identity.key, new_nonce(), us.run, self.game, self.locked, self.poster)
        hello = transcript(certificate, knock, answer)
        await say(stream, answer, us.sign("listener", hello))
        return knock, answer, hello

    async def _welcome(self, stream: Stream, knock: Knock) -> None:
        link = Link(stream, knock.key, knock.run, knock.port, knock.role, dialled=False)
        await self._links.make_way(link)
        self._check(knock, stream.address)  # the table may have filled or started meanwhile
        link.send(encode(Welcome()))
        self._links.add(link)

    def _check(self, knock: Knock, address: str) -> None:
        """Refuses what we can without any proof, so that nobody types a password in vain."""
        ours = self._us.identity.key
        if (self.table if knock.role is Role.PEER else self.poster) is None:
            raise Refused(Why.NO_TABLE)
        if knock.key == ours or knock.wanted not in (None, ours):
            raise Refused(Why.STRANGER)
        seated = self.table is not None and self.table.peer_with(knock.key) is not None
        if knock.game not in (None, self.game) or seated != (knock.role is Role.PEER):
            raise Refused(Why.STRANGER)
        others = self._links.callers(knock.role)
        if knock.role is Role.GUEST and self.poster:
            if self.table or self.poster.started:
                raise Refused(Why.STARTED)
            if len(self.poster.players) >= (self.poster.seats or MAX_SEATS):
                raise Refused(Why.FULL)
            if len(others) >= limits.GUESTS:
                raise Refused(Why.BUSY)
        if knock.role is Role.WATCHER:
            if self.locked and not self.password:
                raise Refused(Why.CANNOT_CHECK)
            neighbours = sum(link.address == address for link in others)
            if len(others) >= limits.WATCHERS or neighbours >= limits.WATCHERS_PER_ADDRESS:
                raise Refused(Why.BUSY)

    async def _check_password(self, stream: Stream, hello: bytes) -> None:
        theirs = await hear(stream, Spake)
        right = await self._guesses.take_turn(stream.address)
        if not self.password:
            raise Refused(Why.CANNOT_CHECK)
        exchange = Exchange(self.password, hello, dialling=False)
        await say(stream, await exchange.start())
        ours, expected = await exchange.finish(theirs)
        await hear_confirmation(stream, expected)
        right.set()
        await say(stream, ours)


@asynccontextmanager
async def _stage(crowd: Crowd, stream: Stream) -> AsyncIterator[None]:
    """One stage of the handshake. A refusal is passed on to the caller, and ends in Broken."""
    with crowd.room_for(stream.address):
        try:
            yield
        except Refused as refused:
            await say(stream, Refusal(refused.why))
            await stream.linger()
            raise Broken from refused
