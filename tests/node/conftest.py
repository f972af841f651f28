import pytest
import trio

from p2pgolf.net.discovery import dnssd
from p2pgolf.node import autoplay, finding, game
from tests.node.peers import Peers


@pytest.fixture
async def peers(nursery, tmp_path, monkeypatch):
    """Nodes in this process, linked by address over loopback, with the waits cut short."""

    async def unheard(*_):
        await trio.sleep_forever()

    monkeypatch.setattr(dnssd, "announce", unheard)
    monkeypatch.setattr(dnssd, "browse", unheard)
    monkeypatch.setattr(finding, "_KNOCK_SECONDS", 0.05)
    monkeypatch.setattr(game, "TICK_SECONDS", 0.1)
    for pause in ("TURN_PAUSE", "HOLDING_PAUSE", "SCORECARD_PAUSE"):
        monkeypatch.setattr(autoplay, pause, 0.001)
    return Peers(nursery, tmp_path)
