"""The network's errors."""

import os

from p2pgolf.wire.hello import RefusalReason

_REASONS = {
    RefusalReason.VERSION: (
        "That table runs another version of p2pgolf. The older one should upgrade."
    ),
    RefusalReason.NO_TABLE: (
        "p2pgolf is running there, but has no open table. Ask for the host's address."
    ),
    RefusalReason.WRONG_PEER: (
        "Another table answered at that address. 'p2pgolf tables' lists those nearby."
    ),
    RefusalReason.FULL: "That table is full. You can follow it with 'p2pgolf watch'.",
    RefusalReason.STARTED: "That game has already started. You can follow it with 'p2pgolf watch'.",
    RefusalReason.BUSY: "That table has as many visitors as it can take. Try again in a moment.",
    RefusalReason.PASSWORD_WANTED: "That table is locked. Give its password with --password.",
    RefusalReason.WRONG_PASSWORD: "That is not the table's password. Ask the host, and try again.",
    RefusalReason.UNLOCKED: (
        "You gave a password, but that table has none, so it may not be the one you mean. "
        "To go in anyway, leave out --password and P2PGOLF_PASSWORD."
    ),
    RefusalReason.CANNOT_CHECK: (
        "That table is locked, and this player resumed without the password, so cannot check "
        "yours. Try another player's address."
    ),
    RefusalReason.SECOND_COPY: (
        "Another copy of p2pgolf is already playing this seat. Quit that one first."
    ),
}
# Winsock has numbers of its own, for which the C library has no text.
_WINSOCK_CAUSES = {
    10013: "permission denied",
    10024: "too many open files",
    10048: "address already in use",
    10049: "cannot assign requested address",
    10050: "network is down",
    10051: "network is unreachable",
    10052: "network dropped connection on reset",
    10053: "software caused connection abort",
    10054: "connection reset by peer",
    10055: "no buffer space available",
    10060: "connection timed out",
    10061: "connection refused",
    10064: "host is down",
    10065: "no route to host",
}
_WINSOCK_NUMBERS = range(10000, 12000)


def describe_error(error: OSError) -> str:
    """A socket's error as a phrase in lower case, in much the same words on every system."""
    number = getattr(error, "winerror", None) or error.errno or 0
    if number in _WINSOCK_NUMBERS:
        return _WINSOCK_CAUSES.get(number, f"Winsock error {number}")
    return os.strerror(error.errno).lower() if error.errno else str(error)


class NetError(Exception):
    """A network failure. Its text names the cause and what to do, and is fit to show."""


class BadAddress(NetError):
    """An address or port that the user gave cannot be used."""


class ConnectFailed(NetError):
    """No connection could be made to anything that speaks the protocol."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


class NotListening(ConnectFailed):
    """A computer is at that address, but nothing there has the port open."""


class Refused(NetError):
    """A handshake was refused, by the listener or by us, for the given reason."""

    def __init__(self, reason: RefusalReason, message: str | None = None) -> None:
        super().__init__(message or _REASONS[reason])
        self.reason = reason


class BrokenConnection(Exception):
    """A connection ended, or carried something that is not the protocol."""
