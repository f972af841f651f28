"""The game in few words, for a listener: what has changed, and what the next move needs.

Suits are left out, because no rule looks at them.
"""

from p2pgolf.reports.phrases import listed
from p2pgolf.rules import events as game
from p2pgolf.rules.cards import Card
from p2pgolf.rules.decisions import Decision, discards_that_flip
from p2pgolf.rules.scoring import COLUMNS, Grid, columns_of, grid_points, is_pair
from p2pgolf.rules.view import View
from p2pgolf.session.events import HoleChecked, Shuffling
from p2pgolf.ui.narrator import Narrator
from p2pgolf.ui.state import TableState

_SLOT_PAIRS = listed(f"{upper} over {lower}" for upper, lower in COLUMNS)
HOW_GRIDS_ARE_READ = f"Your cards are read by column: slots {_SLOT_PAIRS}."


class BriefNarrator:
    """Words the cards briefly, and leaves every other event to the full narrator."""

    def __init__(self, table: TableState, full: Narrator) -> None:
        self._table, self._full = table, full
        self._explained: set[Decision] = set()  # those for which we have said what to type
        self._opponents_told: dict[int, str] = {}  # by seat, the last summary in this hole

    def describe(self, event: game.Event, typed_here: bool) -> list[str]:
        """The sentences for an event. Of a move that was `typed_here`, only the result is news."""
        name = self._full.name
        match event:
            case game.Drew() | Shuffling():
                return []
            case game.Dealt(hole, dealer):
                self._opponents_told.clear()
                return [f"Hole {hole}: {self._full.names([dealer])} dealt."]
            case game.Flipped(seat, _, cards):
                return [f"{name(seat)} turned up {listed(map(_a_rank, cards))}."]
            case game.Took(seat, out=out) | game.Placed(seat, out=out) if typed_here:
                return [f"{name(seat)} replaced {_a_rank(out)}."]
            case game.Took(seat, slot, new, out) | game.Placed(seat, slot, new, out):
                did = "took" if isinstance(event, game.Took) else "drew"
                put = f"{did} {_a_rank(new)} into slot {slot}"
                return [f"{name(seat)} {put}, discarding {_a_rank(out)}."]
            case game.Discarded(seat, card):
                return [f"{name(seat)} discarded {_a_rank(card)}."]
            case game.Scored(grids=grids):
                over, *scores = self._full.describe(event)
                ours = ((seat, grids[seat]) for seat in self._table.seats)
                had = [f"{name(seat)} had {_by_column(grid)}." for seat, grid in ours if grid]
                return [over, *had, *scores]
            case HoleChecked(hole, _, 0):
                return [f"Hole {hole} is checked."]
        return self._full.describe(event)

    def situation(self, decision: Decision, view: View, from_scratch: bool) -> list[str]:
        """The cards that a decision turns on. `from_scratch` assumes that nothing was heard."""
        assert view.seat is not None
        lines = []
        if decision is Decision.DRAW_OR_TAKE or (view.held and from_scratch):
            lines += self._opponents(view, everyone=from_scratch)
            lines.append(f"{self._full.owner(view.seat)} turn: {_by_column(view.grid)}.")
        if view.held:
            drew = f"{self._full.name(view.seat)} drew {_a_rank(view.held)}."
            lines.append(drew + _pairing(view.held, view.grid))
        return lines

    def question(self, decision: Decision, view: View) -> str:
        """Asks for the move. Only the first question of each kind says how to type it."""
        explained = decision in self._explained
        self._explained.add(decision)
        if decision is Decision.DRAW_OR_TAKE:
            assert view.discard is not None
            rank = _rank(view.discard)
            asked = f"Draw, or take the {rank}?"
            if not explained:
                asked = f"The discard is {_a_rank(view.discard)}: type draw, or take and a slot."
            return asked + _pairing(view.discard, view.grid) + self._full.going_out_warning()
        if decision is Decision.PLACE_OR_DISCARD and explained and not discards_that_flip(view):
            return f"Place or discard?{self._full.going_out_warning()}"
        return self._full.now()

    def _opponents(self, view: View, everyone: bool) -> list[str]:
        """How the others stand, if that has changed and they or we are about to go out."""
        lines = []
        for seat in view.playing:
            if seat == view.seat or not (grid := view.grids[seat]):
                continue
            points, hidden = grid_points(grid, view.rules), grid.count(None)
            line = f"{self._full.name(seat)} shows {points}, with {hidden or 'none'} hidden."
            matters = hidden <= 1 or self._table.last_slot
            if everyone or (matters and line != self._opponents_told.get(seat)):
                lines.append(line)
            if matters:
                self._opponents_told[seat] = line
        return lines


def _rank(card: Card | None) -> str:
    return card.spoken.partition(" of ")[0] if card else "hidden"


def _a_rank(card: Card) -> str:
    rank = _rank(card)
    return f"{'an' if rank in ('ace', 'eight') else 'a'} {rank}"


def _by_column(grid: Grid) -> str:
    return ", ".join(
        f"{_rank(upper)} over {_rank(lower)}" if upper or lower else "both hidden"
        for upper, lower in columns_of(grid)
    )


def _pairing(card: Card, grid: Grid) -> str:
    """Names the slots in which the card would make a new pair, with a space in front."""
    slots = [
        slot
        for column in COLUMNS
        for slot, other in (column, column[::-1])
        if is_pair(card, grid[other - 1]) and not is_pair(card, grid[slot - 1])
    ]
    return f" It pairs in slot {listed(slots, 'or')}." if slots else ""
