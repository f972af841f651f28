"""What a running peer adds to the events of the game and the protocol."""

from dataclasses import dataclass, field

from p2pgolf.node.commands import Look, Word
from p2pgolf.rules.events import Event
from p2pgolf.rules.house import Rules
from p2pgolf.rules.moves import Move


@dataclass(frozen=True)
class TableInfo(Event):
    """A live table: ours once it listens, one that we sit down at, or one found nearby."""

    name: str
    addresses: tuple[str, ...]
    port: int
    holes: int
    rules: Rules
    locked: bool
    started: bool
    players: tuple[str, ...] = ()
    seats: int | None = None  # the game starts when this many have sat down


@dataclass(frozen=True)
class Seated(Event):
    """Who has sat down so far. Sent on each change, and when `again` reopens the table."""

    players: tuple[str, ...]
    bots: tuple[int, ...]
    seat: int | None  # ours; 0 for the host, None for a watcher
    # The seats of everyone at this keyboard, of which `seat` is the first.
    seats: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Hinted(Event):
    """The answer to `hint`: a good move, and why."""

    move: Move
    reason: str


@dataclass(frozen=True)
class Queried(Event):
    """`look`, `scores` or `help` has reached the front of the line; the view answers it."""

    question: Look | Word


@dataclass(frozen=True)
class Rejected(Event):
    """A command that cost nothing: why not, and what is allowed now."""

    message: str


@dataclass(frozen=True)
class Notice(Event):
    """Something worth a line, such as discovery being off or a result being unconfirmed."""

    message: str


@dataclass(frozen=True)
class Abandoned(Event):
    """Our player has given the game up, and it is in the history with its scored holes."""

    record: str  # empty if the game never started, and so has none


@dataclass(frozen=True)
class AwayChanged(Event):
    """Which of our people's seats a bot now plays from this computer."""

    seats: tuple[int, ...]  # empty once all are back
    leaving: bool = False  # we go when this hole is over, and the computer must stay on until then
    at_once: bool = False  # it is a `leave now`, which `back` cannot undo


@dataclass(frozen=True)
class LeftTable(Event):
    """Our `leave` is complete: the computer may be shut, and `resume` asks for the seat back."""

    game_waits_here: bool = False  # we were the last to leave, so nobody plays on until we resume


@dataclass(frozen=True)
class CaughtUp(Event):
    """`resume` and `watch` have repeated the game so far; what follows is live."""
