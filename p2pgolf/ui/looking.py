"""Looks at a table before joining it, because sitting down may start the game."""

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Join
from p2pgolf.ui.bridge import in_trio


async def look_at(plan: Join, interface: str | None) -> TableInfo:
    async def look() -> TableInfo:
        from p2pgolf.node.finding import locate, net_failures, table_info  # slow to load

        with net_failures():
            return table_info(await locate(plan, interface))

    return await in_trio(look)
