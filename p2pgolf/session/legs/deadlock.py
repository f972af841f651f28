"""When a leg cannot go on, and whom `continue` would then leave out."""

from p2pgolf.rules.events import Event
from p2pgolf.session.events import Paused
from p2pgolf.session.gossip.patience import Patience
from p2pgolf.session.gossip.presence import Presence
from p2pgolf.session.legs.handover import Handover
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.replica import Replica
from p2pgolf.session.withdrawal.changes import majority

_VOTE_SECONDS = 5.0  # A vote that a majority shares has dropped its peer well within this time.
_SIGNING_SECONDS = 10.0  # For the next leg's table to be signed, or for a peer to come to our leg.


class Deadlock:
    """Watches one leg for a cheat, a withdrawal that is blocked, or a table that is not signed."""

    def __init__(
        self,
        replica: Replica,
        handover: Handover,
        presence: Presence,
        patience: Patience,
        links: ChainLinks,
    ) -> None:
        self._replica, self._log, self._game = replica, replica.log, replica.log.game
        self._handover, self._presence, self._patience = handover, presence, patience
        self._links = links
        self._voted: dict[tuple[int, bytes], float] = {}  # Against whom, at which head, and when.
        self.stuck = False
        self.without: frozenset[int] = frozenset()
        self._told: object = None
        self._reviewed: object = None
        self._entered_at: float | None = None

    @property
    def can_continue(self) -> bool:
        """Whether the leg is stuck, and more than half of its players could go on."""
        replica, cheat = self._replica, self._replica.cheat
        counted = {peer for peer in self._game.stayers if peer in replica.withdrawal.roster}
        counted -= {cheat.peer} if cheat else set()
        return self.stuck and 2 * len(counted - self.without) > len(counted)

    def note_vote(self, peer: int, now: float) -> None:
        self._voted.setdefault((peer, self._log.head), now)

    def review(self, now: float) -> list[Event]:
        """Brings `stuck` and `without` up to date, and returns a pause if they have changed."""
        handover, cheat = self._handover, self._replica.cheat
        if self._reviewed == (reviewed := (now, cheat, handover.without, len(handover.asked))):
            return []
        self._reviewed = reviewed
        if self._entered_at is None:
            self._entered_at = now
        if not handover.playing or self._log.finished:
            self.stuck = False
            return []
        blocked, unsigned, apart = self._blocked_drops(now), self._unsigned(now), self._apart(now)
        others_ask = bool(handover.asked) and self._patience.stalled
        agreed = handover.without is not None
        self.stuck = bool(cheat or agreed or blocked or unsigned or apart or others_ask)
        linked = self._peers(self._links.in_other_legs(self._game.legs[-1]))
        lost = set(self._presence.unreachable(self._roster, now)) - linked
        without = {*blocked, *unsigned, *lost, *(handover.without or ())}
        without |= {cheat.peer} if cheat else set()
        # Whom the others would leave out is offered only once our own reasons are used up.
        if agreed or not without:
            asks = [it for peer, it in handover.asked.items() if peer not in without]
            without = without.union(*asks)
        self.without = frozenset(without - {self._replica.me})
        return self._news(now)

    @property
    def _roster(self) -> list[int]:
        roster = self._replica.withdrawal.roster
        return [peer for peer in roster if peer not in self._log.leaving]

    def _peers(self, keys: dict[bytes, float] | set[bytes]) -> set[int]:
        return {peer for peer in self._roster if self._game.table.peers[peer].key in keys}

    def _blocked_drops(self, now: float) -> set[int]:
        """The peers that we voted to drop some time ago, in vain although others agree."""
        withdrawal, head = self._replica.withdrawal, self._log.head
        hopeless = withdrawal.frozen or bool(withdrawal.stands.second)
        self._voted = {vote: at for vote, at in self._voted.items() if vote[1] == head}
        return {
            peer
            for (peer, _), at in self._voted.items()
            if peer in withdrawal.roster and now - at >= _VOTE_SECONDS
            if hopeless or len(withdrawal.votes.against(peer)) >= majority(withdrawal.roster)
        }

    def _unsigned(self, now: float) -> set[int]:
        """The players who have long had the next table to sign, and have asked for no other."""
        handover = self._handover
        # After a cheat, the others' players need time to read the news and answer.
        limit = _SIGNING_SECONDS if handover.without is None else self._patience.seconds
        if handover.ours is None or now - handover.signed_at < limit:
            return set()
        return self._peers(handover.ours.unsigned_keys) - set(handover.asked)

    def _apart(self, now: float) -> set[int]:
        """The players who have long been in another leg, which we have not followed them to."""
        if self._entered_at is None or now - self._entered_at < _SIGNING_SECONDS:
            return set()  # They are still in the leg that we have just left, and will follow.
        elsewhere = self._links.in_other_legs(self._game.legs[-1])
        return self._peers({key for key, at in elsewhere.items() if now - at >= _SIGNING_SECONDS})

    def _news(self, now: float) -> list[Event]:
        handover, cheat = self._handover, self._replica.cheat
        already_offered = self.without == handover.without or (
            cheat and handover.without is None and self.can_continue
        )
        # A peer that is restarting is given the table's whole patience before we give up on it.
        waited = handover.ours is not None and now - handover.signed_at >= self._patience.seconds
        if not self.stuck or already_offered or not (self.can_continue or waited):
            return []
        if self._told == (told := (self.without, self.can_continue)):
            return []
        self._told, table = told, self._game.table
        names = ", ".join(table.names[seat] for seat in self._game.seats(sorted(self.without)))
        if not self.can_continue:
            return [Paused(f"too few are left to play on without {names}")]
        if not names:
            return [Paused("the players have lost step, but can deal the hole again", True)]
        return [Paused(f"the table is stuck, but can go on without {names}", True)]
