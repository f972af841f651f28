"""The dialler's half of a handshake: race every address, then go in at the one that answered."""

import os
import socket
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import trio

from p2pgolf.net import advice, limits
from p2pgolf.net.endpoints import Endpoint, is_loopback, may_dial
from p2pgolf.net.errors import BrokenConnection, ConnectFailed, NotListening, Refused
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
from p2pgolf.net.links.password import PasswordExchange
from p2pgolf.net.links.stream import Stream
from p2pgolf.net.links.tls import dialling_context
from p2pgolf.wire.hello import (
    DiallerHello,
    ListenerHello,
    RefusalReason,
    Role,
    Spake,
    Welcome,
    needs_password,
    transcript,
)

# On a lossy network a fresh connection often overtakes one that is waiting to retransmit.
_TRIES = (0.0, 0.7, 1.5, 2.5)
_GRACE = 0.5  # after one address refuses, how long the others have to do better
_SOMEONE_ELSE = (RefusalReason.WRONG_PEER, RefusalReason.NO_TABLE)


@dataclass(frozen=True)
class PendingLink:
    """A connection on which the listener has proved its key, and we have not yet."""

    stream: Stream
    endpoint: Endpoint
    dialler_hello: DiallerHello
    listener_hello: ListenerHello
    transcript: bytes


async def connect(
    local: LocalEnd,
    endpoints: Iterable[Endpoint],
    role: Role,
    keys: Collection[bytes] = (),
    game: bytes | None = None,
) -> PendingLink:
    """The first of the places at which one of `keys` (or anyone) answers for `game` (or any)."""
    endpoints = list(dict.fromkeys(endpoints))
    allowed = [endpoint for endpoint in endpoints if may_dial(endpoint, local.interface)]
    if endpoints and not allowed and is_loopback(local.interface):
        raise ConnectFailed(
            f"{endpoints[0]} is out of reach from --interface {local.interface}.",
            "Leave out --interface and P2PGOLF_INTERFACE to play across the network.",
        )
    greeted: list[PendingLink] = []
    failures: dict[Endpoint, Exception] = {}

    async def try_at(endpoint: Endpoint) -> None:
        async with trio.open_nursery() as tries:
            for delay in _TRIES:
                tries.start_soon(attempt, endpoint, delay, tries.cancel_scope)

    async def attempt(endpoint: Endpoint, delay: float, tries: trio.CancelScope) -> None:
        await trio.sleep(delay)
        try:
            greeted.append(await _greet(local, endpoint, role, keys, game))
            race.cancel()
        except trio.TooSlowError:
            pass  # silence says nothing of a later try, which may be half-way in
        except (OSError, BrokenConnection, Refused) as failure:
            failures[endpoint] = failure
            tries.cancel()
            if _is_final(failure):
                race.deadline = min(race.deadline, trio.current_time() + _GRACE)

    try:
        with trio.move_on_after(limits.HANDSHAKE_TIME) as race:
            async with trio.open_nursery() as nursery:
                for endpoint in allowed:
                    nursery.start_soon(try_at, endpoint)
        if greeted:
            return greeted.pop(0)
    finally:
        for pending in greeted:
            pending.stream.close()
    raise _explain(allowed, failures, anyone=not keys)


async def authenticate(local: LocalEnd, pending: PendingLink, password: str | None) -> Link:
    """Proves our key, and the password if there is one. Closes the call if that fails."""
    try:
        with trio.fail_after(limits.HANDSHAKE_TIME):
            await _prove(local, pending, password)
    except BaseException as error:
        pending.stream.close()
        if isinstance(error, BrokenConnection | trio.TooSlowError):
            raise ConnectFailed(
                f"{pending.endpoint} answered, then broke off.", "Try again."
            ) from error
        raise
    listener_hello = pending.listener_hello
    return Link(
        pending.stream,
        listener_hello.key,
        listener_hello.run,
        pending.endpoint.port,
        pending.dialler_hello.role,
        dialled=True,
    )


async def _prove(local: LocalEnd, pending: PendingLink, password: str | None) -> None:
    stream, signed = pending.stream, local.sign("dialler", pending.transcript)
    if needs_password(pending.dialler_hello, pending.listener_hello):
        if not password:
            raise Refused(RefusalReason.PASSWORD_WANTED)
        exchange = PasswordExchange(password, pending.transcript, dialling=True)
        await send_frames(stream, signed, await exchange.start())
        ours, expected = await exchange.finish(await receive_frame(stream, Spake))
        await send_frames(stream, ours)
        await receive_confirmation(stream, expected)
    elif password and pending.dialler_hello.role is not Role.PEER:
        raise Refused(RefusalReason.UNLOCKED)
    else:
        await send_frames(stream, signed)
    await receive_frame(stream, Welcome)


async def _greet(
    local: LocalEnd, endpoint: Endpoint, role: Role, keys: Collection[bytes], game: bytes | None
) -> PendingLink:
    stream = Stream(await _open_socket(endpoint, local.interface), dialling_context())
    try:
        await stream.secure()
        certificate = stream.socket.getpeercert(binary_form=True) or b""
        wanted = next(iter(keys)) if len(keys) == 1 else None
        dialler_hello = DiallerHello(
            role, local.identity.key, new_nonce(), local.run, local.port, game, wanted
        )
        await send_frames(stream, GREETING, dialler_hello)
        await receive_greeting(stream)
        listener_hello = await receive_frame(stream, ListenerHello)
        hello = transcript(certificate, dialler_hello, listener_hello)
        await receive_signature(stream, listener_hello.key, "listener", hello)
        if (keys and listener_hello.key not in keys) or game not in (None, listener_hello.game):
            raise Refused(RefusalReason.WRONG_PEER)
    except BaseException as error:
        stream.close()
        if isinstance(error, Refused) and error.reason is RefusalReason.SECOND_COPY:
            raise BrokenConnection(
                "only a peer that has proved its key may send us away"
            ) from error
        raise
    return PendingLink(stream, endpoint, dialler_hello, listener_hello, hello)


async def _open_socket(endpoint: Endpoint, interface: str | None) -> socket.socket:
    with trio.socket.socket() as sock, trio.fail_after(limits.CONNECT_TIME):
        if interface and is_loopback(interface) == is_loopback(endpoint.address):
            await sock.bind((interface, 0))  # the other end will look for us where we came from
        await sock.connect(tuple(endpoint))
        return socket.socket(fileno=sock.detach())


def _is_final(failure: Exception) -> bool:
    return isinstance(failure, Refused) and failure.reason not in _SOMEONE_ELSE


def _explain(
    endpoints: list[Endpoint], failures: dict[Endpoint, Exception], *, anyone: bool
) -> Exception:
    """The failure that says most: a refusal, or else what became of the likeliest address."""
    refusals = [failure for failure in failures.values() if isinstance(failure, Refused)]
    for refusal in sorted(refusals, key=_is_final, reverse=True):
        if anyone or _is_final(refusal) or len(refusals) == len(endpoints):
            return refusal
    if not endpoints:
        return ConnectFailed("No address is known for that table.", advice.NO_MULTICAST)
    endpoint = next(endpoint for endpoint in endpoints if failures.get(endpoint) not in refusals)
    failure = failures.get(endpoint)
    if isinstance(failure, BrokenConnection):
        return ConnectFailed(
            f"Something answered at {endpoint}, but not as a p2pgolf table.",
            "Check the address and port on the host's screen.",
        )
    if isinstance(failure, ConnectionRefusedError):
        return NotListening(
            f"Could not reach {endpoint}: nothing is listening there.", advice.for_error(failure)
        )
    cause = "no answer"
    if isinstance(failure, OSError) and failure.errno:
        cause = os.strerror(failure.errno).lower()
    return ConnectFailed(f"Could not reach {endpoint}: {cause}.", advice.for_error(failure))
