"""Real copies of each release, unpacked from git's history, meet today's code."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.program.copies import BRISK_HOLE, PROGRAM, Copies

pytestmark = pytest.mark.slow

# Each release's commit, with the options that make it play its newest table version.
RELEASES = {"201aec0": (), "6e5e583": ("--protocol", 2)}


class OldAndNew(Copies):
    """The players in `old` run the release."""

    def __init__(self, folder, options):
        super().__init__(folder)
        self.options, self.old = options, set()

    def program(self, name):
        if name not in self.old:
            return PROGRAM
        first = f"import sys; sys.path.insert(0, {str(self.folder / 'release')!r})"
        return sys.executable, "-c", f"{first}; {PROGRAM[-1]}"


@pytest.fixture(params=RELEASES)
def copies(request, tmp_path):
    archive = tmp_path / "release.zip"
    command = ["git", "archive", "--output", archive, request.param, "p2pgolf"]
    if subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip(f"needs a clone whose history reaches {request.param}")
    with ZipFile(archive) as files:
        files.extractall(tmp_path / "release")
    with closing(OldAndNew(tmp_path, RELEASES[request.param])) as copies:
        yield copies


@pytest.mark.parametrize(
    ("old", "advice"), [("Ann", "That computer should upgrade"), ("Bo", "Update the older one")]
)
def test_a_release_and_this_copy_refuse_each_other(copies, old, advice):
    copies.old = {old}
    ann = copies.start("Ann", "host", copies.table)
    bo = copies.start("Bo", "join", ann.address())
    assert advice in bo.expect("error")["message"]
    assert bo.wait() == 1


def test_a_game_that_a_release_paused_is_finished_once_all_have_upgraded(copies):
    names = ("Ann", "Bo")
    copies.old = set(names)
    paused = copies.seat(names, *copies.options, holes=2, manual=names)
    for copy in paused:
        copy.send(*BRISK_HOLE)
    for copy in paused:
        copy.expect("deal", hole=2)
    for copy in paused:
        copy.kill()

    copies.old = set()
    resumed = [copies.start(name, "resume", "--auto") for name in names]
    copies.agree(*resumed)
    assert resumed[0].all("start")[0]["protocol"] == (2 if copies.options else 1)
    assert resumed[0].all("score")[0]["totals"] == paused[0].all("score")[0]["totals"]
