"""What the views know about a table. It is built from the updates, and holds no wording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from p2pgolf.node.commands import Command, Rematch, Word
from p2pgolf.node.events import (
    Abandoned,
    AwayChanged,
    CaughtUp,
    LeftTable,
    Rejected,
    Seated,
    TableInfo,
)
from p2pgolf.rules import events as game
from p2pgolf.rules.house import PRINTED, Rules
from p2pgolf.rules.moves import Move
from p2pgolf.rules.view import Decision, View, decision_due
from p2pgolf.session import events as protocol
from p2pgolf.session.events import HolderKind, Update

HOST_SEAT = 0


class Situation(Enum):
    """What the player at this keyboard can do now. Each view words these in its own way."""

    NOT_STARTED = auto()
    OUR_MOVE = auto()  # `TableState.decision` says which kind
    MAY_MOVE_ON = auto()  # from the scorecard to the next hole
    MAY_DROP = auto()  # `TableState.to_drop` says whom
    MAY_CONTINUE = auto()  # after a cheat, at a stuck table, or in the game that `follows` names
    AWAITING_CONTINUE = auto()  # we have agreed to that, and others have yet to
    WAITING = auto()  # for other seats, or for the cards
    AWAY = auto()  # a bot plays for everyone at this keyboard
    LEAVING_NOW = auto()  # that cannot be taken back, and waits only for the others to hear it
    KNOCKING = auto()  # we watch, and have asked for a seat
    MAY_KNOCK = auto()  # we watch, and may ask for a seat
    WITHDRAWN = auto()  # the others play on without us
    GAME_OVER = auto()
    AWAITING_REMATCH = auto()


class SeatHolder(NamedTuple):
    """Who holds a seat."""

    name: str
    kind: HolderKind | None  # None for an empty seat


class SeatChange(NamedTuple):
    """One seat that changed hands during a hole, or before it."""

    hole: int
    seat: int
    before: SeatHolder | None  # None for a seat that is new
    now: SeatHolder
    for_cheating: bool = False  # whether the earlier holder is a proven cheat
    stood_in: game.StoodIn | None = None  # why a bot took over, if we were told
    given: tuple[int, ...] = ()  # what a new or empty seat got for the holes that it did not play
    starts_level: bool = False  # whether those are the scores of the seat that was last


@dataclass(frozen=True)
class Tally:
    """Wins over a game and its rematches. People are matched by name, and a shared win counts."""

    games: int = 0
    wins: tuple[tuple[str, int], ...] = ()  # of everyone who has finished a game, most first

    def after(self, ended: protocol.Ended, players: Sequence[str]) -> "Tally":
        """The tally with one more game."""
        wins = dict(self.wins)
        for seat, (name, total) in enumerate(zip(players, ended.totals, strict=False)):
            if total is not None:
                wins.setdefault(name, 0)
            if seat in ended.winners:
                wins[name] += 1
        return Tally(self.games + 1, tuple(sorted(wins.items(), key=lambda entry: -entry[1])))


@dataclass
class TableState:
    """One table as our player knows it. Every field is immutable, so a copy is a snapshot."""

    info: TableInfo | None = None  # None for a solo game, a resumed one and a replay
    rules: Rules = PRINTED
    holes: int = 0  # as agreed at the start, even if the game is finished early
    version: int = 1  # a resumed game or a replay may be of an earlier one
    players: tuple[str, ...] = ()
    kinds: tuple[HolderKind | None, ...] = ()  # of each seat's holder
    seat_changes: tuple[SeatChange, ...] = ()  # the oldest first
    stand_ins: frozenset[int] = frozenset()  # the seats that a bot plays for someone who has gone
    penalties: tuple[tuple[int | None, ...], ...] = ()  # `Scored.penalties`, for each hole
    cheats: frozenset[int] = frozenset()  # the seats whose last holder is a proven cheat
    seats: tuple[int, ...] = ()  # of everyone at this keyboard; empty for a watcher
    own_seats: tuple[int, ...] = ()  # the same, but they outlast our going until someone sits there
    last_asked: int | None = None
    code: str = ""  # the table code, which exists once the game has started
    view: View | None = None
    hole_in_play: bool = False  # dealt, and not yet scored
    last_score: game.Scored | None = None
    checked: frozenset[int] = frozenset()  # the holes whose seeds have been checked
    shuffle: protocol.Shuffling | None = None  # the latest, until the next deal
    asked: bool = False  # our move is due, and has not been sent
    moved_on: bool = False  # we have asked for the next hole, or for a rematch
    finish_asked: protocol.FinishAsked | None = None  # the latest, until the next deal
    awaited: tuple[int, ...] = ()  # the seats whose choice the table is waiting for
    unreachable: tuple[int, ...] = ()
    overdue: tuple[int, ...] = ()
    droppable: bool = False  # whether a vote to drop the overdue seats could pass
    warning: protocol.Warned | None = None  # stands until we have made our choice
    voted_against: bool = False  # someone has voted to drop us; it stands as long as a warning
    voted_out: bool = False  # a vote to drop someone has passed, and is about to take effect
    paused: protocol.Paused | None = None
    caught: tuple[protocol.Cheated, ...] = ()  # the cheats that have stopped the game
    continuing: protocol.ContinueAsked | None = None  # the latest, until play goes on
    agreed_to_continue: bool = False
    away: tuple[int, ...] = ()  # our seats that a bot plays for now
    leaving: bool = False  # we go when this hole is over
    leaving_now: bool = False  # or sooner, as soon as the others have heard
    knocks: tuple[protocol.Knocked, ...] = ()  # everyone who is asking for a seat, oldest first
    voted_in: frozenset[tuple[str, ...]] = frozenset()  # knocks that have our vote, or enough
    admitted: frozenset[tuple[str, ...]] = frozenset()  # knocks that have enough votes
    may_knock: bool = False  # whether `back` would ask for a seat, should we have none
    stopped: bool = False  # the node has ended, so no command can be carried out
    withdrawal: game.Withdrew | game.StoodIn | Abandoned | LeftTable | None = None  # how we went
    ending: protocol.Ended | protocol.Cheated | None = None
    tally: Tally = field(default_factory=Tally)  # of this game, once it ends, and those before it
    knocking_as: tuple[str, ...] = ()  # the names under which we ask for seats, if we do
    # These say what the latest update did, where its event alone does not.
    new_changes: tuple[SeatChange, ...] = ()
    new_rules: Rules = PRINTED  # the house rules of a game that starts, unless they were known
    card_put_back: int | None = None  # the seat whose drawn card went back on the stock
    play_restarted: bool = False  # a leg began after a stop, or in place of an unscored hole
    _awaited_choice: str = ""

    def apply(self, update: Update) -> None:
        """Takes in the next update."""
        event = update.event
        if isinstance(event, Seated | protocol.Started):
            self._forget_game()
            self.players = event.players
            self.kinds = tuple(
                "bot" if seat in event.bots else "person" for seat in range(len(event.players))
            )
            self.seats = event.seats or (() if event.seat is None else (event.seat,))
            self.own_seats = self.seats
        elif isinstance(event, protocol.Ended) and not isinstance(self.ending, protocol.Ended):
            self.tally = self.tally.after(event, self.players)
        self.new_changes, self.play_restarted = (), False
        self.card_put_back = _card_put_back(self.view, update)
        self.view = update.view or self.view
        self._apply_progress(event)
        self._apply_delay(event)
        self._apply_seating(event)

    def note_sent(self, command: Command) -> None:
        """Stops offering a choice once it is made, without waiting for the node to report it."""
        if command in self.legal:
            self.asked = False
        elif command is Word.NEXT:
            self.moved_on |= self.may_move_on
        elif command is Word.AGAIN or isinstance(command, Rematch):
            self.moved_on |= self.ending is not None and not self.can_continue
        elif command is Word.CONTINUE and self.follows:
            self.paused = None  # Following another game waits for nobody else.
        elif command is Word.CONTINUE:
            self.agreed_to_continue |= self.can_continue

    @property
    def situation(self) -> Situation:
        if self.can_continue:
            agreed = self.agreed_to_continue
            return Situation.AWAITING_CONTINUE if agreed else Situation.MAY_CONTINUE
        if self.ending:
            return Situation.AWAITING_REMATCH if self.moved_on else Situation.GAME_OVER
        if self.view is None:
            return Situation.NOT_STARTED
        if not (self.playing or self.stopped) and self.may_knock:
            return Situation.KNOCKING if self.our_knock else Situation.MAY_KNOCK
        if self.withdrawal:
            return Situation.WITHDRAWN
        if self.all_away:
            return Situation.LEAVING_NOW if self.leaving_now else Situation.AWAY
        if self.legal:
            return Situation.OUR_MOVE
        if self.may_move_on:
            return Situation.MAY_MOVE_ON
        return Situation.WAITING if self.to_drop is None else Situation.MAY_DROP

    def is_ours(self, seat: int | None) -> bool:
        """Whether the seat is played from this keyboard."""
        return seat in self.seats

    def is_you(self, seat: int | None) -> bool:
        """Whether the seat may be called "you", because nobody else shares this keyboard."""
        return self.seats == (seat,)

    @property
    def seat(self) -> int | None:
        """The seat that the keys play: of several at this keyboard, the one last asked."""
        return self.last_asked if self.is_ours(self.last_asked) else next(iter(self.seats), None)

    @property
    def shared_keyboard(self) -> bool:
        return len(self.seats) > 1

    @property
    def seats_play_on(self) -> bool:
        """Whether a bot takes over at once from someone who goes, as it does in any new game."""
        return self.version >= 3

    @property
    def holders(self) -> tuple[SeatHolder, ...]:
        return tuple(map(SeatHolder, self.players, self.kinds))

    @property
    def bots(self) -> tuple[int, ...]:
        return tuple(seat for seat, kind in enumerate(self.kinds) if kind == "bot")

    @property
    def other_people(self) -> tuple[int, ...]:
        """The seats of those who are playing at other computers."""
        people = (seat for seat, kind in enumerate(self.kinds) if kind == "person")
        return tuple(seat for seat in people if not self.is_ours(seat))

    @property
    def others_can_play_on(self) -> bool:
        """Whether there are people to leave the game to, and to let us back in."""
        return self.version > 1 and bool(self.other_people)

    @property
    def hosting(self) -> bool:
        return self.is_ours(HOST_SEAT)

    @property
    def watching(self) -> bool:
        return not self.seats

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
    def is_rematch(self) -> bool:
        """Whether a game was finished here before this one, so that the tally is worth showing."""
        return self.tally.games > isinstance(self.ending, protocol.Ended)

    @property
    def record(self) -> Path | None:
        """The file that holds this game's record, once the game has ended."""
        return Path(self.ending.record) if self.ending and self.ending.record else None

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
    def in_last_hole(self) -> bool:
        """Whether no hole follows the one on view, so that no seat can change hands."""
        return self.view is not None and self.view.hole == self.view.holes

    @property
    def may_move_on(self) -> bool:
        """Whether the next hole is waiting for our `next`."""
        needless = self.moved_on or self.in_last_hole or self.all_away
        return self.playing and self.hole_is_scored and not needless

    @property
    def asked_to_agree_to_finish(self) -> bool:
        """Whether someone has asked to finish in this hole or after it, and we have not."""
        return self.finish_asked is not None and any(map(self.is_ours, self.finish_asked.missing))

    @property
    def may_finish_here(self) -> bool:
        """Whether `finish` could still end the game at this scorecard, even if we have moved on."""
        have_asked = self.finish_asked is not None and not self.asked_to_agree_to_finish
        too_late = self.in_last_hole or (self.moved_on and not self.awaited)
        return self.playing and self.hole_is_scored and not (have_asked or too_late)

    @property
    def has_penalties(self) -> bool:
        return any(any(row) for row in self.penalties)

    def penalty(self, hole: int, seat: int) -> int:
        """What the seat's score for a finished hole includes for leaving the hand to a bot."""
        row = self.penalties[hole - 1] if hole <= len(self.penalties) else ()
        return (row[seat] or 0) if seat < len(row) else 0

    @property
    def returning(self) -> bool:
        """Whether we left in an earlier run, and have yet to ask for our seat again."""
        went = self.withdrawal
        left = isinstance(went, game.Withdrew | game.StoodIn) and went.reason == "left"
        return left and not (self.leaving or self.stopped)

    @property
    def held_up(self) -> bool:
        """Whether we are playing at a table that is paused, or that has waited too long."""
        return self.playing and bool(self.paused or self.overdue)

    @property
    def may_abandon(self) -> bool:
        """Whether the node may accept `abandon`, as it does once the game cannot go on as it is."""
        no_majority = 2 * len(self.unreachable) > len(self.other_people)
        stalled = self.playing and (no_majority or self.voted_against)
        return self.held_up or self.can_continue or stalled

    @property
    def can_continue(self) -> bool:
        """Whether `continue` would play on from a cheat or a stuck table, or follow a game."""
        cause = self.paused or self.ending
        offered = isinstance(cause, protocol.Cheated | protocol.Paused) and cause.can_continue
        is_for_us = bool(self.seats or self.follows)
        return offered and is_for_us and not self.stopped

    @property
    def follows(self) -> str:
        """The player whose game we are asked to follow in place of ours; empty if there is none."""
        return self.paused.follows if self.paused else ""

    @property
    def all_away(self) -> bool:
        return self.playing and set(self.away) == set(self.seats)

    @property
    def our_knock(self) -> protocol.Knocked | None:
        return next((knock for knock in self.knocks if knock.ours), None)

    @property
    def to_admit(self) -> protocol.Knocked | None:
        """The oldest knock that could use our vote."""
        needing = (knock for knock in self.knocks if knock.needs_vote and not knock.ours)
        wanted = (knock for knock in needing if knock.names not in self.voted_in)
        return next(wanted, None) if self.playing and not self.in_last_hole else None

    @property
    def to_drop(self) -> int | None:
        """A seat that we could vote to play on without."""
        return self.overdue[0] if self.overdue and self.droppable and self.playing else None

    def _forget_game(self) -> None:
        """Resets every field but those that describe the table, which a rematch keeps."""
        vars(self).update(vars(TableState(self.info, self.rules, tally=self.tally)))

    def _apply_progress(self, event: game.Event) -> None:
        match event:
            case TableInfo():
                self.info, self.rules = event, event.rules
            case protocol.Started():
                self.new_rules = event.rules - self.rules
                self.code, self.rules = event.code, event.rules
                self.holes, self.version = event.holes, event.protocol
            case protocol.Shuffling():
                self.shuffle = event
            case game.Dealt():
                self.shuffle = self.finish_asked = None
                self.hole_in_play, self.moved_on = True, False
            case protocol.Asked(seat):
                self.asked, self.last_asked = True, seat
            case game.Scored(hole):
                self.last_score, self.hole_in_play = event, False
                self.penalties = (*self.penalties[: hole - 1], event.penalties)
            case protocol.FinishAsked():
                self.finish_asked = event
            case protocol.ScorecardReopened():
                self.moved_on = False
            case protocol.HoleChecked(hole):
                self.checked |= {hole}
            case protocol.Ended() | protocol.Cheated():
                self.ending, self.awaited, self.moved_on = event, (), False
                self.paused, self.agreed_to_continue = None, False
            case game.Withdrew(seat) | game.StoodIn(seat) if seat not in self.own_seats:
                pass  # the view shows who else has gone
            case game.Withdrew() | game.StoodIn() | Abandoned() | LeftTable():
                self.withdrawal, self.awaited, self.asked, self.away = event, (), False, ()
            case Rejected():  # It may be the rematch or the `continue` that was refused.
                self.moved_on &= self.ending is None
                asked = self.continuing
                self.agreed_to_continue &= bool(asked and not set(asked.missing) & set(self.seats))

    def _apply_delay(self, event: game.Event) -> None:
        match event:
            case protocol.Awaiting(seats, choice):
                if not any(map(self.is_ours, seats)):
                    self.warning, self.voted_against = None, False
                    self.moved_on |= choice == "next"
                elif choice == self._awaited_choice == "next":
                    self.moved_on &= any(map(self.is_ours, self.awaited))  # or we are asked anew
                self.awaited, self._awaited_choice, self.paused = seats, choice, None
            case protocol.Unreachable(seats):
                self.unreachable = seats
                if not (seats or self.can_continue):
                    self.paused = None
            case protocol.Overdue(seats, droppable):
                self.overdue, self.droppable = seats, droppable
            case protocol.Warned():
                self.warning = event
            case protocol.Voted(_, against, votes, needed):
                self.voted_against |= self.is_ours(against)
                self.voted_out = votes >= needed
            case protocol.Paused(can_continue=asks_anew):
                self.paused = event
                self.agreed_to_continue &= not asks_anew
            case protocol.ContinueAsked(by):
                self.continuing = event
                self.agreed_to_continue |= self.is_ours(by)

    def _apply_seating(self, event: game.Event) -> None:
        match event:
            case protocol.SeatsChanged(in_place=in_place):
                self._change_seats(event)
                if not in_place:
                    self._begin_leg()
            case protocol.Cheated(seat):
                self.cheats |= {seat}
                self.caught = (*(cheat for cheat in self.caught if cheat.seat != seat), event)
            case game.StoodIn():
                self._stand_in(event)
            case game.Withdrew(seat, reason) if seat not in self.bots:
                self._vacate(seat, reason, None)
            case CaughtUp() if isinstance(self.withdrawal, game.Withdrew):
                # Someone who resigned, and has resumed to hear the end, may yet ask for the seat.
                self.may_knock |= self.version > 1 and self.withdrawal.reason == "resigned"
            case AwayChanged(seats, leaving, at_once):
                self.away, self.leaving, self.leaving_now = seats, leaving, at_once
                self.asked &= self.seat not in seats
            case protocol.Knocked(names):
                self._forget_knock(names)
                self.knocks += (event,)
                self.may_knock |= event.ours
                if event.ours:
                    self.knocking_as = names
            case protocol.KnockEnded(names):
                self._forget_knock(names)
            case protocol.AdmitVoted(by, names, votes, needed):
                if votes >= needed:
                    self.admitted |= {names}
                if votes >= needed or self.is_ours(by):
                    self.voted_in |= {names}

    def _forget_knock(self, names: tuple[str, ...]) -> None:
        self.knocks = tuple(knock for knock in self.knocks if knock.names != names)
        self.voted_in -= {names}
        self.admitted -= {names}

    def _vacate(self, seat: int, reason: game.Leaving, successor: HolderKind | None) -> None:
        self.kinds = (*self.kinds[:seat], successor, *self.kinds[seat + 1 :])
        self.voted_out = False
        if seat in self.own_seats:
            self.may_knock = self.version > 1 and reason == "no answer"

    def _stand_in(self, stood_in: game.StoodIn) -> None:
        assert self.view is not None
        seat, before = stood_in.seat, self.holders[stood_in.seat]
        self._vacate(seat, stood_in.reason, "bot")
        self.stand_ins |= {seat}
        hole = min(len(self.view.scorecard) + 1, self.view.holes)
        self._note_changes([SeatChange(hole, seat, before, self.holders[seat], stood_in=stood_in)])

    def _change_seats(self, changed: protocol.SeatsChanged) -> None:
        holders_before, changes = dict(enumerate(self.holders)), []
        self.players, self.kinds, self.seats = changed.players, changed.holders, changed.seats
        for seat, now in enumerate(self.holders):
            before = holders_before.get(seat)
            kind_before = before.kind if before else None
            # The name of a bot or of an empty seat can gain or lose a number, which is no change.
            if now.kind != kind_before or (now.kind == "person" and now != before):
                change = SeatChange(
                    changed.hole,
                    seat,
                    before,
                    now,
                    for_cheating=seat in self.cheats,
                    given=() if kind_before else self._given_scores(seat),
                    starts_level=self.seats_play_on and before is None,
                )
                changes.append(change)
        self._note_changes(changes)
        self.stand_ins = frozenset(changed.stand_ins)
        self.cheats = frozenset(seat for seat in self.cheats if not self.kinds[seat])
        vacated = tuple(seat for seat in self.own_seats if self.kinds[seat] != "person")
        self.own_seats = self.seats or vacated
        if self.seats or not self.own_seats:
            self.withdrawal = None
        self.may_knock &= not self.seats

    def _given_scores(self, seat: int) -> tuple[int, ...]:
        assert self.view is not None
        rows = enumerate(self.view.scorecard, 1)
        return tuple(row[seat] or 0 for hole, row in rows if (hole, seat) in self.view.given)

    def _note_changes(self, changes: list[SeatChange]) -> None:
        self.new_changes = tuple(changes)
        self.seat_changes += self.new_changes

    def _begin_leg(self) -> None:
        """Ends whatever held the last leg up."""
        self.play_restarted = bool(self.hole_in_play or self.ending or self.paused)
        self.ending = self.paused = self.continuing = self.warning = None
        self.last_score = self.shuffle = None
        self.awaited = self.unreachable = self.overdue = self.caught = ()
        self.asked = self.agreed_to_continue = self.hole_in_play = False
        self.voted_against = self.voted_out = False
        self.moved_on = True


def _card_put_back(before: View | None, update: Update) -> int | None:
    """The seat whose turn begins again, because the computer that drew its card has gone."""
    event, after = update
    in_place = isinstance(event, protocol.SeatsChanged) and event.in_place
    if not (before and after and (in_place or isinstance(event, game.StoodIn | game.Withdrew))):
        return None
    same_turn = (before.hole, before.turn) == (after.hole, after.turn)
    return after.turn if same_turn and before.holding and not after.holding else None
