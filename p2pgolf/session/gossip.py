"""What peers tell each other outside the log: notes, which keep them in step, and chat."""

from collections.abc import Callable, Iterable

from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.events import Event
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.catch_up import is_behind, lacking
from p2pgolf.session.company import Company
from p2pgolf.session.events import FinishAsked, Said, Warned
from p2pgolf.session.outcome import Entry
from p2pgolf.session.patience import Patience
from p2pgolf.session.replica import Replica
from p2pgolf.session.voice import Voice
from p2pgolf.text import harmless
from p2pgolf.wire.codec import Frame, encode
from p2pgolf.wire.frames import Chat, Note
from p2pgolf.wire.limits import MAX_CHAT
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
        identity: Identity,
        patience: float,
        save: Callable[[Entry], None],
        send: Callable[[Frame, Iterable[bytes]], None],
        show: Callable[[list[Event]], None],
    ) -> None:
        self._replica, self._identity = replica, identity
        self._log, self._withdrawal, self._me = replica.log, replica.withdrawal, replica.me
        self._save, self._send, self._show = save, send, show
        self.company = Company(self._log.game.table, self._me)
        self.patience = Patience(patience, self._me, self._log, self._withdrawal, self.company)
        self.caught_up = False
        self._beat = 0
        self._told: object = None
        self._next_note_at = 0.0
        self._noted_step: dict[bytes, int] = {}
        self._answers: dict[bytes, int] = {}
        self._progress = 0, 0.0  # our step while catching up, and since when
        self._finishers: set[int] = set()
        self._final_heads: dict[int, bytes] = {}  # of the peers for whom the game is over
        self._warned_at = b""

    def restore(self, note: Note) -> None:
        self._log.signatures.check(note, self._identity.key)
        if note.peer == self._me:
            self._beat = note.beat
        self._learn_from(note)

    def begin(self, resumed: bool) -> None:
        self.caught_up = not resumed and self._me is not None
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

    def take_chat(self, chat: Chat, key: bytes, now: float) -> None:
        if self.company.is_news(chat):
            self._log.signatures.check(chat)
            if self._withdrawal.change_for(chat.peer) is None and self.company.may_say(chat, now):
                self._pass_on(chat, key)

    def say(self, text: str, now: float) -> None:
        text = harmless(text[: MAX_CHAT + 1]).strip()
        if self._me is None or self._withdrawal.change_for(self._me):
            raise IllegalMove("only players can chat")
        if not 0 < len(text) <= MAX_CHAT:
            raise IllegalMove(f"a line of chat has 1 to {MAX_CHAT} characters")
        self._beat += 1
        chat = Chat(self._beat, text, self._me, UNSIGNED)
        if not self.company.may_say(chat, now):
            raise IllegalMove("that is too much chat at once; wait a moment")
        self._pass_on(self._log.signatures.sign(chat, self._identity), None)

    def ask_to_finish(self, voice: Voice) -> None:
        if not voice.finishing:
            voice.finishing = True
            note = self._note()
            self._save(Entry(encode(note), durable=True))
            self._learn_from(note)

    def may_sign(self, now: float) -> bool:
        """A resumed peer first takes back any message of its own that the others hold."""
        voice, log, roster = self._replica.voice, self._log, self._withdrawal.roster
        if voice and not log.game.match.hole and self._finishers >= set(roster):
            voice.ready_after = len(log.game.match.scorecard)
        if not self.caught_up:
            notes = [it for it in self.company.link_notes.values() if it.peer in roster]
            if not notes or log.step != self._progress[0]:
                self._progress = log.step, now
            level = bool(notes) and not any(is_behind(log, note, self._me) for note in notes)
            alone = set(roster) <= {self._me}
            stuck = now - self._progress[1] >= _CATCH_UP_WAIT
            self.caught_up = level or alone or stuck or self._replica.over
        return self.caught_up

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

    def others_know(self, now: float) -> bool:
        """Whether the game's ending, or ours, has reached those who need to hear of it."""
        log, withdrawal, notes = self._log, self._withdrawal, self.company.notes
        others = [peer for peer in withdrawal.roster if peer != self._me]
        present = set(others) - set(self.company.unreachable(others, now))
        if cheat := self._replica.cheat:
            return present - {cheat.peer} <= set(self._final_heads)
        if self._me is None:
            return True
        if log.due is None and self._me in log.game.roster:
            # One who was dropped too late to be logged is still due the last messages.
            resigned = {it.change.drop for it in withdrawal.choices if it.change.resigned}
            owed = set(log.game.roster) - resigned - {self._me}
            return all(self._final_heads.get(peer) == log.head for peer in owed)
        ours = [it.change.drop for it in withdrawal.choices].index(self._me)
        told = {peer for peer, note in notes.items() if note.chosen > ours}
        return not others or (bool(told) and present <= told)

    def _learn_from(self, note: Note) -> None:
        peer, log, voice = note.peer, self._log, self._replica.voice
        if peer is None:
            return
        if note.over and peer not in self._final_heads:
            self._final_heads[peer] = note.head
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

    def _pass_on(self, chat: Chat, source: bytes | None) -> None:
        self._send(chat, self.company.audience(chat.peer, source))
        self._show([Said(self._log.game.table.seat_of(chat.peer), harmless(chat.text))])

    def _tell(self, keys: list[bytes]) -> None:
        if keys:
            self._noted_step = {key: self._noted_step.get(key, -1) for key in self.company.links}
            self._noted_step.update(dict.fromkeys(keys, self._log.step))
            self._send(self._note(), keys)

    def _note(self) -> Note:
        log, voice = self._log, self._replica.voice
        self._beat += 1
        note = Note(
            beat=self._beat,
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
        return log.signatures.sign(note, self._identity)
