"""Playing cards and their names."""

from typing import NamedTuple

JOKER_RANK, ACE, TWO, QUEEN, KING = 0, 1, 2, 12, 13
RANKS = ("JOKER", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
RANK_WORDS = (
    *("joker", "ace", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "jack", "queen", "king"),
)
SUITS = "CDHS"
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
_SUIT_SIGNS = str.maketrans("♣♦♥♠", SUITS)


class Card(NamedTuple):
    """Cards sort by rank, then suit: the order of a deck before it is shuffled."""

    rank: int
    suit: int

    def __str__(self) -> str:
        return "JOKER" if self == JOKER else RANKS[self.rank] + SUITS[self.suit]

    @property
    def spoken(self) -> str:
        return "joker" if self == JOKER else f"{RANK_WORDS[self.rank]} of {SUIT_WORDS[self.suit]}"

    @staticmethod
    def parse(text: str) -> "Card":
        name = text.strip().upper().translate(_SUIT_SIGNS)
        for card in (*STANDARD_DECK, JOKER):
            if str(card) == name:
                return card
        raise ValueError(f"{text[:20]!r} is not a card; write cards like AS, 10H, QD or JOKER")


JOKER = Card(JOKER_RANK, 0)
STANDARD_DECK = tuple(Card(rank, suit) for rank in range(ACE, KING + 1) for suit in range(4))
