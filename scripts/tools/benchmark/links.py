"""Measures what links cost in CPU, and what a flood of junk costs a host. Linux, loopback only."""

import sys

if sys.platform == "win32":
    sys.exit("This needs Linux.")

import json
import os
import re
import resource
import subprocess
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import process_time

import click
import trio

from p2pgolf.crypto.keys import Identity
from p2pgolf.net.adapters import LOOPBACK
from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.errors import NetError
from p2pgolf.net.events import NetEvent, Received
from p2pgolf.net.links.dial import authenticate, connect
from p2pgolf.net.links.handshake import LocalEnd
from p2pgolf.net.links.port import Port
from p2pgolf.net.links.stream import dialling_context
from p2pgolf.net.network import Network
from p2pgolf.wire.hello import Role, TableSummary
from p2pgolf.wire.table import NEWEST_VERSION

FRAME = bytes(250)
TRIPS = 5000
IDLE_SECONDS = 10
FLOOD_SECONDS = 20
HELD_OPEN = 800
PASSWORD = "fore"


async def measure_links() -> None:
    """One host with five guests, all in this process."""
    send, events = trio.open_memory_channel[NetEvent](64)

    async def next_frame() -> Received:
        while not isinstance(event := await events.receive(), Received):
            pass
        return event

    async with trio.open_nursery() as nursery:
        ports = [Port(LOOPBACK, 0) for _ in range(6)]
        nets = [Network(Identity(os.urandom(32)), send.send, LOOPBACK, port) for port in ports]
        for port, net in zip(ports, nets, strict=True):
            await nursery.start(port.run)
            await nursery.start(net.run)
        host, *guests = nets
        host.advertise(TableSummary("Benchmark", 1, (), (), None, False, NEWEST_VERSION, ()))
        links = [await guest.join(host.endpoints, Role.GUEST) for guest in guests]
        await trio.sleep(2)

        start = process_time()
        links[0].send(FRAME)
        for _ in range(TRIPS):
            (await next_frame()).link.send(FRAME)
        await next_frame()
        print(
            f"one frame, sent and received: {(process_time() - start) / TRIPS * 1e6:.0f} us of CPU"
        )

        start = process_time()
        for _ in range(IDLE_SECONDS):
            for link in links:
                link.send(FRAME)
                await next_frame()
                await trio.sleep(1 / len(links))
        share = (process_time() - start) / IDLE_SECONDS
        print(f"five links, each with a frame a second: {share:.2%} of a core")
        nursery.cancel_scope.cancel()


async def flood(endpoint: Endpoint, password: str) -> tuple[int, int, int]:
    """Gives the junk connections made, and the honest watchers let in and tried meanwhile."""
    held: deque[trio.SocketStream] = deque()
    junk = admitted = tried = 0

    async def pester(kind: int) -> None:
        nonlocal junk
        while True:
            with suppress(OSError, trio.BrokenResourceError), trio.move_on_after(2):
                held.append(stream := await trio.open_tcp_stream(*endpoint))
                junk += 1
                if kind == 1:
                    await stream.send_all(os.urandom(100_000))
                elif kind == 2:  # gets through TLS, then stops in the middle of a frame
                    await trio.SSLStream(stream, dialling_context()).send_all(b"\0\0\x10\0" * 1000)
            while len(held) > HELD_OPEN:
                held.popleft().socket.close()

    async with trio.open_nursery() as nursery:
        for kind in range(3):
            nursery.start_soon(pester, kind)
        end = trio.current_time() + FLOOD_SECONDS
        while trio.current_time() < end:
            local = LocalEnd(Identity(os.urandom(32)), LOOPBACK)
            tried = tried + 1
            with suppress(NetError):
                (
                    await authenticate(
                        local, await connect(local, [endpoint], Role.WATCHER), password
                    )
                ).release()
                admitted += 1
            await trio.sleep(0.5)
        nursery.cancel_scope.cancel()
    return junk, admitted, tried


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def measure_flood() -> None:
    """A locked `p2pgolf host`, against idle connections, random bytes and half-sent hellos."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-c", "from p2pgolf.cli import main; main()", "host", "--json"]
        command += ["--interface", LOOPBACK, "--port", "0", "--home", home, "--password", PASSWORD]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
            assert host.stdout
            try:
                endpoint = Endpoint(LOOPBACK, json.loads(host.stdout.readline())["port"])
                trio.run(trio.sleep, 2)
                before = peak_megabytes(host.pid)
                junk, admitted, tried = trio.run(flood, endpoint, PASSWORD)
                after = peak_megabytes(host.pid)
            finally:
                host.kill()
    print(f"{junk} junk connections in {FLOOD_SECONDS} s: peak {before:.0f} -> {after:.0f} MB")
    print(f"watchers let in meanwhile, from the same address: {admitted} of {tried}")


@click.command(help=__doc__)
def main() -> None:
    trio.run(measure_links)
    measure_flood()
