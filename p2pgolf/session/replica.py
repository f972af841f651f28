"""Our copy of the log: takes in frames, adds our own, and carries the game as far as it can go."""

from collections.abc import Container

from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.cards import Card
from p2pgolf.rules.events import Event, StoodIn, Withdrew
from p2pgolf.session.events import Voted
from p2pgolf.session.game import Past, majority
from p2pgolf.session.local_peer import LocalPeer
from p2pgolf.session.log import Cheat, Log, TwoMessages
from p2pgolf.session.outbox import Outbox
from p2pgolf.session.withdrawal.agreement import State, Withdrawal, WithdrawalFrame
from p2pgolf.wire.codec import MAX_PENDING, encode
from p2pgolf.wire.frames import Ballot, Choice, Message, Proof, Request, Stand
from p2pgolf.wire.signing import UNSIGNED, AnySigned
from p2pgolf.wire.table import Table


class PendingMessages:
    """Messages for steps that we have not reached. They are never blame; they wait here."""

    def __init__(self) -> None:
        # Each author has its own room, so that none can crowd out another. The value is the
        # link that the message came on.
        self._by_author: dict[int, dict[Message, bytes | None]] = {}

    def __contains__(self, message: Message) -> bool:
        return message in self._by_author.get(message.peer, ())

    def add(self, message: Message, source: bytes | None) -> None:
        waiting = self._by_author.setdefault(message.peer, {})
        waiting[message] = source
        if len(waiting) > MAX_PENDING:
            del waiting[max(waiting, key=lambda each: each.step)]  # Gossip will fetch it again.

    def pop(self, step: int) -> tuple[Message, bytes | None] | None:
        """One that has waited for this step or an earlier one."""
        for waiting in self._by_author.values():
            for message in waiting:
                if message.step <= step:
                    return message, waiting.pop(message)
        return None


class Replica:
    """The log, any withdrawal under way, and our own part in both.

    `source` is always the key of the link that a frame came on, or None for a frame that is our
    own or comes from the journal.
    """

    def __init__(
        self,
        table: Table,
        identity: Identity,
        outbox: Outbox,
        past: Past | None = None,
        silent: bool = False,
    ) -> None:
        """A `silent` peer has been withdrawn, and follows the log again without signing in it."""
        self.identity, self._outbox = identity, outbox
        self.me = table.peer_with(identity.key)  # None for a watcher
        signer = None if silent else self.me
        self.log = Log(table, self.me, self._peek, past)
        self.withdrawal = Withdrawal(self.log, signer, identity.secret)
        self.local = None if signer is None else LocalPeer(self.log.game, signer, identity)
        self.cheats: list[Cheat] = []  # The first stops the leg.
        self._pending = PendingMessages()

    @property
    def cheat(self) -> Cheat | None:
        return self.cheats[-1] if self.cheats else None

    @property
    def over(self) -> bool:
        """Whether this leg is."""
        return self.log.due is None or self.cheat is not None

    @property
    def ended(self) -> bool:
        """Whether the game has, and not just this leg. A cheat ends it, until others continue."""
        return self.log.finished or self.cheat is not None

    @property
    def culprits(self) -> set[int]:
        return {cheat.peer for cheat in self.cheats}

    def take(
        self, frame: Message | Proof | WithdrawalFrame, source: bytes | None, now: float
    ) -> None:
        """Raises Malformed for a frame that nobody signed, or an invalid part of a withdrawal."""
        if self.cheats and not self._matters_after_a_cheat(frame):
            return
        if isinstance(frame, Proof):
            self._take_proof(frame, source)
        elif not isinstance(frame, Message):
            self._take_withdrawal_frame(frame, source, now)
        elif self.log.is_news(frame) and frame not in self._pending:
            self.log.signatures.check(frame)
            self._take_message(frame, source)

    def _matters_after_a_cheat(self, frame: Message | Proof | WithdrawalFrame) -> bool:
        """The next table gives no stand-in to another cheat, or to anyone who has resigned."""
        asks_to_go = isinstance(frame, Request) and frame.is_own
        return self.log.game.seats_play_on and (asks_to_go or isinstance(frame, Message | Proof))

    def _may_blame(self, peer: int) -> bool:
        """Nobody is judged twice, and only version 3 has room for a second cheat."""
        if not self.log.game.seats_play_on:
            return not self.cheats
        return peer not in self.culprits

    def advance(self) -> bool:
        """Does one thing to the log that needs no signature of ours. False if there is none."""
        log, withdrawal = self.log, self.withdrawal
        if self.over:
            return False
        if change := withdrawal.change_to_log():
            self._show_logged(log.cut(change))
        elif log.ready and withdrawal.may_complete_step:
            self._show_logged(log.complete())
        elif pending := self._pending.pop(log.step):
            self._take_message(*pending)
        else:
            return False
        return True

    def advance_withdrawal(self, now: float, in_touch: bool) -> bool:
        """Plays our next part in a withdrawal. False if there is none."""
        frame = None if self.cheat else self.withdrawal.next_frame(now, in_touch)
        if frame:
            self.send_withdrawal_frame(frame, now)
        return frame is not None

    def send_withdrawal_frame(self, frame: WithdrawalFrame, now: float) -> None:
        signed = frame if isinstance(frame, Choice) else self.sign(frame)
        self._take_withdrawal_frame(signed, None, now)

    def send_owed_message(self) -> bool:
        """Signs the message that we owe. False if we owe none, or it waits for a player."""
        log, local = self.log, self.local
        if not (local and log.due and local.peer in log.missing):
            return False
        if self.cheat or self.withdrawal.state is not State.PLAYING:
            return False
        if body := local.answer(log.due):
            message = Message(log.step, log.head, encode(body), local.peer, UNSIGNED)
            self._take_message(self.sign(message), None, checked=True)
        return body is not None

    def sign(self, frame: AnySigned) -> AnySigned:
        return self.log.signatures.sign(frame, self.identity)

    def _peek(self, position: int) -> Card | None:
        return self.local.peek(position) if self.local else None

    def _show_logged(self, events: list[Event]) -> None:
        """Leaves out our own withdrawal, which was shown when it was chosen."""
        game = self.log.game
        # In version 3 our bots and stand-ins do not go with us, so their news is not our own.
        seats_of = game.table.people_of if game.seats_play_on else game.table.seats_of
        ours = seats_of(self.local.peer) if self.local and events else ()
        self._outbox.show([event for event in events if not _is_departure_of(ours, event)])
        if self.ended:
            self._outbox.outcome.ended = True

    def _take_message(
        self, message: Message, source: bytes | None, checked: bool = False, accused: bool = False
    ) -> None:
        if not (self.log.is_news(message) and self._may_blame(message.peer)):
            return
        if message.step > self.log.step:
            self._pending.add(message, source)
            return
        try:
            events = self.log.add(message, checked)
        except Cheat as cheat:
            self._stop_for(cheat, source, accused)
            return
        if self.local and message.peer == self.me:
            self._outbox.save(message, durable=True, signed=(message.step, message.head))
        else:
            self._outbox.save(message)
        self._outbox.forward(message, message.peer, source)
        if not self.cheats:
            self._outbox.show(events)

    def _take_proof(self, proof: Proof, source: bytes | None) -> None:
        """Nobody's word is taken: the messages are judged as if we had come upon them."""
        if self.log.due is None:
            return
        for message in proof.messages:
            self.log.signatures.check(message)
        try:
            self.log.judge_pair(proof)
        except Cheat as cheat:
            self._stop_for(cheat, source, accused=True)
        for message in proof.messages:
            self._take_message(message, source, accused=True)

    def _stop_for(self, cheat: Cheat, source: bytes | None, accused: bool) -> None:
        if not self._may_blame(cheat.peer):
            return
        if self.withdrawal.frozen and source is not None and not self.cheats:
            # Others may have cut already, and would then never judge this message. So we stop
            # only with a continuing peer that has stopped, or whose log has parted from ours.
            continuing = self.log.game.table.peer_with(source) in self.withdrawal.roster
            if not (continuing and (accused or isinstance(cheat, TwoMessages))):
                return
        self.cheats.append(cheat)
        self._outbox.save(cheat.proof, durable=True)
        self._outbox.forward(cheat.proof, None, None)
        self._show_logged(self.log.game.start())

    def _take_withdrawal_frame(
        self, frame: WithdrawalFrame, source: bytes | None, now: float
    ) -> None:
        withdrawal, game, outbox = self.withdrawal, self.log.game, self._outbox
        # Backers are saved, or after a restart a change that we back could seem to have lapsed.
        backs = isinstance(frame, Ballot) and withdrawal.votes.is_new_backing(frame)
        news = withdrawal.take(frame, now)
        author = None if isinstance(frame, Choice) else frame.peer
        ours = author is not None and author == self.me
        asks_to_go = isinstance(frame, Request) and frame.is_own
        if backs or (news and (ours or asks_to_go or isinstance(frame, Choice | Stand))):
            outbox.save(frame, durable=ours)
        if not news:
            return
        outbox.forward(frame, author, source)
        if isinstance(frame, Request) and not frame.is_own:
            by, against = game.seats([frame.peer, frame.drop])
            votes = len(withdrawal.votes.against(frame.drop))
            outbox.show([Voted(by, against, votes, majority(withdrawal.roster))])
        change = frame.change if isinstance(frame, Choice) else None
        if change and change.drop == self.me and self.log.due and self.local:
            outbox.show(game.departure_of(change.drop, game.reason_for(change.request)))


def _is_departure_of(seats: Container[int], event: Event) -> bool:
    return isinstance(event, Withdrew | StoodIn) and event.seat in seats
