"""Whether to give up the leg in hand for another, which all of that leg's peers have signed."""

from collections.abc import Collection, Container

from p2pgolf.session.legs.candidate import Candidate
from p2pgolf.session.legs.handover import Handover
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.replica import Replica
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.codec import encode
from p2pgolf.wire.frames import Change
from p2pgolf.wire.legs import Signed

_BEFORE_FOLLOWING_HALF = 10.0  # Seconds in which they may come to our leg instead, if it outranks.


class LegChoice:
    """Chooses among the handover's complete candidates, by where the other players have gone."""

    def __init__(self, replica: Replica, handover: Handover, links: ChainLinks) -> None:
        self._replica, self._game = replica, replica.log.game
        self._handover, self._links = handover, links
        self._half_gone_at: dict[bytes, float] = {}  # Since when half of us are in each other leg.

    def leg_to_enter(
        self, now: float, barred: Container[bytes], signed: Collection[Signed]
    ) -> Candidate | None:
        complete = [it for it in self._handover.candidates.values() if it.complete]
        self._half_gone_at = {
            it.id: self._half_gone_at.get(it.id, now)
            for it in complete
            if self._fraction_gone_to(it) >= 1 / 2
        }
        if self._handover.counted:
            preferred = [it for it in complete if self._player_prefers(it, now)]
        else:
            preferred = [it for it in complete if self._watcher_prefers(it, now, signed)]
        allowed = (it for it in preferred if it.id not in barred)
        return max(allowed, key=lambda it: it.rank, default=None)

    def _player_prefers(self, candidate: Candidate, now: float) -> bool:
        if not self._handover.lacks_no_hole(candidate):
            return False
        if self._fraction_gone_to(candidate) > 1 / 2:
            return True
        if self._continues_ours(candidate):
            # Where we said that we were leaving and so did everyone, a liar can keep a record in
            # which it stayed. It must not be able to end our game with that when it likes.
            return not self._has_us_leave(candidate) or self._follows_our_leaving(candidate)
        return self._replaces_ours(candidate, now)

    def _replaces_ours(self, candidate: Candidate, now: float) -> bool:
        """For a rival leg: one that does not go on from ours."""
        if self._rests_on_an_old_leaving(candidate):
            return False
        # A leg that half of its players have given up cannot be finished.
        if (since := self._half_gone_at.get(candidate.id)) is not None:
            return self._outranks_ours(candidate) or now - since >= _BEFORE_FOLLOWING_HALF
        may_deal_again = self._handover.without is not None or not self._game.has_dealt
        return may_deal_again and self._outranks_ours(candidate)

    def _watcher_prefers(
        self, candidate: Candidate, now: float, signed: Collection[Signed]
    ) -> bool:
        """For anyone who no longer counts, such as a dropped player."""
        game, links = self._game, self._links
        is_leaver = self._replica.me in (game.leavers or ())
        ends_ours = is_leaver and self._continues_ours(candidate) and self._has_us_leave(candidate)
        if ends_ours and not self._follows_our_leaving(candidate):
            return False
        if self._may_be_needed(candidate, signed) and self._rests_on_an_old_leaving(candidate):
            return self._fraction_gone_to(candidate) > 1 / 2
        level = len(candidate.past.scored) >= len(game.scored)
        if level and (self._continues_ours(candidate) or self._replaces_ours(candidate, now)):
            return True
        here = links.in_leg(game.legs[-1])
        if here & game.keys_of(self._handover.roster):
            return False
        # Other watchers keep us here only if no peer of that table is to be heard there.
        return not here or not links.in_leg(candidate.id).isdisjoint(candidate.signed_keys)

    def _may_be_needed(self, candidate: Candidate, signed: Collection[Signed]) -> bool:
        """Whether we have signed a rival to that leg, whose players may count on us."""
        live = {it.leg for it in signed if it.holes >= len(self._game.scored)}
        if self._handover.ours:
            live.add(self._handover.ours.id)  # It may not have reached the journal yet.
        return not live <= {*candidate.past.legs, candidate.id}

    def _has_us_leave(self, candidate: Candidate) -> bool:
        return not candidate.past.kept_seats.isdisjoint(self._game.people)

    def _follows_our_leaving(self, candidate: Candidate) -> bool:
        """Whether we are leaving now, and that leg does not rest on an earlier `leave` of ours.

        If we went to such a leg, those who stay could lose their majority, or take us for one.
        """
        log, me, past = self._replica.log, self._replica.me, candidate.past.frames
        if me is not None and me in log.leaving:
            steps = map(log.messages_at, range(log.step, -1, -1))
            if encode(next(it[me] for it in steps if me in it)) in past:
                return True
        if not self._replica.withdrawal.resigning:
            return False
        # Any Changes must follow that step there as they do here, with no Ready in between.
        ours = log.frames(log.checkpoint)
        start = ours.index(checkpoint[0]) if (checkpoint := self._last_checkpoint()) else len(ours)
        return list(past[start : len(ours)]) == ours[start:]

    def _rests_on_an_old_leaving(self, candidate: Candidate) -> bool:
        """Whether that record parts from ours by having people leave who, in ours, stayed.

        A liar can keep a record in which all but itself left. Its table has the fewest peers, and
        so would outrank whichever leg the others have gone on to since they came back. Only the
        leg in which the two records part counts: who has come or gone since shows nothing.
        """
        game, past, table = self._game, candidate.past, candidate.table
        if table.peer_with(self._replica.identity.key) is not None:
            return False
        last_shared = sum(leg in past.legs for leg in game.legs) - 1
        ours, theirs = game.partings[last_shared], past.partings[last_shared]
        away = [key for key in theirs.left - ours.left if table.peer_with(key) is None]
        if len(away) < min(theirs.stayers, majority(range(ours.stayers))):
            return False
        checkpoint = self._last_checkpoint()
        return bool(checkpoint) and not any(frame in past.frames for frame in checkpoint)

    def _last_checkpoint(self) -> list[bytes]:
        """A Change need name no head, and so fits any record. The step before it does not."""
        log = self._replica.log
        for entry in reversed(log.entries[: log.checkpoint]):
            if not isinstance(entry, Change):
                return [encode(it) for it in entry.values()]
        return []

    def _staying(self) -> set[int]:
        handover, requests = self._handover, self._replica.withdrawal.votes.requests
        staying = {it for it in handover.roster if (it, it) not in requests}
        return staying - {*handover.proven_cheats, *self._replica.log.leaving}

    def _continues_ours(self, candidate: Candidate) -> bool:
        return self._game.legs[-1] in candidate.past.legs

    def _outranks_ours(self, candidate: Candidate) -> bool:
        current = self._handover.current
        return current is None or candidate.rank > current.rank

    def _fraction_gone_to(self, candidate: Candidate) -> float:
        """How much of our roster is in that leg. A player takes no single peer's word for it.

        A peer that has resigned or left follows any leg, so it must not make up a liar's numbers.
        """
        handover, staying = self._handover, self._staying()
        gone = self._links.in_leg(candidate.id) & self._game.keys_of(staying)
        return len(gone) / len(staying) if len(gone) >= (2 if handover.counted else 1) else 0.0
