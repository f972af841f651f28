"""What a step message can say. The byte strings are laid out by `crypto/`."""

from typing import Annotated

from msgspec import Meta

from p2pgolf.wire.codec import MAX_ENTRANTS, Count, Frame, Hash
from p2pgolf.wire.legs import Knock


class Consent(Frame, frozen=True, tag=1):
    """Signs the table, and discloses the nonce."""

    nonce: Hash


class Commit(Frame, frozen=True, tag=2):
    """A commitment to a seed, and a share of the deck's key with its proof."""

    data: bytes


class Shuffle(Frame, frozen=True, tag=3):
    """The deck as this peer has shuffled and masked it."""

    cards: bytes


class Prove(Frame, frozen=True, tag=4):
    """The proof of this peer's shuffle."""

    proof: bytes


class Ready(Frame, frozen=True, tag=5):
    """Between holes: whether this peer wants to finish the game."""

    finish: bool


class Shares(Frame, frozen=True, tag=6):
    """This peer's shares of some cards, under one proof."""

    shares: bytes


class Play(Frame, frozen=True, tag=7):
    """The moves of this peer's seats."""

    moves: tuple[str, ...]  # one for each of the peer's seats that is to move
    share: bytes  # the drawer's share of the card it holds; otherwise empty


class Seeds(Frame, frozen=True, tag=8):
    """This peer's seeds for the decks of a hole that has ended."""

    seeds: tuple[Hash, ...]


class Close(Frame, frozen=True, tag=9):
    """Signs the head of a game that a withdrawal has ended."""


class ReadyOrLeaving(Frame, frozen=True, tag=10):
    """Version 2's `Ready`. A peer that is `leaving` gives its seats to the table's bot."""

    finish: bool
    leaving: bool


class Entrants(Frame, frozen=True, tag=11):
    """The knocks of those whom this peer lets in for the next hole, by rising key."""

    knocks: Annotated[tuple[Knock, ...], Meta(max_length=MAX_ENTRANTS)]


class MarkedPlay(Play, frozen=True, tag=12):
    """Version 3's `Play`. Which moves a bot chose is a claim, so no list is invalid."""

    by_bot: tuple[Count, ...] = ()  # seats


Body = (
    Consent
    | Commit
    | Shuffle
    | Prove
    | Ready
    | Shares
    | Play
    | Seeds
    | Close
    | ReadyOrLeaving
    | Entrants
    | MarkedPlay
)
