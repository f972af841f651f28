"""The full screen's entry points. Each holds the terminal until it returns an exit status."""

from contextlib import suppress
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Options, Plan, Status
from p2pgolf.terminal import for_stdout
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.lobby_flow import LobbyFlow
from p2pgolf.ui.screen.replay import ReplayPage
from p2pgolf.ui.screen.table_flow import TableExit, play_table

if TYPE_CHECKING:
    from p2pgolf.audit.replay import Replay


def lobby(options: Options) -> int | None:
    """Returns None if the player would rather go on in plain mode."""
    display = Display()
    table_exit = display.run(LobbyFlow(display, options).run)
    return None if table_exit is None else _print_closing_lines(table_exit)


def table(plan: Plan, options: Options) -> int:
    display = Display()
    return _print_closing_lines(display.run(lambda: play_table(display, plan, options)))


def replay(game: "Replay") -> int:
    display = Display()
    display.run(lambda: display.ask(ReplayPage(game.updates, game.face_down)))
    return Status.DONE


def _print_closing_lines(table_exit: TableExit) -> int:
    with suppress(OSError):  # the window has been closed
        for line in table_exit.lines:
            print(for_stdout(line), flush=True)
    return table_exit.status
