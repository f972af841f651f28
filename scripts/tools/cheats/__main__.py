"""`scripts/cheat`: the real program, with a liar in place of its session."""

import os
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from p2pgolf.cli.app import run
from p2pgolf.node import loop
from p2pgolf.store.home import Home
from scripts.tools.cheats.catalogue import CHEATS, LEG_CHEATS
from scripts.tools.cheats.liar import open_liar

EVERY_CHEAT = CHEATS | LEG_CHEATS
USAGE = """\
Usage: scripts/cheat NAME [TABLE or ADDRESS[:PORT]] [OPTIONS]

Sits down as Mallory, plays as a bot, says in the chat what it is about to do, and does it.
Without an address it finds the table nearby. The options are those of `p2pgolf join`."""


def listing() -> str:
    width = max(map(len, EVERY_CHEAT))
    lines = [USAGE]
    for heading, named in (
        ("The game stops, and Mallory is named:", True),
        ("The forgery is refused, nobody is named, and the game goes on:", False),
    ):
        lines += ["", heading]
        lines += [
            f"  {cheat.name:{width}}  I {cheat.does}"
            for cheat in EVERY_CHEAT.values()
            if bool(cheat.caught_at) == named
        ]
    return "\n".join(lines)


def main(name: str = "--help", *arguments: str) -> int:
    if name in ("-h", "--help"):
        print(listing())
        return 0
    if name not in EVERY_CHEAT:
        print(f"There is no cheat {name[:40]!r}. Run scripts/cheat to list them.", file=sys.stderr)
        return 2
    # A home of its own, so that Mallory's name and games do not become the user's.
    chosen = os.environ.get("P2PGOLF_HOME")
    home = str(Home(Path(chosen) if chosen else None).path / "mallory")
    with patch.object(loop, "open_session", partial(open_liar, EVERY_CHEAT[name])):
        options = ["--name", "Mallory", "--home", home]
        return run(["join", "--auto", "--plain", *options, *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
