"""`scripts/cheat` against real copies of the program, on loopback."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from scripts.tools.cheats.catalogue import CHEATS, LEG_CHEATS
from tests.program.copies import TIMEOUT, Copies

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]


def cheat(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "scripts.tools.cheats", *arguments],
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT,
        check=False,
    )


@pytest.fixture
def copies(tmp_path):
    with closing(Copies(tmp_path)) as copies:
        yield copies


def test_two_real_peers_catch_a_two_faced_one(copies, tmp_path):
    ann = copies.start("Ann", "host", copies.table, "--players", 3, "--holes", 1, "--auto")
    ben = copies.start("Ben", "join", ann.address(), "--auto")
    ben.expect("lobby")
    mallory = cheat("two-faced", ann.address(), "--port", "0")

    for copy in ann, ben:
        copy.expect("cheat", can_continue=True)
        copy.send("quit")
    assert (ann.wait(), ben.wait(), mallory.returncode) == (1, 1, 1)
    assert CHEATS["two-faced"].does in mallory.stdout
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["mallory"]
    for copy in ann, ben:
        (named,) = copy.all("cheat")
        assert (named["seat"], copy.all("start")[0]["players"][2]) == (2, "Mallory")
        status, verdict = copies.verify(named["record"])
        assert (status, verdict["status"], verdict["seat"]) == (1, "cheat", 2)
        assert verdict["reason"] == named["reason"]


def test_a_real_game_goes_on_after_a_forged_withdrawal(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 2, "--holes", 1, "--auto")
    ann.address()
    mallory = cheat("forged-withdrawal", copies.table, "--port", "0")

    assert mallory.returncode == 0, mallory
    assert CHEATS["forged-withdrawal"].does in mallory.stdout
    assert None not in copies.agree(ann)["totals"]


def test_without_a_name_the_cheats_are_listed():
    done = cheat()
    listed = [line.split()[0] for line in done.stdout.splitlines() if line.startswith("  ")]
    assert (done.returncode, sorted(listed)) == (0, sorted(CHEATS | LEG_CHEATS))


def test_an_unknown_cheat_is_bad_usage():
    done = cheat("mulligan")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no cheat 'mulligan'" in done.stderr


def test_a_cheat_that_comes_late_is_told_why_it_cannot_play(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 2, "--bots", 1)
    address = ann.address()
    ann.expect("deal")
    mallory = cheat("false-share", address, "--port", "0")
    assert mallory.returncode == 1 and "needs a seat from the start" in mallory.stderr
