"""Runs a module in the checkout's .venv, which it makes or updates if need be."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = TOOLS / ("python.exe" if sys.platform == "win32" else "python")
# Written last, so an interrupted set-up is begun again. It says what was installed, and where.
STAMP = VENV / "p2pgolf-installed"
NEED_DEV_TOOLS = ("pytest", "uv", "scripts.tools")


def stamp(extra: str) -> bytes:
    return os.fsencode(f"{extra}\n{ROOT}\n") + (ROOT / "pyproject.toml").read_bytes()


def is_ready(extra: str) -> bool:
    with suppress(OSError):
        return PYTHON.exists() and STAMP.read_bytes() in (stamp(extra), stamp("[dev]"))
    return False


@contextmanager
def alone() -> Iterator[None]:
    """Waits for any other set-up. The system frees the lock even if we are killed."""
    VENV.mkdir(exist_ok=True)
    with open(VENV / "setup.lock", "a") as lock:
        if sys.platform == "win32":
            import errno
            import msvcrt

            while True:
                try:
                    msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError as error:  # it gives up after ten seconds
                    if error.errno != errno.EDEADLOCK:
                        raise
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def set_up(extra: str) -> None:
    import shutil
    import subprocess

    def run(advice: str, *command: str | Path) -> None:
        # Stdin and stdout are the game's, and a program may be on the other end of them.
        if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            fail(advice)

    print(f"Setting up {VENV}; this is needed only once.", file=sys.stderr, flush=True)
    whole = STAMP.exists() and PYTHON.exists()
    STAMP.unlink(missing_ok=True)
    if not whole:
        for folder in ("bin", "Scripts", "lib", "Lib"):
            shutil.rmtree(VENV / folder, ignore_errors=True)
        advice = "Python could not make a virtual environment. On Debian, install python3-venv."
        run(advice, vars(sys)["_base_executable"], "-m", "venv", VENV)
    advice = "The libraries could not be installed. Check the connection, and try again."
    options = ["--quiet", "--disable-pip-version-check", "--editable"]
    run(advice, PYTHON, "-m", "pip", "install", *options, f".{extra}")
    # pip leaves an editable package uncompiled, which would slow the first start of each command.
    subprocess.call([PYTHON, "-m", "compileall", "-qq", "p2pgolf"], cwd=ROOT)
    STAMP.write_bytes(stamp(extra))


def fail(advice: str) -> None:
    print(advice, file=sys.stderr)
    sys.exit(2)


def make_ready(extra: str) -> None:
    if not is_ready(extra):
        with alone():
            if not is_ready(extra):
                set_up(extra)


def main(module: str, *arguments: str) -> int:
    make_ready("[dev]" if module in NEED_DEV_TOOLS else "")
    if module == "pytest":
        os.chdir(ROOT)
        os.environ["PATH"] = f"{TOOLS}{os.pathsep}{os.environ.get('PATH', '')}"
        # Many slow tests mostly wait for other processes, so four workers suit even two cores.
        workers = "4" if "--all" in arguments else "auto"
        arguments = ("-n", workers, "--maxprocesses=4", "--dist=worksteal", *arguments)
    # -P keeps files in the current folder from being taken for modules.
    return run_python("-P", "-m", module, *arguments)


def run_python(*arguments: str) -> int:
    command = [str(PYTHON), *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the game to answer
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(3)
    except OSError as error:
        fail(f"Cannot set up {VENV}: {error}")
