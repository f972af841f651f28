"""What the commands say when the home, or a file that they would write, is not as it should be."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from p2pgolf.bots import LEVELS
from p2pgolf.node.plans import Resume
from p2pgolf.node.saved import choose_saved, saved_table
from p2pgolf.store.files import DamagedFile, StoreError, check_output
from p2pgolf.store.home import Home
from p2pgolf.store.journal import Journal
from scripts.tools.simulator.room import Room
from tests.audit import records
from tests.cli.running import SOLO, run
from tests.store.saving import save_seat

SAMPLES = Path(__file__).parents[1] / "samples"


def test_a_released_home_gets_its_history_back_without_its_index(p2pgolf, tmp_path):
    home = shutil.copytree(SAMPLES / "home-1", tmp_path / "sample")
    before = json.loads(p2pgolf("history", "--home", home, "--json")[1])
    (home / "home.db").write_bytes(b"junk" * 500)
    status, _, err = p2pgolf("history", "--home", home)
    assert (status, "Move it away" in err) == (2, True)
    (home / "home.db").unlink()
    _, out, err = p2pgolf("history", "--home", home, "--json", "--name", "Ann")
    after = json.loads(out)
    del before["past"][0]["when"], after["past"][0]["when"]
    assert (after, "Rebuilding" in err) == (before, True)
    assert p2pgolf("verify", 1, "--home", home)[::2] == (0, "")


def test_an_abandoned_game_that_lost_its_row_asks_who_we_were(p2pgolf, monkeypatch):
    monkeypatch.setenv("LOGNAME", "nobody")
    (home := Home()).prepare()
    save_seat(home, records.unfinished(), 0)
    assert p2pgolf("abandon", "--json")[0] == 0
    (home.path / "home.db").unlink()
    _, out, err = p2pgolf("history")
    assert out == "To find your seat in past games, run p2pgolf history --name NAME.\n"
    assert "They were played by Ann" in err
    assert "history --name NAME" in p2pgolf("verify")[2]
    _, out, err = p2pgolf("history", "--name", "Ann")
    assert ("1 abandoned" in out, err) == (True, "")


@pytest.fixture
def nowhere_to_live(monkeypatch, tmp_path):
    pwd = pytest.importorskip("pwd")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    for name in ("HOME", "P2PGOLF_HOME", "XDG_DATA_HOME", "LOGNAME", "USER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["history", "solo", "abandon", "verify", "solo --home ~/golf"])
def test_with_no_home_folder_a_command_asks_for_one(p2pgolf, nowhere_to_live, tmp_path, command):
    status, _, err = p2pgolf(*command.split())
    assert (status, "--home or P2PGOLF_HOME" in err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_named_record_needs_no_home(p2pgolf, nowhere_to_live, tmp_path):
    assert p2pgolf("verify", records.saved(records.against_a_bot(), tmp_path / "it.golf"))[0] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports these as missing")
@pytest.mark.parametrize("command", ["history", "verify", "fairness", "abandon"])
@pytest.mark.parametrize("spoil", [Path.touch, lambda path: os.symlink(path, path)])
def test_a_home_that_cannot_be_read_is_not_called_empty(p2pgolf, command, spoil):
    spoil(Home().path)
    status, out, err = p2pgolf(command)
    assert (status, out, f"Cannot read {Home().path}" in err) == (2, "", True)


def test_a_flipped_bit_in_a_label_is_called_damage_or_put_right():
    home = Home()
    home.prepare()
    path = save_seat(home, Room(links=[], version=1), 1)  # Later ones wait for the replay.
    with closing(Journal.open(path)[0]) as journal:
        whole = journal.summary
    text, damaged = json.dumps(asdict(whole)).encode(), 0
    for at in range(len(text)):
        flipped = text[:at] + bytes([text[at] ^ 1 << at % 8]) + text[at + 1 :]
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("UPDATE seat SET label = CAST(? AS TEXT)", (flipped,))
        try:
            assert "against" in str(choose_saved(home, Resume(), "Ben"))
            with closing(Journal.open(path)[0]) as journal:
                saved_table(journal)
        except DamagedFile:
            damaged += 1
        else:
            label = journal.summary
            assert (label.game, label.players, label.seat) == (whole.game, whole.players, 1)
            assert label.level in LEVELS
    assert 0 < damaged < len(text)


def test_a_label_with_a_value_of_the_wrong_type_is_damage(p2pgolf):
    home = Home()
    home.prepare()
    with closing(sqlite3.connect(save_seat(home, Room(links=[]), 0))) as db, db:
        db.execute("UPDATE seat SET label = json_set(label, '$.code', 7)")
    status, _, err = p2pgolf("abandon")
    assert (status, "is damaged" in err) == (2, True)


@pytest.fixture
def essay(tmp_path):
    (tmp_path / "essay.txt").write_text("My essay")
    return tmp_path / "essay.txt"


@pytest.mark.slow
@pytest.mark.parametrize("at_a_terminal", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        "solo --plain --record",
        "solo --json --record",
        "fairness --simulate 1 --plot",
        "review --html",
    ],
)
def test_a_file_with_another_suffix_is_left_as_it_is(
    p2pgolf, answers, essay, command, at_a_terminal
):
    if at_a_terminal:
        answers("y")
        status, _, err = p2pgolf(*command.split(), essay)
    else:
        done = run(*command.split(), essay, typed="y\n")
        status, err = done.returncode, done.stderr
    assert (status, essay.read_text(), Home().unfinished()) == (2, "My essay", [])
    assert f"is left as it is. Give {command.split()[-1]} a new name" in err


def test_a_new_file_an_empty_one_and_one_with_the_suffix_may_be_written(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "old.SVG").write_text("anything")
    for name in ("new", "empty", "old.SVG"):
        check_output(tmp_path / name, "--plot", ".svg")
    with pytest.raises(StoreError, match=r"ends in \.golf"):
        check_output(tmp_path / "old.SVG", "--record", ".golf")


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_has_the_suffix_of_the_file_that_would_be_replaced(essay):
    essay.with_suffix(".svg").symlink_to(essay)
    with pytest.raises(StoreError, match="left as it is"):
        check_output(essay.with_suffix(".svg"), "--plot", ".svg")


@pytest.mark.slow
def test_a_file_with_the_suffix_is_replaced_unasked(essay):
    old = essay.rename(essay.with_suffix(".golf"))
    assert run(*SOLO, "--auto", "--record", old).returncode == 0
    assert old.read_bytes().startswith(b"\x89p2pgolf")
