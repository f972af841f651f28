"""Whether to give up the leg in hand for another, which all of that leg's peers have signed."""

from p2pgolf.session.legs.candidate import Candidate
from p2pgolf.session.legs.handover import Handover
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.replica import Replica

_BEFORE_FOLLOWING_HALF = 10.0  # Seconds in which they may come to our leg instead, if it outranks.


class LegChoice:
    """Chooses among the handover's complete candidates, by where the other players have gone."""

    def __init__(self, replica: Replica, handover: Handover, links: ChainLinks) -> None:
        self._replica, self._game = replica, replica.log.game
        self._handover, self._links = handover, links
        self._half_gone_at: dict[bytes, float] = {}  # Since when half of us are in each other leg.

    def leg_to_enter(self, now: float) -> Candidate | None:
        complete = [it for it in self._handover.candidates.values() if it.complete]
        self._half_gone_at = {
            it.id: self._half_gone_at.get(it.id, now)
            for it in complete
            if self._fraction_gone_to(it) >= 1 / 2
        }
        if self._handover.playing:
            preferred = [it for it in complete if self._player_prefers(it, now)]
        else:
            preferred = [it for it in complete if self._watcher_prefers(it)]
        return max(preferred, key=lambda it: it.rank, default=None)

    def _player_prefers(self, candidate: Candidate, now: float) -> bool:
        replica, handover = self._replica, self._handover
        if not handover.lacks_no_hole(candidate):
            return False
        if self._fraction_gone_to(candidate) > 1 / 2:
            return True
        if self._continues_ours(candidate):
            # Where we said that we were leaving and so did everyone, a liar can keep a record in
            # which it stayed. It must not be able to end our game with that when it likes.
            has_us_leave = not candidate.past.kept_seats.isdisjoint(self._game.people)
            we_leave = replica.withdrawal.resigning or replica.me in replica.log.leaving
            return we_leave or not has_us_leave
        # A leg that half of its players have given up cannot be finished.
        if (since := self._half_gone_at.get(candidate.id)) is not None:
            return self._outranks_ours(candidate) or now - since >= _BEFORE_FOLLOWING_HALF
        may_deal_again = handover.without is not None or not self._game.has_dealt
        return may_deal_again and self._outranks_ours(candidate)

    def _watcher_prefers(self, candidate: Candidate) -> bool:
        """For anyone with no hand to lose, which includes a leaver and a dropped player."""
        game, links = self._game, self._links
        level = len(candidate.past.scored) >= len(game.scored)
        if level and (self._continues_ours(candidate) or self._outranks_ours(candidate)):
            return True
        here = links.in_leg(game.legs[-1])
        if here & game.keys_of(self._handover.roster):
            return False
        # Other watchers keep us here only if no peer of that table is to be heard there.
        return not here or not links.in_leg(candidate.id).isdisjoint(candidate.signed_keys)

    def _continues_ours(self, candidate: Candidate) -> bool:
        return self._game.legs[-1] in candidate.past.legs

    def _outranks_ours(self, candidate: Candidate) -> bool:
        current = self._handover.current
        return current is None or candidate.rank > current.rank

    def _fraction_gone_to(self, candidate: Candidate) -> float:
        """How much of our roster is in that leg. One peer's word alone counts for nothing.

        A peer that resigns follows any leg, so it must not make up the numbers for a liar's.
        """
        handover, requests = self._handover, self._replica.withdrawal.votes.requests
        staying = {it for it in handover.roster if (it, it) not in requests}
        staying -= handover.proven_cheats
        gone = self._links.in_leg(candidate.id) & self._game.keys_of(staying)
        return len(gone) / len(staying) if len(gone) >= 2 else 0.0
