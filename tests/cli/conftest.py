import sys
import time

import pytest

from p2pgolf.cli.app import run
from tests.cli.streams import Stream


@pytest.fixture
def p2pgolf(capsys):
    """Runs a command in this process, and gives its status, stdout and stderr."""

    def command(*arguments, clock=time.monotonic):
        return run([str(argument) for argument in arguments], clock), *capsys.readouterr()

    return command


@pytest.fixture
def answers(monkeypatch, capsys):
    """Puts a person at a terminal, who types these lines."""

    def will_type(*lines):
        monkeypatch.setattr(sys, "stdin", Stream("".join(f"{line}\n" for line in lines)))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)

    return will_type
