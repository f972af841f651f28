import pytest
import trio

from p2pgolf.net.discovery import dnssd
from tests.net.kit import End, summary


@pytest.fixture
async def start(nursery):
    async def start(**options):
        end = End(**options)
        await nursery.start(end.run)
        return end

    return start


@pytest.fixture
def no_discovery(monkeypatch):
    """For tests of links alone, so that no peer is found by another way than the one tested."""
    monkeypatch.setattr(dnssd, "announce", lambda *_: trio.sleep_forever())
    monkeypatch.setattr(dnssd, "browse", lambda *_: trio.sleep_forever())


@pytest.fixture
async def host(start):
    host = await start()
    host.net.advertise(summary())
    return host
