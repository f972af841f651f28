"""The fuzz target for `Session.receive`: seated liars sign odd frames during a real game."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from p2pgolf.session.session import Session
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.bodies import Play
from p2pgolf.wire.codec import Frame, Malformed, encode
from p2pgolf.wire.frames import (
    Ballot,
    Change,
    Chat,
    Choice,
    Message,
    Note,
    Phase,
    Proof,
    Request,
    Stand,
)
from p2pgolf.wire.signing import UNSIGNED, Signatures, Signed
from scripts.fuzzing.choices import Choices
from scripts.simulator.checkers import check_records
from scripts.simulator.cluster import Cluster, Member
from scripts.simulator.simulation import under_checkers
from scripts.simulator.stand_in import stand_ins

_MOST_SAVED = 100  # No one frame may make its receiver save this many entries.


class OddFrameSender:
    """Sends odd frames in the liars' names. They run real sessions too, so the game goes on."""

    def __init__(self, cluster: Cluster, choices: Choices, liars: Sequence[Member]) -> None:
        self._cluster, self._choices, self.liars = cluster, choices, liars
        self._signatures = Signatures(cluster.table)
        for liar in liars:
            liar.honest = False

    def send_to(self, victim: Member) -> None:
        choices, liar = self._choices, self._choices.pick(self.liars)
        frame = self._plausible(victim.session, liar.number)
        for _ in range(choices.below(3)):
            frame = choices.spoil(frame, victim.session.log.heads[-20:])
        data = encode(self._signed(frame, liar))
        with suppress(Malformed):
            outcome = victim.session.receive(liar.identity.key, data)
            assert len(outcome.save) < _MOST_SAVED
            self._cluster.carry_out(victim, outcome)

    def _plausible(self, session: Session, liar: int) -> Frame:
        """A frame of any kind that fits where the victim stands."""
        choices, log, withdrawal = self._choices, session.log, session.replica.withdrawal
        roster, number = len(withdrawal.choices), 8 * choices.below(9) + liar
        change, beat = self._change(session, liar), 2**33 + choices.below(2**16)
        said = [it for step in range(log.step + 1) for it in log.messages_at(step).values()][-9:]
        message = Message(log.step, log.head, encode(Play(("draw",), b"")), liar, UNSIGNED)
        accepts = (
            Ballot(roster, Phase.ACCEPT, number, 0, change, it.number, UNSIGNED)
            for it in self.liars
        )
        phase, cuts = choices.pick(list(Phase)), tuple(log.cuts)
        request, accepted = choices.pick(change.requests), choices.pick((0, number))
        flags = bool(choices.below(2)), bool(choices.below(2))
        changes = roster, len(cuts)
        agreeing: list[Frame] = [
            request,
            Ballot(roster, phase, number, accepted, change, liar, UNSIGNED),
            Choice(tuple(accepts)),
            Stand(roster, log.step, log.head, cuts, liar, UNSIGNED),
            Stand(roster, log.step + 2, log.head, (*cuts, log.step), liar, UNSIGNED),
            Note(beat, log.step, log.head, (0,), *changes, (1,), (0,), *flags, liar, UNSIGNED),
            Chat(beat, "fore", liar, UNSIGNED),
        ]
        # These mostly end the game, so they are rarer.
        earlier = choices.pick([*said, message])
        accusing: list[Frame] = [
            earlier,
            Proof((earlier,)),
            Proof((choices.pick([*said, message]), earlier)),
        ]
        return choices.pick(agreeing * 4 + accusing)

    def _change(self, session: Session, liar: int) -> Change:
        withdrawal = session.replica.withdrawal
        roster, drop = len(withdrawal.choices), self._choices.below(len(self._cluster.peers))
        if drop == liar or len(self.liars) < majority(withdrawal.roster):
            return Change((Request(roster, None, liar, liar, UNSIGNED),))
        head = session.log.head
        return Change(tuple(Request(roster, head, drop, it.number, UNSIGNED) for it in self.liars))

    def _signed(self, value: object, sender: Member) -> Any:
        """Signs, at every depth, whatever a liar is the author of."""
        if isinstance(value, tuple):
            return tuple(self._signed(item, sender) for item in value)
        if not isinstance(value, Struct):
            return value
        parts = {
            name: self._signed(getattr(value, name), sender) for name in value.__struct_fields__
        }
        value = replace(value, **parts)
        if not isinstance(value, Signed):
            return value
        author = next((it for it in self.liars if it.number == value.peer), None)
        if author or value.signature == UNSIGNED:
            return self._signatures.sign(value, (author or sender).identity)
        return value


def session(data: bytes) -> None:
    """Nothing but Malformed escapes, no card opens early, no honest seat is named, and every
    honest peer can still read its own journal and record.
    """
    choices = Choices(data)
    with stand_ins():
        cluster = Cluster(choices.below(256), fewest=2)
        cluster.exits_when_settled = False
        honest = choices.pick((1, len(cluster.peers) - 1))
        first = choices.below(len(cluster.peers))
        victims = (cluster.peers * 2)[first : first + honest]
        sender = OddFrameSender(cluster, choices, [it for it in cluster.peers if it not in victims])
        with under_checkers(cluster):
            while not choices.spent:
                victim = choices.pick(victims)
                match choices.below(32):
                    case 0:
                        cluster.ask(choices.pick(cluster.peers), Session.resign)
                    case 1:
                        _restart(cluster, victim)
                    case _:
                        sender.send_to(victim)
                for _ in range(choices.pick((0, 0, 1, 4, 16, 64))):
                    cluster.advance()
            for victim in victims:
                _restart(cluster, victim)
        check_records(cluster)


def _restart(cluster: Cluster, peer: Member) -> None:
    head, over = peer.session.log.head, peer.session.over
    cluster.stop(peer)
    cluster.start(peer)
    assert head in peer.session.log.heads and peer.session.over >= over, "the journal lost a step"
