"""Whole programs under --json."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.running import P2PGOLF, PATIENCE, SOLO, TAKE_ALL, Program, events_in, run, table_name

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "automation.md").read_text(encoding="utf-8")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and sh")


def test_the_manuals_sample_is_what_the_program_prints():
    command, *lines = re.search(r"(?s)```console\n\$ p2pgolf (solo .*?)\n```", MANUAL)[1].split(
        "\n"
    )
    typed = "".join(f"{line[2:]}\n" for line in lines if line.startswith("> "))
    done = run(*command.split(), typed=typed)
    printed, shown = events_in(done.stdout), [json.loads(at) for at in lines if at[0] == "{"]
    assert (done.returncode, printed[-1]["event"]) == (3, "paused")
    assert printed[1:3] == shown[1:3]
    # Bots may come to play better, so from their first move on only the keys are compared.
    keys = {event["event"]: list(event) for event in shown}
    assert all(list(event) == keys.get(event["event"], list(event)) for event in printed)
    assert {"ask", "flip", "draw", "take"} <= keys.keys()


def test_the_example_program_plays_at_a_real_table():
    example = ROOT / "scripts" / "example_bot.py"
    name = table_name()
    with Program("host", name, "--players", 2, "--holes", 1, "--auto", "--port", 0) as host:
        host.expect("table")
        said = subprocess.check_output([sys.executable, example, "join", name], timeout=PATIENCE)
        end = host.expect("end")
        assert host.wait() == 0
    assert said.decode().strip() == f"{'won' if 1 in end['winners'] else 'lost'} {end['totals']}"
    assert "ask" not in [event["event"] for event in host.events]


def test_each_bad_line_costs_an_error_and_is_asked_again():
    bad = [b"take 1", b"fly", b"\xff\xfe\x00", b"x" * 1_000_000, b"flip 1 1"]
    typed = b"\r\n\r\n".join([b"hint", *bad, *TAKE_ALL.upper().encode().splitlines()])
    done = run(*SOLO, "--json", typed=typed)
    kinds = [event["event"] for event in events_in(done.stdout)]
    assert kinds[2:15] == ["ask", "hint", *["error", "ask"] * len(bad), "flip"]
    assert (done.returncode, kinds[-1]) == (0, "end")


def test_questions_are_answered_as_events():
    output = run(*SOLO, "--json", typed="hint\nlook\nscores\nhelp\n").stdout
    hint, look, scores, usage = events_in(output)[3:7]
    assert hint["move"] in events_in(output, "ask")[0]["legal"]
    assert (look["grids"], look["stock"], look["turn"]) == ([[None] * 6] * 2, 39, None)
    assert scores == {"event": "scores", "scorecard": [], "totals": [0, 0]}
    assert "take SLOT" in usage["commands"]


def test_people_at_one_keyboard_are_asked_one_at_a_time():
    output = run(*SOLO, "--with", "Bo", "--json", typed="flip 1 2\nflip 3 4\n").stdout
    start = events_in(output, "start")[0]
    assert (start["protocol"], start["seats"], start["players"][1]) == (3, [0, 1], "Bo")
    assert [ask["seat"] for ask in events_in(output, "ask")] == [0, 1, 1]
    assert [flip["slots"] for flip in events_in(output, "flip")[:2]] == [[1, 2], [3, 4]]


def test_the_end_of_input_leaves_a_game_that_resumes():
    left = run(*SOLO, "--json", typed=TAKE_ALL[:16])
    assert (left.returncode, events_in(left.stdout)[-1]["event"]) == (3, "paused")
    resumed = run("resume", "--json", typed=TAKE_ALL[16:])
    before = [event for event in events_in(left.stdout)[:-1] if event["event"] != "ask"]
    assert (resumed.returncode, events_in(resumed.stdout)[: len(before)]) == (0, before)


@posix_only
def test_a_closed_stdin_is_the_end_of_input():
    command = ["sh", "-c", 'exec "$@" <&-', "sh", *P2PGOLF, *SOLO, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (3, "")
    assert events_in(done.stdout)[-1]["event"] == "paused"


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_the_table(name):
    with Program(*SOLO) as game:
        game.expect("ask")
        os.kill(game.process.pid, getattr(signal, name))
        game.expect("paused")
        assert game.wait() == 3


def test_a_program_is_asked_no_questions():
    name = table_name()
    options = ("--password", "par", "--players", 2, "--rule", "jokers", "--port", 0)
    with Program("host", name, *options) as host:
        address = host.address()
        listed = [t for t in events_in(run("tables", "--json").stdout) if t["name"] == name]
        assert [(t["locked"], t["rules"], t["started"]) for t in listed] == [
            (True, ["jokers"], False)
        ]
        refused = run("join", address, "--json")
        assert refused.returncode == 1
        assert "password" in events_in(refused.stdout, "error")[0]["message"]
        let_in = run("join", address, "--json", P2PGOLF_PASSWORD="par")
        assert events_in(let_in.stdout, "start")[0]["seat"] == 1
