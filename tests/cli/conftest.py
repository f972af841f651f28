import io
import sys

import pytest

from p2pgolf.cli.app import run


@pytest.fixture
def p2pgolf(capsys):
    """Runs a command in this process, and gives its status, stdout and stderr."""

    def command(*arguments):
        return run([str(argument) for argument in arguments]), *capsys.readouterr()

    return command


@pytest.fixture
def answers(monkeypatch, capsys):
    """Puts a person at a terminal, who types these lines."""

    def will_type(*lines):
        typed = io.StringIO("".join(f"{line}\n" for line in lines))
        typed.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", typed)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)

    return will_type
