"""The checkers of safety. Each watches one promise, and speaks only of honest members."""

from dataclasses import replace

from p2pgolf.rules import events as rules
from p2pgolf.rules.events import Event
from p2pgolf.session.events import Cheated, Ended
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.wire.codec import Malformed, decode, tag_of
from p2pgolf.wire.frames import Ballot, Change, GameFrame, Message, Note, Phase, Request, Stand
from scripts.simulator.cluster import Cluster, Member, Sends
from scripts.simulator.room import AnyEvent
from scripts.simulator.secrecy import SecrecyChecker
from scripts.simulator.violation import Violation, require

_NOTE, _BALLOT = Note.__struct_config__.tag, Ballot.__struct_config__.tag


class SendChecker:
    """Nothing is sent that was not durably saved, and nothing is signed two ways."""

    def __init__(self, secrecy: SecrecyChecker) -> None:
        self._secrecy = secrecy
        self._seen: set[bytes] = set()
        self._signed: dict[object, bytes] = {}

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        for _, data in sends:
            if data in self._seen or tag_of(data) == _NOTE or not member.honest:
                continue
            self._seen.add(data)
            frame = decode(data, GameFrame)
            if (occasion := _occasion(frame)) and frame.peer == member.number:
                what = f"{member.name}'s {type(frame).__name__.lower()} {occasion[0]}"
                saved = data in member.journal[: member.on_disk]
                require(saved, "saved first", f"{what} was sent before it was on disk")
                first = self._signed.setdefault((member.number, type(frame), occasion), data)
                require(first == data, "signed once", f"{what} was signed two ways")
                if isinstance(frame, Message):
                    self._secrecy.check_message(member, frame)


def _occasion(frame: GameFrame) -> tuple[object, ...] | None:
    """That for which a peer may sign one frame only."""
    match frame:
        case Message():
            return frame.step, frame.head
        case Request():
            return frame.roster, frame.head, frame.drop
        case Ballot():
            return frame.roster, frame.phase, frame.number
        case Stand():
            return (frame.roster,)
    return None


class BlameChecker:
    """No honest seat is called a cheat."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        for event, _ in outcome.updates:
            if isinstance(event, Cheated) and member.honest:
                named = self._cluster.peers[self._cluster.table.seats[event.seat].peer]
                require(not named.honest, "blame", f"{member.name}: {named.name} {event.reason}")


class HeldBackChecker:
    """A peer that has signed a prepare or an accept signs no message until it knows the choice."""

    def __init__(self) -> None:
        self._backed: dict[Member, int] = {}  # The roster in which each last signed one.

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        for entry in outcome.save if member.honest else ():
            if entry.signed:
                chosen = len(member.session.replica.withdrawal.choices)
                free = self._backed.get(member) != chosen
                require(free, "held back", f"{member.name} played on while it backed a change")
            elif tag_of(entry.frame) == _BALLOT:
                ballot = decode(entry.frame, Ballot)
                if ballot.peer == member.number and ballot.phase in (Phase.PREPARE, Phase.ACCEPT):
                    self._backed[member] = ballot.roster


class NamedChecker:
    """A table that stands still names someone; and no honest player, if only a liar is at fault."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        cluster, session = self._cluster, member.session
        if not (member.honest and member.seated) or member.done or not cluster.only_lies:
            return
        named = [cluster.peers[cluster.table.seats[seat].peer] for seat in session.overdue]
        for peer in named:
            at_fault = not peer.honest or peer in cluster.were_idle or peer.gone
            require(at_fault, "named", f"{member.name} says that {peer.name} is overdue")
        stuck = cluster.now - cluster.moved_at > cluster.patience + 3 and not cluster.healed
        ourselves = member in cluster.were_idle
        require(
            named or ourselves or not stuck, "named", f"{member.name} is stuck, and names nobody"
        )


class HistoryChecker:
    """All choose the same changes, and no peer that stays ever holds a step off the one log."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.changes: list[Change] = []
        # The bodies that liars have signed, by step and head.
        self._lies: dict[tuple[int, bytes], set[bytes]] = {}
        self._signed_at: dict[Log, int] = {}  # The last step for which its peer signed a message.
        # Every log that a member has had, with the member and the last step that it saved.
        self._reached: dict[Log, tuple[Member, int]] = {}

    @property
    def roster(self) -> list[Member]:
        dropped = [change.drop for change in self.changes]
        return [peer for peer in self._cluster.peers if peer.number not in dropped]

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        if not member.honest:
            for frame in (decode(data, GameFrame) for _, data in sends if tag_of(data) != _NOTE):
                if isinstance(frame, Message) and frame.peer == member.number:
                    self._lies.setdefault((frame.step, frame.head), set()).add(frame.body)
            return
        self._reached[member.session.log] = member, member.session.log.step
        for entry in outcome.save:
            if entry.signed:
                self._signed_at[member.session.log] = entry.signed[0]
        for number, choice in enumerate(member.session.replica.withdrawal.choices):
            if number == len(self.changes):
                self._check_votes(choice.change)
                self.changes.append(choice.change)
            same = choice.change == self.changes[number]
            require(same, "history", f"{member.name} chose another change {number}")

    def _check_votes(self, change: Change) -> None:
        voters = {request.peer for request in change.requests}
        if voters != {change.drop}:
            enough = 2 * len(voters - {change.drop}) > len(self.roster)
            at_once = len({request.head for request in change.requests}) == 1
            require(enough and at_once, "votes", f"peer {change.drop} went on stale or few votes")

    def conclude(self) -> list[bytes]:
        """Returns the heads of the one history."""
        roster = self.roster or [self._cluster.peers[self.changes[-1].drop]]
        lines = []
        for log, (member, step) in self._reached.items():
            # A power cut may take back steps that a peer has seen, but none that it has built on.
            kept = self._signed_at.get(log, 0) if log in self._cluster.cut_short else step
            lines.append((member, log.heads[: kept + 1]))
        staying = [line for line in lines if line[0] in roster]
        history = max((heads for _, heads in staying or lines), key=len)
        # Logs may part where a liar signed two messages, until they are compared.
        forks = [step + 1 for (step, _), bodies in self._lies.items() if len(bodies) > 1]
        for member, heads in staying:
            on_it = heads[: min(forks, default=None)][-1] in history
            require(on_it, "history", f"{member.name}'s log forks from the others'")
        finishers = [it for it in self._cluster.members if it.honest and shown(it, Ended)]
        together = [it for it in finishers if it.session.log.head == history[-1]]
        for member in finishers:
            # Not promised: whoever heard a dropped peer's last message has another ending.
            all_but_last = member.session.log.heads[-2] in history
            require(all_but_last, "history", f"{member.name} finished another game")
        records = {member.session.record() for member in together}
        require(len(records) <= 1, "history", "one game left different records")
        stories = [_story(member) for member in together]
        require(all(it == stories[0] for it in stories), "history", "the screens differed")
        return history


def shown(member: Member, kind: type[AnyEvent]) -> list[AnyEvent]:
    return [event for event in member.events if isinstance(event, kind)]


def _story(member: Member) -> list[Event]:
    """The game as a member showed it, but for what it alone may see or hears of early."""
    story: list[Event] = []
    for event in member.events:
        if isinstance(event, rules.Drew):
            ours = event.seat == member.session.seat
            require(ours == bool(event.card), "secrecy", f"{member.name} was shown {event}")
            story.append(replace(event, card=None))
        elif type(event).__module__ == rules.__name__ and not isinstance(event, rules.Withdrew):
            story.append(event)
    return story


def check_records(cluster: Cluster) -> None:
    """Each ending's record gives that ending again offline; so does the longest unfinished one."""
    sessions = [it.session for it in cluster.members if it.honest and it.session.log.step]
    longest = sorted(sessions, key=lambda session: session.log.step)[-1:]
    chosen = {it.record(): it for it in sessions if it.over or it in longest}
    for record, session in chosen.items():
        reader = RecordReader(record)
        try:
            list(reader)
        except Malformed as damage:
            raise Violation("records", f"a peer's record is refused: {damage}") from None
        cheat = session.replica.cheat
        if cheat:
            found = reader.cheat
            same = found is not None and (found.peer, found.step) == (cheat.peer, cheat.step)
        else:
            same = reader.log.head == session.log.head and not reader.cheat
        require(same, "records", "a record tells another story than its peer")
