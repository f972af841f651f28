"""Settles who is playing and in which view, from the options, the terminal and the home."""

import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import Enum, auto
from typing import Any, TypeVar

from p2pgolf.node.plans import Failure, Options
from p2pgolf.store.home import Home, StoreError, login_name
from p2pgolf.text import tidy_name

Result = TypeVar("Result")


class Mode(Enum):
    SCREEN = auto()
    PLAIN = auto()
    JSON = auto()


def choose_mode(home: Home, plain: bool | None, as_json: bool) -> Mode:
    if as_json:
        return Mode.JSON
    if plain is None:
        with suppress(StoreError):  # a broken home is no reason not to replay a file
            plain = home.settings().plain
        return Mode.PLAIN if plain or not can_draw() else Mode.SCREEN
    if not plain and not can_draw():
        raise Failure("--screen needs a terminal that can draw. Leave it out for lines of text.")
    home.remember(plain=plain)
    return Mode.PLAIN if plain else Mode.SCREEN


def resolve_options(
    name: str | None, plain: bool | None, as_json: bool, password: str | None, **given: Any
) -> tuple[Options, Mode]:
    """Takes the values of `seat_options`."""
    home = Home(given["home"])
    mode = choose_mode(home, plain, as_json)
    if name is not None and not name.strip():
        raise Failure("--name is blank. Give the name that the others should see.")
    if name and not as_json:
        home.remember(name=tidy_name(name))
    piped = as_json or not sys.stdin.isatty()
    unattended = given["auto"] and not sys.stdout.isatty()
    options = Options(
        name=player_name(home, name),
        password=password or None,
        piped=piped,
        paced=not piped and not unattended,
        **given,
    )
    return options, mode


def player_name(home: Home, given: str | None) -> str:
    return tidy_name(given or home.settings().name or login_name())


def can_ask(as_json: bool) -> bool:
    """Whether a person is there to see a question and answer it."""
    return not as_json and sys.stdin.isatty() and sys.stdout.isatty()


def can_draw() -> bool:
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return sys.stdin.isatty() and sys.stdout.isatty() and not dumb


def run_on_console(
    talk: Callable[..., Awaitable[Result]], *args: Any, as_json: bool = False
) -> Result:
    """Runs `talk(console, *args)` on the console that suits stdin and stdout."""
    import asyncio

    from p2pgolf.ui.console import Console

    async def opened() -> Result:
        if can_draw() and not as_json:
            from p2pgolf.ui.plain.prompt import Prompt

            console: Console = Prompt()
        else:
            console = Console(person=sys.stdin.isatty() and not as_json)
        async with console:
            return await talk(console, *args)

    return asyncio.run(opened())
