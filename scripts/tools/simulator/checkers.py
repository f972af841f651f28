"""The checkers of safety. Each watches one promise, and speaks only of honest members."""

from p2pgolf.session.outbox import Outcome
from p2pgolf.session.reader import RecordReader
from p2pgolf.wire.codec import Malformed, decode, tag_of
from p2pgolf.wire.frames import Ballot, GameFrame, Message, Phase, Request, Stand
from p2pgolf.wire.journal import Continuing, Entered
from scripts.tools.simulator.cluster import Cluster
from scripts.tools.simulator.computers import Sends
from scripts.tools.simulator.member import Member, unwrapped
from scripts.tools.simulator.room import AnyEvent
from scripts.tools.simulator.secrecy import SecrecyChecker
from scripts.tools.simulator.violation import Violation, require

_BALLOT, _ENTERED, _CONTINUING = (
    kind.__struct_config__.tag for kind in (Ballot, Entered, Continuing)
)
_SIGNED_ONCE = {kind.__struct_config__.tag for kind in (Message, Request, Ballot, Stand)}


class SendChecker:
    """Nothing is sent that was not durably saved, and nothing is signed two ways."""

    def __init__(self, secrecy: SecrecyChecker) -> None:
        self._secrecy = secrecy
        self._seen: set[bytes] = set()
        self._signed: dict[object, bytes] = {}

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        for _, sent in sends if member.honest else ():
            leg, data = unwrapped(sent)
            if tag_of(data) not in _SIGNED_ONCE or sent in self._seen:
                continue
            self._seen.add(sent)
            frame = decode(data, GameFrame)
            log = member.logs.get(leg or member.leg)
            # The Sign step of a later leg is saved whole, in the entry that enters that leg.
            if not log or (isinstance(frame, Message) and frame.step == 0 and log.game.past):
                continue
            if frame.peer == log.game.table.peer_with(member.key):
                occasion = _occasion(frame)
                what = f"{member.name}'s {type(frame).__name__.lower()} {occasion[0]}"
                saved = data in member.journal[: member.on_disk]
                require(saved, "saved first", f"{what} was sent before it was on disk")
                first = self._signed.setdefault((member, leg, type(frame), occasion), data)
                require(first == data, "signed once", f"{what} was signed two ways")
                if isinstance(frame, Message):
                    self._secrecy.check_message(member, log, frame)


def _occasion(frame: Message | Request | Ballot | Stand) -> tuple[object, ...]:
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


class BlameChecker:
    """No honest seat is called a cheat, in the leg in hand or in an earlier one."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        game = member.session.log.game
        cheats = member.session.replica.cheats
        if member.honest and (cheats or game.cheats):
            for key in game.cheats | game.keys_of(cheat.peer for cheat in cheats):
                named = self._cluster.by_key[key]
                require(not named.honest, "blame", f"{member.name} blames {named.name}: {cheats}")


class HeldBackChecker:
    """A peer signs no message while it backs a change, or after its player's `continue`."""

    def __init__(self) -> None:
        # Each is by member and leg, since a member may come back to a leg that it has left.
        self._backed: dict[tuple[Member, bytes], int] = {}  # The roster of the change last backed.
        self._agreed: set[tuple[Member, bytes]] = set()
        self._legs: dict[Member, bytes] = {}

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        tags = [tag_of(entry.frame) for entry in outcome.save] if member.honest else []
        left = self._legs.get(member, member.leg)
        self._legs[member] = member.leg
        for at, (tag, entry) in enumerate(zip(tags, outcome.save, strict=False)):
            has_left = _ENTERED in tags[at:]
            place = member, left if has_left else member.leg
            if tag == _CONTINUING:
                self._agreed.add(place)
            elif has_left:
                continue  # The session that could be asked about this leg has left it.
            elif entry.signed:
                chosen = len(member.session.replica.withdrawal.choices)
                free = self._backed.get(place) != chosen and place not in self._agreed
                require(free, "held back", f"{member.name} played on when it had agreed not to")
            elif tag == _BALLOT:
                ballot = decode(entry.frame, Ballot)
                ours = ballot.peer == member.session.peer
                if ours and ballot.phase in (Phase.PREPARE, Phase.ACCEPT):
                    self._backed[place] = ballot.roster


class NamedChecker:
    """A table that stands still names someone; and no honest player, if only a liar is at fault."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._chosen_at: dict[tuple[Member, bytes, int], float] = {}  # By each count of choices.

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None:
        cluster = self._cluster
        session = member.session
        if not (cluster.only_lies and member.honest and member.seated) or member.done:
            return
        left_out = member.chain.would_leave_out if session.can_continue else frozenset()
        peers = {session.table.seats[seat].peer for seat in session.overdue} | left_out
        for number in peers:
            peer = cluster.at(session.table, number)
            at_fault = not peer.honest or peer in cluster.were_idle or not peer.up
            # After `continue` it makes no moves. It may be overdue, but must stay at the table.
            if (peer, member.leg) in cluster.people.agreed and number not in left_out:
                at_fault = True
            require(at_fault, "named", f"{member.name} would play on without {peer.name}")
        # A choice is progress too, although no log grows until the stands are in.
        choices = member, member.leg, len(session.replica.withdrawal.choices)
        moved_at = max(cluster.moved_at, self._chosen_at.setdefault(choices, cluster.now))
        stuck = cluster.now - moved_at > cluster.patience + 3 and not cluster.healed
        excused = member in cluster.were_idle or session.replica.over or session.may_play_again
        require(peers or excused or not stuck, "named", f"{member.name} is stuck, and names nobody")


def shown(member: Member, kind: type[AnyEvent]) -> list[AnyEvent]:
    return [event for event in member.events if isinstance(event, kind)]


def check_records(cluster: Cluster) -> None:
    """Each ending's record gives that ending again offline; so does the longest unfinished one."""
    sessions = [
        member.session for member in cluster.members if member.honest and member.session.log.step
    ]
    longest = sorted(sessions, key=lambda session: (len(session.log.game.legs), session.log.step))[
        -1:
    ]
    chosen = {
        session.record(): session for session in sessions if session.over or session in longest
    }
    for record, session in chosen.items():
        reader = RecordReader(record)
        try:
            list(reader)
        except Malformed as damage:
            raise Violation("records", f"a peer's record is refused: {damage}") from None
        proofs = [cheat.proof for cheat in session.replica.cheats]
        same = proofs == [cheat.proof for cheat in reader.proven]
        same = same and (bool(proofs) or reader.log.head == session.log.head)
        require(same, "records", "a record tells another story than its peer")
