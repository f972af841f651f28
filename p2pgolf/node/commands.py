"""Everything that can be typed at a table."""

from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from typing import NamedTuple

from p2pgolf.rules.house import PRINTED, Rules, parse_typed_rules
from p2pgolf.rules.limits import MAX_HOLES
from p2pgolf.rules.moves import MalformedMove, Move, parse_move
from p2pgolf.text import harmless

MAX_LINE = 4096


class BadCommand(ValueError):
    """The line spells no command."""


class Word(Enum):
    """The commands that are one word."""

    SCORES = "scores"
    HINT = "hint"
    HELP = "help"
    NEXT = "next"
    START = "start"
    BOT = "bot"
    FINISH = "finish"
    RESIGN = "resign"
    AGAIN = "again"
    QUIT = "quit"
    ABANDON = "abandon"
    CONTINUE = "continue"
    LEAVE = "leave"
    LEAVE_NOW = "leave now"


@dataclass(frozen=True)
class Look:
    """Asks for a grid to be read out: our own, or that of the player with this name."""

    name: str = ""


@dataclass(frozen=True)
class PlainRequest(Look):
    """One of `PLAIN_COMMANDS`, by `name`. Only plain mode sends these, and answers them.

    The node hands it back as it does any `Look`, so it keeps its place among a script's commands.
    """


@dataclass(frozen=True)
class Say:
    """A line of chat."""

    text: str


@dataclass(frozen=True)
class Kick:
    """Frees the seat of the player with this name, before the game."""

    name: str


@dataclass(frozen=True)
class Drop:
    """Votes to play on without the player with this name."""

    name: str


@dataclass(frozen=True)
class Admit:
    """Votes to let in the person with this name; with none, the only one who is knocking."""

    name: str = ""


@dataclass(frozen=True)
class Away:
    """Has a bot play for the person with this name; with none, for everyone at this keyboard."""

    name: str = ""


@dataclass(frozen=True)
class Back:
    """Takes back what `Away` handed over. Someone with no seat asks for one."""

    name: str = ""


@dataclass(frozen=True)
class Rematch:
    """`again`, with other terms. None keeps the last game's."""

    holes: int | None = None
    rules: Rules | None = None


@dataclass(frozen=True)
class EndOfInput:
    """Nothing more will be typed, so leave as soon as the table needs something from us."""


Command = Move | Word | Look | Say | Kick | Drop | EndOfInput | Admit | Away | Back | Rematch


class Usage(NamedTuple):
    """How a command is typed, and what it does, for the help."""

    word: str
    arguments: str
    help: str


COMMANDS = (
    Usage("flip", "SLOT SLOT", "turn up two of your cards to begin a hole"),
    Usage("draw", "", "look at the top card of the stock"),
    Usage("take", "SLOT", "put the top discard into your grid"),
    Usage("place", "SLOT", "put the card you drew into your grid"),
    Usage("discard", "", "throw away the card you drew"),
    Usage("next", "", "move on from the scorecard to the next hole"),
    Usage("look", "[NAME]", "read out a grid, the discard and whose turn it is"),
    Usage("scores", "", "show the scorecard"),
    Usage("hint", "", "suggest a move, and say why"),
    Usage("help", "", "list the commands"),
    Usage("say", "TEXT", "chat with the table"),
    Usage("start", "", "begin the game (host only)"),
    Usage("bot", "", "seat a bot before the game (host only)"),
    Usage("kick", "NAME", "free a seat before the game (host only)"),
    Usage("finish", "", "ask to end the game after this hole"),
    Usage("drop", "NAME", "vote that a bot takes over from someone who keeps everyone waiting"),
    Usage("admit", "[NAME]", "vote to let someone who knocks sit down at the next hole"),
    Usage("away", "[NAME]", "have a bot play your seat for a while"),
    Usage("back", "[NAME]", "take your seat back from the bot, or ask for one"),
    Usage("leave", "[now]", "go after this hole, or now for 10 points; a bot plays on for you"),
    Usage("continue", "", "play on after a cheat or at a stuck table, or follow another's game"),
    Usage("resign", "", "give up your seat and your total"),
    Usage("abandon", "", "give up a paused game for good, keeping its scored holes"),
    Usage("again", "[TERMS]", "play another game; the host can change it, like again 3 jokers"),
    Usage("quit", "", "leave, keeping your seat for p2pgolf resume"),
)
PLAIN_COMMANDS = (
    Usage("repeat", "", "say the last thing again"),
    Usage("rules", "", "read out how to play"),
    Usage("verbose", "", "say more: suits, and every grid on each turn"),
    Usage("brief", "", "say only what has changed, and what your move needs"),
)
_WORDS = {word.value: word for word in Word} | {"?": Word.HELP, "exit": Word.QUIT}


def parse_command(line: str) -> Command | None:
    """The command that a line spells, or None for a blank line."""
    if len(line) > MAX_LINE:
        raise BadCommand(f"that line is longer than {MAX_LINE} characters")
    line = harmless(line.removeprefix("\ufeff"))
    words = line.replace(",", " ").split()
    if not words:
        return None
    name = " ".join(words[1:])
    match words[0].lower():
        case "say" if text := line.partition(words[0])[2].removeprefix(",").strip():
            return Say(text)
        case "say":
            raise BadCommand("say needs some words, like say good luck")
        case "kick" | "drop" as verb if not name:
            raise BadCommand(f"{verb} needs a player's name")
        case "kick":
            return Kick(name)
        case "drop":
            return Drop(name)
        case "look":
            return Look(name)
        case "admit":
            return Admit(name)
        case "away":
            return Away(name)
        case "back":
            return Back(name)
        case "leave" if name.lower() == "now":
            return Word.LEAVE_NOW
        case "again" if name:
            return _rematch(words[1:])
        case verb if verb in _WORDS:
            if name:
                raise BadCommand(f"{verb} takes nothing after it")
            return _WORDS[verb]
    try:
        move = parse_move(line)
    except MalformedMove as error:
        raise BadCommand(str(error)) from None
    if move is None:
        raise BadCommand(_unknown(words[0][:24]))
    return move


def parse_plain_request(line: str) -> PlainRequest | None:
    """The request, if the line begins with one of the commands that only plain mode has."""
    word = line.replace(",", " ").strip().lower().partition(" ")[0]
    known = any(word == usage.word for usage in PLAIN_COMMANDS)
    return PlainRequest(word) if known and len(line) <= MAX_LINE else None


def _rematch(words: list[str]) -> Rematch:
    """Reads holes and house rules, as in "3 holes jokers" or "--holes 3 --rule none"."""
    fillers = ("hole", "holes", "rule", "rules", "with", "and")
    words = [word for word in words if word.lower().lstrip("-") not in fillers]
    holes = None
    # The number in "2 decks" or "4 of a kind" is part of a rule's name.
    for at, word in enumerate(words):
        follows = "".join(words[at + 1 : at + 2]).lower()
        if word.isascii() and word.isdecimal() and follows not in ("deck", "decks", "of"):
            holes = int(words.pop(at)[:3])
            break
    if holes is not None and not 1 <= holes <= MAX_HOLES:
        raise BadCommand(f"a game has 1 to {MAX_HOLES} holes")
    if [word.lower() for word in words] in (["none"], ["no"]):
        return Rematch(holes, PRINTED)
    try:
        return Rematch(holes, parse_typed_rules(" ".join(words)) if words else None)
    except ValueError as error:
        raise BadCommand(str(error)) from None


def _unknown(word: str) -> str:
    alike = get_close_matches(word.lower(), [usage.word for usage in COMMANDS], n=1)
    return f'"{word}" is not a command' + (f" (did you mean {alike[0]}?)" if alike else "")


def seat_named(name: str, players: tuple[str, ...]) -> int:
    """The seat with this name, or the only one whose name starts so."""

    def plain(text: str) -> str:
        return " ".join(text.replace(",", " ").casefold().split())

    names, wanted = [plain(player) for player in players], plain(name)
    exact = [seat for seat, each in enumerate(names) if each == wanted]
    seats = exact or [seat for seat, each in enumerate(names) if each.startswith(wanted)]
    if len(seats) != 1:
        who = "more than one player" if seats else "nobody here"
        raise BadCommand(f'{who} is called "{name[:40]}" (the players are {", ".join(players)})')
    return seats[0]
