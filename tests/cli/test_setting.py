import sys

import pytest

from p2pgolf.cli import setting
from p2pgolf.cli.setting import Mode
from p2pgolf.node.plans import Failure


def settle(name=None, plain=None, as_json=False, auto=False):
    return setting.settle(name, plain, as_json, password="", home=None, auto=auto)


@pytest.fixture
def terminal(monkeypatch):
    def attach(stdin=True, stdout=True, kind="xterm"):
        monkeypatch.setattr(sys.stdin, "isatty", lambda: stdin)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: stdout)
        monkeypatch.setenv("TERM", kind)

    return attach


def test_the_name_is_the_login_name_until_one_is_given_outside_json(monkeypatch):
    monkeypatch.setenv("LOGNAME", "login")
    assert settle()[0].name == "login"
    assert settle("Robot", as_json=True)[0].name == "Robot"
    assert settle()[0].name == "login"
    settle("  Ann\n\udcff")
    assert settle()[0].name == settle(as_json=True)[0].name == "Ann ?"


def test_plain_is_remembered_until_screen_is_asked_for(terminal):
    terminal()
    modes = [settle(plain=plain)[1] for plain in (None, True, None, False, None)]
    assert modes == [Mode.SCREEN, Mode.PLAIN, Mode.PLAIN, Mode.SCREEN, Mode.SCREEN]


@pytest.mark.parametrize("lack", [{"stdin": False}, {"stdout": False}, {"kind": "dumb"}])
def test_plain_for_want_of_a_terminal_is_not_remembered(terminal, lack):
    terminal(**lack)
    assert settle()[1] is Mode.PLAIN
    with pytest.raises(Failure, match="needs a terminal"):
        settle(plain=False)
    terminal()
    assert settle()[1] is Mode.SCREEN


@pytest.mark.parametrize(
    ("streams", "given", "paced", "piped"),
    [
        ({}, {}, True, False),
        ({}, {"as_json": True}, False, True),
        ({"stdin": False}, {}, False, True),
        ({"stdout": False}, {}, True, False),
        ({"stdout": False}, {"auto": True}, False, False),
    ],
)
def test_the_game_keeps_a_persons_pace_only_for_a_person(terminal, streams, given, paced, piped):
    terminal(**streams)
    options = settle(**given)[0]
    assert (options.paced, options.piped, options.password) == (paced, piped, None)
