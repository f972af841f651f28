"""Single-decree Paxos, by which one roster chooses one change.

All state is the latest ballot of each phase from each peer, ours included. So the journal
restores it, and sending those ballots again makes up for any loss.
"""

from collections import deque
from collections.abc import Callable, Sequence

from p2pgolf.crypto.hashing import digest
from p2pgolf.session.game import majority
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Ballot, Change, Choice, Phase
from p2pgolf.wire.signing import UNSIGNED

_STRIDE = 8  # a ballot's number is a round times this, plus its proposer
_LARGEST_NUMBER = 2**63 - 1  # that a frame can hold
_CEILING_RISE = 2**32  # in a second, so a liar would need 68 years to use the numbers up
_BACK_OFF = 1.0, 3.0  # seconds without a new ballot before we begin a round
_BALLOTS_IN_A_TICK = 16  # each goes to the disk, so a liar's flood of rounds must not set the pace


class Paxos:
    """One peer's acceptor, proposer and learner, for the roster with this number."""

    def __init__(
        self,
        number: int,
        roster: Sequence[int],
        me: int | None,
        secret: bytes,
        has_lapsed: Callable[[Change], bool],
    ) -> None:
        self.number, self.roster, self._me, self._secret = number, roster, me, secret
        self._has_lapsed = has_lapsed
        self.ballots: dict[tuple[Phase, int], Ballot] = {}
        self._retry_at = 0.0
        self._signed_at: deque[float] = deque(maxlen=_BALLOTS_IN_A_TICK)
        self._ceiling, self._ceiling_rises_at = _CEILING_RISE, 0.0

    @property
    def backing(self) -> bool:
        """Whether we have signed a prepare or an accept, and so must sign no message.

        After a prepare, the log could otherwise move on until the votes lapsed. After an
        accept, a liar may hold a Choice, and could keep it until a hole goes badly for it.
        """
        return (Phase.PREPARE, self._me) in self.ballots or (Phase.ACCEPT, self._me) in self.ballots

    def is_news(self, ballot: Ballot) -> bool:
        return ballot.number > self._latest(ballot.phase, ballot.peer)

    def check(self, ballot: Ballot) -> None:
        if ballot.peer not in self.roster:
            raise Malformed("a ballot comes from a peer who is not playing")
        leads = ballot.phase in (Phase.PREPARE, Phase.PROPOSE)
        if leads and ballot.number % _STRIDE != ballot.peer:
            raise Malformed("a ballot takes another peer's number")

    def admits(self, ballot: Ballot, now: float) -> bool:
        """False if the number is so high that promising it could leave none to outbid it with.

        Each second in which we meet such a number raises our ceiling. So we come level with
        an honest peer that a liar has driven up, as gossip repeats that peer's ballots.
        """
        if ballot.peer == self._me:
            self._ceiling = max(self._ceiling, ballot.number)
        elif ballot.number > self._ceiling and now >= self._ceiling_rises_at:
            self._ceiling, self._ceiling_rises_at = self._ceiling + _CEILING_RISE, now + 1
        return ballot.number <= self._ceiling

    def add(self, ballot: Ballot, now: float) -> None:
        self.ballots[ballot.phase, ballot.peer] = ballot
        if ballot.peer == self._me:
            self._signed_at.append(now)
        chance = digest("back-off", self._secret, self.number, ballot.number)[0] / 256
        self._retry_at = now + _BACK_OFF[0] + chance * (_BACK_OFF[1] - _BACK_OFF[0])

    def choice(self) -> Choice | None:
        accepts = self._of(Phase.ACCEPT)
        for one in accepts:
            alike = [each for each in accepts if _says(each) == _says(one)]
            if len(alike) >= majority(self.roster):
                return Choice(tuple(alike))
        return None

    def next_ballot(self, wanted: Change | None, now: float) -> Ballot | None:
        """What we should sign now, as acceptor or as proposer of the change that is `wanted`."""
        me = self._me
        if me is None or me not in self.roster or self._signed_at.count(now) == _BALLOTS_IN_A_TICK:
            return None

        def ballot(phase: Phase, number: int, change: Change, accepted: int = 0) -> Ballot:
            return Ballot(self.number, phase, number, accepted, change, me, UNSIGNED)

        accepted = self.ballots.get((Phase.ACCEPT, me))
        last_accepted = self._latest(Phase.ACCEPT, me)
        promised = max(self._latest(Phase.PROMISE, me), last_accepted)
        proposal, prepare = self._highest(Phase.PROPOSE), self._highest(Phase.PREPARE)
        if proposal and proposal.number >= promised and proposal.number > last_accepted:
            return ballot(Phase.ACCEPT, proposal.number, proposal.change)
        if prepare and prepare.number > promised:
            if accepted:
                return ballot(Phase.PROMISE, prepare.number, accepted.change, accepted.number)
            return ballot(Phase.PROMISE, prepare.number, prepare.change)

        ours = self._latest(Phase.PREPARE, me)
        promises = [promise for promise in self._of(Phase.PROMISE) if promise.number == ours]
        if ours > self._latest(Phase.PROPOSE, me) and len(promises) >= majority(self.roster):
            return ballot(Phase.PROPOSE, ours, _change_to_propose(promises, wanted))

        # Once any peer has proposed a change, we begin rounds until one is chosen. Otherwise
        # a half-finished round could be completed much later.
        last = max(self._current(), key=lambda each: each.number, default=None)
        change = last.change if last else wanted
        highest = max((each.number for each in self.ballots.values()), default=0)
        number = (highest // _STRIDE + 1) * _STRIDE + me
        if change and now >= self._retry_at and number <= _LARGEST_NUMBER:
            return ballot(Phase.PREPARE, number, change)
        return None

    def check_choice(self, choice: Choice) -> None:
        first, voters = choice.accepts[0], {accept.peer for accept in choice.accepts}
        said = {_says(accept) for accept in choice.accepts}
        if said != {(self.number, Phase.ACCEPT, first.number, first.change)}:
            raise Malformed("a choice is not made of acceptances of one ballot")
        if len(voters & set(self.roster)) < majority(self.roster):
            raise Malformed("a choice lacks a majority")

    def _current(self) -> list[Ballot]:
        """The ballots whose changes have not lapsed since we took them, in peer order."""
        in_order = (self.ballots[key] for key in sorted(self.ballots))
        return [ballot for ballot in in_order if not self._has_lapsed(ballot.change)]

    def _of(self, phase: Phase) -> list[Ballot]:
        return [ballot for ballot in self._current() if ballot.phase is phase]

    def _highest(self, phase: Phase) -> Ballot | None:
        return max(self._of(phase), key=lambda ballot: ballot.number, default=None)

    def _latest(self, phase: Phase, peer: int) -> int:
        ballot = self.ballots.get((phase, peer))
        return ballot.number if ballot else 0


def _says(ballot: Ballot) -> tuple[int, Phase, int, Change]:
    return ballot.roster, ballot.phase, ballot.number, ballot.change


def _change_to_propose(promises: Sequence[Ballot], wanted: Change | None) -> Change:
    """The change that was accepted last. If none was, the proposer is free to choose.

    It then puts a resignation before a `leave`, even one that it has heard of only since it
    prepared. The other way round, the resignation could be the last peer's, and end the game.
    """
    latest = max(promises, key=lambda promise: promise.accepted)
    is_leave = latest.change.request.is_own and latest.change.request.head is not None
    wants_resignation = wanted and wanted.request.is_own and wanted.request.head is None
    if wanted and wants_resignation and is_leave and not latest.accepted:
        return wanted
    return latest.change
