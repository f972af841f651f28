"""Lists the checks in crypto/, wire/ and session/ that can be removed without failing a test.

A check is a `raise`, or a bare call of a function that checks. Each is removed in turn, in a copy
of the checkout. FILES limits the work to those files or folders.
"""

import ast
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("crypto", "wire", "session")
CHECKER = re.compile(r"(?:^|[._(\s])(check|refuse|judge)")
PATIENCE = 150  # A test that hangs for this many seconds counts as failing.


def checks(source: str) -> Iterator[ast.stmt]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Raise):
            if "NotImplementedError" not in ast.unparse(node):
                yield node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names = [node.value.func, *node.value.args[:1]]
            if any(CHECKER.search(ast.unparse(name)) for name in names):
                yield node


def without(node: ast.stmt, source: str) -> str:
    lines = source.splitlines(keepends=True)
    lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + "pass\n"]
    return "".join(lines)


def failing_test(copy: Path, tests: Sequence[str]) -> str | None:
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
    return failure[1] if failure else None


def sources(paths: Iterable[Path]) -> list[Path]:
    """The modules at or below these paths, relative to the checkout."""
    found: set[Path] = set()
    for path in paths:
        found.update(path.rglob("*.py") if path.is_dir() else [path])
    for module in found:
        if not module.resolve().is_relative_to(ROOT / "p2pgolf"):
            raise click.UsageError(f"{module} is not in this checkout's p2pgolf package")
    return sorted(module.resolve().relative_to(ROOT) for module in found)


def likeliest_first(tests: Iterable[str], source: Path) -> list[str]:
    """Puts first the tests named for the module, then for its sub-package, then for its package."""
    names = source.stem, *reversed(source.parent.parts[1:])
    return sorted(tests, key=lambda test: [name not in test for name in names])


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(files: Sequence[Path]) -> None:
    modules = sources(files or [ROOT / "p2pgolf" / package for package in PACKAGES])
    found = (test for package in PACKAGES for test in (ROOT / "tests" / package).rglob("test_*.py"))
    tests = sorted(test.relative_to(ROOT).as_posix() for test in found)
    removed = untested = 0
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in "p2pgolf", "scripts", "tests":
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if failure := failing_test(copy, tests):
            raise click.ClickException(f"{failure} fails with every check in place")
        for file in modules:
            source = (copy / file).read_text("utf-8")
            tests = likeliest_first(tests, file)
            for node in checks(source):
                (copy / file).write_text(without(node, source), "utf-8")
                removed += 1
                if failure := failing_test(copy, tests):
                    tests.sort(key=lambda test: test != failure)  # It may well catch the next too.
                else:
                    untested += 1
                    print(f"{file}:{node.lineno}: no test fails", flush=True)
            (copy / file).write_text(source, "utf-8")
    print(f"{removed} checks removed, of which {removed - untested} made a test fail")
    sys.exit(bool(untested))
