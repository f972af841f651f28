import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from p2pgolf import __version__, bots
from p2pgolf.cli import options, score
from p2pgolf.cli.app import COMMANDS
from tests.cli.running import P2PGOLF

GRID = ["AS", "2H", "KD", "10C", "2S", "QD"]
MANUAL = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def test_version(p2pgolf):
    assert p2pgolf("--version") == (0, f"p2pgolf {__version__}\n", "")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_help_and_the_manual(p2pgolf, command):
    assert f"  {command} " in p2pgolf("--help")[1]
    status, usage, _ = p2pgolf("help", command)
    assert (status, usage.split()[:3]) == (0, ["Usage:", "p2pgolf", command])
    assert f"`{command}" in MANUAL
    assert [flag for flag in re.findall(r"(?m)^  (--[a-z-]+)", usage) if flag not in MANUAL] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hots", "Did you mean host?"),
        ("solo --wat", "--wat"),
        ("solo extra", "extra"),
        ("solo --holes 19", "1 to 18"),
        ("solo --holes nine", "nine"),
        ("solo --bots 0", "1 to 5"),
        ("solo --level expert", "easy"),
        ("solo --rule mulligan", "out-penalty"),
        ("solo --patience nan", "positive"),
        ("solo --patience 0", "positive"),
        ("solo --name=", "blank"),
        ("host --players 7", "2 to 6"),
        ("host --port 65536", "0 to 65535"),
        ("tables --wait -1", "positive"),
        ("score AS", "six cards, not 1"),
        ("score AS 2H KD 10C 2S \x1b[2J", "is not a card"),
        ("score AS 2H KD 10C 2S JOKER", "--rule jokers"),
        ("replay", "No game has ended"),
        ("replay 7", "no game 7"),
        ("replay missing.golf", "missing.golf"),
    ],
)
def test_bad_usage_is_two_lines_of_advice_and_an_error_event(p2pgolf, arguments, cause):
    status, out, err = p2pgolf(*arguments.split())
    assert (status, out) == (2, "")
    assert cause in err and len(err.splitlines()) <= 2 and "\x1b" not in err
    status, out, _ = p2pgolf(*arguments.split(), "--json")
    assert (status, json.loads(out)["event"]) == (2, "error")
    assert cause in json.loads(out)["message"]


def test_the_lobby_is_not_for_programs(p2pgolf):
    status, out, _ = p2pgolf("--json")
    assert (status, "needs a command" in json.loads(out)["message"]) == (2, True)


def test_a_bug_is_reported_without_a_traceback(p2pgolf, monkeypatch):
    monkeypatch.setattr(score, "explain_grid", lambda *_: 1 / 0)
    status, _, err = p2pgolf("score", *GRID)
    assert (status, len(err.splitlines()), "ZeroDivisionError" in err) == (3, 2, True)


def test_options_may_come_before_the_command_and_shared_ones_suit_any(p2pgolf):
    status, out, _ = p2pgolf("--json", "--name", "solo", "score", *GRID, "--interface", "::1")
    assert (status, json.loads(out)) == (0, {"columns": [11, 0, 10], "score": 21})


@pytest.mark.parametrize(
    ("arguments", "points"),
    [
        (GRID, 21),
        (["as,2h,kd 10c,2s,qd"], 21),
        ([*GRID, "--rule", "keep-negative-pairs"], 17),
        (["JOKER", "2H", "KD", "KC", "KS", "KH", "--rule", "jokers,twos-plus"], 0),
    ],
)
def test_score_prints_the_number_last(p2pgolf, arguments, points):
    status, out, err = p2pgolf("score", *arguments)
    assert (status, out.splitlines()[-1], err) == (0, str(points), "")


def test_score_points_out_a_card_that_one_deck_has_only_once(p2pgolf):
    assert "AS" in p2pgolf("score", "AS", *GRID[:5])[2]
    assert p2pgolf("score", "AS", *GRID[:5], "--rule", "two-decks")[2] == ""


def test_rules_follow_the_house_rules(p2pgolf):
    usual, house = (
        " ".join(p2pgolf("rules", *more)[1].split())
        for more in ([], ["--rule", "twos-plus", "--rule", "final-turn"])
    )
    assert "a two -2," in usual and "no last turn" in usual and "Tips" in usual
    assert "a two 2," in house and "no last turn" not in house


def test_the_levels_offered_are_the_bots_own():
    assert options.LEVELS == bots.LEVELS


@pytest.mark.parametrize("arguments", [["--help"], ["score", *GRID], ["host", "--help"]])
def test_quick_commands_load_no_slow_library(arguments):
    assert loaded_by(f"from p2pgolf.cli.app import run; run({arguments})") & SLOW == set()


def test_the_plain_lobby_shows_before_the_network_is_loaded():
    loaded = loaded_by("import p2pgolf.cli.lobby, p2pgolf.ui.plain.lobby, p2pgolf.ui.plain.prompt")
    assert loaded & SLOW <= {"asyncio", "prompt_toolkit"}


SLOW = {"trio", "asyncio", "prompt_toolkit", "zeroconf", "cryptography", "nacl", "msgspec"}


def loaded_by(code):
    listing = f"{code}; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


@pytest.mark.parametrize("arguments", [["rules"], ["--help"], ["solo", "--auto", "--json"]])
def test_a_reader_that_has_gone_ends_the_program_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*P2PGOLF, *arguments], stdin=subprocess.DEVNULL, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (3, b"")
