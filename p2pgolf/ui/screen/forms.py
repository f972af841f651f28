"""The questions that come before a game. Each gives None if the player backs out."""

from collections.abc import Sequence
from dataclasses import replace

from p2pgolf.bots import LEVELS
from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Host, Join, Options, Plan, Resume, Solo, Watch
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.rules.house import EFFECTS, Rule, Rules
from p2pgolf.rules.limits import MAX_HOLES, MAX_SEATS, USUAL_HOLES
from p2pgolf.store.home import SavedGame
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.screen.editing import new_line
from p2pgolf.ui.screen.lobby import has_room
from p2pgolf.ui.screen.menu import Choice, Dial, Field, Item, Menu
from p2pgolf.ui.screen.shell import Shell

Sitting = tuple[Plan, Options]


class _Terms:
    """What every new game needs to have settled."""

    def __init__(self, options: Options) -> None:
        self._holes = Dial("Holes", range(1, MAX_HOLES + 1), USUAL_HOLES - 1, "A hole is one deal.")
        self._level = Dial(
            "Bots' level", LEVELS, LEVELS.index(options.level), "How well they play."
        )
        self._rules = {rule: Dial(rule, (False, True), about=EFFECTS[rule]) for rule in Rule}

    async def settle(self, shell: Shell, heading: str, go: str, *own: Dial | Field) -> bool:
        start = Choice(go, True, "Or change a setting first. The last eight are house rules.")
        items: list[Item[bool]] = [start, *own, self._level, self._holes, *self._rules.values()]
        return await shell.ask(Menu(heading, items)) is not None

    @property
    def holes(self) -> int:
        return self._holes.index + 1

    @property
    def level(self) -> str:
        return LEVELS[self._level.index]

    @property
    def rules(self) -> Rules:
        return frozenset(rule for rule, switch in self._rules.items() if switch.index)


async def solo(shell: Shell, options: Options) -> Sitting | None:
    terms, bots = _Terms(options), Dial("Bots", range(1, MAX_SEATS), about="How many you play.")
    if not await terms.settle(shell, "Play the bots", "Start the game", bots):
        return None
    return Solo(bots.index + 1, terms.holes, terms.rules), replace(options, level=terms.level)


async def host(shell: Shell, options: Options) -> Sitting | None:
    terms, name, password = _Terms(options), new_line(), new_line(options.password or "")
    fields = (
        Field("Table name", name, "Left empty, the table is named after you."),
        Field("Password", password, "Left empty, anyone may sit down.", secret=True),
    )
    if not await terms.settle(shell, "Host a table", "Open the table", *fields):
        return None
    plan = Host(name.text.strip() or None, holes=terms.holes, rules=terms.rules)
    return plan, replace(options, password=password.text or None, level=terms.level)


async def approach(
    shell: Shell, table: TableInfo, options: Options, saved: Sequence[SavedGame]
) -> Sitting | None:
    """Shows all that sitting down agrees to."""
    rules = f"with {'these' if table.rules else 'no'} house rules"
    text = [
        f"{counted(table.holes, 'hole')}, {rules}.{' It needs a password.' * table.locked}",
        *house_rules(table.rules),
        f"{'Playing now' if table.started else 'Seated'}: {listed(table.players or ['nobody'])}.",
    ]
    addresses = tuple(f"{address}:{table.port}" for address in table.addresses)
    choices: list[Choice[Plan]] = [
        Choice("Take your seat again", Resume(game.id, at=addresses), str(game))
        for game in saved
        if table.started and (game.table, game.players) == (table.name, table.players)
    ]
    if has_room(table):
        choices.append(Choice("Sit down", Join(table), "Sitting down agrees to all of this."))
    choices.append(Choice("Watch", Watch(table), "You see what everyone sees, and check it all."))
    if plan := await shell.ask(Menu(table.name, choices, text)):
        return plan, options
    return None


async def text(
    shell: Shell, heading: str, why: str, label: str, given: str = "", secret: bool = False
) -> str | None:
    line = new_line(given)
    items: list[Item[bool]] = [Field(label, line, secret=secret), Choice("Go on", True)]
    return line.text if await shell.ask(Menu(heading, items, [why])) and line.text.strip() else None
