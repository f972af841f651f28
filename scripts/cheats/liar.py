"""A dishonest peer: a real session, with a cheat between its secret and its links."""

from collections.abc import Callable
from typing import NamedTuple

from p2pgolf.session.session import Session
from p2pgolf.wire.codec import decode, encode
from p2pgolf.wire.frames import GameFrame, Message, Proof
from p2pgolf.wire.signing import UNSIGNED


class Cheat(NamedTuple):
    """`act(liar, step)` gives the body for the liar's own log, or None to keep it waiting."""

    name: str
    does: str
    act: Callable
    caught_at: type | None  # the kind of step at which the liar is named; None if nobody is
    reason: str  # what the table then says; or what `verify` says of a record with the forgery
    unasked: bool = False  # whether it also acts at a step where the liar owes nothing


class Liar(Session):
    """Plays `cheat` at each chance until it is caught. It never passes a proof on.

    A lie that would fail a check goes to the links and not into the liar's own log. So the liar
    too hears the verdict from the others, and judges it like anyone else.
    """

    def __init__(self, cheat, table, identity, now, patience=60.0):
        super().__init__(table, identity, now, patience)
        self.cheat, self.identity = cheat, identity
        self.forged = []  # frames that name nobody, each with the step at which it was sent
        self._claims = {}  # by head: each message, and the peers that are to get it
        self._links, self._unsent, self._announced = [], [], False
        self.local = self.replica.local
        self.truth, self.local.answer = self.local.answer, self._answer

    @property
    def others(self):
        return [peer for peer in self.log.game.roster if peer != self.peer]

    def sign(self, frame):
        return self.log.signatures.sign(frame, self.identity)

    def message(self, body):
        data = body if isinstance(body, bytes) else encode(body)
        return self.sign(Message(self.log.step, self.log.head, data, self.peer, UNSIGNED))

    def claim(self, body, to=None):
        """Signs `body` for the step in hand, and tells it to these peers, or to all."""
        claim = self.message(body), to or self.others
        self.announce()
        self._claims.setdefault(self.log.head, []).append(claim)
        self._unsent.append(claim)

    def forge(self, *frames):
        self.announce()
        self.forged += [(self.log.step, frame) for frame in frames]
        self._unsent += [(frame, self.others) for frame in frames]

    def announce(self):
        """Tells the table what is coming, for the sake of anyone who is watching."""
        if not self._announced and not self.withdrawn:
            self._announced = True
            self._chat.say(f"Watch this: I {self.cheat.does}.", self._gossip.next_beat(), self._now)

    def linked(self, key):
        self._links.append(key)
        return super().linked(key)

    def unlinked(self, key):
        self._links = [link for link in self._links if link != key]
        return super().unlinked(key)

    def tick(self, now):
        if not self.over:  # no note asks for a claim that was lost
            self._unsent += self._claims.get(self.log.head, [])
        return super().tick(now)

    def _answer(self, step):
        if step.head in self._claims or not self._links:
            return None
        return self.cheat.act(self, step)

    def _advance(self):
        step = self.log.due
        if self.cheat.unasked and step and self.peer not in step.owed and not self.over:
            self._answer(step)
        outcome = super()._advance()
        outcome.send = [(key, data) for key, data in outcome.send if not self._gives_away(data)]
        for frame, peers in self._unsent:
            keys = [key for key in self._links if self.table.peer_with(key) in peers]
            outcome.send += [(key, encode(frame)) for key in keys]
        self._unsent = []
        return outcome

    def _gives_away(self, data):
        frame = decode(data, GameFrame)
        ours = isinstance(frame, Message) and frame.peer == self.peer
        return isinstance(frame, Proof) or (ours and frame.head in self._claims)
