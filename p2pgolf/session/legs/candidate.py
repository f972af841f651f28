"""A table that may become the next leg, and the signatures that it has collected."""

from collections.abc import Iterable

from p2pgolf.crypto.keys import Identity, hash_nonce
from p2pgolf.session.game import Past
from p2pgolf.wire.bodies import Consent
from p2pgolf.wire.codec import Malformed, decode, encode
from p2pgolf.wire.frames import Message
from p2pgolf.wire.legs import Offer
from p2pgolf.wire.signing import UNSIGNED, Signatures
from p2pgolf.wire.table import LegTable


def check_consents(table: LegTable, messages: Iterable[Message]) -> None:
    """Raises Malformed unless each is a valid message of the table's Sign step."""
    signatures, leg = Signatures(table), table.game
    for message in messages:
        signatures.check(message)
        peer, nonce = table.peers[message.peer], decode(message.body, Consent).nonce
        if (message.step, message.head) != (0, leg) or hash_nonce(
            peer.key, nonce
        ) != peer.nonce_hash:
            raise Malformed("an offer holds a message that does not sign its table")


class Candidate:
    """A table that is known to follow from `past`. It counts once all its peers have signed."""

    def __init__(self, table: LegTable, past: Past, from_break: bool = False) -> None:
        self.table, self.past, self.id = table, past, table.game
        self.after_break = from_break and not table.goes_on_without_some  # It is signed unasked.
        self.signed: dict[int, Message] = {}
        # What a table from an earlier step could lose, the weightiest first.
        self.gains = len(past.scored), len(past.cheats), len(past.kept_seats)
        # Between equals, peers prefer the one with fewer peers, since a table is replaced by one
        # without somebody who did not sign it.
        self.rank = self.gains, -len(table.peers), self.id

    @property
    def complete(self) -> bool:
        return len(self.signed) == len(self.table.peers)

    @property
    def signed_keys(self) -> list[bytes]:
        return [self.table.peers[peer].key for peer in self.signed]

    @property
    def unsigned_keys(self) -> set[bytes]:
        return {it.key for peer, it in enumerate(self.table.peers) if peer not in self.signed}

    @property
    def offer(self) -> Offer:
        return Offer.of(self.table, (self.signed[peer] for peer in sorted(self.signed)))

    def add(self, messages: Iterable[Message]) -> bool:
        """True if any is new. Raises Malformed for one that does not sign this table."""
        new = [message for message in messages if message.peer not in self.signed]
        check_consents(self.table, new)
        self.signed |= {message.peer: message for message in new}
        return bool(new)

    def sign(self, identity: Identity) -> None:
        peer = self.table.peer_with(identity.key)
        assert peer is not None
        message = Message(0, self.id, encode(Consent(identity.nonce)), peer, UNSIGNED)
        self.signed[peer] = Signatures(self.table).sign(message, identity)
