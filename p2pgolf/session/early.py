"""Messages that name a head we have not reached. They are never blame; they wait here."""

from p2pgolf.wire.frames import Message
from p2pgolf.wire.limits import MAX_EARLY


class Early:
    def __init__(self) -> None:
        # By author, so that no peer can crowd out another; with the link that each came on.
        self._waiting: dict[int, dict[Message, bytes | None]] = {}

    def __contains__(self, message: Message) -> bool:
        return message in self._waiting.get(message.peer, ())

    def add(self, message: Message, link: bytes | None) -> None:
        waiting = self._waiting.setdefault(message.peer, {})
        waiting[message] = link
        if len(waiting) > MAX_EARLY:
            del waiting[max(waiting, key=lambda it: it.step)]  # a note will fetch it again

    def pop(self, step: int) -> tuple[Message, bytes | None] | None:
        """One that waited for this step or an earlier one."""
        for waiting in self._waiting.values():
            for message in waiting:
                if message.step <= step:
                    return message, waiting.pop(message)
        return None
