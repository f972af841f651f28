"""Removes each check in crypto/, wire/ and session/ in turn, and lists any that no test misses.

A check is a `raise`, or a bare call of a function that checks. The work is done on a copy.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

ROOT = Path(__file__).resolve().parents[2]
ROOMS = ("crypto", "wire", "session")
TESTS = ("tests/crypto", "tests/wire", "tests/session")
CHECKER = re.compile(r"(?:^|[._(\s])(check|refuse|judge)")
PATIENCE = 150  # a test that hangs without its check has missed it too


def checks(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Raise):
            if "NotImplementedError" not in ast.unparse(node):
                yield node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names = [node.value.func, *node.value.args[:1]]
            if any(CHECKER.search(ast.unparse(name)) for name in names):
                yield node


def without(node, source):
    lines = source.splitlines(keepends=True)
    lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + "pass\n"]
    return "".join(lines)


def failing_test(copy, tests):
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "--tb=no", *tests]
    environment = {**os.environ, "PYTHONPATH": str(copy)}
    try:
        done = subprocess.run(
            command, cwd=copy, env=environment, capture_output=True, text=True, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        return tests[0]
    failure = re.search(r"^(?:FAILED|ERROR) ([^:\s]+)", done.stdout, re.MULTILINE)
    if done.returncode and not failure:
        raise click.ClickException(f"pytest did not run:\n{done.stdout}{done.stderr}")
    return failure and failure[1]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(files):
    everything = [file for room in ROOMS for file in (ROOT / "p2pgolf" / room).glob("*.py")]
    removed = unmissed = 0
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in "p2pgolf", "scripts", "tests":
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        tests = [str(it.relative_to(copy)) for room in TESTS for it in (copy / room).glob("test_*")]
        if failure := failing_test(copy, tests):
            raise click.ClickException(f"{failure} fails with every check in place")
        for file in sorted(it.resolve().relative_to(ROOT) for it in files or everything):
            source = (copy / file).read_text()
            tests.sort(key=lambda test: (file.stem not in test, file.parent.name not in test))
            for node in checks(source):
                (copy / file).write_text(without(node, source))
                removed += 1
                if failure := failing_test(copy, tests):
                    tests.sort(key=lambda test: test != failure)  # it may well catch the next too
                else:
                    unmissed += 1
                    print(f"{file}:{node.lineno}: no test fails", flush=True)
            (copy / file).write_text(source)
    print(f"{removed} checks removed, {removed - unmissed} missed by a test")
    sys.exit(bool(unmissed))


if __name__ == "__main__":
    main(prog_name="scripts/remove_checks")
