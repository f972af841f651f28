"""What the views know about a table. It is built from the updates, and holds no wording."""

from dataclasses import dataclass
from enum import Enum, auto

from p2pgolf.node.commands import Command, Word
from p2pgolf.node.events import Abandoned, Seated, TableInfo
from p2pgolf.rules import events as game
from p2pgolf.rules.decisions import Decision, decision_due
from p2pgolf.rules.house import PRINTED, Rules
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import View
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update

HOST_SEAT = 0


class Situation(Enum):
    """What the player at this keyboard can do now. Each view words these in its own way."""

    NOT_STARTED = auto()
    OUR_MOVE = auto()  # `TableState.decision` says which kind
    MAY_MOVE_ON = auto()  # from the scorecard to the next hole
    MAY_DROP = auto()  # `TableState.to_drop` says whom
    WAITING = auto()  # for other seats, or for the cards
    WITHDRAWN = auto()  # the others play on without us
    GAME_OVER = auto()
    AWAITING_REMATCH = auto()


@dataclass
class TableState:
    """One table as our player knows it. Every field is immutable, so a copy is a snapshot."""

    info: TableInfo | None = None  # None for a solo game, a resumed one and a replay
    rules: Rules = PRINTED
    players: tuple[str, ...] = ()
    bots: tuple[int, ...] = ()
    seat: int | None = None  # ours; None for a watcher
    code: str = ""  # the table code, which exists once the game has started
    view: View | None = None
    last_score: game.Scored | None = None
    checked: frozenset[int] = frozenset()  # the holes whose seeds have been checked
    shuffle: protocol.Shuffling | None = None  # the latest, until the next deal
    asked: bool = False  # our move is due, and has not been sent
    moved_on: bool = False  # we have asked for the next hole, or for a rematch
    awaited: tuple[int, ...] = ()  # the seats whose choice the table is waiting for
    unreachable: tuple[int, ...] = ()
    overdue: tuple[int, ...] = ()
    droppable: bool = False  # whether a vote to drop the overdue seats could pass
    warning: protocol.Warned | None = None  # stands until we have made our choice
    paused: bool = False
    withdrawal: game.Withdrew | Abandoned | None = None  # how we left, if we have
    ending: protocol.Ended | protocol.Cheated | None = None

    def apply(self, update: Update) -> None:
        """Takes in the next update."""
        event = update.event
        if isinstance(event, Seated | protocol.Started):
            self._forget_game()
            self.players, self.bots, self.seat = event.players, event.bots, event.seat
        self.view = update.view or self.view
        self._apply_progress(event)
        self._apply_delay(event)

    def note_sent(self, command: Command) -> None:
        """Stops offering a choice once it is made, without waiting for the node to report it."""
        if command in self.legal:
            self.asked = False
        elif command is Word.NEXT:
            self.moved_on |= self.may_move_on
        elif command is Word.AGAIN:
            self.moved_on |= self.ending is not None

    @property
    def situation(self) -> Situation:
        if self.ending:
            return Situation.AWAITING_REMATCH if self.moved_on else Situation.GAME_OVER
        if self.view is None:
            return Situation.NOT_STARTED
        if self.withdrawal:
            return Situation.WITHDRAWN
        if self.legal:
            return Situation.OUR_MOVE
        if self.may_move_on:
            return Situation.MAY_MOVE_ON
        return Situation.WAITING if self.to_drop is None else Situation.MAY_DROP

    def is_ours(self, seat: int | None) -> bool:
        """Whether the seat is played from this keyboard."""
        return seat is not None and seat == self.seat

    @property
    def hosting(self) -> bool:
        return self.is_ours(HOST_SEAT)

    @property
    def watching(self) -> bool:
        return self.seat is None

    @property
    def started(self) -> bool:
        return bool(self.code)

    @property
    def playing(self) -> bool:
        """Whether we hold a seat in a game that is under way."""
        return self.view is not None and not (self.watching or self.outcome)

    @property
    def outcome(self) -> game.Event | None:
        """The event that ended the game, or else the one that ended our part in it."""
        return self.ending or self.withdrawal

    @property
    def legal(self) -> tuple[Move, ...]:
        """The moves that our player may send now."""
        return self.view.legal if self.view and self.asked and not self.ending else ()

    @property
    def decision(self) -> Decision | None:
        """The kind of move that our player may send now."""
        return decision_due(self.view) if self.view and self.legal else None

    @property
    def last_slot(self) -> int | None:
        """Our last face-down slot, if playing it now would take us out."""
        if self.view and any(map(self.view.goes_out, self.legal)):
            return self.view.grid.index(None) + 1
        return None

    @property
    def may_end_hole(self) -> bool:
        """Whether playing `last_slot` would leave nobody another turn."""
        return self.view is not None and any(map(self.view.ends_hole, self.legal))

    @property
    def hole_is_scored(self) -> bool:
        """Whether the hole on view is over."""
        return self.view is not None and 0 < self.view.hole == len(self.view.scorecard)

    @property
    def may_move_on(self) -> bool:
        """Whether the next hole is waiting for our `next`."""
        last = self.view is not None and self.view.hole == self.view.holes
        return self.playing and self.hole_is_scored and not self.moved_on and not last

    @property
    def held_up(self) -> bool:
        """Whether we are playing at a table that is paused, or that has waited too long."""
        return self.playing and (self.paused or bool(self.overdue))

    @property
    def to_drop(self) -> int | None:
        """A seat that we could vote to play on without."""
        return self.overdue[0] if self.overdue and self.droppable and self.playing else None

    def _forget_game(self) -> None:
        """Resets every field but those that describe the table, which a rematch keeps."""
        vars(self).update(vars(TableState(self.info, self.rules)))

    def _apply_progress(self, event: game.Event) -> None:
        match event:
            case TableInfo():
                self.info, self.rules = event, event.rules
            case protocol.Started():
                self.code, self.rules = event.code, event.rules
            case protocol.Shuffling():
                self.shuffle = event
            case game.Dealt():
                self.shuffle, self.moved_on = None, False
            case protocol.Asked():
                self.asked = True
            case game.Scored():
                self.last_score = event
            case protocol.HoleChecked(hole):
                self.checked |= {hole}
            case protocol.Ended() | protocol.Cheated():
                self.ending, self.awaited, self.moved_on = event, (), False
            case game.Withdrew(seat) if not self.is_ours(seat):
                pass  # the view shows who else has left
            case game.Withdrew() | Abandoned():
                self.withdrawal, self.awaited, self.asked = event, (), False

    def _apply_delay(self, event: game.Event) -> None:
        match event:
            case protocol.Awaiting(seats, choice):
                self.awaited, self.paused = seats, False
                if not any(map(self.is_ours, seats)):
                    self.warning = None
                    self.moved_on |= choice == "next"
            case protocol.Unreachable(seats):
                self.unreachable = seats
                self.paused &= bool(seats)
            case protocol.Overdue(seats, droppable):
                self.overdue, self.droppable = seats, droppable
            case protocol.Warned():
                self.warning = event
            case protocol.Paused():
                self.paused = True
