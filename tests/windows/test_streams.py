"""Pipes, NUL and Winsock, which all differ from their likes on Linux."""

from pathlib import Path

import pytest

from tests.cli.running import SOLO
from tests.windows.wine import ON_WINDOWS, PYTHON, run

pytestmark = pytest.mark.slow

# Windows itself has to make these streams, since Wine passes on those of Linux as they are.
_STARTER = """
import os, subprocess, sys
{}
sys.exit(subprocess.call([sys.executable, "-m", "p2pgolf", *sys.argv[1:]], **streams))
"""
FROM_NUL = (PYTHON, "-c", _STARTER.format("streams = {'stdin': open('NUL')}"))
NUL_BOTH_WAYS = (
    PYTHON,
    "-c",
    _STARTER.format("streams = {'stdin': open('NUL'), 'stdout': open('NUL', 'w')}"),
)
INTO_A_CLOSED_PIPE = (
    *(PYTHON, "-c"),
    _STARTER.format(
        "reading, writing = os.pipe(); os.close(reading); streams = {'stdout': writing}"
    ),
)


def test_nul_is_not_taken_for_a_person(copies, tmp_path):
    host = copies.start("Lin", "host", "--players", 2, "--holes", 1, "--auto")
    done = run(*FROM_NUL, "join", host.address(), "--auto", "--plain", "--port", 0)
    assert (done.returncode, host.wait()) == (0, 0), done.stdout
    assert list((tmp_path / "home" / "journals").iterdir()) == []


def test_nul_is_not_taken_for_a_screen():
    done = run(*NUL_BOTH_WAYS, *SOLO, "--auto", "--screen")
    assert (done.returncode, "--screen needs a terminal" in done.stderr) == (2, True)


def test_a_reader_that_has_gone_ends_the_program_quietly():
    for arguments in (["rules"], ["--help"], ["solo", "--auto", "--json"]):
        done = run(*INTO_A_CLOSED_PIPE, *arguments)
        assert (done.returncode, done.stderr) == (3, ""), arguments


def test_pipes_carry_utf_8_both_ways():
    typed = "\ufeffsay café ⛳ 🎉\r\n".encode()  # PowerShell can begin with a byte order mark.
    done = run(*ON_WINDOWS, *SOLO, "--name", "李", typed=typed)
    assert done.stdout.startswith("李 and Birdie")
    assert "You said: café ⛳ 🎉\r\n" in done.stdout
    assert "李.golf" in run(*ON_WINDOWS, "verify", "李.golf").stderr


def test_a_winsock_error_is_put_into_words():
    # The namespace has only loopback, so nothing is sent, and no other network can be reached.
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1
    done = run(*ON_WINDOWS, "join", "192.0.2.1", "--json", "--port", 0, P2PGOLF_INTERFACE="")
    ask_windows = "import ctypes, errno; print(ctypes.FormatError(errno.WSAENETUNREACH))"
    words = run(PYTHON, "-c", ask_windows).stdout.strip().rstrip(".")
    assert f"could not reach 192.0.2.1:24653: {words.lower()}." in done.stderr.lower()
