"""One peer's side of a game. Synchronous: time comes in through `tick`, entropy as a secret."""

from collections.abc import Iterable
from dataclasses import replace

from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.events import Drew, Event, Leaving
from p2pgolf.rules.moves import IllegalMove, Move
from p2pgolf.rules.view import View
from p2pgolf.session import leaving
from p2pgolf.session.chat import Talk
from p2pgolf.session.company import SILENCE
from p2pgolf.session.events import Asked, Started, Update
from p2pgolf.session.game import reason_for
from p2pgolf.session.gossip import Gossip
from p2pgolf.session.outcome import Entry, Outcome
from p2pgolf.session.replica import Replica
from p2pgolf.session.steps import Moving, Opening
from p2pgolf.session.voice import Decision, Voice
from p2pgolf.session.withdrawal.agreement import State
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.codec import Frame, decode, encode
from p2pgolf.wire.frames import Chat, GameFrame, Note
from p2pgolf.wire.table import Table

_LONGEST_TICK = 1.0  # so that our own sleep is never counted against the others


class Session:
    """Each method that returns an Outcome may have signed something: save it before sending.

    A player's request that cannot be met raises IllegalMove, and changes nothing.
    """

    def __init__(
        self, table: Table, identity: Identity, now: float, patience: float = 60.0
    ) -> None:
        self.table, self._outcome = table, Outcome()
        self.replica = Replica(table, identity, self._save, self._spread, self._show)
        self.log, self.peer = self.replica.log, self.replica.me
        self.seat = None if self.peer is None else table.seat_of(self.peer)
        self._gossip = Gossip(self.replica, patience, self._save, self._send, self._show)
        self._talk = Talk(self.replica, self._spread, self._show)
        self._last_tick, self._now = now, 0.0
        self._asked: Decision | None = None

    # What the world does.

    def start(self, saved: Iterable[bytes] = ()) -> Outcome:
        """Raises Malformed if the saved frames are damaged."""
        resumed = False
        for data in saved:
            resumed, frame = True, decode(data, GameFrame)
            if isinstance(frame, Note):
                self._gossip.restore(frame)
            else:
                self.replica.take(frame, None, self._now)
            while self.replica.follow():
                pass
        self._outcome = Outcome(updates=self._outcome.updates)
        self._gossip.begin(resumed)
        return self._settle()

    def linked(self, key: bytes) -> Outcome:
        self._gossip.linked(key)
        for chat in self._talk.recent:
            self._send(chat, [key])
        return self._settle()

    def unlinked(self, key: bytes) -> Outcome:
        self._gossip.company.unlink(key)
        return self._settle()

    def receive(self, key: bytes, data: bytes) -> Outcome:
        """Raises Malformed for junk, which should close that link alone."""
        frame = decode(data, GameFrame)
        if isinstance(frame, Note):
            self._gossip.take_note(frame, key, self._now)
        elif isinstance(frame, Chat):
            self._talk.hear(frame, key, self._now)
        else:
            self.replica.take(frame, key, self._now)
        return self._settle()

    def tick(self, now: float) -> Outcome:
        if now - self._last_tick >= SILENCE:
            self._gossip.lose_touch()
        self._now += min(now - self._last_tick, _LONGEST_TICK)
        self._last_tick = now
        return self._settle()

    def woke(self) -> Outcome:
        """After a sleep that the clock given to `tick` did not count."""
        self._gossip.lose_touch()
        return self._settle()

    # What our players do.

    def play(self, seat: int, move: Move) -> Outcome:
        voice, hole = self._player(), self.log.game.match.hole
        if hole is None:
            raise IllegalMove("the cards are not dealt yet")
        if not self.caught_up:
            raise IllegalMove("the game is waiting for the other players")
        if seat not in self.due and hole.legal_moves(seat):
            raise IllegalMove("your move is already made, and waits for the others")
        hole.check(seat, move)
        voice.choose(seat, move)
        return self._settle()

    def go_on(self) -> Outcome:
        voice = self._player()
        if not self.between_holes:
            raise IllegalMove("there is no scorecard to move on from")
        voice.ready_after = len(self.log.game.match.scorecard)
        return self._settle()

    def finish(self) -> Outcome:
        self._gossip.ask_to_finish(self._player())
        return self.go_on() if self.between_holes else self._settle()

    def say(self, text: str) -> Outcome:
        self._talk.say(text, self._gossip.next_beat(), self._now)
        return self._settle()

    def resign(self) -> Outcome:
        self._player()
        self.replica.withdrawal.resigning = True
        return self._settle()

    def drop(self, seat: int) -> Outcome:
        me, withdrawal = self._player().peer, self.replica.withdrawal
        peer, name = self.table.seats[seat].peer, self.table.names[seat]
        if seat == self.seat:
            raise IllegalMove("that seat is your own; resign gives it up")
        if peer == me:
            raise IllegalMove(f"{name} is a bot on your computer, and leaves only if you resign")
        if peer not in withdrawal.roster:
            raise IllegalMove(f"{name} has already left")
        if len(withdrawal.roster) - 1 < majority(withdrawal.roster):
            raise IllegalMove("one of two cannot drop the other; quit keeps the game for later")
        if peer not in self._gossip.patience.overdue:
            seconds = self._gossip.patience.seconds
            host = self.table.names[self.table.seat_of(peer)]
            who = name if host == name else f"{name} is a bot that leaves only with {host}, who"
            raise IllegalMove(f"{who} has not kept the table waiting for {seconds:g} seconds")
        self.replica.sign_part(withdrawal.votes.request(me, peer), self._now)
        return self._settle()

    # How things stand.

    @property
    def over(self) -> bool:
        return self.replica.over

    @property
    def withdrawn(self) -> Leaving | None:
        change = self.replica.withdrawal.change_for(self.peer)
        finished_first = self.log.due is None and self.peer in self.log.game.roster
        return reason_for(change) if change and not finished_first else None

    @property
    def settled(self) -> bool:
        done = self.over or self.withdrawn is not None
        return done and leaving.others_know(self.replica, self._gossip.company, self._now)

    @property
    def watchers_behind(self) -> bool:
        return leaving.watchers_behind(self._gossip.company)

    @property
    def caught_up(self) -> bool:
        return self._gossip.caught_up

    @property
    def strayed(self) -> bool:
        """Whether a watcher has followed steps that the players have voided."""
        return self.peer is None and self.replica.withdrawal.state is State.STRAYED

    @property
    def stalled(self) -> bool:
        """Whether the game cannot go on as things are, and so may be abandoned."""
        return self._gossip.patience.stalled

    @property
    def overdue(self) -> tuple[int, ...]:
        return self.log.game.seats(self._gossip.patience.overdue)

    @property
    def unreachable(self) -> tuple[int, ...]:
        return self.log.game.seats(self._gossip.patience.unreachable)

    @property
    def due(self) -> tuple[int, ...]:
        """Our seats, bots' included, whose move is wanted."""
        voice, step = self._active_voice, self.log.due
        if not (
            voice and self.caught_up and isinstance(step, Moving) and voice.peer in self.log.missing
        ):
            return ()
        return tuple(seat for seat in step.seats[voice.peer] if not voice.chosen(seat))

    @property
    def between_shuffles(self) -> bool:
        """Whether the next call will be quick, as a new deck needs word from the others first."""
        playing = isinstance(self.log.due, Moving | Opening) and self.caught_up
        others = len(self.log.game.roster) > 1 and not self.replica.withdrawal.frozen
        return playing and others and self._active_voice is not None

    @property
    def between_holes(self) -> bool:
        voice, match = self._active_voice, self.log.game.match
        return bool(voice and not match.hole and voice.ready_after < len(match.scorecard))

    def view(self, seat: int | None) -> View:
        voice = self.replica.voice
        view = self.log.game.match.view(seat, voice.held_card() if voice else None)
        return replace(view, legal=()) if view.legal and seat not in self.due else view

    def record(self) -> bytes:
        return self.log.record(self.replica.cheat)

    @property
    def _active_voice(self) -> Voice | None:
        return None if self.over or self.withdrawn else self.replica.voice

    def _player(self) -> Voice:
        if voice := self._active_voice:
            return voice
        raise IllegalMove("the game is over" if self.over else "you have no seat at this table")

    def _settle(self) -> Outcome:
        """Does all that can be done without waiting, and hands over what has piled up."""
        replica, gossip = self.replica, self._gossip
        while (
            replica.follow()
            or replica.agree(self._now, gossip.may_sign(self._now))
            or (gossip.may_sign(self._now) and replica.speak())
        ):
            pass
        gossip.keep_in_touch(self._now)
        if self.seat is not None and self.seat in self.due:
            decision = self._player().decision(self.seat)
            if decision != self._asked:
                self._asked = decision
                self._show([Asked(self.seat)])
        outcome, self._outcome = self._outcome, Outcome()
        return outcome

    def _save(self, entry: Entry) -> None:
        self._outcome.save.append(entry)

    def _send(self, frame: Frame, keys: Iterable[bytes]) -> None:
        if keys := list(keys):
            data = encode(frame)
            self._outcome.send += [(key, data) for key in keys]

    def _spread(self, frame: Frame, author: int | None, source: bytes | None) -> None:
        self._send(frame, self._gossip.company.audience(author, source))

    def _show(self, events: list[Event]) -> None:
        if not events:
            return
        view = self.view(self.seat)
        for event in events:
            if isinstance(event, Started):
                event = replace(event, seat=self.seat)
            elif isinstance(event, Drew) and event.seat == self.seat:
                event = replace(event, card=view.held)
            self._outcome.updates.append(Update(event, view))
