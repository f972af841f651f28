"""Real processes that die, leave, or run out of disk."""

import shutil
import signal
import sys
from contextlib import closing

import pytest

from p2pgolf.crypto.keys import Identity
from p2pgolf.store.home import Home
from p2pgolf.store.journal import Journal
from tests.program.copies import BRISK_HOLE, PROGRAM

pytestmark = pytest.mark.slow


def test_a_seat_killed_again_and_again_resumes_each_time(copies):
    ann, bo = copies.seat(["Ann", "Bo"], holes=2, manual=["Ann"])
    game = bo.expect("start")
    bo.kill()  # the first deck is being made
    for moment, moves in [("deal", []), ("take", BRISK_HOLE[:2]), ("score", BRISK_HOLE[2:])]:
        bo = copies.start("Bo", "resume", "--auto")
        assert bo.expect("start") == game
        ann.send(*moves)
        bo.expect(moment)
        bo.kill()
    ann.kill()
    ann, bo = (copies.start(name, "resume", "--auto") for name in ("Ann", "Bo"))
    copies.agree(ann, bo)
    assert len(bo.all("score")) == 2


def test_peers_that_all_come_back_elsewhere_find_each_other(copies):
    pair = copies.seat(["Ann", "Bo"], manual=["Ann"])
    pair[0].expect("ask")
    for copy in pair:
        copy.kill()
    for name in ("Ann", "Bo"):  # each takes a new port, and knows only a dead one for the other
        home = Home(copies.folder / name)
        with closing(Journal.open(home.journal_path(home.unfinished()[0].id))[0]) as journal:
            known = journal.addresses()
            del known[Identity(journal.secret).key]
            journal.save_addresses(known)
    copies.agree(*(copies.start(name, "resume", "--auto") for name in ("Ann", "Bo")))


def test_a_second_copy_on_a_seat_is_refused(copies):
    ann, bo = copies.seat(["Ann", "Bo"], manual=["Ann"])
    ann.expect("ask")
    twin = copies.start("Ann", "resume")
    assert twin.wait() == 1
    assert "another copy" in twin.expect("error")["message"]
    ann.send(*BRISK_HOLE)
    copies.agree(ann, bo)


def test_the_others_play_on_when_a_seat_resigns(copies):
    ann, bo, cy = copies.seat(["Ann", "Bo", "Cy"], manual=["Bo"])
    bo.send("flip 1 2", "draw", "resign")
    assert bo.wait() == 0
    end = copies.agree(ann, cy)
    assert end["totals"][1] is None
    assert bo.events[-1]["event"] == "withdrawn"
    for copy in (ann, bo, cy):
        assert copy.all("withdrawn") == [{"event": "withdrawn", "seat": 1, "reason": "resigned"}]


def test_a_dead_host_is_dropped_and_told_so_when_it_returns(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 3, "--holes", 1)
    bo = copies.start("Bo", "join", ann.address(), "--patience", 4)
    bo.expect("lobby")
    cy = copies.start("Cy", "join", ann.address(), "--patience", 4, "--auto")
    ann.expect("ask")
    ann.kill()
    bo.expect("waiting", seats=[0])
    while not bo.all("overdue") or bo.all("overdue")[-1]["seats"] != [0]:
        bo.expect("overdue")
    bo.send("drop Ann")
    bo.expect("stand-in", seat=0, reason="no answer", penalty=10)
    bo.expect("seats", holders=["bot", "person", "person"])
    ann = copies.start("Ann", "resume")
    ann.expect("stand-in", seat=0, reason="no answer")
    bo.expect("knock", name="Ann")
    bo.send(*BRISK_HOLE)
    assert None not in copies.agree(bo, cy)["totals"]
    assert bo.all("score")[0]["penalties"] == [10, 0, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_stops_that_peer_and_loses_nothing(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 2, "--holes", 1, "--auto")
    small_disk = ["sh", "-c", 'ulimit -f 400 && exec "$@"', "sh"]
    bo = copies.start("Bo", "join", ann.address(), "--auto", prefix=small_disk)
    assert bo.wait() == 3
    assert "disk is full" in bo.expect("error")["message"]
    copies.agree(ann, copies.start("Bo", "resume", "--auto"))


def test_copies_share_one_home_and_resume_by_name(copies):
    home = ("--home", copies.folder / "shared")
    pair = copies.seat(["Ann", "Bo"], *home, manual=["Ann", "Bo"])
    for copy in pair:
        copy.expect("ask")
    for copy in pair:
        copy.process.stdin.close()
        assert copy.wait() == 3
    pair = [copies.start(name, "resume", *home, "--auto") for name in ("Ann", "Bo")]
    copies.agree(*pair)
    assert [copy.all("start")[0]["seat"] for copy in pair] == [0, 1]
    assert not list((copies.folder / "shared" / "journals").iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a process that can be stopped")
def test_a_lid_that_opens_after_a_copy_has_played_on_signs_nothing_twice(copies):
    ann, bo = copies.seat(["Ann", "Bo"], manual=["Ann", "Bo"])
    for copy in (ann, bo):
        copy.send("flip 1 2")
    bo.expect("flip")
    bo.expect("ask")
    bo.process.send_signal(signal.SIGSTOP)
    ann.expect("waiting", seats=[1])
    shutil.copytree(copies.folder / "Bo", copies.folder / "Copy")
    twin = copies.start("Copy", "resume")
    twin.send("take 3", "quit")
    ann.expect("take", seat=1, slot=3)
    assert twin.wait() == 3
    bo.send("take 6")
    bo.process.send_signal(signal.SIGCONT)
    bo.expect("take", seat=1, slot=3)
    for copy in (ann, bo):
        copy.process.terminate()
        assert copy.wait() == 3 and not copy.all("cheat")


def test_resume_keeps_the_options_that_are_not_typed_again(copies, tmp_path):
    """The variable and the login name are only defaults, so what the game kept wins over them."""
    kept = "--interface", "127.0.0.2", "--with", "Al", "--record", "game.golf"
    ann = copies.start("Ann", "host", "--players", 2, "--holes", 1, *kept, cwd=tmp_path)
    ann.expect("ask")
    ann.kill()

    ann = copies.run(
        [*PROGRAM, "resume", "--json", "--auto", "--port", 0, "--home", tmp_path / "Ann"]
    )
    ann.send("again")
    assert ann.expect("end")["record"] == str(tmp_path / "game.golf")
    assert ann.expect("table")["addresses"] == ["127.0.0.2"]
    assert ann.expect("lobby")["players"] == ["Ann", "Al"]
