"""What it takes to drop a peer from the roster."""

from collections.abc import Sequence

from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Change
from p2pgolf.wire.signing import Signatures


def majority(roster: Sequence[int]) -> int:
    return len(roster) // 2 + 1


def check_change(
    change: Change, number: int, roster: Sequence[int], signatures: Signatures
) -> None:
    """Raises Malformed unless this change may be made to the roster with this number."""
    first, askers = change.request, [request.peer for request in change.requests]
    if change.drop not in roster:
        raise Malformed("a withdrawal names a peer who is not playing")
    if {(ask.roster, ask.head, ask.drop) for ask in change.requests} != {
        (number, first.head, first.drop)
    }:
        raise Malformed("a withdrawal's requests do not all ask the same of this roster")
    if askers != sorted(set(askers) & set(roster)):
        raise Malformed("a withdrawal's requests are not from distinct players, in order")
    if askers != [change.drop] and (change.drop in askers or len(askers) < majority(roster)):
        raise Malformed("a withdrawal has neither the peer's own request nor a majority's")
    for request in change.requests:
        signatures.check(request)
