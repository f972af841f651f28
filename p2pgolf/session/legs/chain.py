"""One peer's side of a version 2 game: a `Session` that goes on from each leg to the next."""

from collections import deque
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import replace

from p2pgolf.crypto.hashing import digest
from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.events import Leaving, Withdrew
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.events import Remarked
from p2pgolf.session.gossip.chat import ChatLimit, chat_line
from p2pgolf.session.legs.admission import Admission
from p2pgolf.session.legs.candidate import Candidate
from p2pgolf.session.legs.choice import LegChoice
from p2pgolf.session.legs.deadlock import Deadlock
from p2pgolf.session.legs.handover import Handover
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.legs.repeats import RepeatFilter
from p2pgolf.session.legs.saved import SavedLegs
from p2pgolf.session.legs.succession import returns_unasked
from p2pgolf.session.legs.transfer import chunks
from p2pgolf.session.local_peer import LocalPeer
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.session import Session
from p2pgolf.session.withdrawal.agreement import State, Withdrawal
from p2pgolf.text import harmless, tidy_name
from p2pgolf.wire.codec import Malformed, decode
from p2pgolf.wire.legs import (
    Admitting,
    ChainFrame,
    Chunk,
    Entered,
    Fetch,
    InLeg,
    Knock,
    Offer,
    Remark,
)
from p2pgolf.wire.record import NotARecord
from p2pgolf.wire.table import LegTable, Table

_BETWEEN_FRESH_STARTS = 5.0  # Seconds. A liar's stand can make a follower stray again and again.
# Seconds for which we stay in a leg that we have come back to, or a liar could send us off again
# before we had caught up. It is less than the other half of a table waits before following us.
_BETWEEN_RETURNS = 5.0
_EARLY_FRAMES = 32


def open_session(table: Table, identity: Identity, now: float, patience: float = 60.0) -> Session:
    """The kind of session that this table's version needs."""
    return (ChainSession if isinstance(table, LegTable) else Session)(
        table, identity, now, patience
    )


class ChainSession(Session):
    """`table`, `log`, `peer` and `seat` are those of the leg in hand. The key never changes.

    It is given the first leg's table, even by someone who arrives during a later one.
    """

    def __init__(
        self, table: Table, identity: Identity, now: float, patience: float = 60.0
    ) -> None:
        super().__init__(table, identity, now, patience)
        self._first_table = table
        self._links = ChainLinks(self._outbox)
        self.admission = Admission(identity, self._links, self._outbox)
        self._watch_leg(None, frozenset())
        self._remarks: deque[bytes] = deque(maxlen=256)
        self._remark_limit = ChatLimit[bytes | None]()
        self._early: deque[tuple[bytes, InLeg]] = deque(maxlen=_EARLY_FRAMES)
        self._fresh_start_at = 0.0
        self._given_up: set[bytes] = set()  # The legs that we have gone from during this run.
        self._next_return_at = 0.0
        self._saved = SavedLegs()
        self._leaving = False  # Our player has asked to leave during this run.
        self._resigned_in: Withdrawal | None = None  # Until our player asks for a seat again.
        self._repeats = RepeatFilter()
        self._outbox.is_new = self._repeats.is_new

    def _watch_leg(self, entered: Candidate | None, scored: frozenset[bytes]) -> None:
        """Sets up, for the leg that has just begun, all that a version 1 game does without."""
        replica, patience = self.replica, self._gossip.patience
        self._outbox.leg = self.table.game
        self.handover = Handover(replica, entered, scored, self._links, self._outbox)
        self._deadlock = Deadlock(replica, self.handover, self.presence, patience, self._links)
        self._choice = LegChoice(replica, self.handover, self._links)
        self.admission.begin_leg(self.log)
        patience.outlasts_withdrawal = True
        if replica.local:
            replica.local.entrants = lambda step: self.admission.entrants(step, self._now)

    # What the disk, the network and the clock bring.

    def start(self, saved: Iterable[bytes] = ()) -> Outcome:
        """Replays the journal from the last leg that it entered."""
        for data in saved:
            self._saved.add(data)
        self.admission.admitted.update(self._saved.admitted)
        if self._saved.entered:
            self._restore(self._saved.entered)
        self.handover.without = self._saved.current.without
        return super().start(self._saved.current.frames)

    def linked(self, key: bytes, trusted: bool = True) -> Outcome:
        """A link that is not `trusted` is told nothing until its key turns out to have a seat."""
        trusted = trusted or key in self.log.game.keys
        self._links.add(key, trusted)
        self.handover.show_our_leg()
        return super().linked(key) if trusted else self._advance()

    def unlinked(self, key: bytes) -> Outcome:
        self._links.remove(key)
        self._remark_limit.forget(key)
        self.handover.transfer.unlinked(key)
        return super().unlinked(key)

    def _take(self, key: bytes, data: bytes) -> None:
        now, trusted = self._now, key in self.presence.links
        match decode(data, ChainFrame):
            case InLeg(leg, frame) as wrapped:
                self._links.heard(key, leg, now)
                if leg == self._outbox.leg:
                    super()._take(key, frame)
                elif leg in self.handover.candidates:
                    self._early.append((key, wrapped))  # Its sender has had the last signature.
            case Offer() as offer:
                self.handover.take_offer(offer, key, now)
            case Chunk() as chunk:
                self.handover.take_chunk(chunk, key, now)
            case Fetch() as fetch if trusted:
                self.handover.take_fetch(fetch, key, now)
            case Knock() as knock if trusted:
                self.admission.take_knock(knock, key, now)
            case Admitting() as vote:
                self.admission.take_vote(vote, key)
            case Remark() as remark if trusted and remark.id not in self._remarks:
                if self._remark_limit.allows(key, now):
                    self._pass_on(remark, key)

    # What our players do.

    def ask_for_seat(self, names: tuple[str, ...], bot: str | None = None) -> None:
        """Has us knock whenever we turn out to have no seat, until we are playing.

        It also takes back a `leave` that the others have not yet been told of.
        """
        self.admission.wanted, self._leaving = (names, bot), False
        if self.replica.local:
            self.replica.local.stay()

    def admit(self, key: bytes) -> Outcome:
        """Votes to let in a key that is among `admission.needing_votes`."""
        self._player()
        self.admission.admit(key)
        return self._advance()

    def leave(self) -> Outcome:
        """Gives our seats to the table's bot, from the next hole that we have not yet agreed to."""
        self._player().leave()
        self._leaving, self.admission.wanted = True, None
        return self._advance()

    def leave_now(self) -> Outcome:
        me = self._player().peer
        others = set(self.log.game.match.playing) - set(self.table.seats_of(me))
        if len(others) < 2:
            raise IllegalMove("leaving now would end the game; leave lets a bot finish the hole")
        self.replica.withdrawal.keeps_seat = True
        self._leaving, self.admission.wanted = True, None
        return self.resign()

    def play_on(self) -> Outcome:
        """Our player's `continue`."""
        deadlock = self._deadlock
        if not deadlock.stuck:
            raise IllegalMove("the table is not stuck, and nobody has cheated")
        if deadlock.without == self.handover.without:
            raise IllegalMove("you have agreed to that already, and the others have yet to")
        try:
            self.handover.agree(deadlock.without, self._now)
        except Malformed:
            raise IllegalMove("too few would be left: it takes more than half") from None
        return self._advance()

    def _voter(self) -> int:
        """A leaver counts towards a majority until its leg ends, so its vote may be needed."""
        local, replica = self.replica.local, self.replica
        if local and local.peer in self.log.leaving and local.peer in replica.withdrawal.roster:
            return local.peer
        return super()._voter()

    def _vote_against(self, peer: int) -> None:
        self._deadlock.note_vote(peer, self._now)
        super()._vote_against(peer)

    def remark(self, name: str, text: str) -> Outcome:
        """A line of chat from us while we have no seat."""
        text = chat_line(text)
        if not self._remark_limit.allows(None, self._now):
            raise IllegalMove("that is too much chat at once; wait a moment")
        beat, leg = self._gossip.next_beat(), self.table.game
        self._pass_on(Remark(digest("remark", self._identity.secret, leg, beat), name, text), None)
        return self._advance()

    def _pass_on(self, remark: Remark, source: bytes | None) -> None:
        self._remarks.append(remark.id)
        self._links.broadcast(remark, but=[source])
        self._outbox.show([Remarked(tidy_name(remark.name), harmless(remark.text))])

    # How things stand.

    @property
    def over(self) -> bool:
        """A leg that ends at a break does not end the game. A cheat does, until others continue."""
        return self.log.finished or self.replica.cheat is not None

    @property
    def withdrawn(self) -> Leaving | None:
        game, key = self.log.game, self._identity.key
        if self.peer is None:
            sat = key in game.keys
            return "left" if returns_unasked(game, key) else "no answer" if sat else None
        if self.peer in self.log.leaving and not self.log.finished:
            return "left"
        return super().withdrawn

    @property
    def settled(self) -> bool:
        if self.peer is None:
            return self.over or self.withdrawn is not None
        if self.peer in self.log.leaving and not self.over:
            return self._others_know_we_leave()
        return super().settled

    @property
    def has_left(self) -> bool:
        """Whether our player's `leave` is complete, so that this computer may be shut."""
        if not self._leaving or self.over:
            return False
        local = self.replica.local
        everyone_left = local is not None and not local.leaving and self.withdrawn is None
        return (everyone_left and not self.replica.withdrawal.resigning) or self.settled

    @property
    def can_continue(self) -> bool:
        return self._deadlock.can_continue

    @property
    def would_leave_out(self) -> frozenset[int]:
        """The peers that `play_on` would now go on without."""
        return self._deadlock.without

    @property
    def continuing(self) -> bool:
        """Whether our player has agreed to go on, and the next table is yet to be signed by all."""
        return self.handover.without is not None and self.handover.playing

    @property
    def may_play_again(self) -> bool:
        dropped = self.withdrawn == "no answer" and not self.over
        return dropped or self.can_continue or self.continuing

    @property
    def stalled(self) -> bool:
        return self._deadlock.stuck or super().stalled

    @property
    def between_shuffles(self) -> bool:
        reads_a_record = self.handover.transfer.downloads or self._deadlock.stuck
        return super().between_shuffles and not (reads_a_record or self.handover.candidates)

    @property
    def strayed(self) -> bool:
        return False  # We follow the leg afresh by ourselves.

    @property
    def _playing(self) -> LocalPeer | None:
        return None if self.handover.without is not None else super()._playing

    def _others_know_we_leave(self) -> bool:
        stayers = [peer for peer in self.log.game.roster if peer not in self.log.leaving]
        present = set(stayers) - set(self.presence.unreachable(stayers, self._now))
        step = self.log.leaving[self.peer] if self.peer is not None else 0
        told = {
            peer
            for peer, note in self.presence.notes.items()
            if note.step > step or (note.step == step and self.peer in note.held)
        }
        return not stayers or (bool(present) and present <= told)

    # Going from leg to leg.

    def _advance(self) -> Outcome:
        outcome = super()._advance()
        for entry in outcome.save:
            self._saved.add(entry.frame)
        return outcome

    def _sign_next(self) -> bool:
        if self.handover.without is None:
            return super()._sign_next()
        return self.replica.advance_withdrawal(self._now, self._gossip.catch_up.review(self._now))

    def _work(self) -> None:
        super()._work()
        while self._review_leg():
            super()._work()
        self._outbox.show(self._deadlock.review(self._now))
        self._outbox.outcome.ended &= self.over  # We may have gone on from a cheat already.

    def _review_leg(self) -> bool:
        """Plays our part between legs. True if we have begun another, which has work to do."""
        handover, admission, now = self.handover, self.admission, self._now
        if handover.playing and self.caught_up and self.peer not in self.log.leaving:
            admission.wanted = None
        may_knock = self.caught_up and not self.replica.over and self.withdrawn != "resigned"
        admission.review(now, may_knock and not handover.playing)
        handover.review(now, wants_seat=admission.wanted is not None)
        barred = self._given_up if now < self._next_return_at else ()
        if candidate := self._choice.leg_to_enter(now, barred, self._saved.signed):
            if candidate.id in self._given_up:
                self._next_return_at = now + _BETWEEN_RETURNS
            self._given_up.add(self.table.game)
            self._enter(candidate, silent=not handover.lacks_no_hole(candidate))
            return True
        withdrawal = self.replica.withdrawal
        follows = self.peer not in handover.roster and self.withdrawn != "resigned"
        dead_end = withdrawal.state is State.STRAYED and not self.log.finished
        if follows and dead_end and now >= self._fresh_start_at and not self._leaving:
            self._fresh_start_at = now + _BETWEEN_FRESH_STARTS
            self._enter(handover.current, silent=True)
            return True
        return False

    def _enter(self, candidate: Candidate | None, silent: bool) -> None:
        """Begins this leg, or the first again. The journal is given all that a restart needs."""
        outbox, old_seats = self._outbox, self.people
        was_playing = self.handover.playing and self.peer not in self.log.leaving
        finishing = self.replica.local is not None and self.replica.local.finishing
        old_withdrawal = self.replica.withdrawal
        if self.admission.wanted is not None and not was_playing:
            self._resigned_in = None
        elif old_withdrawal.resigning:
            self._resigned_in = old_withdrawal
        scored = tuple(sorted(self.handover.scored))
        entered = Entered(candidate.offer if candidate else None, silent, scored)
        if candidate and self._saved.pasts.get(candidate.id) != candidate.past.record:
            for chunk in chunks(candidate.id, candidate.past.record):
                outbox.save(chunk)
        outbox.save(entered, durable=True)
        repeats = self._repeats
        if candidate and (len(candidate.past.scored) > repeats.holes or not repeats.started):
            self._tell_past(candidate.past.record, checked=set(candidate.past.frames))
        self._begin(candidate, entered)
        earlier_stays = self._saved.leg_of(entered)
        self.handover.without = earlier_stays.without
        self._replay(earlier_stays.frames)
        for knock in self.admission.admitted.values():
            outbox.save(knock)
        self._gossip.begin_run()
        if self.replica.local and finishing:
            self._gossip.ask_to_finish()
        if self.replica.local and self._leaving:
            self.replica.local.leave()
        if self.replica.local and self._resigned_in:
            # Our resignation was not logged in time, or only in a leg that this one replaces.
            self.replica.withdrawal.resigning = True
            self.replica.withdrawal.keeps_seat = self._resigned_in.keeps_seat
        if was_playing and not self.replica.local:
            outbox.show([Withdrew(seat, self.withdrawn or "no answer") for seat in old_seats])
        self._relink()

    def _relink(self) -> None:
        """Gives the new leg the links that we have, and what came on them a moment too soon."""
        self._links.trust(self.log.game.keys)
        self.handover.show_our_leg()
        for key in self._links.trusted:
            self._gossip.linked(key)
        while self._early:
            key, wrapped = self._early.popleft()
            if wrapped.leg == self._outbox.leg:
                with suppress(Malformed):
                    super()._take(key, wrapped.frame)

    def _restore(self, entered: Entered) -> None:
        candidate = None
        if entered.offer:
            table = entered.offer.table
            reader = self._tell_past(self._saved.pasts.get(table.game, b""))
            candidate = Candidate(table, reader.log.past_for(table, reader.cheat))
            candidate.add(entered.offer.signed)
        self._begin(candidate, entered)

    def _begin(self, candidate: Candidate | None, entered: Entered) -> None:
        self._repeats.rewind(to_the_past=False)
        table = candidate.table if candidate else self._first_table
        self._begin_leg(table, candidate.past if candidate else None, entered.silent)
        self._watch_leg(candidate, frozenset(entered.scored))
        for message in candidate.offer.signed if candidate else ():
            self.log.add(message)
        self.replica.advance()

    def _tell_past(self, record: bytes, checked: Container[bytes] = ()) -> RecordReader:
        """Shows whatever our player has not yet seen of the earlier legs."""
        self._repeats.rewind(to_the_past=True)
        try:
            reader = RecordReader(record, self._identity.key, checked, goes_on=True)
            for events in reader:
                game = reader.log.game
                if events:
                    view = game.match.view(next(iter(game.people), None))
                    self._outbox.show(events, replace(view, legal=()))
        except NotARecord as fault:
            raise Malformed(str(fault)) from None
        return reader
