"""Our copy of the log: takes in frames, adds our own, and carries the game as far as it can go."""

from collections.abc import Callable
from typing import Protocol

from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.events import Event, Withdrew
from p2pgolf.session.early import Early
from p2pgolf.session.events import Voted
from p2pgolf.session.game import reason_for
from p2pgolf.session.log import Cheat, Log, TwoMessages
from p2pgolf.session.outcome import Entry
from p2pgolf.session.voice import Voice
from p2pgolf.session.withdrawal.agreement import State, Withdrawal, WithdrawalFrame
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.codec import Frame, encode
from p2pgolf.wire.frames import Ballot, Choice, Message, Proof, Request, Stand
from p2pgolf.wire.signing import UNSIGNED, AnySigned
from p2pgolf.wire.table import Table

Show = Callable[[list[Event]], None]


class Spread(Protocol):
    def __call__(self, frame: Frame, author: int | None, source: bytes | None) -> None: ...


class Replica:
    """`source` is always the key of the link that a frame came on; None if it is our own."""

    def __init__(
        self,
        table: Table,
        identity: Identity,
        save: Callable[[Entry], None],
        spread: Spread,
        show: Show,
    ) -> None:
        self.log, self.me = Log(table), table.peer_with(identity.key)
        self.withdrawal = Withdrawal(self.log, self.me, identity.secret)
        self.voice = None if self.me is None else Voice(self.log.game, self.me, identity)
        self.cheat: Cheat | None = None
        self.identity, self._early = identity, Early()
        self._save, self._spread, self._show = save, spread, show

    @property
    def over(self) -> bool:
        return self.log.due is None or self.cheat is not None

    def take(
        self, frame: Message | Proof | WithdrawalFrame, source: bytes | None, now: float
    ) -> None:
        """Raises Malformed for a frame that nobody signed, or that is no part of an agreement."""
        if self.cheat:
            return
        if isinstance(frame, Proof):
            self._take_proof(frame, source)
        elif not isinstance(frame, Message):
            self._take_part(frame, source, now)
        elif self.log.is_news(frame) and frame not in self._early:
            self.log.signatures.check(frame)
            self._take_message(frame, source)

    def follow(self) -> bool:
        """Takes one step that needs no signature of ours. False if there is none."""
        log, withdrawal = self.log, self.withdrawal
        if self.over:
            return False
        if change := withdrawal.change_to_log():
            self._show_logged(log.cut(change))
        elif log.ready and withdrawal.may_complete_step:
            self._show_logged(log.complete())
        elif early := self._early.pop(log.step):
            self._take_message(*early)
        else:
            return False
        return True

    def agree(self, now: float, in_touch: bool) -> bool:
        """Plays our next part in a withdrawal. False if there is none."""
        part = None if self.cheat else self.withdrawal.next_frame(now, in_touch)
        if part:
            self.sign_part(part, now)
        return part is not None

    def sign(self, frame: AnySigned) -> AnySigned:
        return self.log.signatures.sign(frame, self.identity)

    def sign_part(self, part: WithdrawalFrame, now: float) -> None:
        if not isinstance(part, Choice):
            part = self.sign(part)
        self._take_part(part, None, now)

    def speak(self) -> bool:
        """Signs the message that we owe. False if we owe none, or it waits on a player."""
        log, voice = self.log, self.voice
        if self.cheat or self.withdrawal.state is not State.PLAYING:
            return False
        if not (voice and log.due and voice.peer in log.missing):
            return False
        body = voice.answer(log.due)
        if body:
            message = Message(log.step, log.head, encode(body), voice.peer, UNSIGNED)
            self._take_message(self.sign(message), None, just_made=True)
        return body is not None

    def _show_logged(self, events: list[Event]) -> None:
        """Leaves out our own withdrawal, which was shown when it was chosen."""
        ours = () if self.me is None else self.log.game.table.seats_of(self.me)
        self._show([it for it in events if not (isinstance(it, Withdrew) and it.seat in ours)])

    def _take_message(
        self, message: Message, source: bytes | None, just_made: bool = False, accused: bool = False
    ) -> None:
        if not self.log.is_news(message):
            return
        if message.step > self.log.step:
            self._early.add(message, source)
            return
        try:
            events = self.log.add(message, just_made)
        except Cheat as cheat:
            self._stop_for(cheat, source, accused)
            return
        ours = message.peer == self.me
        self._save(Entry(encode(message), ours, (message.step, message.head) if ours else None))
        self._spread(message, message.peer, source)
        self._show(events)

    def _take_proof(self, proof: Proof, source: bytes | None) -> None:
        """Nobody's word is taken: the messages are judged as if we had come upon them."""
        if self.over:
            return
        for message in proof.messages:
            self.log.signatures.check(message)
        try:
            self.log.judge_pair(proof)
        except Cheat as cheat:
            self._stop_for(cheat, source, accused=True)
        for message in proof.messages:
            if not self.cheat:
                self._take_message(message, source, accused=True)

    def _stop_for(self, cheat: Cheat, source: bytes | None, accused: bool) -> None:
        if self.withdrawal.frozen and source is not None:
            # Others may have cut already, and would then never judge this message. So we stop
            # only with a continuing peer that has stopped, or whose log has parted from ours.
            continuing = self.log.game.table.peer_with(source) in self.withdrawal.roster
            if not (continuing and (accused or isinstance(cheat, TwoMessages))):
                return
        self.cheat = cheat
        self._save(Entry(encode(cheat.proof), durable=True))
        self._spread(cheat.proof, None, None)
        self._show_logged(self.log.verdict(cheat))

    def _take_part(self, part: WithdrawalFrame, source: bytes | None, now: float) -> None:
        withdrawal, game = self.withdrawal, self.log.game
        # Backers are saved, or after a restart a change that we back could seem to have lapsed.
        backs = isinstance(part, Ballot) and withdrawal.votes.is_new_backing(part)
        news = withdrawal.take(part, now)
        author = None if isinstance(part, Choice) else part.peer
        ours = author is not None and author == self.me
        if backs or (news and (ours or isinstance(part, Choice | Stand))):
            self._save(Entry(encode(part), durable=ours))
        if not news:
            return
        self._spread(part, author, source)
        if isinstance(part, Request) and part.peer != part.drop:
            by, against = game.seats([part.peer, part.drop])
            self._show(
                [
                    Voted(
                        by,
                        against,
                        len(withdrawal.votes.against(part.drop)),
                        majority(withdrawal.roster),
                    )
                ]
            )
        if isinstance(part, Choice) and part.change.drop == self.me and self.log.due:
            seats = game.table.seats_of(part.change.drop)
            self._show([Withdrew(seat, reason_for(part.change)) for seat in seats])
