"""`scripts/play` and `scripts/test`, in a copy of the checkout, with pip stood in for."""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these are the sh scripts")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "my games" / "p2pgolf"
    (root / "scripts").mkdir(parents=True)
    for name in ("play", "test", "in_venv", "in_venv.py"):
        shutil.copy(Path(__file__).parents[2] / "scripts" / name, root / "scripts")
    (root / "pyproject.toml").write_text("one")
    script = SimpleNamespace(**runpy.run_path(str(root / "scripts" / "in_venv.py")))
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
    done = subprocess.run([checkout.ROOT / "scripts/test", "-x"], input="", **options)
    assert done.stdout == f"{checkout.ROOT}|-P|-m|pytest|-n|4|--dist|worksteal|-x|"


@pytest.mark.parametrize(("module", "printed"), [("present", "ran"), ("absent", "tool|-x|")])
def test_a_tool_starts_again_in_the_environment_only_if_a_library_is_missing(
    checkout, module, printed
):
    checkout.make_ready("[dev]")
    scripts = checkout.ROOT / "scripts"
    (scripts / "present.py").write_text("def main(): print(end='ran')")
    (scripts / "tool").write_text(f"from in_venv import launch; launch({module!r})")
    command = [sys.executable, "tool", "-x"]
    done = subprocess.run(command, cwd=scripts, input="", text=True, capture_output=True)
    assert done.stdout.removeprefix(f"{scripts}|") == printed
