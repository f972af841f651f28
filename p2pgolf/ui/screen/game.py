"""What the screen remembers of the event stream."""

from collections import deque
from typing import NamedTuple

from p2pgolf.node.events import Abandoned, Hinted, Rejected, Seated, TableInfo
from p2pgolf.rules import events as play
from p2pgolf.rules.moves import Move
from p2pgolf.rules.scoring import grid_points
from p2pgolf.rules.view import View
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.cards import short
from p2pgolf.ui.words import Narrator

_LOG_LENGTH = 500
_TROUBLE = (
    *(play.Withdrew, protocol.Unreachable, protocol.Overdue, protocol.Warned),
    *(protocol.Voted, protocol.Paused, protocol.Cheated, protocol.FinishAsked),
)


class Line(NamedTuple):
    text: str
    look: str = style.PLAIN


class Game:
    def __init__(self) -> None:
        self.words = Narrator(card=short)
        self.table: TableInfo | None = None
        self.log: deque[Line | protocol.Shuffling] = deque()
        self.note: Line | None = None  # the answer to the last thing that we asked or tried
        self._reset(bots=(), code="")

    def _reset(self, bots: tuple[int, ...], code: str) -> None:
        self.bots, self.code = bots, code
        # Seats may change hands between games, and a shuffle's entry names them by number.
        self.log = deque((each for each in self.log if isinstance(each, Line)), _LOG_LENGTH)
        self.asked = False  # our move is due, and has not been sent
        self.flipping: tuple[int, ...] = ()  # our slots, chosen but not yet shown
        self.moved_on = False  # from the scorecard or the standings
        self.last_move: set[tuple[int, int]] = set()  # seats and slots
        self.discarded = False  # the last move put a card on the pile
        self.checked: set[int] = set()
        self.shuffle: protocol.Shuffling | None = None
        self.awaited: tuple[int, ...] = ()
        self.unreachable: tuple[int, ...] = ()
        self.overdue = protocol.Overdue((), droppable=False)
        self.warning = ""
        self.paused = False
        self.withdrew = False  # we have resigned, or been dropped
        self.ending: protocol.Ended | protocol.Cheated | None = None
        self.result = ""  # the ending, or our leaving, in a sentence

    @property
    def players(self) -> tuple[str, ...]:
        return self.words.players

    @property
    def seat(self) -> int | None:
        return self.words.seat

    @property
    def view(self) -> View | None:
        return self.words.view

    @property
    def legal(self) -> tuple[Move, ...]:
        return self.view.legal if self.view and self.asked and not self.ending else ()

    @property
    def playing(self) -> bool:
        """Whether we hold a seat in a game that is under way."""
        return bool(self.view and self.seat is not None and not (self.withdrew or self.ending))

    @property
    def scored(self) -> bool:
        """Whether the hole on view is over."""
        return bool(self.view and 0 < self.view.hole == len(self.view.scorecard))

    @property
    def may_move_on(self) -> bool:
        last = self.view is not None and self.view.hole == self.view.holes
        return self.playing and self.scored and not self.moved_on and not last

    @property
    def held_up(self) -> bool:
        return self.playing and (self.paused or bool(self.overdue.seats))

    @property
    def to_drop(self) -> int | None:
        """A seat that we could vote to play on without."""
        late = self.overdue.seats
        return late[0] if late and self.overdue.droppable and self.playing else None

    def hear(self, update: Update) -> None:
        event, said = update.event, self.words.hear(update)
        self._follow_cards(event)
        self._follow_people(event, said[0] if said else "")
        match event:
            case Rejected():
                self.note = Line(said[0], style.ALERT)
            case Hinted():
                self.note = Line(said[0], style.TIP)
            case protocol.Shuffling():
                self._log_shuffle(event)
            case protocol.Said(seat, text):
                self.log.append(Line(f"{self.players[seat]}: {text}", style.CHAT))
            case play.Scored():
                self.log.append(Line(f"{said[0]} {self._scores(event)}"))
            case protocol.Ended() | protocol.Cheated():
                self.log.append(Line(said[0], _look_of(event)))  # the record is named on leaving
            case TableInfo():
                self.table = event
            case play.Drew() | Seated():
                pass  # plain to see, and the log is short
            case _:
                self.log.extend(Line(text, _look_of(event)) for text in said)

    def _follow_cards(self, event: play.Event) -> None:
        match event:
            case protocol.Asked():
                self.asked, self.flipping = True, ()
            case play.Dealt():
                self.last_move, self.discarded, self.moved_on = set(), False, False
                self.shuffle = self.note = None
            case play.Took(seat, slot) | play.Placed(seat, slot):
                self.last_move, self.discarded = {(seat, slot)}, True
            case play.Discarded():
                self.last_move, self.discarded = set(), True
            case play.Flipped(seat, (slot,)):
                self.last_move = {(seat, slot)}
            case play.Flipped():
                self.flipping = ()
            case play.Scored():
                self.note = None
            case protocol.HoleChecked(hole):
                self.checked.add(hole)
            case protocol.Ended() | protocol.Cheated():
                self.ending, self.awaited, self.note, self.moved_on = event, (), None, False

    def _follow_people(self, event: play.Event, said: str) -> None:
        match event:
            case Seated(bots=bots):
                self._reset(bots, code="")
            case protocol.Started(bots=bots, code=code):
                self._reset(bots, code)
            case protocol.Awaiting(seats, choice):
                self.awaited, self.paused = seats, False
                if self.seat not in seats:
                    self.warning = ""
                if choice == "next" and seats:
                    self.moved_on |= self.seat not in seats
            case protocol.Unreachable(seats):
                self.unreachable = seats
                self.paused &= bool(seats)
            case protocol.Overdue():
                self.overdue = event
            case protocol.Warned():
                self.warning = said
            case protocol.Paused():
                self.paused = True
            case protocol.Ended() | protocol.Cheated():
                self.result = said
            case Abandoned():
                self.result, self.awaited, self.withdrew, self.asked = said, (), True, False
            case play.Withdrew(seat) if seat == self.seat:
                self.result, self.awaited, self.withdrew, self.asked = said, (), True, False

    def _scores(self, scored: play.Scored) -> str:
        scores = []
        for seat, (score, grid) in enumerate(zip(scored.scores, scored.grids, strict=True)):
            if grid and score is not None:
                penalty = score - grid_points(grid, self.words.rules)
                why = f" ({penalty} for going out when beaten)" * bool(penalty)
                scores.append(f"{self.words.name(seat)} {score}{why}")
        return ", ".join(scores) + "."

    def _log_shuffle(self, shuffle: protocol.Shuffling) -> None:
        """A deck has one entry in the log, which fills in as its shuffles and proofs arrive."""
        earlier, self.shuffle = self.shuffle, shuffle
        if earlier and not earlier.done and earlier in self.log:
            self.log.remove(earlier)
        self.log.append(shuffle)


def _look_of(event: play.Event) -> str:
    if isinstance(event, _TROUBLE):
        return style.ALERT
    if isinstance(event, protocol.HoleChecked):
        return style.GOOD
    if isinstance(event, play.Dealt | play.WentOut | protocol.Ended):
        return style.STRONG
    return style.PLAIN
