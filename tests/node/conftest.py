import pytest

from tests.node.peers import Peers


@pytest.fixture
async def peers(nursery, tmp_path):
    """Nodes in this process, linked by address over loopback, with the waits cut short."""
    return Peers(nursery, tmp_path)
