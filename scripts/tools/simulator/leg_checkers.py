"""The checkers of what happens between legs: promises 7 and 9 of the threat model.

They compare each table that an honest peer signs or enters with what the simulated people have
really seen and said, and not with what the session believes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.game import Game
from p2pgolf.session.legs.handover import Candidate
from p2pgolf.session.legs.succession import departures_in, left_out_by
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.session.replica import Replica
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.legs import Knock
from p2pgolf.wire.table import Holder, LegTable
from scripts.tools.simulator.cluster import Cluster
from scripts.tools.simulator.computers import Sends
from scripts.tools.simulator.member import Member
from scripts.tools.simulator.people import Objection, words_to_go
from scripts.tools.simulator.violation import Violation, require

_STEPS_A_BACKER = 8  # A vote lasts for so many steps, and as many more for each peer that backs it.


class _SeenHole(NamedTuple):
    number: int
    scores: tuple[int | None, ...]
    journal: int  # The entries that the member had by then. A crash may take the hole back.


class HandoverChecker:
    """The scorecard is carried faithfully, and seats and hands are lost only as promised."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._people = cluster.people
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
                self._check_seats(member, candidate, self._pasts[candidate.id])
            real(candidate, identity)

        with patch.object(Candidate, "sign", sign):
            yield

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        session = member.session
        if not (member.honest and member.seated):
            return
        seen = self._seen.setdefault(member, {})
        game = session.log.game
        last_session, last = self._last.get(member, (None, session.replica))
        self._last[member] = session, session.replica
        if last_session is not session:
            kept = len(member.journal) - len(outcome.save)
            self._seen[member] = seen = {
                at: hole for at, hole in seen.items() if hole.journal <= kept
            }
        elif last.log.heads[0] != member.leg:
            self._check_loss(member, last)
        if last_session is session and last is not session.replica:
            if member.has_just_said("follow") or member.key not in last.log.game.keys:
                seen.clear()  # Nothing binds someone who never sat, or who chose the other game.
            elif last.log.heads[0] != member.leg:
                rows = game.match.scorecard
                require(
                    all(_kept(hole, rows) for hole in seen.values()), "carried", f"{member.name}"
                )
        if game.scored and game.scored[-1] not in seen:
            for number, (head, row) in enumerate(
                zip(game.scored, game.match.scorecard, strict=True)
            ):
                played = [
                    None if (number + 1, at) in game.match.given else score
                    for at, score in enumerate(row)
                ]
                seen.setdefault(head, _SeenHole(number, tuple(played), len(member.journal)))

    def _check_scorecard(self, member: Member, candidate: Candidate) -> None:
        """The table follows from a record that verifies, and that holds every hole seen scored."""
        if candidate.id not in self._pasts:
            try:
                reader = RecordReader(candidate.past.record)
                list(reader)
                reader.log.past_for(candidate.table, reader.proven)
            except Malformed as damage:
                raise Violation("carried", f"{member.name} signs a false past: {damage}") from None
            self._pasts[candidate.id] = reader.log
        past = self._pasts[candidate.id].game
        # What a session has seen since its last outcome counts, and a crash may have lost the rest.
        running = self._last.get(member, (None,))[0] is member.session
        seen = {*(self._seen[member] if running else ()), *member.session.log.game.scored}
        require(seen <= set(past.scored), "carried", f"{member.name} signs away a scored hole")

    def _check_seats(self, member: Member, candidate: Candidate, before: Log) -> None:
        """Each change of holder rests on the word of its own player, or of a majority."""
        cluster = self._cluster
        game = before.game
        table = candidate.table
        stayers = [cluster.at(game.table, peer) for peer in game.stayers]
        unasked = game.at_break and not table.goes_on_without_some
        if member in stayers:
            said = (member, member.leg) in self._people.agreed
            require(unasked or said, "seats", f"{member.name} signs a table unasked")
            would_lose = {
                word.against.key
                for word in self._people.objections
                if word.voter is member and word.leg == member.leg
            }
            roster = member.session.log.game.keys_of(member.session.replica.withdrawal.roster)
            left_out = game.keys_of(left_out_by(table)) & roster
            left_out -= member.session.log.game.keys_of(member.session.log.leaving)
            require(left_out <= would_lose, "seats", f"{member.name} leaves someone out unasked")
        going_on = [stayer for stayer in stayers if table.peer_with(stayer.key) is not None]
        departing = [cluster.at(game.table, request.peer) for request in departures_in(table)]
        uncounted = {*candidate.past.cheats, *(peer.key for peer in departing)}
        counted = [peer for peer in stayers if peer.key not in uncounted]
        require(2 * len(going_on) > len(counted), "seats", f"{member.name} goes on with too few")
        for seat in game.kept_seats:
            holder = cluster.at(table, table.seats[seat].peer)
            # In version 3 a majority may let the leaver back in from another computer.
            same_name = game.seats_play_on and table.seats[seat].name in holder.wants[0]
            kept = seat in table.bots or holder.key == game.owners[seat] or same_name
            require(kept, "seats", f"{member.name} gives away a leaver's seat")
        # A knock that is carried into later legs is judged in the leg whose players admitted it.
        carried = game.past.entrants if game.past else ()
        for knock in (*game.entrants, *game.later_entrants):
            returns = any(game.owners[seat] == knock.key for seat in game.kept_seats)
            is_let_in = returns or knock in carried or self._is_let_in(knock, stayers)
            require(is_let_in, "seats", "an entrant lacks votes")
            if knock in game.entrants:
                self._record_entry(table, before, knock.key, returns)
        cases = {
            "a stuck table goes on without someone": left_out_by(table),
            "a table carries out a request to go": departing,
            "a table names two cheats": len(candidate.past.proofs) > 1,
        }
        cluster.happened.update(case for case, occurred in cases.items() if occurred)

    def _is_let_in(self, knock: Knock, stayers: list[Member]) -> bool:
        """Whether a majority really voted for it: of these stayers, or of the table at the time."""
        asked = knock.key, knock.names, knock.take
        voters = self._people.admitted.get(asked, {})
        for roster in stayers, *voters.values():
            votes = [peer for peer in roster if peer in voters or not peer.honest]
            if 2 * len(votes) > len(roster):
                return True
        return asked in self._people.let_in_at

    def _record_entry(self, table: LegTable, before: Log, key: bytes, returns: bool) -> None:
        happened = self._cluster.happened
        peer = table.peer_with(key)
        if peer is None:
            happened.add("an entrant does not sign in time")
        elif before.game.departed.get(key) == "resigned":
            happened.add("a player who resigned is let back in")
        elif key in before.game.keys:
            happened.add("a leaver returns" if returns else "a dropped player is let back in")
        else:
            happened.add("a latecomer sits down")
            if len(table.people_of(peer)) > 1:
                happened.add("several latecomers share a keyboard")
            seat = table.seat_of(peer)
            if seat in before.game.match.seats and before.game.holder(seat) is Holder.BOT:
                happened.add("a latecomer takes a bot's seat")
            if seat in before.game.match.seats and before.game.holder(seat) is Holder.STAND_IN:
                happened.add("a stand-in's seat goes to another computer")

    def _check_loss(self, member: Member, left: Replica) -> None:
        """For a member that has just left a leg, in which it may have had a seat and a hand."""
        game = left.log.game
        leg = left.log.heads[0]
        if leg not in member.session.log.game.legs:
            self._cluster.happened.add("a peer gives up its leg for a rival")
        had_seat = left.local and left.me in left.withdrawal.roster and left.me in game.stayers
        if not had_seat or words_to_go(member, game.legs) or member.has_just_said("follow"):
            return
        if any(left.me not in log.game.roster for log in self._honest_logs(leg)):
            return  # It has missed its own drop, or lost it in a crash. Those votes are checked.
        if member.session.peer is None:
            allowed = self._was_outvoted(member, left.log) or self._sat_down_too_late(member, game)
            require(allowed, "seats", f"{member.name} lost its seat")
        elif game.match.hole and game.match.hole.faces:
            allowed = (member, leg) in self._people.agreed or self._others_went_first(member, leg)
            require(allowed, "seats", f"{member.name} lost its hand")

    def _honest_logs(self, leg: bytes) -> list[Log]:
        return [peer.logs[leg] for peer in self._cluster.peers if peer.honest and leg in peer.logs]

    def _was_outvoted(self, member: Member, left: Log) -> bool:
        """Whether more than half of those who stayed are liars, or really said that it must go."""
        cluster = self._cluster
        game = left.game
        now = member.session.log.game
        shared = [leg for leg in game.legs if leg in now.legs]
        # Whatever was said before the leg in which the two records part has no bearing on it.
        objections = [word for word in self._people.objections if word.leg not in shared[:-1]]
        against = {
            word.voter
            for word in objections
            if word.against is member and not self._has_lapsed(word, member)
        }
        unwanted = {word.against for word in objections if word.voter.honest}
        stayers = [cluster.at(game.table, peer) for peer in game.stayers]
        # A withdrawal that the member has missed has made the majority smaller.
        gone = [
            peer
            for peer in stayers
            if peer is not member
            and peer not in against
            and now.table.peer_with(peer.key) is None
            and (peer in unwanted or not peer.honest or words_to_go(peer, game.legs))
        ]
        tables = [[peer for peer in stayers if peer not in gone]]
        if shared[-1] != game.legs[-1] and (before := member.logs.get(shared[-1])):
            # The rival leg may lack our newcomers, and a majority there is a majority too.
            stayed = before.game.keys_of(before.game.stayers)
            tables.append([peer for peer in tables[0] if peer.key in stayed])
        # The member may also have signed, but never entered, a later table that then outvoted it.
        for leg in now.legs[len(shared) : -1]:
            for log in self._honest_logs(leg)[:1]:
                tables.append([cluster.at(log.game.table, peer) for peer in log.game.stayers])
        return any(
            2 * sum(peer in against or not peer.honest for peer in table) > len(table)
            for table in tables
            if member in table
        )

    def _has_lapsed(self, word: Objection, member: Member) -> bool:
        """Whether the table has played on with the member for longer than any vote can last."""
        if word.step is None or word.leg not in member.logs:
            return False
        liars = sum(not peer.honest for peer in self._cluster.peers)
        return member.logs[word.leg].step - word.step >= _STEPS_A_BACKER * (2 + liars)

    def _sat_down_too_late(self, member: Member, left: Game) -> bool:
        """Not promised: that only one leg follows a hole, which may cost a newcomer its first hand.

        The member must be new in its leg, and an honest player must have signed the rival to it.
        """
        reader = RecordReader(member.session.record())
        list(reader)
        shared = [log for log in reader.logs if log.heads[0] in left.legs]
        parting = shared[-1].game
        rivals = reader.logs[len(shared) :]
        if not rivals or member.key in parting.keys_of(parting.stayers):
            return False
        return any(self._cluster.by_key[peer.key].honest for peer in rivals[0].game.table.peers)

    def _others_went_first(self, member: Member, leg: bytes) -> bool:
        """Not promised: two tables may have a hole dealt again.

        Another honest player must have gone to the other table before it was shown a card here.
        """
        others = (peer for peer in self._cluster.peers if peer.honest and peer is not member)
        there = [peer for peer in others if member.leg in peer.logs]
        return any(leg not in peer.logs or not peer.logs[leg].game.has_dealt for peer in there)


def _kept(hole: _SeenHole, scorecard: list[tuple[int | None, ...]]) -> bool:
    row = scorecard[hole.number] if hole.number < len(scorecard) else None
    return row is not None and all(
        old in (None, new) for old, new in zip(hole.scores, row, strict=False)
    )
