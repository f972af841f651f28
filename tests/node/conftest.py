from functools import partial

import pytest
import trio

from p2pgolf.net.discovery import dnssd
from p2pgolf.node import autoplay, finding, game, node
from tests.node.peers import Peers


@pytest.fixture
async def peers(nursery, tmp_path, monkeypatch):
    """Nodes in this process, linked by address over loopback, with the waits cut short."""

    async def unheard(*_):
        await trio.sleep_forever()

    monkeypatch.setattr(dnssd, "announce", unheard)
    monkeypatch.setattr(dnssd, "browse", unheard)
    waits = finding.SearchWaits(between_queries=0.05)
    monkeypatch.setattr(node, "await_reopening", partial(finding.await_reopening, waits=waits))
    monkeypatch.setattr(game, "TICK_SECONDS", 0.1)
    for pause in ("TURN_PAUSE", "HOLDING_PAUSE", "SCORECARD_PAUSE"):
        monkeypatch.setattr(autoplay, pause, 0.001)
    return Peers(nursery, tmp_path)
