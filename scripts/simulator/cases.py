"""Which of the hard cases really occurred, judged by what the peers sent and showed."""

from collections import defaultdict
from itertools import permutations

from p2pgolf.rules.events import Restocked
from p2pgolf.session.events import Cheated, Ended, Paused, Shuffling
from p2pgolf.session.steps import RevealStep
from p2pgolf.wire.codec import decode, tag_of
from p2pgolf.wire.frames import Ballot, Choice, Phase, Request, Stand
from scripts.simulator.checkers import shown

_PART = Request | Ballot | Choice | Stand
_TAGS = {kind.__struct_config__.tag for kind in _PART.__args__}


class CaseRecorder:
    def __init__(self, cluster):
        self._cluster, self._record_case = cluster, cluster.happened.add
        self._votes = defaultdict(set)  # by roster and head
        self._resigned, self._put, self._stood = (defaultdict(set) for _ in range(3))
        self._chosen = 0

    def observe(self, member, outcome, sends):
        for entry in outcome.save:
            if tag_of(entry.frame) in _TAGS and member.honest:
                self._count(member, decode(entry.frame, _PART))

    def _count(self, member, part):
        match part:
            case Request() if part.peer == part.drop:
                self._resigned[part.roster].add(part.peer)
            case Request():
                self._votes[part.roster, part.head].add((part.peer, part.drop))
                if part.head is None:
                    self._record_case("a frozen peer votes")
            case Ballot():
                self._put[part.roster].add(part.change.drop)
                if part.phase is Phase.PROMISE and part.accepted:
                    self._record_case("a promise carries an accepted change")
            case Stand() if part.peer == member.number:
                self._stood[part.roster].add(part.step)
                if len(part.cuts) < part.roster - 1:
                    self._record_case("a second withdrawal before the first is cut")
            case Choice() if part.accepts[0].roster == self._chosen:
                self._chosen += 1
                if part.change.resigned:
                    self._record_case("resignation")
                elif self._cluster.peers[part.change.drop].gone:
                    self._record_case("a dead peer is dropped")
                else:
                    self._record_case("a live peer is dropped by mistake")
                if part.change.drop == 0:
                    self._record_case("the host withdraws")

    def conclude(self, heads, changes):
        cluster, table = self._cluster, self._cluster.table
        members = [member for member in cluster.members if member.honest]
        logs = [member.last_session.log for member in members]
        log = max((it for it in logs if it.head in heads), key=lambda it: it.step, default=logs[0])
        events = [event for member in members for event in member.events]
        kinds = set(map(type, events))
        finished = log.due is None
        cases = {
            f"table of {len(cluster.peers)}": True,
            "bots": len(table.seats) > len(table.peers),
            "house rules": table.rules,
            "several holes": len(log.game.match.scorecard) > 1,
            "finish": finished and log.game.match.holes < table.holes,
            "restock": Restocked in kinds,
            "unopened cards reshuffled": any(
                isinstance(it, Shuffling) and it.purpose == "withdrawal" for it in events
            ),
            "peers suspect each other in a ring": any(map(_has_ring, self._votes.values())),
            "votes at different steps": len({head for _, head in self._votes}) > len(changes) + 1,
            "racing resignations": any(len(it) > 1 for it in self._resigned.values()),
            "rival changes in one Paxos": any(len(it) > 1 for it in self._put.values()),
            "stands at different steps": any(len(it) > 1 for it in self._stood.values()),
            "a change chosen too late to be logged": finished and len(changes) > len(log.cuts),
            "a cut in the last step": any(_cut_short(it, log) for it in logs),
            "a dropped peer holds a finished record": any(
                shown(it, Ended) and it.last_session.log.head not in heads for it in members
            ),
            "a dropped peer goes down a dead end": any(it.head not in heads for it in logs),
            "a pause": Paused in kinds,
            "ending: a cheat is named": Cheated in kinds,
            "ending: the game is finished": finished,
            "ending: too few are left": not finished and Cheated not in kinds,
        }
        cluster.happened.update(name for name, occurred in cases.items() if occurred)


def _has_ring(votes):
    peers = {voter for voter, _ in votes}
    rings = (ring for size in range(3, len(peers) + 1) for ring in permutations(peers, size))
    return any(votes >= set(zip(ring, ring[1:] + ring[:1], strict=True)) for ring in rings)


def _cut_short(log, history):
    """Whether the history has a change where this log had the game's last step."""
    step = log.step - (log.due is None)
    last = log.due is None or isinstance(log.due, RevealStep)
    return last and step in history.cuts and step not in log.cuts
