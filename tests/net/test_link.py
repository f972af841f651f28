import socket

import pytest
import trio

from p2pgolf.net.events import Received, Unlinked
from p2pgolf.wire.codec import MAX_FRAME
from p2pgolf.wire.hello import Role
from tests.net.kit import Relay, reaches, serving, until, with_limits


@pytest.fixture
async def guest(host, start):
    guest = await start()
    guest.link = await guest.net.join([host.endpoint], Role.GUEST)
    return guest


async def test_frames_of_every_size_arrive_whole_and_in_order(host, guest):
    frames = [bytes([n]) * size for n, size in enumerate([1, 16380, 16384, MAX_FRAME, 2] * 8)]
    for frame in frames:
        guest.link.send(frame)
    await until(lambda: host.frames == frames)


async def test_frames_queued_together_are_handed_over_together(host, guest):
    frames = [b"frame %d" % n for n in range(13)]
    for frame in frames:
        guest.link.send(frame)
    (received,) = await until(lambda: host.seen(Received))
    assert received.frames == frames


async def test_small_frames_are_not_held_back(host, guest):
    for link in guest.link, host.net.links[guest.key]:
        assert link._stream.tcp.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_too_long_a_frame_closes_its_link_alone(host, guest, start):
    other = await start()
    await other.net.join([host.endpoint], Role.GUEST)
    guest.link.send(bytes(MAX_FRAME + 1))
    await until(lambda: guest.seen(Unlinked))
    assert not host.frames
    await reaches(other, host)


@with_limits(linger=20)
async def test_last_frames_leave_before_we_hang_up(host, guest):
    frames = [bytes([n]) * MAX_FRAME for n in range(15)]
    for frame in frames:
        guest.link.send(frame)
        host.net.send(guest.key, frame)
    await guest.net.close()
    await guest.stop()
    await until(lambda: host.seen(Unlinked))
    assert host.frames == frames


@with_limits(tick=0.02, ticks_of_silence=10_000)
async def test_a_peer_that_stops_reading_is_cut_and_holds_nobody_up(start, host, limits):
    deaf, other = await start(), await start()
    await deaf.net.join([host.endpoint], Role.GUEST)
    await other.net.join([host.endpoint], Role.GUEST)
    deaf.reading = trio.Event()
    link = host.net.links[deaf.key]

    def flood():
        for _ in range(20):
            link.send(bytes(MAX_FRAME))
        assert link._backlog <= limits.backlog + 4
        return link.closed

    await until(flood)
    await reaches(host, other)


async def test_pings_keep_an_idle_link_up_and_are_not_handed_over(host, guest, limits):
    links = [guest.link, host.net.links[guest.key]]
    for _ in range(limits.ticks_of_silence):
        for link in links * limits.ticks_to_ping:
            link.tick()
        await until(lambda: all(link._silent == 0 for link in links))
    assert not any(link.closed for link in links)
    assert not host.frames


async def test_a_busy_link_is_not_pinged(guest):
    for _ in range(3):
        guest.link.send(b"note")
        guest.link.tick()
    assert guest.link._queue == [b"note"] * 3


async def test_our_own_slowness_is_not_taken_for_the_peers_silence(host, guest, limits):
    await reaches(guest, host)
    host.reading = trio.Event()
    await reaches(guest, host)
    link = host.net.links[guest.key]
    for _ in range(limits.ticks_of_silence + 1):
        link.tick()
    assert not link.closed


@with_limits(probe_time=0.2)
async def test_a_dead_peers_last_bytes_are_not_taken_for_an_answer(host, guest):
    await reaches(guest, host)
    link, host.reading = host.net.links[guest.key], trio.Event()
    await reaches(guest, host)
    guest.link.send(b"last words")
    await until(lambda: not guest.link._backlog)
    await guest.stop()
    stalled, host.reading = host.reading, trio.Event()
    stalled.set()
    assert not await link.answers()


@with_limits(watcher_bytes_a_second=1)
async def test_a_watcher_cannot_flood_us(host, start):
    watcher = await start(listen=False)
    link = await watcher.net.join([host.endpoint], Role.WATCHER)
    for _ in range(20):
        link.send(bytes(MAX_FRAME))
    await until(lambda: host.frames)
    await reaches(host, watcher)
    assert len(host.frames) == 1


async def test_nothing_crosses_the_wire_in_the_clear(host, start):
    guest, cable = await start(), Relay(host.endpoint)
    async with serving(cable) as endpoint:
        link = await guest.net.join([endpoint], Role.GUEST)
        link.send(b"the ace of spades")
        await until(lambda: host.frames)
        assert link._stream.tls.version() == "TLSv1.3"
    assert not any(text in cable.carried for text in (b"spades", b"Kitchen", guest.key))
