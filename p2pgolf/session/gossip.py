"""Notes: each peer says what it has, and the others send what it lacks."""

from collections.abc import Callable, Iterable

from p2pgolf.session.catch_up import is_behind, lacking
from p2pgolf.session.company import Company
from p2pgolf.session.events import FinishAsked, Warned
from p2pgolf.session.outcome import Entry
from p2pgolf.session.patience import Patience
from p2pgolf.session.replica import Replica, Show
from p2pgolf.session.voice import Voice
from p2pgolf.wire.codec import Frame, encode
from p2pgolf.wire.frames import Note
from p2pgolf.wire.signing import UNSIGNED

_NOTE_EVERY = 1.0
_CATCH_UP_WAIT = 5.0  # without progress; so a note that lies cannot silence a resumed peer
_BEATS_IN_A_RUN = 2**32
_NEARLY_LEVEL = 8  # steps
_ANSWERS = 12  # a second, to one link: enough to catch it up as fast as it can check


class Gossip:
    def __init__(
        self,
        replica: Replica,
        patience: float,
        save: Callable[[Entry], None],
        send: Callable[[Frame, Iterable[bytes]], None],
        show: Show,
    ) -> None:
        self._replica = replica
        self._log, self._withdrawal, self._me = replica.log, replica.withdrawal, replica.me
        self._save, self._send, self._show = save, send, show
        self.company = Company(self._log.game.table, self._me)
        self.patience = Patience(patience, self._me, self._log, self._withdrawal, self.company)
        self.caught_up = False  # whether we have ever been level with the others in this run
        self._in_touch = False  # whether we have been level since the last silence or sleep
        self._beat = 0
        self._told: object = None
        self._next_note_at = 0.0
        self._noted_step: dict[bytes, int] = {}
        self._answers: dict[bytes, int] = {}
        self._progress = 0, 0.0  # our step while catching up, and since when
        self._finishers: set[int] = set()
        self._warned_at = b""

    def restore(self, note: Note) -> None:
        self._log.signatures.check(note, self._replica.identity.key)
        if note.peer == self._me:
            self._beat = note.beat
        self._learn_from(note)

    def begin(self, resumed: bool) -> None:
        self.caught_up = self._in_touch = not resumed and self._me is not None
        # With no clock to read, a saved note is what makes this run's beats higher than the last's.
        self._beat += _BEATS_IN_A_RUN
        self._save(Entry(encode(self._note()), durable=True))

    def linked(self, key: bytes) -> None:
        self.company.link(key)
        self._tell([key])

    def take_note(self, note: Note, key: bytes, now: float) -> None:
        company = self.company
        direct = key in company.links and company.links[key] == note.peer
        news = company.is_news(note)
        if not (direct or news):
            return
        self._log.signatures.check(note, key)
        if note.peer is not None:
            company.heard(note.peer, now)
            if news:
                company.notes[note.peer] = note
                self._send(note, company.audience(note.peer, key))
            self._learn_from(note)
        if direct:
            self._answer(note, key)

    def next_beat(self) -> int:
        self._beat += 1
        return self._beat

    def ask_to_finish(self, voice: Voice) -> None:
        if not voice.finishing:
            voice.finishing = True
            note = self._note()
            self._save(Entry(encode(note), durable=True))
            self._learn_from(note)

    def may_sign(self, now: float) -> bool:
        """A peer that was out of touch first takes back any message of its own that others hold."""
        voice, log, roster = self._replica.voice, self._log, self._withdrawal.roster
        if voice and not log.game.match.hole and self._finishers >= set(roster):
            voice.ready_after = len(log.game.match.scorecard)
        others = set(roster) - {self._me}
        if not self._in_touch:
            notes = [it for it in self.company.link_notes.values() if it.peer in roster]
            if not notes or log.step != self._progress[0]:
                self._progress = log.step, now
            level = bool(notes) and not any(
                is_behind(log, self._withdrawal, note, self._me) for note in notes
            )
            stuck = now - self._progress[1] >= _CATCH_UP_WAIT
            self._in_touch = level or not others or stuck or self._replica.over
            self.caught_up |= self._in_touch
        if self._in_touch and others and others <= set(self.company.unreachable(roster, now)):
            self.lose_touch()
        return self._in_touch

    def lose_touch(self) -> None:
        """After a silence or a sleep, another copy of our seat may have played on meanwhile."""
        if not self._replica.over:
            self._in_touch = False
            self.company.link_notes.clear()

    def keep_in_touch(self, now: float) -> None:
        """Sends a note each second, and at once when there is something new to tell."""
        replica, withdrawal = self._replica, self._withdrawal
        if not replica.over and withdrawal.change_for(self._me) is None:
            self._show(self.patience.review(now))
        telling = (
            (len(withdrawal.choices), len(self._log.cuts), replica.over),
            (self.company.hears, self.patience.warns, self._me in self._finishers),
        )
        if now >= self._next_note_at:
            self._next_note_at, self._answers, self._told = now + _NOTE_EVERY * 0.9, {}, None
        if telling != self._told:
            self._told = telling
            self._tell(list(self.company.links))

    def _learn_from(self, note: Note) -> None:
        peer, log, voice = note.peer, self._log, self._replica.voice
        if peer is None:
            return
        if note.over and peer not in self.company.final_heads:
            self.company.final_heads[peer] = note.head
            self._save(Entry(encode(note)))
        if self._replica.over or peer not in self._withdrawal.roster:
            return
        seat = log.game.table.seat_of(peer)
        if note.finishing and peer not in self._finishers:
            self._finishers.add(peer)
            if voice and peer == self._me:
                voice.finishing = True
            missing = [it for it in self._withdrawal.roster if it not in self._finishers]
            self._show([FinishAsked(seat, log.game.seats(missing))])
        if self._me in note.warns and note.head == log.head != self._warned_at:
            self._warned_at = log.head
            self._show([Warned(seat)])

    def _answer(self, note: Note, key: bytes) -> None:
        self.company.link_notes[key] = note
        self._answers[key] = self._answers.get(key, 0) + 1
        if self._answers[key] > _ANSWERS:
            return
        frames = lacking(note, self._log, self._withdrawal)
        if self._replica.cheat and not note.over:
            frames.append(self._replica.cheat.proof)
        for frame in frames:
            self._send(frame, [key])
        # Our note after a long portion tells the other to ask for the next at once.
        far_behind = note.step < self._log.step - _NEARLY_LEVEL
        if far_behind or note.step > self._log.step > self._noted_step.get(key, -1):
            self._tell([key])

    def _tell(self, keys: list[bytes]) -> None:
        if keys:
            self._noted_step = {key: self._noted_step.get(key, -1) for key in self.company.links}
            self._noted_step.update(dict.fromkeys(keys, self._log.step))
            self._send(self._note(), keys)

    def _note(self) -> Note:
        log, voice = self._log, self._replica.voice
        note = Note(
            beat=self.next_beat(),
            step=log.step,
            head=log.head,
            held=tuple(log.held),
            chosen=len(self._withdrawal.choices),
            logged=len(log.cuts),
            hears=self.company.hears,
            warns=self.patience.warns if voice else (),
            finishing=bool(voice and voice.finishing),
            over=self._replica.over,
            peer=self._me,
            signature=UNSIGNED,
        )
        return self._replica.sign(note)
