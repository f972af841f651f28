"""The stands of the newest roster, which fix the step at which a chosen change is logged."""

from collections.abc import Sequence

from p2pgolf.session.log import Log
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Stand


class Stands:
    """Where each peer in `owed` says that its log stood, compared with our own log."""

    def __init__(self, log: Log, owed: Sequence[int]) -> None:
        self._log, self._owed = log, owed
        self.by_peer: dict[int, Stand] = {}
        # For a peer that has signed two different stands, the one that we do not go by.
        self.second: dict[int, Stand] = {}

    @property
    def missing(self) -> list[int]:
        return [peer for peer in self._owed if peer not in self.by_peer]

    @property
    def furthest(self) -> Stand | None:
        return max(self.by_peer.values(), key=lambda stand: stand.step, default=None)

    @property
    def off_our_log(self) -> list[int]:
        """The peers whose stands contradict our log."""
        return [peer for peer, stand in self.by_peer.items() if self._contradicts(stand)]

    @property
    def passed(self) -> bool:
        """Whether our log holds a step of messages beyond the furthest stand."""
        log, furthest = self._log, self.furthest
        return furthest is not None and not set(range(furthest.step, log.step)) <= set(log.cuts)

    def is_news(self, stand: Stand) -> bool:
        known = self.by_peer.get(stand.peer)
        if known is None:
            return stand.peer in self._owed
        differs = (stand.step, stand.head, stand.cuts) != (known.step, known.head, known.cuts)
        return differs and (stand.peer not in self.second or self._fits_better(stand, known))

    def add(self, stand: Stand) -> None:
        """Of a liar's two stands we go by the one that fits our log, as its other victims do."""
        if len(stand.cuts) >= stand.roster:
            raise Malformed("a stand claims a cut that needs that very stand")
        known = self.by_peer.setdefault(stand.peer, stand)
        if known is stand:
            return
        if self._fits_better(stand, known):
            self.by_peer[stand.peer], self.second[stand.peer] = stand, known
        else:
            self.second[stand.peer] = stand

    def _fits_better(self, stand: Stand, known: Stand) -> bool:
        if self._contradicts(stand):
            return False
        return self._contradicts(known) or stand.step <= self._log.step < known.step

    def _contradicts(self, stand: Stand) -> bool:
        log = self._log
        both_reached = min(stand.step, log.step)
        ours, theirs = ([at for at in it.cuts if at < both_reached] for it in (log, stand))
        return ours != theirs or (stand.step <= log.step and log.heads[stand.step] != stand.head)
