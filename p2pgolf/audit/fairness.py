"""Gathers deals, from records or made afresh, and tests them for bias."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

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
_PLACES_ALONE = "card by position, each shuffle alone"

Grids = Mapping[int, Sequence[int]]  # the positions that each seat is dealt


class Deal(NamedTuple):
    cards: Sequence[Card]  # sorted
    seeds: tuple[bytes, ...]  # in the order of the shuffles
    grids: Grids


class Test(NamedTuple):
    name: str
    p: float
    corrected: float  # for there being several tests, by Bonferroni's rule

    @property
    def failed(self) -> bool:
        return self.corrected < 1 / FALSE_ALARMS


class Sample:
    def __init__(self) -> None:
        self.decks: dict[int, Orders] = {}  # by size
        # One fair shuffle hides any bias in the others, so each is also tested on its own.
        self.shuffles: dict[int, Orders] = {}
        self.good = GoodCards()
        self.names: defaultdict[int, set[str]] = defaultdict(set)  # who has held each seat
        self.apart: Counter[str] = Counter()  # decks left out: "repeated", "restock", "unrevealed"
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
        faulty = any(test.failed and test.name == _PLACES_ALONE for test in self.tests())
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
        """Raises BadRecord, and then has counted nothing of it."""
        grids: dict[int, Grids] = {}

        def note_the_deal(review: RecordReader, _: list[Event]) -> None:
            if (hole := review.log.game.match.hole) and hole.number not in grids:
                grids[hole.number] = {seat: tuple(grid) for seat, grid in hole.grids.items()}

        game = check(record, note_the_deal, *followers).log.game
        for batch in game.batches:
            deck, seeds = (game.id, batch.deck.head), tuple(batch.deck.seeds.values())
            if seeds and deck in self._unrevealed:  # we met it in a copy that stops sooner
                self._unrevealed.remove(deck)
                self.apart = self.apart - Counter(unrevealed=1) + Counter(repeated=1)
            # Seeds also tell a game that `solo --seed` has dealt again under another id.
            if (seeds or deck) in self._seen:
                self.apart["repeated"] += 1
            elif not seeds:
                self._unrevealed.add(deck)
                self.apart["unrevealed"] += 1
            elif batch.purpose != "hole":
                self.apart["restock"] += 1
            else:
                self.add(Deal(batch.cards, seeds, grids[batch.hole]))
                for seat in grids[batch.hole]:
                    self.names[seat].add(game.table.names[seat])
            self._seen |= {deck, seeds}

    def tests(self) -> list[Test]:
        found = {
            "card by position": _places(self.decks.values()),
            "neighbouring cards": _neighbours(self.decks.values()),
            "good cards by seat": self.good.p(),
            _PLACES_ALONE: _places(self.shuffles.values()),
            "neighbouring cards, each shuffle alone": _neighbours(self.shuffles.values()),
        }
        return [Test(name, p, min(p * len(found), 1.0)) for name, p in found.items()]


def _places(sizes: Iterable[Orders]) -> float:
    return p_of_excess([orders.same_places() for orders in sizes])


def _neighbours(sizes: Iterable[Orders]) -> float:
    return p_of_excess([orders.same_neighbours() for orders in sizes])


def simulated(deals: int, rules: Rules, entropy: bytes) -> Iterator[Deal]:
    """Deals as a table makes them, less the encryption, which moves no card."""
    cards, seats = full_deck(rules), range(SIMULATED_SEATS)
    secrets = [seed.derive_seed(entropy, peer) for peer in seats]
    dealers = cycle([Hole(1, seats, dealer, rules).grids for dealer in seats])
    for number in range(deals):
        seeds = tuple(seed.derive_seed(secret, number) for secret in secrets)
        yield Deal(cards, seeds, next(dealers))
