"""The story of one hole's decks: where each card lay, and when it was opened and to whom."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from p2pgolf.crypto.seed import dealt_order
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Dealt, Drew, Event, Scored
from p2pgolf.rules.hole import Hole
from p2pgolf.session.game import Batch, Game
from p2pgolf.session.review import Review


class Opening(NamedTuple):
    step: int
    when: Literal["deal", "flips", "turn", "end"]
    turn: int  # counted through the hole, from 1
    drawer: int | None  # the one seat that saw the card; None if everyone did


@dataclass
class Place:
    """One place of a shuffled deck."""

    card: Card | None = None  # None if the record never shows it
    slot: tuple[int, int] | None = None  # the seat and slot that it was dealt to
    openings: list[Opening] = field(default_factory=list)


@dataclass
class DeckStory:
    batch: Batch
    places: list[Place]

    def after(self, shuffles: int) -> Sequence[Card]:
        """The order of a revealed deck once this many peers had shuffled it."""
        deck = self.batch.deck
        order = dealt_order(list(deck.seeds.values())[:shuffles], deck.size)
        return [self.batch.cards[index] for index in order]


class Story:
    def __init__(self, number: int) -> None:
        self.number = number
        self.decks: list[DeckStory] = []
        self._hole: Hole | None = None
        self._slots: dict[int, tuple[int, int]] = {}
        self._open: set[int] = set()
        self._turns: int | None = None  # those finished before this frame; None until the flips

    def follow(self, review: Review, events: list[Event]) -> None:
        game = review.log.game
        made = [batch for batch in game.batches if batch.hole == self.number]
        for batch in made[len(self.decks) :]:
            self.decks.append(DeckStory(batch, [Place() for _ in batch.positions]))
        if self._hole is None and (hole := game.match.hole) and hole.number == self.number:
            self._hole = hole
            for seat, grid in hole.grids.items():
                self._slots |= {at: (seat, slot) for slot, at in enumerate(grid, 1)}
        if self._hole and made and game.batches[-1] is made[-1]:
            self._note(game, self._hole, review.log.step - 1, events)

    def _note(self, game: Game, hole: Hole, step: int, events: list[Event]) -> None:
        for position, slot in self._slots.items():
            self._place(game, position).slot = slot
        kinds = set(map(type, events))
        opening = Opening(step, "turn", (self._turns or 0) + 1, None)
        if Scored in kinds:
            opening = opening._replace(when="end")
            for deck in self.decks:
                if seeds := deck.batch.deck.seeds:
                    for place, card in zip(deck.places, deck.after(len(seeds)), strict=True):
                        place.card = card
        elif self._turns is None:
            opening = opening._replace(when="deal" if Dealt in kinds else "flips")
        for position in hole.faces.keys() - self._open:
            place = self._place(game, position)
            place.card = hole.faces[position]
            place.openings.append(opening)
            self._open.add(position)
        if Drew in kinds and hole.held is not None:
            self._place(game, hole.held).openings.append(opening._replace(drawer=hole.turn))
        if hole.turn is not None:
            self._turns = sum(hole.turns.values())

    def _place(self, game: Game, position: int) -> Place:
        batch = game.batch_at(position)
        deck = next(deck for deck in self.decks if deck.batch is batch)
        return deck.places[batch.positions.index(position)]
