"""What the full screen keeps besides the `TableState`: its log, its note and its highlights."""

from collections import deque

from p2pgolf.node.events import AwayChanged, Hinted, Rejected, Seated, TableInfo
from p2pgolf.rules import events as game
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update
from p2pgolf.ui.narrator import Narrator, penalties_in_words
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Line
from p2pgolf.ui.screen.cards import short
from p2pgolf.ui.state import TableState

_LOG_LENGTH = 500
_ALERTS = (
    *(game.Withdrew, protocol.Unreachable, protocol.Overdue, protocol.Warned),
    *(protocol.Voted, protocol.Paused, protocol.Cheated, protocol.FinishAsked),
    *(game.StoodIn, protocol.Knocked, protocol.ContinueAsked),
)
# After these, the reason why a command was refused may no longer hold.
_CHANGES_OF_SITUATION = (
    *(game.Dealt, game.Scored, game.Withdrew, AwayChanged, protocol.SeatsChanged),
    *(protocol.Unreachable, protocol.Overdue, protocol.Warned, protocol.Paused),
    *(protocol.Knocked, protocol.Started, protocol.Ended, protocol.Cheated),
    *(game.StoodIn, protocol.ScorecardReopened),
)


class ScreenState:
    """Everything that a table is drawn from, live or in a replay."""

    def __init__(self) -> None:
        self.table = TableState()
        self.narrator = Narrator(self.table, card=short)
        self.log: deque[Line | protocol.Shuffling] = deque(maxlen=_LOG_LENGTH)
        self.note: Line | None = None  # the answer to the last thing that we asked or tried
        # By seat, its latest change of hands, until everyone has had a turn since the last one.
        self.seat_news: dict[int, str] = {}
        self._turns_since_news = 0
        self._dealt_since_news = False
        self.flipping: tuple[int, ...] = ()  # our slots that are chosen, but not yet turned up
        self.last_played: tuple[int, int] | None = None  # the seat and slot of the last move
        self.discarded = False  # whether the last move put a card on the discard pile

    def apply(self, update: Update) -> None:
        """Takes in the next update."""
        shuffle_before = self.table.shuffle
        self.table.apply(update)
        self._highlight(update.event)
        self._keep_seat_news(update.event)
        if isinstance(update.event, _CHANGES_OF_SITUATION):
            self.note = None
        if isinstance(update.event, protocol.Shuffling):
            # A deck has one entry in the log, which fills in as its shuffles and proofs arrive.
            if shuffle_before and not shuffle_before.done and shuffle_before in self.log:
                self.log.remove(shuffle_before)
            self.log.append(update.event)
        else:
            self._write(update.event)

    def _keep_seat_news(self, event: game.Event) -> None:
        for change in self.table.new_changes:
            if self._dealt_since_news or self._turns_since_news:
                self.seat_news.clear()  # Only changes that come together are shown together.
            self.seat_news[change.seat] = self.narrator.change_as_news(change)
            self._turns_since_news, self._dealt_since_news = 0, False
        match event:
            case game.Dealt():
                self._dealt_since_news = True
            case game.Took() | game.Placed() | game.Discarded() if self.table.view:
                self._turns_since_news += 1
                if self._turns_since_news >= len(self.table.view.playing):
                    self.seat_news.clear()
            case Seated() | protocol.Started() | game.Scored() | game.Withdrew():
                self.seat_news.clear()

    def _highlight(self, event: game.Event) -> None:
        match event:
            case Seated() | protocol.Started() | protocol.SeatsChanged(in_place=False):
                self.flipping, self.last_played, self.discarded = (), None, False
                # A shuffle's entry names seats by number, and they may have changed hands.
                lines = (entry for entry in self.log if isinstance(entry, Line))
                self.log = deque(lines, _LOG_LENGTH)
            case game.Dealt():
                self.last_played, self.discarded = None, False
            case game.Took(seat, slot) | game.Placed(seat, slot):
                self.last_played, self.discarded = (seat, slot), True
            case game.Discarded():
                self.last_played, self.discarded = None, True
            case game.Flipped(seat, (slot,)):
                self.last_played = (seat, slot)
            case game.Flipped() | protocol.Asked() | AwayChanged():
                self.flipping = ()

    def _write(self, event: game.Event) -> None:
        """Puts the event into the log, or into the note if it answers our player."""
        said = self.narrator.describe(event)
        match event:
            case Rejected():
                self.note = Line(said[0], style.ALERT)
            case Hinted():
                self.note = Line(said[0], style.TIP)
            case protocol.Said(seat, text):
                self.log.append(Line(f"{self.table.players[seat]}: {text}", style.CHAT))
            case protocol.Remarked(name, text):
                self.log.append(Line(f"{self.narrator.remarker(name)}: {text}", style.CHAT))
            case game.Scored():
                self.log.append(Line(f"{said[0]} {self._scores(event)}"))
            case protocol.Ended() | protocol.Cheated():
                self.log.append(Line(said[0], _look_of(event)))  # the record is named on leaving
            case game.Drew() | Seated() | TableInfo():
                pass  # these are drawn, and the log has few rows
            case _:
                self.log.extend(Line(text, _look_of(event)) for text in said)

    def _scores(self, scored: game.Scored) -> str:
        scores = []
        for seat, parts in enumerate(scored.breakdowns):
            if parts:
                penalties = penalties_in_words(parts)
                why = f" (with {penalties})" if penalties else ""
                scores.append(f"{self.narrator.name(seat)} {parts.total}{why}")
        return ", ".join(scores) + "."


def _look_of(event: game.Event) -> str:
    if isinstance(event, _ALERTS):
        return style.ALERT
    if isinstance(event, protocol.HoleChecked):
        return style.GOOD
    if isinstance(event, game.Dealt | game.WentOut | protocol.Ended | protocol.SeatsChanged):
        return style.STRONG
    return style.PLAIN
