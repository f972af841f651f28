"""Asking for a seat in a game under way, and voting to let people in."""

from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.events import AdmitVoted, Knocked, KnockEnded
from p2pgolf.session.gossip.presence import SILENCE
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.legs.steps import SeatStep
from p2pgolf.session.legs.succession import returns_unasked, seatable
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outbox
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.text import tidy_name
from p2pgolf.wire.bodies import Entrants
from p2pgolf.wire.legs import Admitting, Knock
from p2pgolf.wire.limits import MAX_ENTRANTS
from p2pgolf.wire.signing import UNSIGNED

_REPEAT_SECONDS = 0.9
ENTRANT_SECONDS = 3.0  # How long the players wait for someone whom they have admitted.
_MOST_KNOCKERS = 16
_KNOCKS_A_SECOND = 6  # By one key.


@dataclass
class _Knocker:
    knock: Knock
    heard_at: float
    shown: tuple[str, ...] = ()  # The names under which the player has been told of it.
    votes: set[int] = field(default_factory=set)


def _request(knock: Knock) -> object:
    return knock.names, knock.take


class Admission:
    """Everyone who is knocking, our own votes for them, and our own knock if we have no seat."""

    log: Log  # That of the leg in hand; `begin_leg` sets it.

    def __init__(self, identity: Identity, links: ChainLinks, outbox: Outbox) -> None:
        self._identity, self._links, self._outbox = identity, links, outbox
        self._knockers: dict[bytes, _Knocker] = {}
        self.admitted: dict[bytes, Knock] = {}  # The knock that our player voted for, by its key.
        self.wanted: tuple[tuple[str, ...], str | None] | None = None  # Our names, and a bot's.
        self.no_room = False  # We want a seat, and none that we could have is free.
        self._beat, self._knocked_at_head = 0, b""
        self._next_repeat_at = 0.0
        self._taken: Counter[bytes] = Counter()
        self._waiting_since = b"", 0.0  # The head of a Seat step, and when we reached it.

    def begin_leg(self, log: Log) -> None:
        self.log = log
        for key in log.game.keys_of(log.game.roster):
            self.admitted.pop(key, None)
            self._forget(key)
        for knocker in self._knockers.values():
            knocker.votes.clear()  # Peers have other numbers now, and will repeat their votes.

    @property
    def needing_votes(self) -> dict[bytes, tuple[str, ...]]:
        """The names of those who knock and must be admitted, by their keys."""
        return {
            key: knocker.shown
            for key, knocker in self._knockers.items()
            if knocker.shown and not returns_unasked(self.log.game, key)
        }

    def knock_of(self, key: bytes) -> Knock | None:
        return self._knockers[key].knock if key in self._knockers else None

    def take_knock(self, knock: Knock, source: bytes, now: float) -> None:
        """Raises Malformed unless its key signed it. Only players pass on others' knocks."""
        known, game = self._knockers.get(knock.key), self.log.game
        if knock.key == self._identity.key or (known and not self._is_later(knock, known.knock)):
            return
        if source != knock.key and source not in game.keys:
            return
        # A liar can pass on knocks by any number of keys, so those with a link have more room.
        room = len(self._knockers) < _MOST_KNOCKERS * (2 if source == knock.key else 1)
        if (known or room or knock.key in game.keys) and self._taken[knock.key] < _KNOCKS_A_SECOND:
            knock.check(game.id)
            self._taken[knock.key] += 1
            self._note(knock, now)
            self._links.broadcast(knock, but=(source, knock.key))

    def _is_later(self, knock: Knock, known: Knock) -> bool:
        """Beats begin again at a restart, so a replayed old knock may have a higher one."""
        head = self.log.head
        return (knock.head == head, knock.beat) > (known.head == head, known.beat)

    def take_vote(self, vote: Admitting, source: bytes) -> None:
        """Believes one player's word for another's vote only if the vote is for us."""
        game, knocker, ours = self.log.game, self._knockers.get(vote.key), self._identity.key
        if source not in game.keys or (vote.voter and vote.key != ours):
            return
        if ours in game.keys_of(game.roster) and source != ours and vote.key in self._links.trusted:
            self._outbox.send(Admitting(vote.key, source), [vote.key])
        voter = game.table.peer_with(vote.voter or source)
        if voter in game.roster and knocker and knocker.shown and voter not in knocker.votes:
            assert voter is not None
            knocker.votes.add(voter)
            tally = len(knocker.votes), majority(game.roster)
            if vote.key == ours or ours in game.keys:  # Any other watcher hears only some votes.
                self._outbox.show([AdmitVoted(game.table.seat_of(voter), knocker.shown, *tally)])

    def admit(self, key: bytes) -> None:
        if knock := self.knock_of(key):
            if not self._is_admitted(knock):
                self.admitted[key] = knock
                self._outbox.save(knock, durable=True)
            self.take_vote(Admitting(key), self._identity.key)
            self._links.broadcast(Admitting(key))

    def _is_admitted(self, knock: Knock) -> bool:
        """A vote is for what the player was shown, so another request needs another vote."""
        voted_for = self.admitted.get(knock.key)
        return voted_for is not None and _request(voted_for) == _request(knock)

    def entrants(self, step: SeatStep, now: float) -> Entrants | None:
        """Our answer in a Seat step; None while someone whom we expect may yet knock for it."""
        if self._waiting_since[0] != step.head:
            self._waiting_since = step.head, now
        expected = [
            knocker.knock
            for key, knocker in sorted(self._knockers.items())
            if knocker.shown
            and (self._is_admitted(knocker.knock) or returns_unasked(step.game, key))
        ]
        present = [knock for knock in expected if knock.head == step.head]
        # Just after a restart, we have not yet heard from those whom we admitted before it.
        unheard = now < SILENCE and not self.admitted.keys() <= self._knockers.keys()
        if (present != expected or unheard) and now - self._waiting_since[1] < ENTRANT_SECONDS:
            return None
        return Entrants(tuple(present[:MAX_ENTRANTS]))

    def review(self, now: float, may_knock: bool) -> None:
        """Repeats our knock and our votes each second, and forgets those who have gone quiet."""
        repeats = now >= self._next_repeat_at
        called = isinstance(self.log.due, SeatStep) and self.log.head != self._knocked_at_head
        if self.wanted and may_knock and (repeats or called):
            self._knock(*self.wanted, now)
        if repeats:
            self._next_repeat_at = now + _REPEAT_SECONDS
            self._taken.clear()
            for key, knocker in list(self._knockers.items()):
                if now - knocker.heard_at >= SILENCE:
                    self._forget(key)
                elif self._is_admitted(knocker.knock):
                    self.admit(key)

    def _knock(self, names: tuple[str, ...], bot: str | None, now: float) -> None:
        identity, table = self._identity, self.log.game.table
        called = (it for it in table.bots if table.names[it].casefold() == (bot or "").casefold())
        take = next(called, None)
        self._beat, self._knocked_at_head = self._beat + 1, self.log.head
        knock = Knock(
            identity.key, identity.nonce_hash, names, take, self.log.head, self._beat, UNSIGNED
        )
        self.no_room = (bot is not None and take is None) or not self._has_room(knock)
        if not self.no_room:
            knock = replace(knock, signature=identity.sign(knock.signed_bytes(self.log.game.id)))
            self._note(knock, now)
            self._links.broadcast(knock)

    def _has_room(self, knock: Knock) -> bool:
        """A peer that has said that it is leaving may knock before the others have answered."""
        peer = self.log.game.table.peer_with(knock.key)
        return peer in self.log.leaving or bool(seatable(self.log.game, [knock]))

    def _note(self, knock: Knock, now: float) -> None:
        game = self.log.game
        knocker = self._knockers.setdefault(knock.key, _Knocker(knock, now))
        if knocker.shown and _request(knock) != _request(knocker.knock):
            self._forget(knock.key)
            knocker = self._knockers.setdefault(knock.key, _Knocker(knock, now))
        knocker.knock, knocker.heard_at = knock, now
        if not knocker.shown and self._has_room(knock):
            own = [game.table.names[seat] for seat, key in game.owners.items() if key == knock.key]
            knocker.shown = tuple(own or map(tidy_name, knock.names))
            leaver = game.table.peer_with(knock.key) in self.log.leaving
            needs_vote = not (leaver or returns_unasked(game, knock.key))
            ours = knock.key == self._identity.key
            self._outbox.show([Knocked(knocker.shown, knock.take, needs_vote, ours)])

    def _forget(self, key: bytes) -> None:
        if (knocker := self._knockers.pop(key, None)) and knocker.shown:
            self._outbox.show([KnockEnded(knocker.shown)])
