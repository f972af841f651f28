"""Commands and options, and failures turned into advice."""

import sys


def main() -> None:
    try:
        from p2pgolf.cli.app import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:  # even while the program is still loading
        sys.exit(3)
