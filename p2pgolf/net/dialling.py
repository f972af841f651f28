"""The dialler's half of a handshake: race every address, then go in at the one that answered."""

import os
import socket
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import trio

from p2pgolf.net import advice, limits
from p2pgolf.net.errors import Broken, NotListening, Refused, Unreachable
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
from p2pgolf.net.password import Exchange
from p2pgolf.net.places import Place, is_loopback, may_dial
from p2pgolf.net.stream import Stream
from p2pgolf.net.tls import dialling_context
from p2pgolf.wire.hello import Answer, Knock, Role, Spake, Welcome, Why, needs_password, transcript

# On a lossy network a fresh connection often overtakes one that is waiting to retransmit.
_TRIES = (0.0, 0.7, 1.5, 2.5)
_GRACE = 0.5  # after one address refuses, how long the others have to do better
_SOMEONE_ELSE = (Why.STRANGER, Why.NO_TABLE)


@dataclass(frozen=True)
class Call:
    """A connection on which the listener has proved its key, and we have not yet."""

    stream: Stream
    place: Place
    knock: Knock
    answer: Answer
    transcript: bytes


async def reach(
    us: Us,
    places: Iterable[Place],
    role: Role,
    keys: Collection[bytes] = (),
    game: bytes | None = None,
) -> Call:
    """The first of the places at which one of `keys` (or anyone) answers for `game` (or any)."""
    places = list(dict.fromkeys(places))
    allowed = [place for place in places if may_dial(place, us.interface)]
    if places and not allowed and is_loopback(us.interface):
        raise Unreachable(
            f"{places[0]} is out of reach from --interface {us.interface}.",
            "Leave out --interface and P2PGOLF_INTERFACE to play across the network.",
        )
    calls: list[Call] = []
    failures: dict[Place, Exception] = {}

    async def try_at(place: Place) -> None:
        async with trio.open_nursery() as tries:
            for delay in _TRIES:
                tries.start_soon(attempt, place, delay, tries.cancel_scope)

    async def attempt(place: Place, delay: float, tries: trio.CancelScope) -> None:
        await trio.sleep(delay)
        try:
            calls.append(await _call(us, place, role, keys, game))
            race.cancel()
        except trio.TooSlowError:
            pass  # silence says nothing of a later try, which may be half-way in
        except (OSError, Broken, Refused) as failure:
            failures[place] = failure
            tries.cancel()
            if _is_final(failure):
                race.deadline = min(race.deadline, trio.current_time() + _GRACE)

    try:
        with trio.move_on_after(limits.HANDSHAKE_TIME) as race:
            async with trio.open_nursery() as nursery:
                for place in allowed:
                    nursery.start_soon(try_at, place)
        if calls:
            return calls.pop(0)
    finally:
        for call in calls:
            call.stream.close()
    raise _explain(allowed, failures, anyone=not keys)


async def enter(us: Us, call: Call, password: str | None) -> Link:
    """Proves our key, and the password if there is one. Closes the call if that fails."""
    try:
        with trio.fail_after(limits.HANDSHAKE_TIME):
            await _prove(us, call, password)
    except BaseException as error:
        call.stream.close()
        if isinstance(error, Broken | trio.TooSlowError):
            raise Unreachable(f"{call.place} answered, then broke off.", "Try again.") from error
        raise
    answer = call.answer
    return Link(call.stream, answer.key, answer.run, call.place.port, call.knock.role, dialled=True)


async def _prove(us: Us, call: Call, password: str | None) -> None:
    stream, signed = call.stream, us.sign("dialler", call.transcript)
    if needs_password(call.knock, call.answer):
        if not password:
            raise Refused(Why.PASSWORD_WANTED)
        exchange = Exchange(password, call.transcript, dialling=True)
        await say(stream, signed, await exchange.start())
        ours, expected = await exchange.finish(await hear(stream, Spake))
        await say(stream, ours)
        await hear_confirmation(stream, expected)
    elif password and call.knock.role is not Role.PEER:
        raise Refused(Why.UNLOCKED)
    else:
        await say(stream, signed)
    await hear(stream, Welcome)


async def _call(
    us: Us, place: Place, role: Role, keys: Collection[bytes], game: bytes | None
) -> Call:
    stream = Stream(await _connect(place, us.interface), dialling_context())
    try:
        await stream.secure()
        certificate = stream.socket.getpeercert(binary_form=True) or b""
        wanted = next(iter(keys)) if len(keys) == 1 else None
        knock = Knock(role, us.identity.key, new_nonce(), us.run, us.port, game, wanted)
        await say(stream, GREETING, knock)
        await hear_greeting(stream)
        answer = await hear(stream, Answer)
        hello = transcript(certificate, knock, answer)
        await hear_signature(stream, answer.key, "listener", hello)
        if (keys and answer.key not in keys) or game not in (None, answer.game):
            raise Refused(Why.STRANGER)
    except BaseException as error:
        stream.close()
        if isinstance(error, Refused) and error.why is Why.SECOND_COPY:
            raise Broken("only a peer that has proved its key may send us away") from error
        raise
    return Call(stream, place, knock, answer, hello)


async def _connect(place: Place, interface: str | None) -> socket.socket:
    with trio.socket.socket() as sock, trio.fail_after(limits.CONNECT_TIME):
        if interface and is_loopback(interface) == is_loopback(place.address):
            await sock.bind((interface, 0))  # the other end will look for us where we came from
        await sock.connect(tuple(place))
        return socket.socket(fileno=sock.detach())


def _is_final(failure: Exception) -> bool:
    return isinstance(failure, Refused) and failure.why not in _SOMEONE_ELSE


def _explain(places: list[Place], failures: dict[Place, Exception], *, anyone: bool) -> Exception:
    """The failure that says most: a refusal, or else what became of the likeliest address."""
    refusals = [failure for failure in failures.values() if isinstance(failure, Refused)]
    for refusal in sorted(refusals, key=_is_final, reverse=True):
        if anyone or _is_final(refusal) or len(refusals) == len(places):
            return refusal
    if not places:
        return Unreachable("No address is known for that table.", advice.NO_MULTICAST)
    place = next(place for place in places if failures.get(place) not in refusals)
    failure = failures.get(place)
    if isinstance(failure, Broken):
        return Unreachable(
            f"Something answered at {place}, but not as a p2pgolf table.",
            "Check the address and port on the host's screen.",
        )
    if isinstance(failure, ConnectionRefusedError):
        return NotListening(
            f"Could not reach {place}: nothing is listening there.", advice.for_error(failure)
        )
    cause = "no answer"
    if isinstance(failure, OSError) and failure.errno:
        cause = os.strerror(failure.errno).lower()
    return Unreachable(f"Could not reach {place}: {cause}.", advice.for_error(failure))
