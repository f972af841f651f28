"""The questions that come before a game. Each gives None if the player backs out."""

from collections.abc import Sequence
from dataclasses import replace

from p2pgolf.bots import LEVELS
from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Host, Join, Options, Plan, Resume, Solo, Watch
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.rules.house import Rule, Rules
from p2pgolf.rules.limits import MAX_HOLES, MAX_SEATS, USUAL_HOLES
from p2pgolf.store.home import SavedGame
from p2pgolf.ui.howto import house_rules, in_words
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.editing import new_line
from p2pgolf.ui.screen.lobby import has_room
from p2pgolf.ui.screen.menu import Item, Menu, MenuChoice, Selector, TextField

PlanAndOptions = tuple[Plan, Options]


class _GameForm:
    """The settings that every new game has: the bots' level, the holes and the house rules."""

    def __init__(self, options: Options) -> None:
        self._holes = Selector(
            "Holes", range(1, MAX_HOLES + 1), USUAL_HOLES - 1, "A hole is one deal."
        )
        self._level = Selector(
            "Bots' level", LEVELS, LEVELS.index(options.level), "How well they play."
        )
        self._rules = {rule: Selector(rule, (False, True), about=rule.effect) for rule in Rule}

    async def ask(
        self, display: Display, heading: str, go: str, *own: Selector | TextField
    ) -> bool:
        """Shows the settings after the caller's `own`. Returns False if the player backs out."""
        about = f"Or change a setting first. The last {in_words(len(self._rules))} are house rules."
        start = MenuChoice(go, True, about)
        items: list[Item[bool]] = [start, *own, self._level, self._holes, *self._rules.values()]
        return await display.ask(Menu(heading, items)) is not None

    @property
    def holes(self) -> int:
        return self._holes.index + 1

    @property
    def level(self) -> str:
        return LEVELS[self._level.index]

    @property
    def rules(self) -> Rules:
        return frozenset(rule for rule, switch in self._rules.items() if switch.index)


async def solo(display: Display, options: Options) -> PlanAndOptions | None:
    form, bots = (
        _GameForm(options),
        Selector("Bots", range(1, MAX_SEATS), about="How many you play."),
    )
    if not await form.ask(display, "Play the bots", "Start the game", bots):
        return None
    return Solo(bots.index + 1, form.holes, form.rules), replace(options, level=form.level)


async def host(display: Display, options: Options) -> PlanAndOptions | None:
    form, name, password = _GameForm(options), new_line(), new_line(options.password or "")
    fields = (
        TextField("Table name", name, "Left empty, the table is named after you."),
        TextField("Password", password, "Left empty, anyone may sit down.", secret=True),
    )
    if not await form.ask(display, "Host a table", "Open the table", *fields):
        return None
    plan = Host(name.text.strip() or None, holes=form.holes, rules=form.rules)
    return plan, replace(options, password=password.text or None, level=form.level)


async def join_or_watch(
    display: Display, table: TableInfo, saved: Sequence[SavedGame] = ()
) -> Plan | None:
    """Shows all that sitting down agrees to, and offers any seat that `saved` has there."""
    rules = f"with {'these' if table.rules else 'no'} house rules"
    text = [
        f"{counted(table.holes, 'hole')}, {rules}.{' It needs a password.' * table.locked}",
        *house_rules(table.rules),
        f"{'Playing now' if table.started else 'Seated'}: {listed(table.players or ['nobody'])}.",
    ]
    addresses = tuple(f"{address}:{table.port}" for address in table.addresses)
    choices: list[MenuChoice[Plan]] = [
        MenuChoice("Take your seat again", Resume(game.id, at=addresses), str(game))
        for game in saved
        if table.started and (game.table, game.players) == (table.name, table.players)
    ]
    if has_room(table):
        choices.append(MenuChoice("Sit down", Join(table), "Sitting down agrees to all of this."))
    choices.append(
        MenuChoice("Watch", Watch(table), "You see what everyone sees, and check it all.")
    )
    return await display.ask(Menu(table.name, choices, text))


async def text(
    display: Display, heading: str, why: str, label: str, given: str = "", secret: bool = False
) -> str | None:
    line = new_line(given)
    items: list[Item[bool]] = [TextField(label, line, secret=secret), MenuChoice("Go on", True)]
    return (
        line.text if await display.ask(Menu(heading, items, [why])) and line.text.strip() else None
    )
