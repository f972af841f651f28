"""Gossip: each peer reports how far its log has got, and the others send it what it lacks."""

from p2pgolf.session.events import Warned
from p2pgolf.session.gossip.catch_up import CatchUp, lacking
from p2pgolf.session.gossip.patience import Patience
from p2pgolf.session.gossip.presence import Presence
from p2pgolf.session.gossip.wishes import Wishes
from p2pgolf.session.outbox import Outbox
from p2pgolf.session.replica import Replica
from p2pgolf.wire.frames import Note
from p2pgolf.wire.signing import UNSIGNED

_NOTE_SECONDS = 0.9  # It is under a second, so that ticks half a second apart never miss one.
_BEATS_IN_A_RUN = 2**32
_NEARLY_LEVEL_STEPS = 8
_ANSWERS_A_SECOND = 12  # To one link; it is enough to catch it up as fast as it can check.


class Gossip:
    """Sends our notes, and learns from and answers the others'."""

    def __init__(self, replica: Replica, presence: Presence, outbox: Outbox, patience: float):
        self._replica, self._presence, self._outbox = replica, presence, outbox
        self._log, self._withdrawal, self._me = replica.log, replica.withdrawal, replica.me
        self.wishes = Wishes(replica, presence)
        self.patience = Patience(patience, replica, presence, self.wishes)
        self.catch_up = CatchUp(replica, presence)
        self.away: tuple[int, ...] = ()  # Our people's seats that a bot is playing for them.
        self._beat = 0
        self._last_told: object = None
        self._next_note_at = 0.0
        self._step_told: dict[bytes, int] = {}  # By link, our step in the last note sent on it.
        self._answers: dict[bytes, int] = {}  # By link, how many notes we answered this second.
        self._warned_at_head = b""

    def restore(self, note: Note) -> None:
        """Takes a note from the journal."""
        if note.peer == self._me:
            self._beat = note.beat
        self._learn_from(note)

    def begin_run(self) -> None:
        """With no clock to read, a saved note makes this run's beats higher than the last's."""
        self._beat += _BEATS_IN_A_RUN
        self._outbox.save(self._note(), durable=True)

    def linked(self, key: bytes) -> None:
        self._presence.link(key)
        self._send_note([key])

    def unlinked(self, key: bytes) -> None:
        self._presence.unlink(key)
        self._step_told.pop(key, None)

    def take(self, note: Note, source: bytes, now: float) -> None:
        presence = self._presence
        direct = source in presence.links and presence.links[source] == note.peer
        news = presence.is_news(note)
        from_a_later_copy = note.peer == self._me is not None and note.beat > self._beat
        if not (direct or news or from_a_later_copy):
            return
        self._log.signatures.check(note, source)
        if from_a_later_copy:
            # Another copy of our seat has run meanwhile, and lower beats would count as stale.
            self._beat = min(note.beat, 2**62)
            self.begin_run()
            return
        if note.peer is not None:
            presence.heard(note.peer, now)
            if news:
                presence.notes[note.peer] = note
                self._outbox.forward(note, note.peer, source)
            self._learn_from(note)
        if direct:
            self._answer(note, source)

    def next_beat(self) -> int:
        self._beat += 1
        return self._beat

    def ask_to_finish(self) -> None:
        local = self._replica.local
        if local and not local.finishing:
            local.finishing = True
            note = self._note()
            self._outbox.save(note, durable=True)
            self._learn_from(note)

    def send_notes(self, now: float) -> None:
        """Sends a note each second, and at once when there is something new to tell."""
        local = self._replica.local
        news = (
            (len(self._withdrawal.choices), len(self._log.cuts), self._ended),
            (self._presence.hears, self.patience.warns, self.away),
            (local.finishing, local.holes_finished_with) if local else None,
        )
        if now >= self._next_note_at:
            self._next_note_at, self._answers, self._last_told = now + _NOTE_SECONDS, {}, None
        if news != self._last_told:
            self._last_told = news
            self._send_note(list(self._presence.links))

    @property
    def _ended(self) -> bool:
        """Whether the game has, and not just this leg."""
        return self._log.finished or self._replica.cheat is not None

    def _learn_from(self, note: Note) -> None:
        peer, log = note.peer, self._log
        if peer is None:
            return
        if note.over and peer not in self._presence.final_heads:
            self._presence.final_heads[peer] = note.head
            self._outbox.save(note)
        if self._replica.over or peer not in self._withdrawal.roster:
            return
        self._outbox.show(self.wishes.learn_from(note))
        if self._me in note.warns and note.head == log.head != self._warned_at_head:
            self._warned_at_head = log.head
            self._outbox.show([Warned(log.game.table.seat_of(peer))])

    def _answer(self, note: Note, link: bytes) -> None:
        self._presence.link_notes[link] = note
        self._answers[link] = self._answers.get(link, 0) + 1
        if self._answers[link] > _ANSWERS_A_SECOND:
            return
        frames = lacking(note, self._log, self._withdrawal)
        if self._replica.cheat and not note.over:
            frames += [cheat.proof for cheat in self._replica.cheats]
        latest = None if note.peer is None else self._presence.notes.get(note.peer)
        if latest and latest.beat // _BEATS_IN_A_RUN > note.beat // _BEATS_IN_A_RUN:
            frames.append(latest)  # It shows an old copy of a seat how far the beats have got.
        for frame in frames:
            self._outbox.send(frame, [link])
        # A note from us after a long portion tells the other to ask for the next one at once.
        far_behind = note.step < self._log.step - _NEARLY_LEVEL_STEPS
        if far_behind or note.step > self._log.step > self._step_told.get(link, -1):
            self._send_note([link])

    def _send_note(self, links: list[bytes]) -> None:
        if links:
            self._step_told.update(dict.fromkeys(links, self._log.step))
            self._outbox.send(self._note(), links)

    def _note(self) -> Note:
        log, local = self._log, self._replica.local
        note = Note(
            beat=self.next_beat(),
            step=log.step,
            head=log.head,
            held=tuple(log.held),
            chosen=len(self._withdrawal.choices),
            logged=len(log.cuts),
            hears=self._presence.hears,
            warns=self.patience.warns if local else (),
            finishing=bool(local and local.finishing),
            over=self._ended,
            moved_on=local.holes_finished_with if local else 0,
            away=self.away,
            peer=self._me,
            signature=UNSIGNED,
        )
        return self._replica.sign(note)
