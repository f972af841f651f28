"""The full screen's entry points. Each holds the terminal until it returns an exit status.

None means that the player would rather do the same in plain mode.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Options, Plan, Status
from p2pgolf.terminal import for_stdout
from p2pgolf.ui.bridge import NodeRun
from p2pgolf.ui.screen.display import Display, PlainModeWanted
from p2pgolf.ui.screen.lobby_flow import LobbyFlow
from p2pgolf.ui.screen.past_flow import show_replay
from p2pgolf.ui.screen.table_flow import TableExit, play_table

if TYPE_CHECKING:
    from p2pgolf.ui.lookback import CheckedReplay


def lobby(options: Options) -> int | None:
    return _run(lambda display: LobbyFlow(display, options).run())


def table(plan: Plan, options: Options) -> int | None:
    return _run(lambda display: play_table(display, plan, options))


def replay(game: "CheckedReplay") -> int | None:
    async def flow(display: Display) -> TableExit:
        await show_replay(display, game)
        return TableExit(Status.DONE)

    return _run(flow)


def _run(flow: Callable[[Display], Awaitable[TableExit | None]]) -> int | None:
    async def on_screen_or_plain() -> int | None:
        display = Display()
        try:
            table_exit = await display.run(lambda: flow(display))
        except PlainModeWanted as wanted:
            return await _go_on_in_plain_mode(wanted.run) if wanted.run else None
        return None if table_exit is None else _print_closing_lines(table_exit)

    return asyncio.run(on_screen_or_plain())


async def _go_on_in_plain_mode(run: NodeRun) -> int:
    from p2pgolf.ui.plain.prompt import Prompt
    from p2pgolf.ui.plain.table import take_over  # slow to load

    asyncio.get_running_loop().set_exception_handler(None)
    async with Prompt() as console:
        return await take_over(console, run)


def _print_closing_lines(table_exit: TableExit) -> int:
    with suppress(OSError):  # the window has been closed
        for line in table_exit.lines:
            print(for_stdout(line), flush=True)
    return table_exit.status
