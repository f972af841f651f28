"""Who gets in, and what a false hello gets."""

import os
from dataclasses import replace
from datetime import datetime

import msgspec
import pytest
import trio

from p2pgolf.net import dialling, door, limits, tls
from p2pgolf.net.dialling import enter, reach
from p2pgolf.net.errors import Broken, Refused, Unreachable
from p2pgolf.net.events import Linked
from p2pgolf.net.finding import look
from p2pgolf.net.handshake import GREETING, Us, hear, say
from p2pgolf.net.listener import open_port, serve
from p2pgolf.net.places import LOOPBACK, Place
from p2pgolf.net.stream import Stream
from p2pgolf.net.tls import listening_context
from p2pgolf.wire.codec import encode
from p2pgolf.wire.hello import (
    Answer,
    Greeting,
    Knock,
    Refusal,
    Role,
    Why,
    transcript,
)
from tests.net.kit import (
    Relay,
    poster,
    reaches,
    refusal,
    say_nothing,
    seat,
    secured,
    serving,
    stranger,
)

pytestmark = pytest.mark.usefixtures("no_discovery")


@pytest.fixture
async def impostor(nursery):
    """Starts a TLS listener that then does what the test says."""

    def impostor(script):
        context, _ = listening_context()

        async def greet(sock):
            stream = Stream(sock, context)
            try:
                await stream.secure()
                await script(stream)
            except Broken:
                pass
            finally:
                stream.close()

        ports.append(open_port(LOOPBACK, 0))
        nursery.start_soon(serve, ports[-1], greet)
        return Place(*ports[-1].getsockname())

    ports = []
    return impostor


async def test_anyone_may_look_at_a_table_and_its_text_is_harmless(start):
    host = await start(password="secret")
    host.net.show(poster("\x1b[2JDen", players=("A\u202eB",)))
    found = await look([host.place], LOOPBACK)
    assert (found.poster.name, found.poster.players) == ("?[2JDen", ("A?B",))
    assert (found.key, found.locked) == (host.key, True)
    assert not host.events


@pytest.mark.parametrize(
    ("shown", "why"),
    [
        (None, Why.NO_TABLE),
        (poster(players=("Ann", "Bob"), seats=2), Why.FULL),
        (poster(players=tuple("ABCDEF")), Why.FULL),
        (poster(started=True), Why.STARTED),
    ],
)
async def test_a_guest_is_told_why_there_is_no_seat(start, shown, why):
    host, guest = await start(password="secret"), await start()
    if shown:
        host.net.show(shown)
    assert await refusal(guest.net.join([host.place], Role.GUEST)) is why


async def test_a_table_that_fills_during_the_handshake_refuses(host):
    us = stranger()
    call = await reach(us, [host.place], Role.GUEST)
    host.net.show(poster(players=("Ann", "Bob"), seats=2))
    assert await refusal(enter(us, call, None)) is Why.FULL


def test_the_first_frame_keeps_its_form_for_ever():
    assert encode(Greeting(7, "9.1.0")) == b"\x93\x20\x07\xa59.1.0"


async def test_another_version_is_refused_and_both_are_named(host, monkeypatch):
    monkeypatch.setattr(door, "GREETING", Greeting(7, "9.1.0"))
    with pytest.raises(Refused, match=r"version 7 \(p2pgolf 9.1.0\).* version 1 \(p2pgolf"):
        await look([host.place], LOOPBACK)


async def test_a_later_version_can_read_our_greeting_whatever_it_sends_next(host):
    stream = await secured(host.place)
    await stream.write(encode(Greeting(7, "9.1.0")), os.urandom(30_000))
    assert await hear(stream, Greeting) == GREETING
    assert await refusal(hear(stream, Answer)) is Why.VERSION
    stream.close()


async def test_only_a_seated_key_may_come_as_a_peer_and_only_as_that(start):
    ann, bob = await start(), await start()
    game = seat([ann, bob], introduce=False).game
    as_bob = Us(bob.identity, LOOPBACK)
    for us, role, wanted in [
        (stranger(), Role.PEER, game),
        (as_bob, Role.WATCHER, game),
        (as_bob, Role.PEER, bytes(32)),
        (Us(ann.identity, LOOPBACK), Role.PEER, game),
    ]:
        assert await refusal(reach(us, [ann.place], role, game=wanted)) is Why.STRANGER


async def test_a_claimed_key_needs_its_signature(start):
    ann, bob = await start(), await start()
    game = seat([ann, bob], introduce=False).game
    call = await reach(Us(bob.identity, LOOPBACK), [ann.place], Role.PEER, game=game)
    with pytest.raises(Unreachable):
        await enter(stranger(), call, None)
    assert not ann.events


async def test_a_signature_from_another_connection_is_no_use(host):
    us = stranger()
    first, second = [await reach(us, [host.place], Role.GUEST) for _ in range(2)]
    with pytest.raises(Unreachable):
        await enter(us, replace(second, transcript=first.transcript), None)
    first.stream.close()


async def test_a_listener_that_ignores_whom_we_want_is_not_believed(host, monkeypatch):
    monkeypatch.setattr(door.Door, "_check", lambda *_: None)
    for wanted in {"keys": [stranger().identity.key]}, {"game": bytes(32)}:
        assert await refusal(reach(stranger(), [host.place], Role.GUEST, **wanted)) is Why.STRANGER


async def test_a_man_in_the_middle_with_his_own_certificate_is_noticed(host, impostor):
    async def relay(near):
        far = await secured(host.place)
        await far.write(await near.read(4096), await near.read(4096))
        await near.write(*[await far.read(4096) for _ in range(3)])
        far.close()
        await near.linger()

    with pytest.raises(Unreachable, match="not as a p2pgolf table"):
        await look([impostor(relay)], LOOPBACK)


async def test_a_stranger_cannot_tell_us_that_our_seat_is_taken(impostor):
    async def send_away(stream):
        await say(stream, GREETING, Refusal(Why.SECOND_COPY))
        await stream.linger()

    with pytest.raises(Unreachable):
        await reach(stranger(), [impostor(send_away)], Role.PEER)


def test_the_transcript_binds_every_field():
    knock = Knock(Role.GUEST, b"k" * 32, b"n" * 32, b"r" * 32, 1, None, None)
    answer = Answer(b"K" * 32, b"N" * 32, b"R" * 32, None, False, None)
    other = {"role": Role.WATCHER, "port": 2, "locked": True, "poster": poster()}

    def variants(frame):
        for name in frame.__struct_fields__:
            yield msgspec.structs.replace(frame, **{name: other.get(name, bytes(32))})

    hellos = [transcript(b"one", knock, answer), transcript(b"two", knock, answer)]
    hellos += [transcript(b"one", changed, answer) for changed in variants(knock)]
    hellos += [transcript(b"one", knock, changed) for changed in variants(answer)]
    assert len(set(hellos)) == len(hellos) == 15


async def test_the_good_address_wins_however_the_others_fail(host, start, monkeypatch):
    """A container's address that hangs, one that refuses, and another table at a third."""
    monkeypatch.setattr(limits, "HANDSHAKE_TIME", 1000)
    other, guest = await start(), await start()
    other.net.show(poster("Another"))
    async with serving(say_nothing) as tarpit:
        places = [tarpit, Place(LOOPBACK, 1), other.place, host.place]
        with trio.fail_after(30):
            link = await guest.net.join(places, Role.GUEST, key=host.key)
    assert (link.key, link.place) == (host.key, host.place)
    assert not other.events


async def test_a_stuck_connection_is_overtaken_by_a_fresh_one(host):
    handlers = iter([say_nothing])
    async with serving(lambda stream: next(handlers, Relay(host.place))(stream)) as lossy:
        assert (await look([lossy], LOOPBACK)).key == host.key


async def test_a_connection_that_times_out_spares_a_later_one(host, monkeypatch):
    connect, second_began, first_failed = dialling._connect, trio.Event(), trio.Event()

    async def lost(*_):
        await second_began.wait()
        first_failed.set()
        raise trio.TooSlowError

    async def slow(*where):
        second_began.set()
        await first_failed.wait()
        return await connect(*where)

    tries = iter([lost])
    monkeypatch.setattr(dialling, "_connect", lambda *where: next(tries, slow)(*where))
    assert (await look([host.place], LOOPBACK)).key == host.key


async def test_one_table_at_two_addresses_gets_one_guest(host, start):
    guest = await start()
    async with serving(Relay(host.place)) as second:
        await guest.net.join([host.place, second], Role.GUEST)
        await reaches(guest, host)
    assert len(host.seen(Linked)) == 1


async def test_a_port_where_something_else_listens_is_named(monkeypatch):
    async def web_server(stream):
        await stream.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        await trio.sleep_forever()

    async with serving(web_server) as place:
        with pytest.raises(Unreachable, match="not as a p2pgolf table"):
            await look([place], LOOPBACK)
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1:1: nothing is listening"):
        await look([Place(LOOPBACK, 1)], LOOPBACK)


async def test_a_certificates_dates_are_not_read(start, monkeypatch):
    """To the dialler, a wrong clock is the same as a certificate that expired long ago."""
    monkeypatch.setattr(tls, "datetime", lambda year, *_, **__: datetime(1970 + year % 2, 1, 1))
    host = await start()
    host.net.show(poster())
    assert (await look([host.place], LOOPBACK)).key == host.key
