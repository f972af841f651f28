"""A dishonest peer: a real session, with a cheat between its secret and its links."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from p2pgolf.crypto.keys import Identity
from p2pgolf.node.plans import Failure, Status
from p2pgolf.session.legs.chain import ChainSession
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.session import Session
from p2pgolf.session.steps import AnyStep
from p2pgolf.wire.bodies import Body, Consent, MarkedPlay, Play
from p2pgolf.wire.codec import MAX_CHUNK, Frame, decode, encode
from p2pgolf.wire.frames import GameFrame, Message, Proof
from p2pgolf.wire.legs import ChainFrame, Chunk, InLeg, Knock, Offer
from p2pgolf.wire.record import join_frames
from p2pgolf.wire.signing import UNSIGNED, AnySigned, Signatures
from p2pgolf.wire.table import LegTable, Table

# Gives the body for the liar's own log, or None to keep that waiting.
Act = Callable[["Liar", AnyStep], Body | None]


class Cheat(NamedTuple):
    """One way to cheat, and how it is caught."""

    name: str
    does: str
    act: Act
    caught_at: type[AnyStep] | None  # The kind of step at which the liar is named, if it is.
    reason: str  # What the table then says, or what `verify` says of a record with the forgery.
    unasked: bool = False  # Whether it also acts at a step where the liar owes nothing.


class Liar(Session):
    """Plays `cheat` at each chance until it is caught. It never passes a proof on.

    A lie that would fail a check goes to the links and not into the liar's own log. So the liar
    too hears the verdict from the others, and judges it like anyone else.
    """

    def __init__(
        self, cheat: Cheat, table: Table, identity: Identity, now: float, patience: float = 60.0
    ) -> None:
        super().__init__(table, identity, now, patience)
        self.cheat = cheat
        self.identity = identity
        assert self.replica.local
        self.local = self.replica.local
        self.number = self.local.peer
        self.forged: list[tuple[int, Frame]] = []  # Frames that name nobody, each with its step.
        # By head, each false message and the peers that are to get it.
        self._claims: dict[bytes, list[tuple[Frame, Sequence[int]]]] = {}
        self._unsent: list[tuple[Frame, Sequence[int]]] = []
        self._linked: list[bytes] = []
        self._announced = False
        self.truth = self.local.answer
        self.local.answer = self._answer  # type: ignore[method-assign]

    @property
    def others(self) -> list[int]:
        return [peer for peer in self.log.game.roster if peer != self.number]

    def sign(self, frame: AnySigned) -> AnySigned:
        return self.log.signatures.sign(frame, self.identity)

    def play_body(self, moves: tuple[str, ...], share: bytes) -> Play:
        """The body of a Move, in the form that this table's version has."""
        return (MarkedPlay if self.log.game.seats_play_on else Play)(moves, share)

    def message(self, body: Body | bytes) -> Message:
        data = body if isinstance(body, bytes) else encode(body)
        return self.sign(Message(self.log.step, self.log.head, data, self.number, UNSIGNED))

    def claim(self, body: Body | bytes, to: Sequence[int] | None = None) -> None:
        """Signs `body` for the step in hand, and tells it to these peers, or to all."""
        claim = self.message(body), to or self.others
        self.announce()
        self._claims.setdefault(self.log.head, []).append(claim)
        self._unsent.append(claim)

    def forge(self, *frames: Frame) -> None:
        self.announce()
        self.forged += [(self.log.step, frame) for frame in frames]
        self._unsent += [(frame, self.others) for frame in frames]

    def announce(self) -> None:
        """Tells the table what is coming, for the sake of anyone who is watching."""
        if not self._announced and not self.withdrawn:
            self._announced = True
            self._chat.say(f"Watch this: I {self.cheat.does}.", self._gossip.next_beat(), self._now)

    def linked(self, key: bytes) -> Outcome:
        self._linked.append(key)
        return super().linked(key)

    def unlinked(self, key: bytes) -> Outcome:
        self._linked = [link for link in self._linked if link != key]
        return super().unlinked(key)

    def tick(self, now: float) -> Outcome:
        if not self.over:  # No note asks for a claim that was lost.
            self._unsent += self._claims.get(self.log.head, [])
        return super().tick(now)

    def _answer(self, step: AnyStep) -> Body | None:
        if step.head in self._claims or not self._linked:
            return None
        return self.cheat.act(self, step)

    def _advance(self) -> Outcome:
        step = self.log.due
        first_leg = self.replica.local is self.local
        if (
            self.cheat.unasked
            and first_leg
            and step
            and self.number not in step.owed
            and not self.over
        ):
            self._answer(step)
        outcome = super()._advance()
        outcome.send = [(key, data) for key, data in outcome.send if not self._gives_away(data)]
        for frame, peers in self._unsent:
            keys = [key for key in self._linked if self.table.peer_with(key) in peers]
            self._outbox.send(frame, keys)
        outcome.send += self._outbox.take().send
        self._unsent = []
        return outcome

    def _gives_away(self, data: bytes) -> bool:
        frame = decode(data, GameFrame | ChainFrame)
        if isinstance(frame, InLeg):
            return self._gives_away(frame.frame)
        if isinstance(frame, Message):
            return frame.peer == self.number and frame.head in self._claims
        return isinstance(frame, Proof)


class ChainLiar(Liar, ChainSession):
    """A liar in a game of legs. It lies in the first."""

    def linked(self, key: bytes, trusted: bool = True) -> Outcome:
        return super().linked(key)


def open_liar(
    cheat: Cheat, table: Table, identity: Identity, now: float, patience: float = 60.0
) -> Liar:
    if table.peer_with(identity.key) is None:
        raise Failure("A cheat needs a seat from the start of the game.", Status.REFUSED)
    return (ChainLiar if table.version > 1 else Liar)(cheat, table, identity, now, patience)


def signed_knock(
    identity: Identity,
    game: bytes,
    head: bytes,
    beat: int = 1,
    names: tuple[str, ...] = ("Sybil",),
    take: int | None = None,
) -> Knock:
    knock = Knock(identity.key, identity.nonce_hash, names, take, head, beat, UNSIGNED)
    return replace(knock, signature=identity.sign(knock.signed_bytes(game)))


def signed_offer(identity: Identity, table: LegTable) -> Offer:
    """Any table at all, with this one signature."""
    peer = table.peer_with(identity.key) or 0
    message = Message(0, table.game, encode(Consent(identity.nonce)), peer, UNSIGNED)
    return Offer.of(table, (Signatures(table).sign(message, identity),))


def chunks(leg: bytes, record: bytes) -> Iterator[Chunk]:
    """A whole record at once. An honest peer sends each chunk only when it is asked for."""
    for offset in range(0, len(record), MAX_CHUNK):
        yield Chunk(leg, offset, len(record), record[offset : offset + MAX_CHUNK])


def log_after(log: Log, steps: int) -> Log:
    """A copy of the log as it stood after so many steps."""
    reader = RecordReader(join_frames(log.frames(steps)))
    list(reader)
    return reader.log
