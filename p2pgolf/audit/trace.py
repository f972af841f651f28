"""Traces one hole's decks: where each card lay, and when it was opened and to whom."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from p2pgolf.crypto.seed import dealt_order
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Dealt, Drew, Event, Scored
from p2pgolf.rules.hole import Hole
from p2pgolf.session.game import Batch, Game
from p2pgolf.session.log import Log
from p2pgolf.session.reader import RecordReader


class CardOpening(NamedTuple):
    """One time that a card was shown, to its drawer or to everyone."""

    step: int
    when: Literal["deal", "flips", "turn", "end"]
    turn: int  # counted through the hole, from 1
    drawer: int | None  # the one seat that saw the card; None if everyone did


@dataclass
class CardTrace:
    """What happened to the card in one place of a shuffled deck."""

    card: Card | None = None  # None if the record never shows it
    slot: tuple[int, int] | None = None  # the seat and slot that it was dealt to
    openings: list[CardOpening] = field(default_factory=list)
    put_back: bool = False  # it was drawn, and went back on the stock when its computer went
    reshuffled: bool = False  # its card went, unopened, into a later deck


@dataclass
class DeckTrace:
    """One deck, and what happened to each of its cards."""

    batch: Batch
    places: list[CardTrace]
    log: Log  # of the leg that made it, which has its own peers, names and steps

    def after(self, shuffles: int) -> Sequence[Card]:
        """The order of a revealed deck once this many peers had shuffled it."""
        deck = self.batch.deck
        order = dealt_order(list(deck.seeds.values())[:shuffles], deck.size)
        return [self.batch.cards[index] for index in order]


class HoleTrace:
    """Collects the traces of one hole's decks. Give `follow` to `check`.

    If the hole was begun in several legs, it has the decks of them all.
    """

    def __init__(self, number: int) -> None:
        self.number = number
        self.decks: list[DeckTrace] = []
        self._begin_leg(None)

    def _begin_leg(self, game: Game | None) -> None:
        self._game = game
        self._decks_of_leg: list[DeckTrace] = []
        self._hole: Hole | None = None
        self._places: dict[int, CardTrace] = {}  # by position
        self._open: set[int] = set()
        self._held: int | None = None  # the position that was drawn, as of the frame before
        self._turns: int | None = None  # those finished before this frame; None until the flips

    def follow(self, reader: RecordReader, events: list[Event]) -> None:
        game = reader.log.game
        if game is not self._game:
            self._begin_leg(game)
        made = [batch for batch in game.batches if batch.hole == self.number]
        for batch in made[len(self._decks_of_leg) :]:
            deck = DeckTrace(batch, [CardTrace() for _ in batch.positions], reader.log)
            self.decks.append(deck)
            self._decks_of_leg.append(deck)
            for position, place in zip(batch.positions, deck.places, strict=True):
                if batch.purpose == "withdrawal":
                    self._places[position].reshuffled = True
                    place.slot = self._places[position].slot
                self._places[position] = place
        if self._hole is None and (hole := game.match.hole) and hole.number == self.number:
            self._hole = hole
            for seat, grid in hole.grids.items():
                for slot, position in enumerate(grid, 1):
                    self._places[position].slot = seat, slot
        if self._hole:
            self._note(self._hole, reader.log.step - 1, events)

    def _note(self, hole: Hole, step: int, events: list[Event]) -> None:
        kinds = set(map(type, events))
        opening = CardOpening(step, "turn", (self._turns or 0) + 1, None)
        if Scored in kinds:
            opening = opening._replace(when="end")
            for deck in self._decks_of_leg:
                if seeds := deck.batch.deck.seeds:
                    for place, card in zip(deck.places, deck.after(len(seeds)), strict=True):
                        place.card = card
        elif self._turns is None:
            opening = opening._replace(when="deal" if Dealt in kinds else "flips")
        for position in hole.faces.keys() - self._open:
            place = self._places[position]
            place.card = hole.faces[position]
            place.openings.append(opening)
            self._open.add(position)
        if self._held is not None and self._held in hole.stock:
            self._places[self._held].put_back = True
        self._held = hole.held
        if Drew in kinds and hole.held is not None:
            self._places[hole.held].openings.append(opening._replace(drawer=hole.turn))
        if hole.turn is not None:
            self._turns = sum(hole.turns.values())
