import pytest

from p2pgolf.cli.app import run


@pytest.fixture
def p2pgolf(capsys):
    """Runs a command in this process, and gives its status, stdout and stderr."""

    def command(*arguments):
        return run([str(argument) for argument in arguments]), *capsys.readouterr()

    return command
