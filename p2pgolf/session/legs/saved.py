"""Sorts the journal of a game by leg, so that a peer can take up any leg again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from p2pgolf.wire.codec import Frame, Malformed
from p2pgolf.wire.journal import Admitted, Continuing, Entered, Fetched, PastPart, read_leg_entry
from p2pgolf.wire.legs import Chunk, Knock
from p2pgolf.wire.record import join_frames

_HASH_BYTES = sha256().digest_size
_HASHES_IN_A_PART = 1024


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
        self.admitted: dict[bytes, bytes] = {}  # By key, the request that we list in Seat steps.
        self.current = SavedLeg()
        self._legs: dict[bytes, SavedLeg] = {}
        self._by_hash: dict[bytes, bytes] = {}
        self._pasts: dict[bytes, list[bytes]] = {}  # By leg, the frames of the game before it.
        self._whole_pasts: dict[bytes, bytes] = {}  # The same, as an earlier release saved them.

    def add(self, data: bytes) -> None:
        """Raises Malformed if the entry is damaged."""
        match read_leg_entry(data):
            case None:
                self.current.frames.append(data)
                self._by_hash[sha256(data).digest()] = data
            case Entered() as entered:
                self.entered, self.current = entered, self.leg_of(entered)
                self.admitted = {}
            case Continuing(peers):
                self.current.without = frozenset(peers)
            case Admitted(key, request):
                self.admitted[key] = request
            case Fetched(frame):
                self._by_hash[sha256(frame).digest()] = frame
            case PastPart(leg, base, shared, hashes):
                self._pasts[leg] = [*self._pasts.get(base, [])[:shared], *self._frames(hashes)]
            case Knock() as knock:
                self.admitted[knock.key] = knock.request(stand_ins=())
            case Chunk(leg, offset, _, part):
                self._whole_pasts[leg] = self._whole_pasts.get(leg, b"")[:offset] + part

    def leg_of(self, entered: Entered) -> SavedLeg:
        """A peer that will sign nothing starts from nothing, so that it can leave a dead end."""
        if entered.silent or entered.offer is None:
            return SavedLeg()
        return self._legs.setdefault(entered.offer.table.game, SavedLeg())

    def record_before(self, leg: bytes) -> bytes:
        if leg in self._pasts:
            return join_frames(self._pasts[leg])
        return self._whole_pasts.get(leg, b"")

    def entries_for_past(self, leg: bytes, frames: Sequence[bytes]) -> Iterator[Frame]:
        """What to save so that the journal holds these frames as the record before this leg."""
        shared_with = {other: _shared(frames, past) for other, past in self._pasts.items()}
        base = max(shared_with, key=shared_with.__getitem__, default=leg)
        if shared_with.get(leg) == len(frames) == len(self._pasts.get(leg, ())):
            return
        # There is always a first part, even one that adds nothing to the shared frames.
        for start in range(shared_with.get(base, 0), len(frames) + 1, _HASHES_IN_A_PART):
            part = frames[start : start + _HASHES_IN_A_PART]
            by_hash = [(sha256(frame).digest(), frame) for frame in part]
            yield from (Fetched(frame) for hash, frame in by_hash if hash not in self._by_hash)
            yield PastPart(leg, base, start, b"".join(hash for hash, _ in by_hash))
            base = leg

    def _frames(self, hashes: bytes) -> Iterator[bytes]:
        for at in range(0, len(hashes), _HASH_BYTES):
            if (frame := self._by_hash.get(hashes[at : at + _HASH_BYTES])) is None:
                raise Malformed("an earlier leg lacks one of its frames")
            yield frame


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    """How many frames two records have in common before they part."""
    for number, (ours, theirs) in enumerate(zip(one, other, strict=False)):
        if ours != theirs:
            return number
    return min(len(one), len(other))
