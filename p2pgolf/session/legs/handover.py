"""Getting out of one leg: which next tables we take in, and which we sign."""

from collections import Counter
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
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.frames import Change
from p2pgolf.wire.legs import Chunk, Continuing, Fetch, Knock, Offer, Signed
from p2pgolf.wire.record import NotARecord, join_frames
from p2pgolf.wire.table import LegTable

_REPEAT_SECONDS = 0.9
_BEFORE_A_LOWER_RANK = 3.0  # Seconds.
_CANDIDATES_A_SIGNER = 8
_STRANGERS = b""  # Stands for every key that has had no seat in the game as we know it.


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
        self.ours: Candidate | None = None  # The one that we are waiting for the others to sign.
        self.signed_at = 0.0
        self.without: frozenset[int] | None = None  # Whom our player has agreed to leave out.
        self.asked: dict[int, frozenset[int]] = {}  # The same, for each peer that has said so.
        self._signed: dict[bytes, Candidate] = {}  # Since our player last agreed, if it has.
        self._sponsored: Counter[bytes] = Counter()
        self._offered_from: object = None
        self._break_seen = False
        self._next_repeat_at = 0.0

    @property
    def scored(self) -> frozenset[bytes]:
        return self._scored.union(self._game.scored)

    @property
    def roster(self) -> tuple[int, ...]:
        """It leaves out a peer whose withdrawal is chosen, unless the leg has ended before that."""
        return self._game.roster if self._game.at_break else self._replica.withdrawal.roster

    @property
    def counted(self) -> bool:
        """Whether we count towards a majority, as a leaver does until its Ready step is whole."""
        replica, me = self._replica, self._replica.me
        cheat = replica.cheat.peer if replica.cheat else None
        in_roster = replica.local is not None and me in self.roster
        return in_roster and me != cheat and me in self._game.stayers

    @property
    def playing(self) -> bool:
        """Whether we are among those who would go on to the next leg."""
        if not self.counted:
            return False
        # The others may need a leaver to go on.
        needed = self._replica.cheat or not all(it.after_break for it in self.candidates.values())
        return bool(needed) or self._replica.me not in self._log.leaving

    @property
    def proven_cheats(self) -> set[int]:
        """Our log takes no proof once it is at a break, but another player's table may hold one."""
        game, cheat = self._game, self._replica.cheat
        keys = {key for it in self.candidates.values() for key in it.past.cheats}
        peers = {peer for peer in game.roster if game.table.peers[peer].key in keys}
        return peers | {cheat.peer} if cheat else peers

    @property
    def holdouts(self) -> set[bytes]:
        """The keys that have signed neither our table, nor another that could take its place."""
        others = list(self._signed.values())
        if self.without is None:
            others = [it for it in self.candidates.values() if it.table.previous != self._log.head]
        unsigned = self.ours.unsigned_keys if self.ours else set()
        return unsigned.difference(*(it.signed_keys for it in others))

    # What the links bring.

    def take_offer(self, offer: Offer, source: bytes, now: float) -> None:
        """Raises Malformed if its signatures are false, or it cannot follow the head it names."""
        table, leg = offer.table, offer.table.game
        if leg in self._game.legs:
            return
        if leg not in self.candidates:
            table.check()
            check_consents(table, offer.signed)
            if self._game.at_break and (table.previous, table.cheat) == (self._log.head, None):
                self._take_checked(offer, self._log, None)
            elif self._is_worth_fetching(offer, source):
                self.transfer.want(offer, source, now)
        self._take_signatures(offer, source)

    def take_chunk(self, chunk: Chunk, source: bytes, now: float) -> None:
        """Raises Malformed if the finished download is not the past of the leg that was offered."""
        if fetched := self.transfer.take(chunk, source, now):
            offer, record = fetched
            reader = self._read(record)
            if reader.log.game.id != self._game.id:
                raise Malformed("an offer continues another game")
            if offer.complete or reader.log.game.legs == self._game.legs:
                self._take_checked(offer, reader.log, reader.cheat)
                self._take_signatures(offer, source)

    def take_fetch(self, fetch: Fetch, source: bytes, now: float) -> None:
        for candidate in self.current, self.candidates.get(fetch.leg):
            if candidate and candidate.id == fetch.leg:
                self.transfer.serve(fetch, candidate.past.record, source, now)

    def _is_worth_fetching(self, offer: Offer, source: bytes) -> bool:
        game = self._game
        in_our_leg = self._links.in_leg(game.legs[-1]) & game.keys
        if not offer.complete:
            stays = self._replica.me in game.stayers
            return stays and source in in_our_leg and self._sponsor(offer) is not None
        # A mere watcher must not give a player work to do. But if we have been left behind,
        # everyone who now plays may be new to us.
        return not (self.playing and in_our_leg) or source in game.keys

    def _sponsor(self, offer: Offer) -> bytes | None:
        """A signer with room for another candidate. So no liar can crowd out another's table."""
        signers = (offer.table.peers[message.peer].key for message in offer.signed)
        sponsors = (key if key in self._game.keys else _STRANGERS for key in signers)
        sponsor = min(sponsors, key=self._sponsored.__getitem__)
        return sponsor if self._sponsored[sponsor] < _CANDIDATES_A_SIGNER else None

    def _take_checked(self, offer: Offer, base: Log, cheat: Cheat | None) -> None:
        if (
            offer.table.game not in self.candidates
            and (sponsor := self._sponsor(offer)) is not None
        ):
            self._candidate(base, cheat, offer.table)
            self._sponsored[sponsor] += 1

    def _take_signatures(self, offer: Offer, source: bytes) -> None:
        if (candidate := self.candidates.get(offer.table.game)) and candidate.add(offer.signed):
            self._links.broadcast(candidate.offer, but=[source])
            self._note_requests(candidate)

    def _note_requests(self, candidate: Candidate) -> None:
        """Shows who has given up our leg for this table, unless all do so at our break."""
        game, table = self._game, candidate.table
        usual = game.at_break and table.previous == self._log.head and not table.left_out
        if usual or candidate.past.legs != game.legs:
            return
        without = self._left_out_by(table)
        for peer in map(game.table.peer_with, candidate.signed_keys):
            if peer is None or peer not in game.roster:
                continue
            if peer not in self.asked or not without <= self.asked[peer]:
                self.asked[peer] = without | self.asked.get(peer, frozenset())
                missing = [it for it in game.stayers if it not in (*without, *self.asked)]
                seats = game.seats(sorted(without)), game.seats(missing)
                if not candidate.after_break:
                    self._outbox.show([ContinueAsked(game.table.seat_of(peer), *seats)])

    # What we sign.

    def agree(self, without: frozenset[int], now: float) -> None:
        """Our player's yes to going on without these peers. We play no more in this leg.

        Otherwise a liar could keep back its signature, and complete the table when a later
        hole went badly for it. Raises Malformed, and changes nothing, if too few would be left.
        """
        candidate = self._continuation(without)
        self.without, self._signed = without, {}
        self._outbox.save(Continuing(tuple(sorted(without))), durable=True)
        self._sign(candidate, now)

    def review(self, now: float, wants_seat: bool) -> None:
        """Signs whatever we should sign now, and repeats our offers each second."""
        if self.without is not None:
            self._follow_continuations(self.without, now)
        elif self._game.at_break:
            self._sign_at_break(now, wants_seat)
        self.transfer.review(now)
        if now >= self._next_repeat_at:
            self._next_repeat_at = now + _REPEAT_SECONDS
            for candidate in self._signed.values():
                self._links.broadcast(candidate.offer)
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
            if (self.playing or entering) and self.lacks_no_hole(candidate):
                self._sign(candidate, now)
        elif self.playing and self.ours and now - self.signed_at >= ENTRANT_SECONDS:
            missing = self.ours.unsigned_keys
            if missing and missing <= {knock.key for knock in game.entrants}:
                self._sign(self._after_break(()), now)

    def _after_break(self, entrants: tuple[Knock, ...]) -> Candidate:
        table = next_table(self._game, self._log.head, self._game.stayers, entrants, None)
        return self._candidate(self._log, None, table)

    def _follow_continuations(self, without: frozenset[int], now: float) -> None:
        if self._offered_from != self._position:
            # Our log has moved since we agreed, or we have restarted.
            with suppress(Malformed):
                self._sign(self._continuation(without), now)
        for candidate in sorted(self.candidates.values(), key=lambda it: it.rank, reverse=True):
            if candidate.id not in self._signed and self._may_sign(candidate):
                # The others should come round to a table that outranks theirs. If they do not,
                # their players would keep someone whom ours would not.
                outranks = self.ours is None or candidate.rank > self.ours.rank
                if outranks or now - self.signed_at >= _BEFORE_A_LOWER_RANK:
                    self._sign(candidate, now, as_ours=outranks)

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
        roster = set(self.roster) - {*without, culprit}
        going_on = [peer for peer in base.game.stayers if peer in roster]
        if self._replica.me not in going_on:
            raise Malformed("we are not among those who could go on")
        table = next_table(base.game, base.head, going_on, (), culprit)
        return self._candidate(base, reader.cheat, table)

    def _unlogged_changes(self) -> list[Change]:
        withdrawal = self._replica.withdrawal
        chosen = [choice.change for choice in withdrawal.choices[len(self._log.cuts) :]]
        wanted = withdrawal.votes.wanted_change()
        return chosen + ([wanted] if wanted and wanted.resigned else [])

    def _may_sign(self, candidate: Candidate) -> bool:
        """Whether our player's yes covers this table, and someone whom we keep has asked for it."""
        game, replica, without = self._game, self._replica, self.without or frozenset()
        allowed = set(self.roster) - self.proven_cheats
        members = {peer.key for peer in candidate.table.peers}
        return (
            {replica.identity.key} <= members <= game.keys_of(allowed)
            and self._left_out_by(candidate.table) <= without
            and not game.keys_of(allowed - without).isdisjoint(candidate.signed_keys)
            and self.lacks_no_hole(candidate)
        )

    def _left_out_by(self, table: LegTable) -> frozenset[int]:
        roster, keys = self.roster, self._game.table.peers
        stayers = (peer for peer in self._game.stayers if peer in roster)
        return frozenset(peer for peer in stayers if table.peer_with(keys[peer].key) is None)

    def lacks_no_hole(self, candidate: Candidate) -> bool:
        return self.scored <= set(candidate.past.scored)

    def _sign(self, candidate: Candidate, now: float, as_ours: bool = True) -> None:
        if self.lacks_no_hole(candidate):
            self._outbox.save(Signed(candidate.id, len(candidate.past.scored)), durable=True)
            candidate.sign(self._replica.identity)
            if as_ours:
                self.ours, self.signed_at = candidate, now
            self._signed[candidate.id] = candidate
            self._note_requests(candidate)
            self._links.broadcast(candidate.offer)

    def _candidate(self, base: Log, cheat: Cheat | None, table: LegTable) -> Candidate:
        """Raises Malformed unless the table follows from `base`."""
        if table.game not in self.candidates:
            past = base.past_for(table, cheat)
            self.candidates[table.game] = Candidate(table, past, base.game.at_break)
            self.transfer.cancel(table)
        return self.candidates[table.game]

    def _read(self, record: bytes) -> RecordReader:
        try:
            reader = RecordReader(record, checked=set(self._log.frames(self._log.step)))
            for _ in reader:
                pass
        except NotARecord as fault:
            raise Malformed(str(fault)) from None
        return reader
