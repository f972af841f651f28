"""Gathers deals, from records or made afresh, and tests them for bias."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from p2pgolf.audit.significance import p_of_excess
from p2pgolf.audit.tallies import GoodCards, Orders
from p2pgolf.audit.verdict import Follower, check
from p2pgolf.crypto import seed
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event
from p2pgolf.rules.hole import Hole
from p2pgolf.rules.house import Rules, full_deck
from p2pgolf.session.reader import RecordReader

FALSE_ALARMS = 1000  # fair deals are called biased once in this many runs, all tests together
_ENOUGH = 1000  # single shuffles; with fewer, even the classic faulty shuffles can pass
SIMULATED_SEATS = 3

Grids = Mapping[int, Sequence[int]]  # the positions that each seat is dealt
Measure = Literal["places", "neighbours", "good cards"]


class Deal(NamedTuple):
    """What decides the cards of one hole."""

    cards: Sequence[Card]  # sorted
    seeds: tuple[bytes, ...]  # in the order of the shuffles
    grids: Grids


class BiasTest(NamedTuple):
    """The result of one statistical test."""

    measure: Measure
    single_shuffles: bool  # whether it tested each peer's shuffle alone, and not the dealt order
    p: float
    corrected: float  # for there being several tests, by Bonferroni's rule

    @property
    def failed(self) -> bool:
        return self.corrected < 1 / FALSE_ALARMS


class Sample:
    """The counts over a set of deals."""

    def __init__(self) -> None:
        self.decks: dict[int, Orders] = {}  # by size
        # One fair shuffle hides any bias in the others, so each is also tested on its own.
        self.shuffles: dict[int, Orders] = {}
        self.good = GoodCards()
        self.names: defaultdict[int, set[str]] = defaultdict(set)  # who has held each seat
        # How many decks were not counted, by reason: "repeated", "restock" or "unrevealed".
        self.left_out: Counter[str] = Counter()
        self._seen: set[object] = set()  # decks, and the seeds of those that showed them
        self._unrevealed: set[object] = set()

    @property
    def deals(self) -> int:
        return sum(orders.count for orders in self.decks.values())

    @property
    def needed(self) -> int:
        """About how many deals like these it takes to tell."""
        shuffles = sum(orders.count for orders in self.shuffles.values())
        return round(_ENOUGH * self.deals // shuffles, -1) if shuffles else _ENOUGH

    @property
    def enough(self) -> bool:
        return self.deals >= self.needed

    @property
    def pictured(self) -> Orders:
        """The deals of the commonest deck; or its single shuffles, if a bias shows in those."""
        decks = max(self.decks.values(), key=lambda orders: orders.count)
        alone = (test for test in self.tests() if test.single_shuffles)
        faulty = any(test.failed and test.measure == "places" for test in alone)
        return self.shuffles[decks.size] if faulty else decks

    def add(self, deal: Deal) -> None:
        size = len(deal.cards)
        if size not in self.decks:
            self.decks[size] = Orders(deal.cards)
            self.shuffles[size] = Orders(deal.cards, "shuffle")
        order = seed.dealt_order(deal.seeds, size)
        self.decks[size].add(order)
        self.good.add([deal.cards[index] for index in order], deal.grids)
        for own in deal.seeds:
            self.shuffles[size].add(seed.permutation(own, size))

    def add_record(self, record: bytes, *followers: Follower) -> None:
        """Adds a record's deals. If it raises BadRecord, none of them has been added."""
        grids: dict[int, Grids] = {}

        def note_the_deal(review: RecordReader, _: list[Event]) -> None:
            if (hole := review.log.game.match.hole) and hole.number not in grids:
                grids[hole.number] = {seat: tuple(grid) for seat, grid in hole.grids.items()}

        game = check(record, note_the_deal, *followers).log.game
        for batch in game.batches:
            deck, seeds = (game.id, batch.deck.head), tuple(batch.deck.seeds.values())
            if seeds and deck in self._unrevealed:  # we met it in a copy that stops sooner
                self._unrevealed.remove(deck)
                self.left_out = self.left_out - Counter(unrevealed=1) + Counter(repeated=1)
            # `solo --seed` repeats a game under another id, so a deck is known by its seeds too.
            if (seeds or deck) in self._seen:
                self.left_out["repeated"] += 1
            elif not seeds:
                self._unrevealed.add(deck)
                self.left_out["unrevealed"] += 1
            elif batch.purpose != "hole":
                self.left_out["restock"] += 1
            else:
                self.add(Deal(batch.cards, seeds, grids[batch.hole]))
                for seat in grids[batch.hole]:
                    self.names[seat].add(game.table.names[seat])
            self._seen |= {deck, seeds}

    def tests(self) -> list[BiasTest]:
        found: list[tuple[Measure, bool, float]] = [
            ("places", False, _places(self.decks.values())),
            ("neighbours", False, _neighbours(self.decks.values())),
            ("good cards", False, self.good.p()),
            ("places", True, _places(self.shuffles.values())),
            ("neighbours", True, _neighbours(self.shuffles.values())),
        ]
        return [BiasTest(what, alone, p, min(p * len(found), 1.0)) for what, alone, p in found]


def _places(sizes: Iterable[Orders]) -> float:
    return p_of_excess([orders.same_places() for orders in sizes])


def _neighbours(sizes: Iterable[Orders]) -> float:
    return p_of_excess([orders.same_neighbours() for orders in sizes])


def simulated(deals: int, rules: Rules, entropy: bytes) -> Iterator[Deal]:
    """Deals as a table makes them, but without the encryption, which does not affect the order."""
    cards, seats = full_deck(rules), range(SIMULATED_SEATS)
    secrets = [seed.derive_seed(entropy, peer) for peer in seats]
    dealers = cycle([Hole(1, seats, dealer, rules).grids for dealer in seats])
    for number in range(deals):
        seeds = tuple(seed.derive_seed(secret, number) for secret in secrets)
        yield Deal(cards, seeds, next(dealers))
