r"""A home that a release wrote must open in every later one. Add samples; never remake these.

`home-1-mid-ballot` and `home-1-frozen` hold the journals of three peers of the first release,
stopped while Cy resigns: when one has accepted the change, and when Ann knows it to be chosen.
`home-2` is that of a host whose guest left after the first hole, and who quit in the second.
`home-1` was made like this:

S="p2pgolf solo --json --name Ann --home tests/samples/home-1"
$S --holes 1 --auto
printf 'flip 1 2\ndraw\nplace 3\ndraw\n' | $S --holes 2 --seed 1
"""

import shutil
import socket
from pathlib import Path

import pytest

from p2pgolf.node.events import CaughtUp
from p2pgolf.node.plans import Resume
from p2pgolf.rules.events import Dealt, Placed, Scored, Withdrew
from p2pgolf.session.events import Ended, SeatsChanged
from p2pgolf.store.home import Home

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def home(tmp_path):
    return Home(shutil.copytree(SAMPLES / "home-1", tmp_path / "sample"))


def test_the_history_is_read(home):
    [game] = home.history()
    assert (game.players, game.result) == (("Ann", "Birdie"), "complete")
    assert game.record.is_file() and home.settings().played


async def test_the_unfinished_game_resumes_with_the_drawn_card_in_hand(peers, home):
    ann = peers.start("Ann", Resume(), home=home.path, auto=True)
    assert (await ann.expect(Placed, seat=0)).slot == 3
    await ann.expect(CaughtUp)
    assert str(ann.view.held) == "AC"
    assert await ann.exit() == 0
    assert len(ann.all(Scored)) == 2 and ann.all(Ended)


@pytest.mark.parametrize("moment", ["mid-ballot", "frozen"])
async def test_a_game_paused_in_the_middle_of_a_resignation_is_finished(peers, tmp_path, moment):
    homes = shutil.copytree(SAMPLES / f"home-1-{moment}", tmp_path / "sample")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    ann = peers.start("Ann", Resume(), home=homes / "Ann", auto=True, port=port)
    await ann.expect(Dealt)
    plan = Resume(at=(f"127.0.0.1:{port}",))
    ben, _ = (peers.start(name, plan, home=homes / name, auto=True) for name in ("Ben", "Cy"))
    for peer in ann, ben:
        await peer.expect(Withdrew, seat=2, reason="resigned")
    assert (await ann.expect(Ended)).digest == (await ben.expect(Ended)).digest


async def test_a_game_of_version_2_resumes_in_its_second_leg(peers, tmp_path):
    home = shutil.copytree(SAMPLES / "home-2", tmp_path / "sample")
    ann = peers.start("Ann", Resume(), home=home, auto=True, protocol=2)
    assert (await ann.expect(SeatsChanged)).holders == ("person", "bot")
    assert (await ann.expect(CaughtUp)) and ann.view.hole == 2
    assert await ann.exit() == 0
    assert len(ann.all(Scored)) == 2 and ann.all(Ended)
