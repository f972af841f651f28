"""Starts the Windows Python that scripts/dev with-wine provides."""

import os
import subprocess
from pathlib import Path, PureWindowsPath

from tests.program.copies import PROGRAM, TIMEOUT, Copies

PYTHON = os.environ.get("WINDOWS_PYTHON", "")
ON_WINDOWS = (PYTHON, "-m", "p2pgolf")


def windows_path(path):
    """Drive Z: is the root of the Linux file system."""
    return str(PureWindowsPath(f"Z:{path}"))


def linux_path(path):
    return Path(str(path).removeprefix("Z:").replace("\\", "/"))


def run(*command, typed=b"", **environment):
    """Runs a command to its end on pipes. Its output must be UTF-8."""
    done = subprocess.run(
        [*map(str, command)],
        input=typed,
        capture_output=True,
        timeout=TIMEOUT,
        env=os.environ | environment,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr and "bug" not in done.stderr, done.stderr
    return done


class MixedCopies(Copies):
    """Copies of which Win's runs on Windows, and the others on Linux."""

    def program(self, name):
        return ON_WINDOWS if name == "Win" else PROGRAM

    def record_of(self, copy):
        return linux_path(copy.record())
