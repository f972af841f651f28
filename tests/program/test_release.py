"""A copy of the first release plays with a copy of today's code."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.program.copies import PROGRAM, Copies

RELEASE = "201aec0"


class OldAndNew(Copies):
    """The player called Old runs the release, unpacked from git's history."""

    def program(self, name):
        if name != "Old":
            return PROGRAM
        first = f"import sys; sys.path.insert(0, {str(self.folder / 'release')!r})"
        return sys.executable, "-c", f"{first}; {PROGRAM[-1]}"


@pytest.fixture
def copies(tmp_path):
    archive = tmp_path / "release.zip"
    command = ["git", "archive", "--output", archive, RELEASE, "p2pgolf"]
    if subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip(f"needs a clone whose history reaches {RELEASE}")
    with ZipFile(archive) as files:
        files.extractall(tmp_path / "release")
    with closing(OldAndNew(tmp_path)) as copies:
        yield copies


@pytest.mark.parametrize(("host", "guest"), [("Old", "New"), ("New", "Old")])
def test_either_can_host_the_other(copies, host, guest):
    def start(name, *arguments):
        return copies.start(name, *arguments, "--auto", *["--protocol", 2] * (name == "New"))

    both = {host: start(host, "host", copies.table, "--players", 2, "--holes", 1)}
    both[guest] = start(guest, "join", both[host].address())
    copies.agree(*both.values())
    assert both["New"].all("start")[0]["protocol"] == 1
    assert "protocol 1" in both["New"].stderr
    # This shows that Old is indeed the release, which has no such option.
    assert copies.start("Old", "solo", "--protocol", 2).wait() == 2
