"""The checkers of what happens between legs: promises 7 and 9 of the threat model.

They compare each table that an honest peer signs or enters with what the simulated people have
really seen and said, and not with what the session believes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.legs.candidate import Candidate
from p2pgolf.session.legs.succession import returns_unasked
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.replica import Replica
from p2pgolf.session.session import Session
from p2pgolf.wire.bodies import ReadyOrLeaving
from p2pgolf.wire.codec import Malformed, encode
from p2pgolf.wire.table import Holder, LegTable
from scripts.simulator.cluster import Cluster, Sends
from scripts.simulator.member import Member
from scripts.simulator.violation import Violation, require


class _SeenHole(NamedTuple):
    number: int
    scores: tuple[int | None, ...]
    journal: int  # The entries that the member had by then. A crash may take the hole back.


class HandoverChecker:
    """The scorecard is carried faithfully, and seats and hands are lost only as promised."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._people = cluster, cluster.people
        self._seen: dict[Member, dict[bytes, _SeenHole]] = {}  # By the head after the hole.
        self._last: dict[Member, tuple[Session, Replica]] = {}
        self._pasts: dict[bytes, Log] = {}  # By the id of a table, the leg before it.

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Checks each next table as it is signed."""
        real = Candidate.sign

        def sign(candidate: Candidate, identity: Identity) -> None:
            if (member := self._cluster.by_key[identity.key]).honest:
                self._check_scorecard(member, candidate)
                self._check_seats(member, candidate.table, self._pasts[candidate.id])
            real(candidate, identity)

        with patch.object(Candidate, "sign", sign):
            yield

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        session = member.session
        if not (member.honest and member.seated):
            return
        seen, game = self._seen.setdefault(member, {}), session.log.game
        last_session, last = self._last.get(member, (None, session.replica))
        self._last[member] = session, session.replica
        if last_session is not session:
            kept = len(member.journal) - len(outcome.save)
            self._seen[member] = seen = {at: it for at, it in seen.items() if it.journal <= kept}
        elif last.log.heads[0] != member.leg:
            self._check_loss(member, last)
            if not member.done:
                rows = game.match.scorecard
                require(all(_kept(it, rows) for it in seen.values()), "carried", f"{member.name}")
        if game.scored and game.scored[-1] not in seen:
            for number, (head, row) in enumerate(
                zip(game.scored, game.match.scorecard, strict=True)
            ):
                played = [
                    None if (number + 1, at) in game.match.given else it
                    for at, it in enumerate(row)
                ]
                seen.setdefault(head, _SeenHole(number, tuple(played), len(member.journal)))

    def _check_scorecard(self, member: Member, candidate: Candidate) -> None:
        """The table follows from a record that verifies, and that holds every hole seen scored."""
        if candidate.id not in self._pasts:
            try:
                reader = RecordReader(candidate.past.record)
                list(reader)
                reader.log.past_for(candidate.table, reader.cheat)
            except Malformed as damage:
                raise Violation("carried", f"{member.name} signs a false past: {damage}") from None
            self._pasts[candidate.id] = reader.log
        past = self._pasts[candidate.id].game
        # What a session has seen since its last outcome counts, and a crash may have lost the rest.
        running = self._last.get(member, (None,))[0] is member.session
        seen = {*(self._seen[member] if running else ()), *member.session.log.game.scored}
        require(seen <= set(past.scored), "carried", f"{member.name} signs away a scored hole")

    def _check_seats(self, member: Member, table: LegTable, before: Log) -> None:
        """Each change of holder rests on the word of its own player, or of a majority."""
        cluster, game = self._cluster, before.game
        stayers = [cluster.at(game.table, peer) for peer in game.stayers]
        unasked = game.at_break and not table.left_out and table.cheat is None
        if member in stayers:
            said = (member, member.leg) in self._people.agreed
            require(unasked or said, "seats", f"{member.name} signs a table unasked")
            would_lose = self._people.would_lose.get((member, member.leg), set())
            roster = member.session.log.game.keys_of(member.session.replica.withdrawal.roster)
            left_out = game.keys_of(table.left_out) & roster
            left_out -= member.session.log.game.keys_of(member.session.log.leaving)
            require(left_out <= would_lose, "seats", f"{member.name} leaves someone out unasked")
        going_on = [it for it in stayers if table.peer_with(it.key) is not None]
        counted = len(stayers) - (table.cheat in game.stayers)
        require(2 * len(going_on) > counted, "seats", f"{member.name} goes on with too few")
        for seat in game.kept_seats:
            holder = table.peers[table.seats[seat].peer].key
            kept = table.holders[seat] is Holder.BOT or holder == game.owners[seat]
            require(kept, "seats", f"{member.name} gives away a leaver's seat")
        for knock in game.entrants:
            returns = any(game.owners[seat] == knock.key for seat in game.kept_seats)
            asked = knock.key, knock.names, knock.take
            votes = [it for it in stayers if not it.honest or (it, *asked) in self._people.admitted]
            require(returns or 2 * len(votes) > len(stayers), "seats", "an entrant lacks votes")
            self._record_entry(table, before, knock.key, returns)
        if table.left_out:
            cluster.happened.add("a stuck table goes on without someone")

    def _record_entry(self, table: LegTable, before: Log, key: bytes, returns: bool) -> None:
        happened, peer = self._cluster.happened, table.peer_with(key)
        if peer is None:
            happened.add("an entrant does not sign in time")
        elif key in before.game.keys:
            happened.add("a leaver returns" if returns else "a dropped player is let back in")
        else:
            happened.add("a latecomer sits down")
            if len(table.people_of(peer)) > 1:
                happened.add("several latecomers share a keyboard")
            if table.seat_of(peer) in before.game.table.bots:
                happened.add("a latecomer takes a bot's seat")

    def _check_loss(self, member: Member, left: Replica) -> None:
        """For a member that has just left a leg, in which it may have had a seat and a hand."""
        cluster, people, game, leg = self._cluster, self._people, left.log.game, left.log.heads[0]
        now = member.session.log.game
        if leg not in now.legs:
            cluster.happened.add("a peer gives up its leg for a rival")
        playing = left.local and left.me in left.withdrawal.roster and left.me in game.stayers
        lost_seat = member.session.peer is None and (game.has_dealt or leg in now.legs)
        logs = [it.logs[leg] for it in cluster.peers if it.honest and leg in it.logs]
        if returns_unasked(now, member.key) and _left_on_its_own_word(left, logs):
            lost_seat = False  # A liar's two answers hid from it that the others would play on.
        lost_hand = game.match.hole and game.match.hole.faces
        if not (playing and (lost_seat or lost_hand)) or left.withdrawal.resigning:
            return
        if left.me in left.log.leaving or (not lost_seat and (member, leg) in people.agreed):
            return
        if any(left.me not in log.game.roster for log in logs):
            return  # It has missed its own drop, or lost it in a crash. Those votes are checked.
        moved_first = (
            it.logs[leg].game
            for it in cluster.peers
            if it.honest and leg in it.logs and it.leg != leg
        )
        if leg not in now.legs and not all(it.has_dealt for it in moved_first):
            return  # The stayers signed both tables, and some went to the other before the deal.
        # Whatever was said in the legs before this one has no bearing on it.
        against = {
            voter
            for (voter, said_in), keys in people.would_lose.items()
            if said_in not in game.legs[:-1] and member.key in keys
        }
        others = [cluster.at(game.table, peer) for peer in game.stayers if peer != left.me]
        # A resignation or a withdrawal that we missed has made the majority smaller.
        gone = [it for it in others if now.table.peer_with(it.key) is None and it not in against]
        votes = [it for it in others if (it in against or not it.honest) and it not in gone]
        enough = 2 * len(votes) > len(others) + 1 - len(gone)
        require(enough or (gone and against), "seats", f"{member.name} lost its seat or its hand")


def _left_on_its_own_word(replica: Replica, honest_logs: list[Log]) -> bool:
    """Whether this peer has said that it is leaving, and has not taken that back in time.

    Told that everyone left, it may answer the next Ready step. That comes too late if an honest
    peer has already counted it as a leaver, because that peer will never answer the step.
    """
    counted = any(replica.me in (log.game.leavers or ()) for log in honest_logs)
    step = replica.log.step
    return _said_leaving(replica, step) or (counted and _said_leaving(replica, step - 1))


def _said_leaving(replica: Replica, last_step: int) -> bool:
    """Whether its own peer's last message, up to that step, says that the peer is leaving."""
    steps = (replica.log.messages_at(step) for step in range(last_step, -1, -1))
    last = next((step[replica.me].body for step in steps if replica.me in step), None)
    return last in {encode(ReadyOrLeaving(finish, True)) for finish in (False, True)}


def _kept(hole: _SeenHole, scorecard: list[tuple[int | None, ...]]) -> bool:
    row = scorecard[hole.number] if hole.number < len(scorecard) else None
    return row is not None and all(
        it in (None, new) for it, new in zip(hole.scores, row, strict=False)
    )
