"""A table in plain mode: it asks what it takes to get a seat, and then prints and reads lines."""

from collections.abc import Awaitable, Sequence
from functools import partial

from p2pgolf.node.commands import (
    PLAIN_COMMANDS,
    Back,
    BadCommand,
    Command,
    Look,
    Word,
    meaning_of,
    parse_command,
    parse_plain_request,
)
from p2pgolf.node.events import Queried, Situation, TableInfo, TableStatus
from p2pgolf.node.node import Node
from p2pgolf.node.plans import Join, Options, Plan, Policy, Watch
from p2pgolf.reports.catalog import REPORTS_AFTER_A_GAME
from p2pgolf.reports.report import in_sentences
from p2pgolf.session.events import Update
from p2pgolf.store.home import Home, StoreError
from p2pgolf.ui.bridge import NodeRun, in_thread, on_loop
from p2pgolf.ui.console import Console
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.lobby import join_and_play
from p2pgolf.ui.narrator import describe_table, giving_up_warning, why_no_report
from p2pgolf.ui.plain.announcer import Announcer
from p2pgolf.ui.state import TableState

_PASTED = "Several lines came at once, so no move was made. Type one at a time."
_TAKE_BACK = "Take your seat back from the bot?"


async def table(console: Console, plan: Plan, options: Options) -> int:
    """Plays the plan, and returns the exit status. A pipe is asked no questions."""
    if isinstance(plan, Join | Watch):
        console.say(["Looking for the table."])
    if not console.person:
        return await _play(console, plan, options)
    return await join_and_play(plan, options, _LinePrompts(console), partial(_play, console))


class _LinePrompts:
    """Plain mode's `JoinPrompts`."""

    def __init__(self, console: Console) -> None:
        self._console = console

    async def wait_for_table(self, search: Awaitable[TableInfo]) -> TableInfo:
        return await search

    async def agree_to_rules(self, table: TableInfo) -> Plan | None:
        self._console.say([f"Table {describe_table(table)}.", *house_rules(table.rules)])
        agreed = await self._console.confirm("Sit down with these house rules?")
        return Join(table) if agreed else None

    async def password(self, was_wrong: bool) -> str | None:
        cause = "That password is wrong" if was_wrong else "The table is locked"
        return await self._console.ask(f"{cause}. Type its password:", secret=True) or None

    async def watch_instead(self, reason: str) -> bool:
        return await self._console.confirm("That game has started. Watch it?")

    async def choose(self, choices: Sequence[tuple[str, Plan]]) -> Plan | None:
        plans = {str(number): plan for number, (_, plan) in enumerate(choices, 1)}
        self._console.say(f"{number}. {line}" for number, (line, _) in enumerate(choices, 1))
        question = f"Which one? Type a number from 1 to {len(plans)}, or quit."
        while True:
            answer = await self._console.ask(question)
            if answer.strip().lower() in ("", "q", "quit"):
                return None
            if plan := plans.get(answer.strip(" .")):
                return plan


async def take_over(console: Console, run: NodeRun) -> int:
    """Goes on at a table that the full screen has been showing, and returns the exit status."""
    return await _play(console, run.plan, run.options, run)


def _catch_up(state: TableState, announcer: Announcer, updates: Sequence[Update]) -> list[str]:
    """Takes in the updates so far, and returns only what the player needs in order to go on."""
    latest: dict[type, list[str]] = {}  # what was said of each kind of event, outside play
    for update in updates:
        state.apply(update)
        if not isinstance(update.event, TableStatus):  # Only the last one still holds.
            latest.pop(type(update.event), None)
            latest[type(update.event)] = announcer.lines_for(update.event)
        if state.view and state.view.hole and not state.outcome:
            latest.clear()
    lines = [line for said in latest.values() for line in said]
    return (lines or announcer.lines_for(Queried(Look("")))) + announcer.lines_for(state.status)


async def _play(console: Console, plan: Plan, options: Options, run: NodeRun | None = None) -> int:
    state, home = TableState(), Home(options.home)
    settings = home.settings()
    announcer = Announcer(
        state,
        plan,
        Policy.of(options),
        first_game=not settings.played,
        at_terminal=console.at_terminal,
        verbose=settings.verbose,
        remember_verbose=partial(_remember_verbose, console, home),
    )

    @on_loop
    def show(update: Update) -> None:
        state.apply(update)
        console.say(announcer.lines_for(update.event))

    async def read(node: Node) -> None:
        if console.person:
            await _read_commands(console, home, state, announcer, node)
        else:
            await console.forward_lines(node, parse_plain_request)

    def completions(typed: str) -> list[str]:
        reports = REPORTS_AFTER_A_GAME if state.record else {}
        return [*state.completions(typed), *(usage.word for usage in PLAIN_COMMANDS), *reports]

    console.completer = completions
    if run is None:
        return await console.run_node(plan, options, show, read)
    console.say(["This is plain mode. Type help for the commands."])
    console.say(_catch_up(state, announcer, run.updates))
    run.show = show
    return await console.attend(run.node, run.status, read)


def _remember_verbose(console: Console, home: Home, verbose: bool) -> None:
    try:
        home.remember(verbose=verbose)
    except StoreError as error:
        console.say(["That choice will last only for this run.", *str(error).splitlines()])


async def _read_commands(
    console: Console, home: Home, state: TableState, announcer: Announcer, node: Node
) -> None:
    """Submits what a person types, except for pasted moves and an unconfirmed giving up."""
    while typed := await console.read():
        lines = [line for line in typed if line.strip()]
        if not lines:
            if state.situation is Situation.MAY_MOVE_ON:
                node.submit(Word.NEXT)
            elif state.situation is Situation.AWAY and await console.confirm(_TAKE_BACK):
                node.submit(Back())
        elif len(lines) > 1:
            commands = filter(None, map(_command, lines))
            safe = [command for command in commands if meaning_of(command).may_be_pasted]
            if len(safe) < len(lines):
                console.say([_PASTED])
            for command in safe:
                node.submit(command)
        elif request := parse_plain_request(lines[0]):
            console.say(announcer.lines_for(Queried(request)))  # at once, even while bots move
        elif (word := lines[0].strip(" ,\t").lower()) in REPORTS_AFTER_A_GAME:
            console.say(announcer.with_report(await _report(console, home, state, word)))
        elif await _is_meant(console, state, _command(lines[0])):
            node.submit(lines[0])
        else:
            console.say(["You play on."])


async def _report(console: Console, home: Home, state: TableState, word: str) -> list[str]:
    """A report on the game that has just ended, or else why there is none."""
    if state.record is None:
        return [why_no_report(state, word)]
    # A screen reader would speak every percentage, so the wait is announced only once.
    console.say([f"It takes a few seconds to {word} the game."])
    work = partial(REPORTS_AFTER_A_GAME[word].work_out, home, [state.record])
    return in_sentences(await in_thread(work, lambda _: None))


async def _is_meant(console: Console, state: TableState, command: Command | None) -> bool:
    if command is None or not (meaning_of(command).asks_first and state.allows(command)):
        return True
    deed = "abandon it" if command is Word.ABANDON else meaning_of(command).usage.word
    return await console.confirm(f"Really {deed}? {giving_up_warning(state, command)}")


def _command(line: str) -> Command | None:
    try:
        return parse_plain_request(line) or parse_command(line)
    except BadCommand:
        return None
