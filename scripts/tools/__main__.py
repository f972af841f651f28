"""`scripts/dev`: lists the tools for working on p2pgolf, and runs one."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple


class Tool(NamedTuple):
    """`source` is a shell script in this folder, or a module whose `main` is a click command."""

    source: str
    does: str


TOOLS = {
    "simulate": Tool("simulator.command", "Play seeded games through faults, and check each one"),
    "evenings": Tool("evenings.command", "Play real programs while people come and go at random"),
    "fuzz": Tool("fuzzing.command", "Fuzz the parsers and the session"),
    "remove-checks": Tool("remove_checks", "List the protocol's checks that no test guards"),
    "vectors": Tool("vectors.make", "Check protocol/vectors, and add any new ones"),
    "bench": Tool("benchmark.command", "Time shuffles, moves, whole games and start-up"),
    "bench-links": Tool("benchmark.links", "Measure links, and a host under a flood of junk"),
    "bench-review": Tool("benchmark.review", "Measure review, standings and fairness"),
    "bench-screen": Tool("benchmark.screen", "Time the full screen's start-up, keys and idling"),
    "measure-bots": Tool("measure_bots", "Test luck, cost and the hard bot by simulation"),
    "fit-hard": Tool("fit_hard", "Fit the network of the hard bot"),
    "screenshot": Tool("screenshot", "Play a hole, and make the README's picture from it"),
    "check-wheels": Tool("check_wheels", "Check that no platform needs a compiler to install"),
    "one-file": Tool("build_one_file.sh", "Build and test one file that needs nothing installed"),
    "with-wine": Tool("with_wine.sh", "Run a command with a Windows Python at hand"),
}


def listing() -> str:
    width = max(map(len, TOOLS))
    lines = ["Usage: scripts/dev TOOL [ARGUMENTS]", "", "Each tool has a --help of its own.", ""]
    for name, tool in TOOLS.items():
        lines.append(f"  {name:{width}}  {tool.does}")
    return "\n".join(lines)


def main(name: str = "--help", *arguments: str) -> None:
    if name in ("-h", "--help"):
        print(listing())
    elif name not in TOOLS:
        print(f"There is no tool {name[:40]!r}. Run scripts/dev to list them.", file=sys.stderr)
        sys.exit(2)
    elif TOOLS[name].source.endswith(".sh"):
        script = Path(__file__).with_name(TOOLS[name].source)
        os.execv(script, [str(script), *arguments])
    else:
        # Only the chosen tool is imported, since some need a library or a system of their own.
        module = import_module(f"scripts.tools.{TOOLS[name].source}")
        module.main(arguments, prog_name=f"scripts/dev {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
