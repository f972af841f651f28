"""The scripts, in a copy of the checkout with pip stood in for, and the list of tools."""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts.tools import __main__ as dev

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these are the sh scripts")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "my games" / "p2pgolf"
    (root / "scripts" / "tools").mkdir(parents=True)
    for name in ("play", "test", "dev", "tools/in_venv", "tools/in_venv.py"):
        shutil.copy(Path(__file__).parents[2] / "scripts" / name, root / "scripts" / name)
    (root / "pyproject.toml").write_text("one")
    script = SimpleNamespace(**runpy.run_path(str(root / "scripts" / "tools" / "in_venv.py")))
    script.steps, script.pip_status = [], 0

    def call(command, **_):
        if command[2] != "compileall":
            script.steps.append("venv" if command[2] == "venv" else command[-1])
        script.TOOLS.mkdir(exist_ok=True)
        script.PYTHON.write_text('#!/bin/sh\nprintf "%s|" "$PWD" "$@"; cat; exit 3\n')
        script.PYTHON.chmod(0o755)
        return script.pip_status if command[2] == "pip" else 0

    monkeypatch.setattr(subprocess, "call", call)
    return script


def test_it_sets_up_once_and_again_when_more_is_needed(checkout, capsys):
    for extra in ("", "", "[dev]", "", "[dev]"):
        checkout.make_ready(extra)
    assert checkout.steps == ["venv", ".", ".[dev]"]
    (checkout.ROOT / "pyproject.toml").write_text("two")
    checkout.make_ready("")
    assert checkout.steps[3:] == ["."]
    assert capsys.readouterr().out == ""


def test_a_set_up_that_stopped_is_begun_again(checkout, capsys):
    checkout.pip_status = 1
    with pytest.raises(SystemExit, match="2"):
        checkout.make_ready("")
    assert "could not be installed" in capsys.readouterr().err
    checkout.pip_status = 0
    checkout.make_ready("")
    assert checkout.steps == ["venv", ".", "venv", "."]


def test_copies_that_start_together_set_up_once(checkout):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(checkout.make_ready, [""] * 8))
    assert checkout.steps == ["venv", "."]


def test_arguments_stdin_and_the_exit_status_pass_through(checkout, tmp_path):
    checkout.make_ready("[dev]")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "text": True, "capture_output": True, "env": {"PATH": path}}
    done = subprocess.run([checkout.ROOT / "scripts/play", "a b", ""], input="typed", **options)
    assert (done.returncode, done.stdout) == (3, f"{tmp_path}|-P|-m|p2pgolf|a b||typed")
    workers = "--maxprocesses=4|--dist=worksteal"
    done = subprocess.run([checkout.ROOT / "scripts/test", "-x"], input="", **options)
    assert done.stdout == f"{checkout.ROOT}|-P|-m|pytest|-n|auto|{workers}|-x|"
    done = subprocess.run([checkout.ROOT / "scripts/test", "--all"], input="", **options)
    assert done.stdout == f"{checkout.ROOT}|-P|-m|pytest|-n|4|{workers}|--all|"
    done = subprocess.run([checkout.ROOT / "scripts/dev", "fuzz", "-x"], input="", **options)
    assert done.stdout == f"{tmp_path}|-P|-m|scripts.tools|fuzz|-x|"


@pytest.mark.slow
@pytest.mark.parametrize("name", dev.TOOLS)
def test_each_tool_is_listed_and_has_help(name):
    """It needs a process of its own, because the benchmark patches the package as it loads."""
    assert f"  {name} " in dev.listing()
    printed = subprocess.check_output([sys.executable, "-m", "scripts.tools", name, "--help"])
    assert printed.decode().startswith(f"Usage: scripts/dev {name} ")


def test_an_unknown_tool_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        dev.main("simulator")
    assert "There is no tool 'simulator'" in capsys.readouterr().err
