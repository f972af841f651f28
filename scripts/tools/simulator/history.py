"""The checker of one history: within each leg, those who stay hold one log."""

from dataclasses import replace

from p2pgolf.rules import events as rules
from p2pgolf.rules.events import Event
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.wire.codec import tag_of
from p2pgolf.wire.frames import Change, Proof
from p2pgolf.wire.record import read_record
from p2pgolf.wire.table import Table
from scripts.tools.simulator.checkers import shown
from scripts.tools.simulator.cluster import Cluster
from scripts.tools.simulator.computers import Sends
from scripts.tools.simulator.member import Member
from scripts.tools.simulator.violation import require

_HEARD_EARLY = rules.Withdrew | rules.StoodIn


class HistoryChecker:
    """Keeps a `LegHistory` for each leg, and compares what those who finished were shown."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.first_leg = LegHistory(cluster, cluster.table)
        self._legs = {cluster.table.game: self.first_leg}
        self._last_log: dict[Member, Log] = {}

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        session = member.session
        if member.leg not in self._legs:
            self._legs[member.leg] = LegHistory(self._cluster, session.table)
        if not member.honest:
            return
        self._legs[member.leg].observe(member, outcome)
        before = self._last_log.get(member, session.log)
        self._last_log[member] = session.log
        for event, _ in outcome.updates:
            if isinstance(event, rules.Drew):
                ours = event.seat in (*session.people, *before.game.people)
                # A peer that is told of an earlier leg again is not shown its own cards.
                right = ours if event.card else not ours or self._cluster.version > 1
                require(right, "secrecy", f"{member.name} was shown {event}")

    def conclude(self) -> list[bytes]:
        """Returns the heads of the first leg's history."""
        heads = {leg: history.conclude() for leg, history in self._legs.items()}
        members = self._cluster.members
        finishers = [member for member in members if member.honest and member.session.log.finished]
        for leg, history in heads.items():
            there = [member for member in finishers if member.leg == leg and history]
            together = [member for member in there if member.session.log.head == history[-1]]
            # Not promised: a liar that alone stays can show each absent player another ending.
            for member in there if self._legs[leg].has_an_honest_stayer else ():
                # Not promised: whoever heard a dropped peer's last message has another ending.
                all_but_last = member.session.log.heads[-2] in history
                require(all_but_last, "history", f"{member.name} finished another game")
            records = {_without_proofs(member.session.record()) for member in together}
            require(len(records) <= 1, "history", "one game left different records")
            stories = self._stories(together)
            require(
                all(story == stories[0] for story in stories), "history", "the screens differed"
            )
        return heads[self._cluster.table.game]

    def _stories(self, members: list[Member]) -> list[list[Event]]:
        if self._cluster.version == 1:
            return [_story(member, scores_only=False) for member in members]
        # Some have seen part of a hole that was then dealt again, or a whole one on a dead end.
        # Whoever chose to follow a game is told it again from where it may have differed.
        faithful = [
            member
            for member in members
            if member.chain.handover.scored <= set(member.chain.log.game.scored)
            and not any(word.what == "follow" for word in member.said)
        ]
        undisturbed = len(self._legs) == 1 and not self.first_leg.changes
        return [_story(member, scores_only=not undisturbed) for member in faithful]


class LegHistory:
    """All choose the same changes, and no peer that stays ever holds a step off the one log."""

    def __init__(self, cluster: Cluster, table: Table) -> None:
        self._cluster = cluster
        self._table = table
        self._peers = [cluster.by_key.get(peer.key) for peer in table.peers]
        self.changes: list[Change] = []
        self._signed_at: dict[Log, int] = {}  # The last step for which its peer signed a message.
        # Every log that a member has had, with the member and the last step that it saved.
        self._reached: dict[Log, tuple[Member, int]] = {}

    @property
    def _roster(self) -> list[Member | None]:
        dropped = [change.drop for change in self.changes]
        return [member for peer, member in enumerate(self._peers) if peer not in dropped]

    @property
    def _stayers(self) -> list[Member | None]:
        """The roster, or else the last peer to resign, since it closes the game."""
        return self._roster or [self._peers[self.changes[-1].drop]]

    @property
    def has_an_honest_stayer(self) -> bool:
        return any(member and member.honest for member in self._stayers)

    def observe(self, member: Member, outcome: Outcome) -> None:
        log = member.session.log
        self._reached[log] = member, log.step
        for entry in outcome.save:
            if entry.signed and log.passes_through(*entry.signed):
                self._signed_at[log] = entry.signed[0]
        for number, choice in enumerate(member.session.replica.withdrawal.choices):
            if number == len(self.changes):
                self._check_votes(choice.change)
                self.changes.append(choice.change)
            same = choice.change == self.changes[number]
            require(same, "history", f"{member.name} chose another change {number}")

    def _check_votes(self, change: Change) -> None:
        voters = {request.peer for request in change.requests}
        if voters != {change.drop}:
            enough = 2 * len(voters - {change.drop}) > len(self._roster)
            at_once = len({request.head for request in change.requests}) == 1
            require(enough and at_once, "votes", f"peer {change.drop} went on stale or few votes")

    def conclude(self) -> list[bytes]:
        """Returns the heads of the one history."""
        lines = []
        for log, (member, step) in self._reached.items():
            # A power cut may take back steps that a peer has seen, but none that it has built on.
            kept = self._signed_at.get(log, 0) if log in self._cluster.cut_short else step
            lines.append((member, log, log.heads[: kept + 1]))
        staying = [line for line in lines if line[0] in self._stayers and line[0].honest]
        _, longest, history = max(
            staying or lines, key=lambda line: len(line[2]), default=(0, None, [])
        )
        for member, log, heads in staying:
            parts_at = next((at for at, head in enumerate(heads) if head != history[at]), None)
            if parts_at is not None and longest:
                by_a_liar = self._parted_by_a_liar(log, longest, parts_at - 1)
                require(by_a_liar, "history", f"{member.name}'s log forks from the others'")
        return history

    def _parted_by_a_liar(self, one: Log, other: Log, step: int) -> bool:
        """Logs may part where a liar has signed two messages, or two stands."""
        ours = one.messages_at(step)
        theirs = other.messages_at(step)
        if not (ours and theirs):
            return "a liar signs two stands" in self._cluster.happened
        differ = [self._peers[peer] for peer in ours if ours[peer].body != theirs[peer].body]
        return not any(member and member.honest for member in differ)


def _without_proofs(record: bytes) -> tuple[bytes, ...]:
    """A cheat can give each peer another proof, and a later table names only the cheat."""
    return tuple(
        frame for frame in read_record(record) if tag_of(frame) != Proof.__struct_config__.tag
    )


def _story(member: Member, scores_only: bool) -> list[Event]:
    """The game as a member showed it, but for what it alone may see or hears of early."""
    story: list[Event] = []
    for event in shown(member, rules.Scored) if scores_only else member.events:
        if isinstance(event, rules.Drew):
            story.append(replace(event, card=None))
        elif type(event).__module__ == rules.__name__ and not isinstance(event, _HEARD_EARLY):
            story.append(event)
    return story
