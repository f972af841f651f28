"""The questions that come before a game. Each gives None if the player backs out."""

from collections.abc import Sequence
from dataclasses import replace

from p2pgolf.levels import LEVELS
from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import PACES, Host, Join, Options, Plan, Resume, Solo, Watch
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.store.home import Home, SavedGame
from p2pgolf.text import tidy_name
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.screen.dialogs import TermsSettings
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.editing import new_line
from p2pgolf.ui.screen.lobby import has_room
from p2pgolf.ui.screen.menu import Item, Menu, MenuChoice, Selector, TextField

PlanAndOptions = tuple[Plan, Options]


class _CompanionsField:
    """Asks who else plays at this keyboard."""

    def __init__(self) -> None:
        self._line = new_line()
        about = "The names of any others who play at this keyboard, with commas between."
        self.items = [TextField("Also playing here", self._line, about)]

    def added_to(self, options: Options) -> Options:
        names = tuple(tidy_name(name) for name in self._line.text.split(",") if name.strip())
        return replace(options, companions=names)


class _GameForm:
    """The settings that every new game has. The home remembers the terms and the pace."""

    def __init__(self, options: Options) -> None:
        self._options, self._home = options, Home(options.home)
        remembered = self._home.settings()
        self.terms = TermsSettings(remembered.holes, remembered.rules)
        self._level = Selector(
            "Bots' level", LEVELS, LEVELS.index(options.level), "How well they play."
        )
        paces = list(PACES)
        self._pace = Selector("Pace", paces, paces.index(options.pace), "How long bots pause.")
        self._companions = _CompanionsField()

    async def ask(
        self, display: Display, heading: str, go: str, *own: Selector | TextField
    ) -> Options | None:
        """Shows the settings after the caller's `own`, and returns the options that they make."""
        start = MenuChoice(go, True, "Or change a setting first. The tick boxes are house rules.")
        items: list[Item[bool]] = [start, *own, self._level, *self.terms.items, self._pace]
        if not await display.ask(Menu(heading, [*items, *self._companions.items])):
            return None
        pace, rules = list(PACES)[self._pace.index], list(rule_names(self.terms.rules))
        self._home.remember(holes=self.terms.holes, rules=rules, pace=pace)
        options = replace(self._options, level=LEVELS[self._level.index], pace=pace)
        return self._companions.added_to(options)


async def solo(display: Display, options: Options) -> PlanAndOptions | None:
    form = _GameForm(options)
    bots = Selector("Bots", range(MAX_SEATS), 1, "How many you play. None needs others here.")
    if (chosen := await form.ask(display, "Play the bots", "Start the game", bots)) is None:
        return None
    return Solo(bots.index, form.terms.holes, form.terms.rules), chosen


async def host(display: Display, options: Options) -> PlanAndOptions | None:
    form, name, password = _GameForm(options), new_line(), new_line(options.password or "")
    fields = (
        TextField("Table name", name, "Left empty, the table is named after you."),
        TextField("Password", password, "Left empty, anyone may sit down.", secret=True),
    )
    if (chosen := await form.ask(display, "Host a table", "Open the table", *fields)) is None:
        return None
    plan = Host(name.text.strip() or None, holes=form.terms.holes, rules=form.terms.rules)
    return plan, replace(chosen, password=password.text or None)


async def listed_table(
    display: Display, table: TableInfo, options: Options, saved: Sequence[SavedGame]
) -> PlanAndOptions | None:
    """Offers every way into a table that was picked in the lobby."""
    seats = _saved_seats(table, saved)
    if table.started:
        seats += _seats_to_ask_for(table, options.name)
    companions = _CompanionsField()
    plan = await join_or_watch(display, table, seats, companions.items)
    if isinstance(plan, Join):
        return plan, companions.added_to(options)
    return (plan, options) if plan else None


async def by_address(
    display: Display, heading: str, options: Options, watch: bool
) -> PlanAndOptions | None:
    why, companions = (
        "The host's screen shows it, like 192.168.1.20:24653.",
        _CompanionsField(),
    )
    more = [] if watch else companions.items
    if (address := await text(display, heading, why, "Address", more=more)) is None:
        return None
    return (Watch if watch else Join)(address.strip()), companions.added_to(options)


async def join_or_watch(
    display: Display,
    table: TableInfo,
    seats: Sequence[MenuChoice[Plan]] = (),
    fields: Sequence[TextField] = (),
) -> Plan | None:
    """Shows all that sitting down agrees to. `seats` are the ways into a table that has started."""
    rules = f"with {'these' if table.rules else 'no'} house rules"
    text = [
        f"{counted(table.holes, 'hole')}, {rules}.{' It needs a password.' * table.locked}",
        *house_rules(table.rules),
        f"{'Playing now' if table.started else 'Seated'}: {listed(table.players or ['nobody'])}.",
    ]
    items: list[Item[Plan]] = [*seats]
    if has_room(table):
        items.append(MenuChoice("Sit down", Join(table), "Sitting down agrees to all of this."))
    watch = MenuChoice[Plan]("Watch", Watch(table), "You see what everyone sees, and check it all.")
    return await display.ask(Menu(table.name, [*items, watch, *(fields if items else ())], text))


def _saved_seats(table: TableInfo, saved: Sequence[SavedGame]) -> list[MenuChoice[Plan]]:
    addresses = tuple(f"{address}:{table.port}" for address in table.addresses)
    return [
        MenuChoice("Take your seat again", Resume(game.id, at=addresses), str(game))
        for game in saved
        # Others may have sat down since, in seats after those that the saved game knows.
        if table.started
        and (game.table, game.players) == (table.name, table.players[: len(game.players)])
    ]


def _seats_to_ask_for(table: TableInfo, name: str) -> list[MenuChoice[Plan]]:
    from p2pgolf.session.seating import BOT_NAMES  # slow to load

    about = "You watch until the players let you in, and play from the next hole."
    own: list[MenuChoice[Plan]] = []
    # At a full table, a seat under our own name may be one that a bot is playing for us.
    if len(table.players) < MAX_SEATS or name.casefold() in map(str.casefold, table.players):
        own.append(MenuChoice("Ask for a seat", Join(table), about))
    return own + [
        MenuChoice(f"Ask for {bot}'s seat", Join(table, bot), "You take over this bot's score.")
        for bot in table.players
        if bot in BOT_NAMES
    ]


async def text(
    display: Display,
    heading: str,
    why: str,
    label: str,
    given: str = "",
    secret: bool = False,
    more: Sequence[TextField] = (),
) -> str | None:
    line = new_line(given)
    field = TextField(label, line, secret=secret)
    items: list[Item[bool]] = [field, *more, MenuChoice("Go on", True)]
    return (
        line.text if await display.ask(Menu(heading, items, [why])) and line.text.strip() else None
    )
