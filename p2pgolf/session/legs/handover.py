"""Getting out of one leg: which next tables we sign, and which leg we then enter."""

from contextlib import suppress

from p2pgolf.session.events import ContinueAsked
from p2pgolf.session.legs.admission import ENTRANT_SECONDS
from p2pgolf.session.legs.candidate import Candidate, check_consents
from p2pgolf.session.legs.links import ChainLinks
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.legs.transfer import Transfer
from p2pgolf.session.log import Cheat, Log
from p2pgolf.session.outbox import Outbox
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.replica import Replica
from p2pgolf.session.withdrawal.changes import majority
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.frames import Change
from p2pgolf.wire.legs import Chunk, Continuing, Fetch, Knock, Offer
from p2pgolf.wire.record import NotARecord, join_frames
from p2pgolf.wire.table import LegTable

_REPEAT_SECONDS = 0.9
_MOST_CANDIDATES = 32


class Handover:
    """The candidates for the leg after the one in hand, or for a rival to it.

    `current` is the candidate from which the leg in hand was entered, or None for the first
    leg. `scored` is the head after each hole that we have seen scored in any earlier leg.
    """

    def __init__(
        self,
        replica: Replica,
        current: Candidate | None,
        scored: frozenset[bytes],
        links: ChainLinks,
        outbox: Outbox,
    ) -> None:
        self._replica, self._log, self._game = replica, replica.log, replica.log.game
        self.current, self._scored, self._links, self._outbox = current, scored, links, outbox
        self.transfer = Transfer(outbox)
        self.candidates: dict[bytes, Candidate] = {}
        self.ours: Candidate | None = None  # The last that we signed.
        self.signed_at = 0.0
        self.without: frozenset[int] | None = None  # Whom our player has agreed to leave out.
        self.asked: dict[int, frozenset[int]] = {}  # The same, for each peer that has said so.
        self._signed_since_agreeing: set[bytes] = set()
        self._offered_from: object = None
        self._break_seen = False
        self._next_repeat_at = 0.0

    @property
    def scored(self) -> frozenset[bytes]:
        return self._scored.union(self._game.scored)

    @property
    def playing(self) -> bool:
        """Whether we are among those who would go on to the next leg."""
        replica, me = self._replica, self._replica.me
        cheat = replica.cheat.peer if replica.cheat else None
        in_roster = replica.local is not None and me in replica.withdrawal.roster
        return in_roster and me != cheat and me not in self._log.leaving

    # What the links bring.

    def take_offer(self, offer: Offer, source: bytes, now: float) -> None:
        """Raises Malformed if its signatures are false."""
        table, leg = offer.table, offer.table.game
        if leg in self._game.legs:
            return
        table.check()
        if leg not in self.candidates:
            check_consents(table, offer.signed)
            if self._game.at_break and (table.previous, table.cheat) == (self._log.head, None):
                self._add_candidate(self._log, None, table)
            elif self._is_worth_fetching(offer, source):
                self.transfer.want(offer, source, now)
        if (candidate := self.candidates.get(leg)) and candidate.add(offer.signed):
            self._links.broadcast(candidate.offer, but=[source])
        known = self.candidates[leg].offer if leg in self.candidates else offer
        for message in known.signed:
            self._note_request(table, table.peers[message.peer].key)

    def take_chunk(self, chunk: Chunk, source: bytes, now: float) -> None:
        """Raises Malformed if the finished download is not the past of the leg that was offered."""
        if fetched := self.transfer.take(chunk, source, now):
            offer, record = fetched
            reader = self._read(record)
            if reader.log.game.id != self._game.id:
                raise Malformed("an offer continues another game")
            if candidate := self._add_candidate(reader.log, reader.cheat, offer.table):
                candidate.add(offer.signed)

    def take_fetch(self, fetch: Fetch, source: bytes, now: float) -> None:
        for candidate in self.current, self.candidates.get(fetch.leg):
            if candidate and candidate.id == fetch.leg:
                self.transfer.serve(fetch, candidate.past.record, source, now)

    def _is_worth_fetching(self, offer: Offer, source: bytes) -> bool:
        if self.playing and source not in self._game.keys:
            return False  # A mere watcher must not give a player work to do.
        complete = len({message.peer for message in offer.signed}) == len(offer.table.peers)
        return complete or self._may_sign(offer.table)

    def _note_request(self, table: LegTable, key: bytes) -> None:
        """Shows that the peer with this key has agreed to go on without somebody."""
        game, peer = self._game, self._game.table.peer_with(key)
        if peer is not None and peer in game.roster and (table.left_out or table.cheat is not None):
            without = self._left_out_by(table)
            if not without <= self.asked.get(peer, frozenset()):
                self.asked[peer] = without | self.asked.get(peer, frozenset())
                missing = [it for it in game.stayers if it not in (*without, *self.asked)]
                seats = game.seats(sorted(without)), game.seats(missing)
                self._outbox.show([ContinueAsked(game.table.seat_of(peer), *seats)])

    # What we sign.

    def agree(self, without: frozenset[int], now: float) -> None:
        """Our player's yes to going on without these peers. We play no more in this leg.

        Otherwise a liar could keep back its signature, and complete the table when a later
        hole went badly for it. Raises Malformed, and changes nothing, if too few would be left.
        """
        candidate = self._continuation(without)
        self.without, self._signed_since_agreeing = without, set()
        self._outbox.save(Continuing(tuple(sorted(without))), durable=True)
        self._sign(candidate, now)

    def review(self, now: float, wants_seat: bool) -> None:
        """Signs whatever we should sign now, and repeats our offers each second."""
        if self.without is not None:
            self._follow_best_continuation(self.without, now)
        elif self._game.at_break:
            self._sign_at_break(now, wants_seat)
        self.transfer.review(now)
        if now >= self._next_repeat_at:
            self._next_repeat_at = now + _REPEAT_SECONDS
            if self.ours:
                self._links.broadcast(self.ours.offer)
            self.show_our_leg()

    def show_our_leg(self) -> None:
        """Sends the signed table of the leg in hand on each link that may not be in it."""
        if self.current:
            self._links.broadcast(self.current.offer, but=self._links.in_leg(self.current.id))

    def _sign_at_break(self, now: float, wants_seat: bool) -> None:
        game, key = self._game, self._replica.identity.key
        if not self._break_seen:
            self._break_seen, candidate = True, self._after_break(game.entrants)
            entering = wants_seat and candidate.table.peer_with(key) is not None
            if (self.playing or entering) and self._lacks_no_hole(candidate):
                self._sign(candidate, now)
        elif self.playing and self.ours and now - self.signed_at >= ENTRANT_SECONDS:
            missing = self.ours.unsigned_keys
            if missing and missing <= {knock.key for knock in game.entrants}:
                self._sign(self._after_break(()), now)

    def _after_break(self, entrants: tuple[Knock, ...]) -> Candidate:
        table = next_table(self._game, self._log.head, self._game.stayers, entrants, None)
        return self._add_candidate(self._log, None, table, ours=True) or self.candidates[table.game]

    def _follow_best_continuation(self, without: frozenset[int], now: float) -> None:
        if self._offered_from != self._position:
            # Our log has moved since we agreed, or we have restarted.
            with suppress(Malformed):
                self._sign(self._continuation(without), now)
        acceptable = (
            it
            for it in self.candidates.values()
            if it.signed and self._may_sign(it.table) and self._lacks_no_hole(it)
        )
        best = max(acceptable, key=lambda it: it.rank, default=None)
        if best and (self.ours is None or best.rank > self.ours.rank):
            self._sign(best, now)

    @property
    def _position(self) -> object:
        replica = self._replica
        return self._log.checkpoint, replica.cheat, len(replica.withdrawal.choices)

    def _continuation(self, without: frozenset[int]) -> Candidate:
        """The table that goes on from our own log without these peers."""
        self._offered_from, cheat = self._position, self._replica.cheat
        if cheat:
            reader = self._read(self._log.record(cheat))
        else:
            frames = self._log.frames(self._log.checkpoint)
            reader = self._read(join_frames(frames))
            # A withdrawal that is stuck is logged now, so that its peer no longer counts.
            for change in self._unlogged_changes():
                table, match = self._game.table, reader.log.game.match
                leaves_two = len(set(match.playing) - set(table.seats_of(change.drop))) >= 2
                if reader.log.due is None or not leaves_two:
                    break
                frames.append(encode(change))
                reader.log.cut(change)
        base, culprit = reader.log, cheat.peer if cheat else None
        going_on = [peer for peer in base.game.stayers if peer not in (*without, culprit)]
        if self._replica.me not in going_on:
            raise Malformed("we are not among those who could go on")
        table = next_table(base.game, base.head, going_on, (), culprit)
        return (
            self._add_candidate(base, reader.cheat, table, ours=True) or self.candidates[table.game]
        )

    def _unlogged_changes(self) -> list[Change]:
        withdrawal = self._replica.withdrawal
        chosen = [choice.change for choice in withdrawal.choices[len(self._log.cuts) :]]
        wanted = withdrawal.votes.wanted_change()
        return chosen + ([wanted] if wanted and wanted.resigned else [])

    def _may_sign(self, table: LegTable) -> bool:
        """Whether our player's yes covers this table."""
        game, replica = self._game, self._replica
        cheat = replica.cheat.peer if replica.cheat else None
        allowed = game.keys_of(peer for peer in replica.withdrawal.roster if peer != cheat)
        members = {peer.key for peer in table.peers}
        if self.without is None or not {replica.identity.key} <= members <= allowed:
            return False
        return self._left_out_by(table) <= self.without

    def _left_out_by(self, table: LegTable) -> frozenset[int]:
        roster, keys = self._replica.withdrawal.roster, self._game.table.peers
        stayers = (peer for peer in self._game.stayers if peer in roster)
        return frozenset(peer for peer in stayers if table.peer_with(keys[peer].key) is None)

    def _lacks_no_hole(self, candidate: Candidate) -> bool:
        return self.scored <= set(candidate.past.scored)

    def _sign(self, candidate: Candidate, now: float) -> None:
        if self._lacks_no_hole(candidate):
            candidate.sign(self._replica.identity)
            self.ours, self.signed_at = candidate, now
            self._signed_since_agreeing.add(candidate.id)
            self._note_request(candidate.table, self._replica.identity.key)
            self._links.broadcast(candidate.offer)

    def _add_candidate(
        self, base: Log, cheat: Cheat | None, table: LegTable, ours: bool = False
    ) -> Candidate | None:
        """Raises Malformed unless the table follows from `base`. None if it is not new."""
        if table.game in self.candidates or (len(self.candidates) >= _MOST_CANDIDATES and not ours):
            return None
        self.candidates[table.game] = Candidate(table, base.past_for(table, cheat))
        return self.candidates[table.game]

    def _read(self, record: bytes) -> RecordReader:
        try:
            reader = RecordReader(record, checked=set(self._log.frames(self._log.step)))
            for _ in reader:
                pass
        except NotARecord as fault:
            raise Malformed(str(fault)) from None
        return reader

    # Which leg we enter.

    def leg_to_enter(self) -> Candidate | None:
        complete = (it for it in self.candidates.values() if it.complete and self._prefers(it))
        return max(complete, key=lambda it: it.rank, default=None)

    def _prefers(self, candidate: Candidate) -> bool:
        """Whether to give up the leg in hand for this one, which all its peers have signed."""
        game, leg = self._game, self._game.legs[-1]
        continues_ours = leg in candidate.past.legs
        outranks = self.current is None or candidate.rank > self.current.rank
        if not self.playing:
            level = len(candidate.past.scored) >= len(game.scored)
            return (level and (continues_ours or outranks)) or not self._links.in_leg(leg)
        if not self._lacks_no_hole(candidate):
            return False
        agreed = self.without is not None and candidate.id in self._signed_since_agreeing
        gone_there = self._links.in_leg(candidate.id) & game.keys_of(game.roster)
        outvoted = len(gone_there) >= majority(game.roster)
        return continues_ours or agreed or outvoted or (outranks and not game.has_dealt)
