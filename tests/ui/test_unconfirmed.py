"""A game that was left before its result had reached everyone is over, not unfinished."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from p2pgolf.node.plans import Options
from p2pgolf.store.home import Home
from p2pgolf.store.journal import GameSummary, Journal
from p2pgolf.ui.lobby import Lobby
from p2pgolf.ui.screen.lobby import LobbyPage
from tests.cli.running import run
from tests.ui.screen.staging import picture

pytestmark = pytest.mark.slow


def save(home, game, ended):
    home.prepare()
    label = GameSummary(game.hex(), "Friday", ("Ann", "Bob"), 0, 9, hole=1, ended=ended)
    with closing(Journal.create(home.journal_path(home.new_id(game)), bytes(32), b"", label)):
        pass


def lobbies(home):
    page = LobbyPage(Lobby(Options(home=home.path)))
    page.lobby.read_saved_games()
    return str(picture(page)), run(typed="quit").stdout


def test_both_lobbies_tell_a_result_from_a_game():
    home = Home(Path(os.environ["P2PGOLF_HOME"]))
    save(home, b"1" * 32, ended=True)
    screen, plain = lobbies(home)
    assert "Confirm a result (1)" in screen
    assert "1 result" in plain and "unfinished" not in plain
    save(home, b"2" * 32, ended=False)
    screen, plain = lobbies(home)
    assert "Resume a game (2)" in screen
    assert "1 result" in plain and "1 unfinished game" in plain
