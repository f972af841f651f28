"""Runs a node for a view that is made of lines."""

import asyncio
from collections.abc import Awaitable, Callable

from p2pgolf.node.commands import EndOfInput
from p2pgolf.node.node import Node
from p2pgolf.node.plans import Options, Plan
from p2pgolf.session.events import Update
from p2pgolf.ui.bridge import in_trio, on_loop
from p2pgolf.ui.console import Console

_READ_AHEAD = 100  # commands; an endless pipe must wait for the table


async def drive(
    console: Console,
    plan: Plan,
    options: Options,
    show: Callable[[Update], None],
    listen: Callable[[Node], Awaitable[None]],
) -> int:
    """Shows every update, while `listen` hands the node its commands. Returns the exit status."""
    node = Node(plan, options, on_loop(show))

    async def until_the_input_ends() -> None:
        try:
            await listen(node)
        finally:
            node.submit(EndOfInput())

    listening = asyncio.create_task(until_the_input_ends())
    console.leave = node.leave
    try:
        return await in_trio(node.run)
    finally:
        console.leave = console.interrupt
        if not listening.cancel():
            listening.result()


async def pass_on(console: Console, node: Node) -> None:
    """Hands the node every line as it is."""
    while lines := await console.read():
        node.submit(lines[0])
        await asyncio.sleep(0)  # lets updates be shown, however fast the lines come
        while node.backlog > _READ_AHEAD:
            await asyncio.sleep(0.02)
