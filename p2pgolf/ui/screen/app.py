"""The ways into the full-screen view. Each has the terminal until it returns an exit status."""

from contextlib import suppress
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Options, Plan, Status
from p2pgolf.terminal import for_stdout
from p2pgolf.ui.screen.clubhouse import Clubhouse
from p2pgolf.ui.screen.replay import Replayer
from p2pgolf.ui.screen.shell import Shell
from p2pgolf.ui.screen.sitting import Parting, sit

if TYPE_CHECKING:
    from p2pgolf.audit.replay import Replay


def lobby(options: Options) -> int | None:
    """Returns None if the player would rather go on in plain mode."""
    shell = Shell()
    parting = shell.run(Clubhouse(shell, options).run)
    return None if parting is None else _part(parting)


def table(plan: Plan, options: Options) -> int:
    shell = Shell()
    return _part(shell.run(lambda: sit(shell, plan, options)))


def replay(game: "Replay") -> int:
    shell = Shell()
    shell.run(lambda: shell.ask(Replayer(game.updates, game.face_down)))
    return Status.DONE


def _part(parting: Parting) -> int:
    with suppress(OSError):  # the window has been closed
        for line in parting.lines:
            print(for_stdout(line), flush=True)
    return parting.status
