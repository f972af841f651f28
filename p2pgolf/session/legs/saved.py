"""Sorts the journal of a version 2 game by leg, so that a peer can take up any leg again."""

from dataclasses import dataclass, field
from typing import get_args

from p2pgolf.wire.codec import decode, tag_of
from p2pgolf.wire.legs import Chunk, Continuing, Entered, Knock, Signed

_JOURNAL_ONLY = Knock | Chunk | Entered | Continuing | Signed
_JOURNAL_TAGS = {kind.__struct_config__.tag for kind in get_args(_JOURNAL_ONLY)}


@dataclass
class SavedLeg:
    """All that we have saved in one leg, however often we have entered it."""

    frames: list[bytes] = field(default_factory=list)
    without: frozenset[int] | None = None  # Whom our player has agreed to leave out.


class SavedLegs:
    """Is given every entry of the journal in order: the old ones at the start, then each new one.

    A peer that goes back to a leg replays what it saved there, just as if it had been switched
    off meanwhile. So it never contradicts a move, a ballot or a `continue` of its own.
    """

    def __init__(self) -> None:
        self.entered: Entered | None = None  # None until we have left the first leg.
        self.pasts: dict[bytes, bytes] = {}  # By leg, the record of the game before it.
        self.admitted: dict[bytes, Knock] = {}  # Whom our player has voted for in the leg in hand.
        self.signed: set[Signed] = set()
        self.current = SavedLeg()
        self._legs: dict[bytes, SavedLeg] = {}

    def add(self, data: bytes) -> None:
        """Raises Malformed if the entry is damaged."""
        match decode(data, _JOURNAL_ONLY) if tag_of(data) in _JOURNAL_TAGS else None:
            case Chunk(leg, offset, _, part):
                self.pasts[leg] = self.pasts.get(leg, b"")[:offset] + part
            case Entered() as entered:
                self.entered, self.current, self.admitted = entered, self.leg_of(entered), {}
            case Knock() as knock:
                self.admitted[knock.key] = knock
            case Continuing(peers):
                self.current.without = frozenset(peers)
            case Signed() as signed:
                self.signed.add(signed)
            case _:
                self.current.frames.append(data)

    def leg_of(self, entered: Entered) -> SavedLeg:
        """A peer that will sign nothing starts from nothing, so that it can leave a dead end."""
        if entered.silent or entered.offer is None:
            return SavedLeg()
        return self._legs.setdefault(entered.offer.table.game, SavedLeg())
