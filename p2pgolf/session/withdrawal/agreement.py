"""Agreeing on who goes, and at which step: ask, choose, stand, cut."""

from enum import Enum, auto

from p2pgolf.session.log import Log
from p2pgolf.session.withdrawal.changes import check_change
from p2pgolf.session.withdrawal.paxos import Paxos
from p2pgolf.session.withdrawal.stands import Stands
from p2pgolf.session.withdrawal.votes import Votes
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Ballot, Change, Choice, Request, Stand
from p2pgolf.wire.signing import UNSIGNED

WithdrawalFrame = Request | Ballot | Choice | Stand


class State(Enum):
    """How far a withdrawal has got at this peer. It signs messages only while PLAYING."""

    PLAYING = auto()  # Others may be asking, or even choosing, but we have backed no change.
    CHOOSING = auto()  # We have signed a prepare or an accept, and wait for the roster's choice.
    STANDING = auto()  # A change is chosen, and we wait for every remaining peer's stand.
    CUTTING = auto()  # We hold every stand, and advance to the furthest to log the change there.
    STRAYED = auto()  # We hold every stand, but the cut that they give is not on our log.


class Withdrawal:
    """One peer's part in every withdrawal of a game. `me` is None for a watcher."""

    def __init__(self, log: Log, me: int | None, secret: bytes) -> None:
        self._log, self._me, self._secret = log, me, secret
        self.choices: list[Choice] = []
        self.resigning = False
        self.keeps_seat = False  # We go by `leave`, and not by `resign`.
        # The request of each peer that has asked to go, whichever roster it was made of.
        self.asked_to_go: dict[int, Request] = {}
        self._begin_roster(log.game.roster, owe_stands=())

    def _begin_roster(self, roster: tuple[int, ...], owe_stands: tuple[int, ...]) -> None:
        number = len(self.choices)
        self.roster = roster  # It is ahead of the log's roster while we are frozen.
        self.votes = Votes(self._log, number, roster)
        self.paxos = Paxos(number, roster, self._me, self._secret, self.votes.has_lapsed)
        self.stands = Stands(self._log, owe_stands)

    @property
    def frozen(self) -> bool:
        """Whether we know a chosen change that is not yet in our log."""
        return len(self.choices) > len(self._log.cuts)

    @property
    def under_way(self) -> bool:
        """Whether anyone is known to be signing no message until a change is logged."""
        return self.frozen or any(self.votes.backing())

    @property
    def state(self) -> State:
        if not self.frozen:
            return State.CHOOSING if self.paxos.backing else State.PLAYING
        if self.stands.missing:
            return State.STANDING
        if self.stands.off_our_log or self.stands.passed or self.cannot_be_logged:
            return State.STRAYED
        return State.CUTTING

    @property
    def cannot_be_logged(self) -> bool:
        """Whether the next chosen change is a `leave` that names a head beyond every stand.

        That happens only if all who had reached that head have themselves gone since.
        """
        log, furthest = self._log, self.stands.furthest
        if not self.frozen or self.stands.missing or (furthest and log.step < furthest.step):
            return False
        return not log.can_hold(self.choices[len(log.cuts)].change.request)

    @property
    def _too_late(self) -> bool:
        """Whether the game or the leg has ended, so that no change can be logged."""
        return self._log.game.match.over or self._log.game.at_break

    def change_for(self, peer: int | None) -> Change | None:
        """The chosen change that withdraws this peer, if there is one."""
        return next((it.change for it in self.choices if it.change.drop == peer), None)

    def take(self, frame: WithdrawalFrame, now: float) -> bool:
        """True if the frame is news. Raises Malformed for an invalid one, which is never blame.

        A frame for a later roster is not news: gossip brings it again when we have got there.
        """
        first = frame.accepts[0] if isinstance(frame, Choice) else frame
        if first.roster != len(self.choices):
            return False
        match frame:
            case Request() if self.votes.is_news(frame):
                self._log.signatures.check(frame)
                self.votes.add(frame)
                self.note_request(frame)
                if frame.peer == frame.drop == self._me:
                    self.resigning = True
                    self.keeps_seat = self._log.game.reason_for(frame) == "left"
            case Ballot() if self._log.can_hold(frame.change.request):
                return self._take_ballot(frame, now)
            # We catch up with a leaver before we freeze, or every stand might fall short of it.
            case Choice() if self.frozen or self._log.can_hold(frame.change.request):
                self._take_choice(frame)
            case Stand() if self.stands.is_news(frame):
                self._log.signatures.check(frame)
                self.stands.add(frame)
            case _:
                return False
        return True

    def note_request(self, request: Request) -> None:
        """Remembers a checked request, if it is a peer's own. A resignation outweighs a `leave`."""
        resigns = self._log.game.reason_for(request) == "resigned"
        if request.peer == request.drop and (resigns or request.peer not in self.asked_to_go):
            self.asked_to_go[request.peer] = request

    def _check_change(self, change: Change) -> None:
        check_change(change, len(self.choices), self.roster, self._log.signatures)
        if self._log.leaves_nobody(change.request, self.roster):
            raise Malformed("the last player leaves")

    def _take_ballot(self, ballot: Ballot, now: float) -> bool:
        backs, latest = self.votes.is_new_backing(ballot), self.paxos.is_news(ballot)
        if not (backs or latest):
            return False
        self._log.signatures.check(ballot)
        self._check_change(ballot.change)
        self.paxos.check(ballot)
        news = latest and self.paxos.admits(ballot, now)
        if backs:
            self.votes.add_backing(ballot)
        if news := news and (ballot.peer == self._me or not self.votes.has_lapsed(ballot.change)):
            self.paxos.add(ballot, now)
        return news

    def _take_choice(self, choice: Choice) -> None:
        for accept in choice.accepts:
            self._log.signatures.check(accept)
        self._check_change(choice.change)
        self.paxos.check_choice(choice)
        self.choices.append(choice)
        self.note_request(choice.change.request)
        remaining = tuple(peer for peer in self.roster if peer != choice.change.drop)
        # When the last peer resigns, its own stand says where.
        self._begin_roster(remaining, owe_stands=remaining or (choice.change.drop,))

    def next_frame(self, now: float, in_touch: bool) -> WithdrawalFrame | None:
        """What we should now sign; or a Choice, which needs no signature.

        A peer that is not `in_touch` may yet be sent a stand or a ballot that a copy of its
        seat has signed, so it signs neither.
        """
        log, me = self._log, self._me
        if not log.version.allows_withdrawal(log.game):
            return None
        if in_touch and me is not None and me in self.stands.missing:
            return Stand(len(self.choices), log.step, log.head, tuple(log.cuts), me, UNSIGNED)
        over, requests = self._too_late, self.votes.requests
        resigning = self.resigning and me in self.roster and not over
        if resigning and me is not None and (me, me) not in requests:
            request = self.votes.request(me, me, self.keeps_seat)
            if not log.leaves_nobody(request, self.roster):
                return request
            self.resigning = self.keeps_seat = False  # The game waits on this computer.
        if not (self.votes.pending or self.paxos.ballots):
            return None
        wanted = None if over else self.votes.wanted_change()
        return self.paxos.choice() or (self.paxos.next_ballot(wanted, now) if in_touch else None)

    def change_to_log(self) -> Change | None:
        """The chosen change that belongs at the log's present step, if one does."""
        log, furthest = self._log, self.stands.furthest
        if not self.frozen or self._too_late or not log.version.allows_withdrawal(log.game):
            return None
        if furthest and log.step < furthest.step:
            # A lying stand may put an earlier change here, which we have logged elsewhere.
            here = furthest.cuts[len(log.cuts) :][:1] == (log.step,)
        else:
            here = self.state is State.CUTTING
        change = self.choices[len(log.cuts)].change
        return change if here and log.can_hold(change.request) else None

    @property
    def may_complete_step(self) -> bool:
        """A frozen peer goes only where a stand shows that the log has already gone."""
        furthest = self.stands.furthest
        if not self.frozen or not self._log.version.allows_withdrawal(self._log.game):
            return True
        return furthest is not None and self._log.step < furthest.step

    def evidence(self, chosen: int, with_stands: bool) -> list[WithdrawalFrame]:
        """What a peer that knows so many choices may lack."""
        stands = (*self.stands.by_peer.values(), *self.stands.second.values())
        requests = filter(self.votes.counts, self.votes.requests.values())
        ballots = dict.fromkeys([*self.votes.backing(), *self.paxos.ballots.values()])
        return [*self.choices[chosen:], *(stands if with_stands else ()), *requests, *ballots]
