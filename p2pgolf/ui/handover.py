"""Lets plain mode take over from the full screen, without stopping a node that is running."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from p2pgolf.node.plans import Options, Plan
from p2pgolf.session.events import Update
from p2pgolf.ui.bridge import in_trio, on_loop

if TYPE_CHECKING:
    pass


class NodeRun:
    """A node that runs from now on. It keeps its updates, so that another view can catch up."""

    def __init__(self, plan: Plan, options: Options, show: Callable[[Update], None]) -> None:
        from p2pgolf.node.node import Node  # slow to load, and the lobby has no need of it

        self.plan, self.options, self.show = plan, options, show
        self.updates: list[Update] = []
        self.node: Node = Node(plan, options, on_loop(self._take))
        self.status = asyncio.create_task(in_trio(self.node.run))

    def _take(self, update: Update) -> None:
        self.updates.append(update)
        self.show(update)


class PlainModeWanted(Exception):
    """The player has left the full screen for plain mode. `run` is their table, if any."""

    run: NodeRun | None = None
