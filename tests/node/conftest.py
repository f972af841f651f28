import pytest

from scripts.tools.simulator.stand_in import stand_in_deck
from tests.node.peers import Peers


@pytest.fixture
def deck():
    """The stand-in deck. A file whose tests need the real one has a `deck` that does nothing."""
    with stand_in_deck():
        yield


@pytest.fixture
async def peers(nursery, tmp_path, deck):
    """Nodes in this process, linked by address over loopback, with the waits cut short."""
    return Peers(nursery, tmp_path)
