"""Scripts in which a seated peer chooses its own ballots and stands.

The liar runs a real session, so the game goes on around its lies. Unlike a fault, a lie may be
kept up for longer than the table's patience, to see whom the honest peers then name.
"""

from typing import TypeVar

from p2pgolf.session.session import Session
from p2pgolf.session.steps import RevealStep
from p2pgolf.wire.codec import Frame, decode, encode, tag_of
from p2pgolf.wire.frames import Ballot, Change, Choice, GameFrame, Message, Phase, Request, Stand
from p2pgolf.wire.legs import InLeg
from p2pgolf.wire.signing import UNSIGNED, AnySigned
from scripts.tools.simulator.cluster import Cluster
from scripts.tools.simulator.faults import Fault, Script, some_step
from scripts.tools.simulator.member import Member, sent_frame

_STRIDE = 8  # A ballot's number is its round times this, plus its peer.
_Kind = TypeVar("_Kind", Request, Ballot)


class LyingPeer:
    """One peer turned dishonest. What its own session sends of `kinds` never leaves it."""

    def __init__(self, cluster: Cluster, *kinds: type[Frame]) -> None:
        playing = [peer for peer in cluster.running if peer.honest and not peer.done]
        self.cluster = cluster
        self.member = cluster.rng.choice(playing or cluster.peers)
        self.honest = [peer for peer in cluster.peers if peer is not self.member]
        self.member.honest = False
        cluster.drops_slow_peers = False
        self.member.withholds = lambda _, data: isinstance(sent_frame(data), kinds)
        cluster.add_to_trace(f"{self.member.name} will lie")

    @property
    def number(self) -> int:
        """In the leg that it is in."""
        return self.member.session.peer or 0

    def sign(self, frame: AnySigned) -> AnySigned:
        return self.member.session.log.signatures.sign(frame, self.member.identity)

    def send(self, frame: Frame, *receivers: Member) -> None:
        if self.cluster.version > 1 and isinstance(frame, GameFrame):
            frame = InLeg(self.member.leg, encode(frame))
        for receiver in receivers:
            self.cluster.post(self.member, receiver, encode(frame))

    def cheat_openly(self, *witnesses: Member) -> None:
        log = self.member.session.log
        if self.member.session.peer is not None:
            false = Message(log.step, log.head, b"fore", self.number, UNSIGNED)
            self.send(self.sign(false), *witnesses)

    def ballot(self, phase: Phase, round: int, change: Change) -> Ballot:
        number = round * _STRIDE + self.number
        return self.sign(Ballot(0, phase, number, 0, change, self.number, UNSIGNED))

    def resignation(self) -> Change:
        return Change((self.sign(Request(0, None, self.number, self.number, UNSIGNED)),))


def outbidding(cluster: Cluster) -> Script:
    """The liar gets one peer to put its resignation, and spoils every round with a higher one."""
    yield some_step(cluster)
    liar = LyingPeer(cluster, Request, Ballot, Choice)
    change = liar.resignation()
    victim = cluster.rng.choice(liar.honest)
    others = [peer for peer in liar.honest if peer is not victim]
    cluster.record_case("a liar outbids every ballot")
    liar.send(liar.ballot(Phase.PREPARE, 100, change), *others)
    liar.send(change.requests[0], victim)
    for round in range(101, 101 + 4 * (cluster.patience + 4)):
        yield 0.25
        liar.send(liar.ballot(Phase.PREPARE, round, change), *liar.honest)


def kept_choice(cluster: Cluster) -> Script:
    """The liar gets accepts for a vote, and shows the Choice only when the hole is played out."""
    yield some_step(cluster)
    liar = LyingPeer(cluster, Request, Ballot, Choice)
    slow, *voters = cluster.rng.sample(liar.honest, len(liar.honest))
    voters = voters[: len(cluster.peers) // 2]
    slow.idle = True
    yield lambda: all(voter.up and slow.number in voter.session.overdue for voter in voters)
    slow.idle = False
    head = voters[0].session.log.head
    votes = [liar.sign(Request(0, head, slow.number, liar.number, UNSIGNED))]
    for voter in voters:
        cluster.people.drop(voter, slow)
        votes += _signed_by(voter, Request)[-1:]
    change = Change(tuple(sorted(votes, key=lambda vote: vote.peer)))
    liar.send(liar.ballot(Phase.PROPOSE, 1, change), *voters)
    yield 0.05
    accepts = [liar.ballot(Phase.ACCEPT, 1, change)]
    accepts += [ballot for voter in voters for ballot in _signed_by(voter, Ballot)[-1:]]
    cluster.record_case("a liar keeps a choice")
    yield lambda: isinstance(liar.member.session.log.due, RevealStep)
    liar.send(Choice(tuple(accepts)), *liar.honest)


def parting_ballot(cluster: Cluster) -> Script:
    """The liar sends one ballot with a huge number, and goes for good."""
    yield some_step(cluster)
    liar = LyingPeer(cluster, Ballot)
    rng = cluster.rng
    number = rng.choice((2**32 - 1, 2**33 - 1, 2**62, 2**63 - 1))
    ballot = liar.ballot(rng.choice(list(Phase)), number // _STRIDE, liar.resignation())
    cluster.record_case("a liar sends a huge ballot number")
    liar.send(ballot, *rng.sample(liar.honest, rng.randint(1, len(liar.honest))))
    yield 0.05
    cluster.kill(liar.member)


def false_stand(cluster: Cluster) -> Script:
    """Another peer resigns, and the liar's stand names a head that is on no log."""
    yield some_step(cluster)
    liar = LyingPeer(cluster, Stand)
    rng = cluster.rng
    cluster.ask(rng.choice(liar.honest), Session.resign)
    yield lambda: liar.member.session.replica.withdrawal.choices
    step = max(liar.member.session.log.step + rng.choice((-9, -1, 0, 0, 50)), 0)
    stand = liar.sign(Stand(1, step, rng.randbytes(32), (), liar.number, UNSIGNED))
    cluster.record_case("a liar signs a false stand")
    for _ in range(cluster.patience + 4):
        liar.send(stand, *liar.honest)
        yield 1


def _signed_by(member: Member, kind: type[_Kind]) -> list[_Kind]:
    tag = kind.__struct_config__.tag
    frames = [decode(data, kind) for data in member.journal if tag_of(data) == tag]
    return [frame for frame in frames if frame.peer == member.session.peer]


# Each with the fewest peers at which it makes sense.
LIES: dict[Fault, int] = {outbidding: 3, kept_choice: 3, parting_ballot: 3, false_stand: 4}
