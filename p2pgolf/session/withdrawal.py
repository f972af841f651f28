"""Agreeing on who goes, and at which step: ask, choose, stand, cut."""

from p2pgolf.session.changes import check_change, majority
from p2pgolf.session.log import Log
from p2pgolf.session.paxos import Paxos
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Ballot, Change, Choice, Request, Stand
from p2pgolf.wire.signing import UNSIGNED

Part = Request | Ballot | Choice | Stand

_VOTES_LAST = 16  # steps; a log cannot go half as far while one peer holds back


class Withdrawal:
    def __init__(self, log: Log, me: int | None, secret: bytes) -> None:
        self._log, self._me, self._secret = log, me, secret
        self.choices: list[Choice] = []
        self.roster = log.game.roster  # ahead of the log's roster while we are frozen
        self.stands: dict[int, Stand] = {}
        self.resigning = False
        self._requests: dict[tuple[int, int], Request] = {}
        self._paxos = Paxos(0, self.roster, me, secret)

    @property
    def frozen(self) -> bool:
        return len(self.choices) > len(self._log.cuts)

    @property
    def unstood(self) -> list[int]:
        """Whose stands are missing. When the last peer resigns, its own says where."""
        needed = self.roster or [self.choices[-1].change.drop]
        return [peer for peer in needed if peer not in self.stands] if self.choices else []

    @property
    def furthest(self) -> Stand | None:
        return max(self.stands.values(), key=lambda stand: stand.step, default=None)

    def change_for(self, peer: int | None) -> Change | None:
        return next((it.change for it in self.choices if it.change.drop == peer), None)

    def is_news(self, part: Part) -> bool:
        """Parts for a later roster are dropped too: notes bring them again when we are there."""
        number = len(self.choices)
        match part:
            case Request():
                known = self._requests.get((part.peer, part.drop))
                return self._counts(part) and not (known and self._counts(known))
            case Ballot():
                return self._paxos.is_news(part) and (
                    part.peer == self._me or not self._has_lapsed(part.change)
                )
            case Choice():
                return part.accepts[0].roster == number
            case Stand():
                return part.roster == number and part.peer in self.unstood

    def add(self, part: Part, now: float) -> None:
        """Takes news, or raises Malformed. None of these is ever blame."""
        signatures = self._log.signatures
        for signed in part.accepts if isinstance(part, Choice) else [part]:
            signatures.check(signed)
        if isinstance(part, Ballot | Choice):
            check_change(part.change, len(self.choices), self.roster, signatures)
        match part:
            case Request():
                if not {part.peer, part.drop} <= set(self.roster):
                    raise Malformed("a request names a peer who is not playing")
                self._requests[part.peer, part.drop] = part
                self.resigning |= part.peer == part.drop == self._me
            case Ballot():
                self._paxos.add(part, now)
            case Choice():
                self._paxos.check_choice(part)
                self.choices.append(part)
                self.roster = tuple(peer for peer in self.roster if peer != part.change.drop)
                self.stands, self._requests = {}, {}
                self._paxos = Paxos(len(self.choices), self.roster, self._me, self._secret)
            case Stand():
                if len(part.cuts) >= part.roster:
                    raise Malformed("a stand claims a cut that needs that very stand")
                self.stands[part.peer] = part

    def request(self, drop: int) -> Request:
        assert self._me is not None
        head = None if drop == self._me else self._named_head
        return Request(len(self.choices), head, drop, self._me, UNSIGNED)

    def votes(self, drop: int) -> list[Request]:
        requests = (self._requests.get((peer, drop)) for peer in self.roster if peer != drop)
        return [request for request in requests if request and self._counts(request)]

    def next_part(self, now: float) -> Part | None:
        """What we should now pass on, or sign."""
        log, me = self._log, self._me
        if me is not None and me in self.unstood:
            return Stand(len(self.choices), log.step, log.head, tuple(log.cuts), me, UNSIGNED)
        playing = me in self.roster and not log.game.match.over
        if self.resigning and playing and me is not None and (me, me) not in self._requests:
            return self.request(me)
        if not self._requests and not self._paxos.ballots:
            return None
        return self._paxos.choice() or self._paxos.next_ballot(self._wanted(), now)

    def change_to_log(self) -> Change | None:
        """While frozen: the change that belongs at the log's step, if one does."""
        log, furthest = self._log, self.furthest
        if furthest and log.step < furthest.step:
            here = log.step in furthest.cuts
        else:
            here = not self.unstood and not self.strayed
        return self.choices[len(log.cuts)].change if here and not log.game.match.over else None

    @property
    def may_speak(self) -> bool:
        """Whoever puts a change holds the log back, so that its votes cannot lapse meanwhile."""
        return not self.frozen and not self._paxos.proposing

    @property
    def may_complete_step(self) -> bool:
        """A frozen peer goes only where a stand shows that the log has already gone."""
        furthest = self.furthest
        return not self.frozen or (furthest is not None and self._log.step < furthest.step)

    @property
    def strayed(self) -> bool:
        """Whether the stands show that the cut lies off our log."""
        log, furthest = self._log, self.furthest
        if not self.frozen or self.unstood or not furthest:
            return False
        # Past the furthest stand our log may hold nothing but changes, and before it, its cuts.
        cuts = [*furthest.cuts, *range(furthest.step, log.step)]
        reached = (stand for stand in self.stands.values() if stand.step <= log.step)
        return log.cuts != [step for step in cuts if step < log.step] or not all(
            log.passes_through(stand.step, stand.head) for stand in reached
        )

    def evidence(self, chosen: int, logged: int) -> list[Part]:
        """What a peer that knows so many changes, and has logged so many, may lack."""
        stands = self.stands.values() if logged < len(self.choices) else ()
        requests = filter(self._counts, self._requests.values())
        return [*self.choices[chosen:], *stands, *requests, *self._paxos.ballots.values()]

    @property
    def _named_head(self) -> bytes | None:
        return None if self.frozen else self._log.head

    def _counts(self, request: Request) -> bool:
        """Votes lapse when the log moves on, so stale ones never add up."""
        fresh = request.peer == request.drop or request.head == self._named_head
        return fresh and request.roster == len(self.choices)

    def _has_lapsed(self, change: Change) -> bool:
        """Or a liar could keep an honest peer's vote, and add its own some holes later."""
        log, head = self._log, change.requests[0].head
        if change.resigned:
            return False
        if head is None:
            return not self.frozen and (not log.cuts or log.step - log.cuts[-1] > _VOTES_LAST)
        return head in log.heads[:-_VOTES_LAST]

    def _wanted(self) -> Change | None:
        if self._log.game.match.over:
            return None
        for peer in self.roster:
            if resignation := self._requests.get((peer, peer)):
                return Change((resignation,))
            if len(votes := self.votes(peer)) >= majority(self.roster):
                return Change(tuple(votes))
        return None
