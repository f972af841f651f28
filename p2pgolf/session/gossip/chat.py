"""Chat. It is signed and forwarded, but stays out of the log."""

from collections import deque
from typing import Generic, TypeVar

from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.events import Said
from p2pgolf.session.outbox import Outbox
from p2pgolf.session.replica import Replica
from p2pgolf.text import harmless
from p2pgolf.wire.codec import CHAT_BURST, MAX_CHAT
from p2pgolf.wire.frames import Chat
from p2pgolf.wire.signing import UNSIGNED

_REPEATED = 10  # lines

Speaker = TypeVar("Speaker")


def chat_line(text: str) -> str:
    """What a player typed, fit to be sent. Raises IllegalMove if it is empty or too long."""
    text = harmless(text[: MAX_CHAT + 1]).strip()
    if not 0 < len(text) <= MAX_CHAT:
        raise IllegalMove(f"a line of chat has 1 to {MAX_CHAT} characters")
    return text


class ChatLimit(Generic[Speaker]):
    """Allows each speaker a line a second, after a burst."""

    def __init__(self) -> None:
        self._quiet_at: dict[Speaker, float] = {}

    def allows(self, speaker: Speaker, now: float) -> bool:
        quiet_at = max(self._quiet_at.get(speaker, 0.0), now) + 1
        if quiet_at > now + CHAT_BURST:
            return False
        self._quiet_at[speaker] = quiet_at
        return True

    def check(self, speaker: Speaker, now: float) -> None:
        if not self.allows(speaker, now):
            raise IllegalMove("that is too much chat at once; wait a moment")

    def forget(self, speaker: Speaker) -> None:
        self._quiet_at.pop(speaker, None)


class ChatRelay:
    """Shows each line of chat once, passes it on, and limits how fast anyone may chat."""

    def __init__(self, replica: Replica, outbox: Outbox) -> None:
        self._replica, self._outbox = replica, outbox
        self._recent: deque[Chat] = deque(maxlen=_REPEATED)
        self._last_beat: dict[int, int] = {}
        self._limit = ChatLimit[int]()

    def repeat_to(self, link: bytes) -> None:
        """Sends the last lines on a new link, whose peer may have had no way to hear them."""
        for chat in self._recent:
            self._outbox.send(chat, [link])

    def take(self, chat: Chat, source: bytes, now: float) -> None:
        replica = self._replica
        if chat.peer != replica.me and chat.beat > self._last_beat.get(chat.peer, 0):
            replica.log.signatures.check(chat)
            self._last_beat[chat.peer] = chat.beat
            if chat.peer in replica.withdrawal.roster and self._limit.allows(chat.peer, now):
                self._pass_on(chat, source)

    def say(self, text: str, beat: int, now: float) -> None:
        me = self._replica.me
        if me is None or me not in self._replica.withdrawal.roster:
            raise IllegalMove("only players can chat")
        text = chat_line(text)
        self._limit.check(me, now)
        self._pass_on(self._replica.sign(Chat(beat, text, me, UNSIGNED)), None)

    def _pass_on(self, chat: Chat, source: bytes | None) -> None:
        self._recent.append(chat)
        self._outbox.forward(chat, chat.peer, source)
        seat = self._replica.log.game.table.seat_of(chat.peer)
        self._outbox.show([Said(seat, harmless(chat.text))])
