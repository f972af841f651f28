"""SPAKE2: both ends learn whether they hold the same password, and nothing else about it."""

import unicodedata
from weakref import WeakValueDictionary

import trio

from p2pgolf.crypto.hashing import digest
from p2pgolf.net.errors import BrokenConnection
from p2pgolf.wire.hello import Confirm, Spake


class PasswordExchange:
    """One end of one SPAKE2 exchange. Its arithmetic is slow Python, so it runs on a thread."""

    def __init__(self, password: str, transcript: bytes, *, dialling: bool) -> None:
        self._password = unicodedata.normalize("NFC", password).encode(errors="surrogatepass")
        self._transcript = transcript
        self._sides = ("dialler", "listener") if dialling else ("listener", "dialler")

    async def start(self) -> Spake:
        return Spake(await trio.to_thread.run_sync(self._start))

    async def finish(self, theirs: Spake) -> tuple[Confirm, Confirm]:
        """Returns the confirmation to send, and the one to expect."""
        key = await trio.to_thread.run_sync(self._finish, theirs.message)
        ours, expected = (digest(f"password/{side}", key, self._transcript) for side in self._sides)
        return Confirm(ours), Confirm(expected)

    def _start(self) -> bytes:
        from spake2 import SPAKE2_A, SPAKE2_B

        side = SPAKE2_A if self._sides[0] == "dialler" else SPAKE2_B
        self._state = side(self._password, idA=self._transcript)
        return bytes(self._state.start())

    def _finish(self, message: bytes) -> bytes:
        try:
            return bytes(self._state.finish(message))
        except Exception as error:  # spake2 raises several classes for a bad point.
            raise BrokenConnection("a bad SPAKE2 message") from error


class GuessThrottle:
    """Spaces out attempts on the password, however many connections they come on."""

    def __init__(self, pause: float) -> None:
        self._pause = pause
        self._queue = trio.Lock()
        self._by_address: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()
        self._right = trio.Event()
        self._next = float("-inf")

    async def take_turn(self, address: str) -> trio.Event:
        """Waits for a turn. Setting the returned event says that the password was right.

        The next attempt then need not wait.
        """
        # Each address holds one place in the queue, so one guesser cannot keep a guest out.
        async with self._by_address.setdefault(address, trio.Lock()), self._queue:
            with trio.move_on_at(self._next):
                await self._right.wait()
            self._right = trio.Event()
            self._next = trio.current_time() + self._pause
            return self._right
