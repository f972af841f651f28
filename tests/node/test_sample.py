r"""A home written by version 1 must open in every later one. Add samples; never remake this one.

S="p2pgolf solo --json --name Ann --home tests/samples/home-1"
$S --holes 1 --auto
printf 'flip 1 2\ndraw\nplace 3\ndraw\n' | $S --holes 2 --seed 1
"""

import shutil
from pathlib import Path

import pytest

from p2pgolf.node.events import CaughtUp
from p2pgolf.node.plans import Resume
from p2pgolf.rules.events import Placed, Scored
from p2pgolf.session.events import Ended
from p2pgolf.store.home import Home


@pytest.fixture
def home(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "home-1"
    return Home(shutil.copytree(sample, tmp_path / "sample"))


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
