from unittest.mock import patch

import pytest

from p2pgolf.cli.mode import Mode, resolve_options
from p2pgolf.node.plans import Failure
from tests.cli.streams import Stream


def resolve(name=None, plain=None, as_json=False, auto=False, stdin=True, stdout=True, **more):
    """`stdin` and `stdout` say whether each is a terminal."""
    with patch.multiple("sys", stdin=Stream(terminal=stdin), stdout=Stream(terminal=stdout)):
        return resolve_options(name, plain, as_json, "", home=None, auto=auto, **more)


@pytest.fixture(autouse=True)
def _xterm(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")


def test_the_name_is_the_login_name_until_one_is_given_outside_json(monkeypatch):
    monkeypatch.setenv("LOGNAME", "login")
    assert resolve()[0].name == "login"
    assert resolve("Robot", as_json=True)[0].name == "Robot"
    assert resolve()[0].name == "login"
    resolve("  Ann\n\udcff")
    assert resolve()[0].name == resolve(as_json=True)[0].name == "Ann ?"


def test_the_pace_is_remembered():
    paces = [resolve(pace=pace)[0].pace for pace in (None, "fast", None)]
    assert paces == ["normal", "fast", "fast"]


def test_plain_is_remembered_until_screen_is_asked_for():
    modes = [resolve(plain=plain)[1] for plain in (None, True, None, False, None)]
    assert modes == [Mode.SCREEN, Mode.PLAIN, Mode.PLAIN, Mode.SCREEN, Mode.SCREEN]


@pytest.mark.parametrize(
    ("lack", "kind"), [({"stdin": False}, "xterm"), ({"stdout": False}, "xterm"), ({}, "dumb")]
)
def test_plain_for_want_of_a_terminal_is_not_remembered(monkeypatch, lack, kind):
    monkeypatch.setenv("TERM", kind)
    assert resolve(**lack)[1] is Mode.PLAIN
    with pytest.raises(Failure, match="needs a terminal"):
        resolve(plain=False, **lack)
    monkeypatch.setenv("TERM", "xterm")
    assert resolve()[1] is Mode.SCREEN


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
def test_the_game_keeps_a_persons_pace_only_for_a_person(streams, given, paced, piped):
    options = resolve(**streams, **given)[0]
    assert (options.paced, options.piped, options.password) == (paced, piped, None)
