"""A table in plain mode: finding a seat, and then hearing and typing."""

from dataclasses import replace
from functools import partial

from p2pgolf.node.commands import BadCommand, Command, Drop, Say, Word, parse_command
from p2pgolf.node.node import Node
from p2pgolf.node.plans import (
    AlreadyStarted,
    Ambiguous,
    Failure,
    Join,
    Options,
    PasswordWanted,
    Plan,
    Status,
    Watch,
)
from p2pgolf.rules.moves import Move
from p2pgolf.store.home import Home
from p2pgolf.ui.console import Console
from p2pgolf.ui.driving import drive, pass_on
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.looking import look_at
from p2pgolf.ui.plain.teller import Teller
from p2pgolf.ui.words import NO_CHAT_YET, describe_table

_FINAL: dict[Command | None, str] = {Word.RESIGN: "resign", Word.ABANDON: "abandon it"}


async def table(console: Console, plan: Plan, options: Options) -> int:
    """Plays the plan, asking a person whatever it takes to get a seat."""
    if isinstance(plan, Join | Watch):
        console.say(["Looking for the table."])
    terms_seen = options.auto or not console.person
    while True:
        try:
            if isinstance(plan, Join) and not terms_seen:
                plan, terms_seen = await _read_the_terms(console, plan, options), True
            return await _play(console, plan, options)
        except (PasswordWanted, AlreadyStarted, Ambiguous) as obstacle:
            if not console.person:
                raise
            if isinstance(obstacle, Ambiguous):
                plan = await _choose(console, obstacle)
            elif isinstance(obstacle, AlreadyStarted):
                if not await console.confirm("That game has started. Watch it?"):
                    raise
                plan = obstacle.plan
            else:
                cause = "That password is wrong" if options.password else "The table is locked"
                password = await console.ask(f"{cause}. Type its password:", secret=True)
                if not password:
                    raise
                plan, options = obstacle.plan, replace(options, password=password)


async def _read_the_terms(console: Console, plan: Join, options: Options) -> Join:
    found = await look_at(plan, options.interface)
    if found.rules and not found.started:
        console.say([f"Table {describe_table(found)}.", *house_rules(found.rules)])
        if not await console.confirm("Sit down with these house rules?"):
            raise Failure("You did not sit down.", Status.UNFINISHED)
    return Join(found)


async def _choose(console: Console, among: Ambiguous) -> Plan:
    plans = {str(number): plan for number, (_, plan) in enumerate(among.choices, 1)}
    console.say(f"{number}. {line}" for number, (line, _) in enumerate(among.choices, 1))
    while True:
        answer = await console.ask(f"Which one? Type a number from 1 to {len(plans)}, or quit.")
        if answer.strip().lower() in ("", "q", "quit"):
            raise Failure("Nothing was chosen.", Status.UNFINISHED)
        if plan := plans.get(answer.strip(" .")):
            return plan


async def _play(console: Console, plan: Plan, options: Options) -> int:
    teller = Teller(plan, options, first_game=not Home(options.home).settings().played)
    console.completer = teller.narrator.commands
    listen = partial(_listen, console, teller) if console.person else partial(pass_on, console)
    return await drive(console, plan, options, lambda news: console.say(teller.tell(news)), listen)


async def _listen(console: Console, teller: Teller, node: Node) -> None:
    """Passes on what a person types, but nothing weighty that they may not have meant."""
    while typed := await console.read():
        lines = [line for line in typed if line.strip()]
        if not lines:
            if teller.next_is_due:
                node.submit(Word.NEXT)
        elif len(lines) > 1:
            light = [command for command in map(_command, lines) if _is_light(command)]
            if len(light) < len(lines):
                console.say(
                    ["Several lines came at once, so no move was made. Type one at a time."]
                )
            for command in filter(None, light):
                node.submit(command)
        elif isinstance(_command(lines[0]), Say) and teller.narrator.view is None:
            console.say([NO_CHAT_YET])
        elif (
            (word := _command(lines[0])) not in _FINAL
            or not teller.is_playing
            or await console.confirm(f"Really {_FINAL[word]}? You cannot come back to this game.")
        ):
            node.submit(lines[0])
        else:
            console.say(["You play on."])


def _command(line: str) -> Command | None:
    try:
        return parse_command(line)
    except BadCommand:
        return None


def _is_light(command: Command | None) -> bool:
    return not isinstance(command, Move | Drop) and command not in (None, Word.FINISH, *_FINAL)
