"""The questions that come before a game. Each gives None if the player backs out."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace

from p2pgolf.levels import LEVELS
from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import PACES, Host, Join, Options, Plan, Resume, Solo, Watch
from p2pgolf.reports.phrases import counted, listed, sentence
from p2pgolf.rules.house import rule_names
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.store.home import Home, SavedGame
from p2pgolf.text import tidy_name
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.lobby import Lobby, has_room
from p2pgolf.ui.screen.dialogs import TermsSettings
from p2pgolf.ui.screen.display import Display
from p2pgolf.ui.screen.editing import new_line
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


async def listed_table(display: Display, table: TableInfo, lobby: Lobby) -> PlanAndOptions | None:
    """Offers every way into a table that was picked in the lobby."""
    companions = _CompanionsField()
    items: list[Item[Plan]] = [_way_in(plan, table, lobby.saved) for plan in lobby.ways_in(table)]
    if len(items) > 1:  # Otherwise we can only watch.
        items += companions.items
    plan = await display.ask(Menu(table.name, items, _terms(table)))
    if isinstance(plan, Join):
        return plan, companions.added_to(lobby.options)
    return (plan, lobby.options) if plan else None


def _way_in(plan: Plan, table: TableInfo, saved: Sequence[SavedGame] = ()) -> MenuChoice[Plan]:
    match plan:
        case Resume(id):
            game = next(game for game in saved if game.id == id)
            return MenuChoice("Take your seat again", plan, str(game))
        case Join(take=bot) if bot:
            return MenuChoice(f"Ask for {bot}'s seat", plan, "You take over this bot's score.")
        case Join() if table.started:
            about = "You watch until the players let you in, and play from the next hole."
            return MenuChoice("Ask for a seat", plan, about)
        case Join():
            return MenuChoice("Sit down", plan, "Sitting down agrees to all of this.")
    return MenuChoice("Watch", plan, "You see what everyone sees, and check it all.")


def _terms(table: TableInfo) -> list[str]:
    """All that sitting down agrees to."""
    game = f"{counted(table.holes, 'hole')}, with {'these' if table.rules else 'no'} house rules."
    if table.locked:
        game += " It needs a password."
    who = "Playing now" if table.started else "Seated"
    return [game, *house_rules(table.rules), f"{who}: {listed(table.players or ['nobody'])}."]


async def by_address(
    display: Display, heading: str, options: Options, watch: bool
) -> PlanAndOptions | None:
    why = "The host's screen shows it, like 192.168.1.20:24653."
    companions = _CompanionsField()
    more = [] if watch else companions.items
    if (address := await text(display, heading, why, "Address", more=more)) is None:
        return None
    plan = Watch(address.strip()) if watch else Join(address.strip())
    return plan, companions.added_to(options)


async def saved_game(display: Display, heading: str, saved: Sequence[SavedGame]) -> str | None:
    """The id of the game that is chosen."""
    choices = [MenuChoice(str(game), game.id, game.table) for game in saved]
    return await display.ask(Menu(heading, choices))


async def confirm_plain_mode(display: Display) -> bool | None:
    why = (
        "Plain mode tells the game in sentences, with no drawings, which suits a screen "
        "reader. The choice is remembered; p2pgolf --screen comes back here."
    )
    choices = [MenuChoice("Switch to plain mode", True), MenuChoice("Stay here", False)]
    return await display.ask(Menu("Plain text mode", choices, [why]))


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
    went_on = await display.ask(Menu(heading, items, [why]))
    return line.text if went_on and line.text.strip() else None


class PagePrompts:
    """The full screen's `JoinPrompts`."""

    def __init__(self, display: Display) -> None:
        self._display = display

    async def wait_for_table(self, search: Awaitable[TableInfo]) -> TableInfo | None:
        return await self._display.wait_for("Looking for the table", search)

    async def agree_to_rules(self, table: TableInfo) -> Plan | None:
        plans: list[Plan] = [Join(table), Watch(table)] if has_room(table) else [Watch(table)]
        choices = [_way_in(plan, table) for plan in plans]
        return await self._display.ask(Menu(table.name, choices, _terms(table)))

    async def password(self, was_wrong: bool) -> str | None:
        why = "That password is wrong." if was_wrong else "This table is locked."
        return await text(self._display, "Password", why, "Password", secret=True)

    async def watch_instead(self, reason: str) -> bool:
        choices = [MenuChoice("Watch it", True), MenuChoice("No, thanks", False)]
        menu = Menu("Too late to sit down", choices, [sentence(reason)])
        return bool(await self._display.ask(menu))

    async def choose(self, choices: Sequence[tuple[str, Plan]]) -> Plan | None:
        return await self._display.ask(
            Menu("Which one?", [MenuChoice(*choice) for choice in choices])
        )
