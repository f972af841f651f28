"""Whole games, with a Windows peer."""

import json

import pytest

from tests.program.copies import BRISK_HOLE
from tests.windows.wine import ON_WINDOWS, run

pytestmark = pytest.mark.slow


def test_a_solo_game_is_kept_and_verifies(copies):
    game = copies.start("Win", "solo", "--auto", "--level", "hard", "--holes", 1)
    end = copies.agree(game)
    verdict = run(*ON_WINDOWS, "verify", "--json", "--home", copies.folder / "Win")
    assert json.loads(verdict.stdout)["digest"] == end["digest"]


@pytest.mark.parametrize(("host", "guest"), [("Win", "Lin"), ("Lin", "Win")])
def test_a_locked_table_is_found_by_its_name_and_played(copies, host, guest):
    shared = ("--auto", "--password", "fore")
    hosting = copies.start(host, "host", copies.table, "--players", 2, "--holes", 1, *shared)
    hosting.expect("table")
    copies.agree(hosting, copies.start(guest, "join", copies.table, *shared))


def test_a_killed_seat_resumes_and_a_second_copy_is_refused(copies):
    lin, win = copies.seat(["Lin", "Win"], manual=["Lin"])
    game = win.expect("start")
    lin.send(*BRISK_HOLE[:2])
    win.expect("take")
    twin = copies.start("Win", "resume")
    assert (twin.wait(), "another copy" in twin.expect("error")["message"]) == (1, True)
    win.kill()
    win = copies.start("Win", "resume", "--auto")
    assert win.expect("start") == game
    lin.send(*BRISK_HOLE[2:])
    copies.agree(win, lin)
    assert list((copies.folder / "Win" / "journals").iterdir()) == []
