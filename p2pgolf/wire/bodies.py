"""What a step message can say. The byte strings are laid out by `crypto/`."""

from p2pgolf.wire.codec import Frame, Hash


class Consent(Frame, frozen=True, tag=1):
    """Signs the table, and discloses the nonce."""

    nonce: Hash


class Commit(Frame, frozen=True, tag=2):
    data: bytes


class Shuffle(Frame, frozen=True, tag=3):
    cards: bytes


class Prove(Frame, frozen=True, tag=4):
    proof: bytes


class Ready(Frame, frozen=True, tag=5):
    finish: bool


class Shares(Frame, frozen=True, tag=6):
    shares: bytes


class Play(Frame, frozen=True, tag=7):
    moves: tuple[str, ...]  # one for each of the peer's seats that is to move
    share: bytes  # the drawer's share of the card it holds; otherwise empty


class Seeds(Frame, frozen=True, tag=8):
    seeds: tuple[Hash, ...]


class Close(Frame, frozen=True, tag=9):
    """Signs the head of a game that a withdrawal has ended."""


Body = Consent | Commit | Shuffle | Prove | Ready | Shares | Play | Seeds | Close
