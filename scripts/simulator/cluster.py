"""Real sessions on a simulated clock, network and disk. One seed decides everything."""

import heapq
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import combinations, count
from random import Random
from typing import Protocol, TypeVarTuple

from p2pgolf.crypto.keys import Identity
from p2pgolf.rules.events import Event
from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.log import Log
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed
from scripts.simulator.players import Player, quick_player, restocking_player
from scripts.simulator.room import SessionFactory, identity, make_table

Sends = list[tuple[bytes, bytes]]  # Each is the key of a receiver, and a frame.
Arguments = TypeVarTuple("Arguments")


class Crash(Enum):
    """The moment at which a member crashes, in carrying out an outcome that must be saved."""

    UNSAVED = "crash before saving"
    UNSENT = "crash between save and send"
    HALF_SENT = "crash part-way through sending"


@dataclass
class LinkQuality:
    """The chances that a frame is lost or doubled, and the longest delay in seconds."""

    loss: float = 0.0
    duplication: float = 0.0
    delay: float = 0.02  # Each frame draws its own delay, so frames overtake each other.


class Member:
    """A peer or a watcher: its disk and its player, which outlast a crash, and its session."""

    session: Session  # The latest. It is kept while the member is down, for the checkers.

    def __init__(self, number: int, identity: Identity, seated: bool) -> None:
        self.number, self.identity, self.seated = number, identity, seated
        self.name = f"peer {number}" if seated else f"watcher {number}"
        self.make_session: SessionFactory = Session
        self.honest = True
        self.up = False
        self.gone = False  # It has died for good, or left with its result.
        self.journal: list[bytes] = []
        self.on_disk = 0  # So many entries of the journal are sure to outlast a crash.
        self.events: list[Event] = []  # Those shown since it last started.
        self.links: set[Member] = set()
        self.idle = False  # Its player makes no moves.
        self.asleep = False  # Its clock does not tick, either.
        self.thinking = False  # Its player's next move is on the agenda.
        # A liar keeps a frame back from a receiver if this says so.
        self.withholds: Callable[[Member, bytes], bool] | None = None
        # How it will crash at its next durable save, and for how many seconds it will be down.
        self.planned_crash: tuple[Crash, float] | None = None

    @property
    def done(self) -> bool:
        return self.session.over or self.session.withdrawn is not None

    def runs(self, session: Session) -> bool:
        return self.up and self.session is session


class Observer(Protocol):
    """Is told of each outcome that a member carries out, and of the frames that really left."""

    def observe(self, member: Member, outcome: Outcome, sends: Sends) -> None: ...


class Cluster:
    """The members of one game, with their clock, links and disks.

    The seed picks a table of at least `fewest` peers. Faults act by changing the attributes.
    """

    def __init__(self, seed: int, fewest: int = 1, tracing: bool = False) -> None:
        self.rng = rng = Random(seed)
        self.seed, self.now, self.healed = seed, 0.0, False
        peers = rng.choice([n for n in (1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 6) if n >= fewest])
        bots = min(rng.choice((0, 0, 0, 0, 1, 2)), 6 - peers) or int(peers == 1)
        rules = [rule.value for rule in Rule if rng.random() < 0.08]
        self.player: Player = quick_player
        if peers < 5 and rng.random() < 0.05:
            # Six seats and one deck leave a stock that soon runs out.
            self.player, bots = restocking_player, 6 - peers
            rules = [name for name in rules if name != Rule.TWO_DECKS]
        holes = rng.choice((1, 1, 1, 1, 1, 2, 3)) if peers + bots < 5 else 1
        self.peers = [Member(n, identity((seed, n)), seated=True) for n in range(peers)]
        self.members = list(self.peers)
        identities = [it.identity for it in self.peers]
        self.table = make_table(identities, bots=bots, holes=holes, rules=rules)
        self.patience, self.tick_every = rng.choice((3, 5)), rng.choice((0.5, 1, 1))
        # Players always vote to drop the unreachable. Until all is healed, they may drop the slow.
        self.drops_slow_peers = rng.random() < 0.7
        self.exits_when_settled = rng.random() < 0.3  # The real program does.
        self.only_lies = False  # The network and the disks will be sound all game.

        # The state of the network. Each counter says how many faults affect a pair of members.
        self.link_quality = LinkQuality()
        self.severed: Counter[tuple[int, int]] = Counter()  # Both ends know that it is down.
        self.muted: Counter[tuple[int, int]] = Counter()  # Frames one way vanish without a sign.
        self.tree: list[int] = []  # If set, these numbers pick a tree, whose links alone are up.

        # What has happened so far, for the faults and the checkers.
        self.step = 0  # The furthest that any log has come.
        self.moved_at = 0.0  # When any log last grew, or any member started.
        self.withdrawn: set[int] = set()  # The peers whose withdrawal anyone has learnt of.
        self.cut_short: set[Log] = set()  # The logs whose last entries a crash has lost.
        self.were_idle: set[Member] = set()
        self.happened: set[str] = set()  # The names of the hard cases.
        self.observers: list[Observer] = []
        self.tracing = tracing
        self.trace: list[tuple[float, str, tuple[bytes | Event, ...]]] = []

        self._shown_by: dict[Session, list[Event]] = {}
        self._by_key = {it.identity.key: it for it in self.peers}
        self._agenda: list[tuple[float, int, Callable[..., None], tuple[object, ...]]] = []
        self._order = count()

    @property
    def running(self) -> list[Member]:
        return [peer for peer in self.peers if peer.up]

    def add_to_trace(self, text: str, *frames: bytes | Event) -> None:
        if self.tracing:
            self.trace.append((self.now, text, frames))

    def record_case(self, what: str, who: Member | None = None) -> None:
        self.happened.add(what)
        self.add_to_trace(f"{who.name}: {what}" if who else what)

    # Time.

    def after(
        self, seconds: float, action: Callable[[*Arguments], None], *args: *Arguments
    ) -> None:
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action, args))

    def advance(self) -> None:
        """Moves the clock on to the next thing on the agenda, and does it."""
        self.now, _, action, args = heapq.heappop(self._agenda)
        action(*args)

    def _tick(self, member: Member, session: Session) -> None:
        if not member.runs(session):
            return
        self.after(self.tick_every, self._tick, member, session)
        if member.idle:
            self.were_idle.add(member)
        if member.asleep:
            return
        self.carry_out(member, session.tick(self.now))
        if not member.runs(session):
            return
        if not member.seated:
            if session.strayed:
                self.record_case("a watcher follows a dead end", member)
                self.stop(member)
                self.start(member)
        elif self.exits_when_settled and member.honest and session.settled:
            self.kill(member, "leaves with its result")
        elif not member.idle:
            for seat in session.overdue:
                lying = not self.peers[self.table.seats[seat].peer].honest
                impatient = self.drops_slow_peers and not self.healed
                if lying or impatient or seat in session.unreachable:
                    self.ask(member, Session.drop, seat)

    # Processes and disks.

    def start(self, member: Member) -> None:
        if member.up or member.gone:
            return
        self.add_to_trace(f"{member.name} starts, with {len(member.journal)} entries")
        session = member.make_session(self.table, member.identity, self.now, self.patience)
        member.session, member.up = session, True
        member.events, member.thinking, self.moved_at = [], False, self.now
        self._shown_by[session] = member.events
        self.after(self.rng.random() * self.tick_every, self._tick, member, session)
        self.carry_out(member, session.start(list(member.journal) if member.seated else ()))
        self.relink()

    def wake(self, member: Member, session: Session, journal: list[bytes]) -> None:
        """Puts back a session that has slept since the member was stopped, with its own journal."""
        self.stop(member)
        self.cut_short |= {member.session.log, session.log}
        member.session, member.up = session, True
        member.journal, member.on_disk, member.thinking = journal, len(journal), False
        member.events = list(self._shown_by[session])
        for other in self.members:
            session.unlinked(other.identity.key)
        self._tick(member, session)
        self.relink()

    def add_watcher(self) -> None:
        number = len(self.members)
        watcher = Member(number, identity((self.seed, number)), seated=False)
        self.members.append(watcher)
        self._by_key[watcher.identity.key] = watcher
        self.start(watcher)

    def stop(self, member: Member) -> None:
        member.up, member.planned_crash = False, None
        self.relink()

    def crash(self, member: Member, down_for: float) -> None:
        if not member.up:
            return
        kept = self.rng.choice((len(member.journal), member.on_disk, None))
        kept = self.rng.randint(member.on_disk, len(member.journal)) if kept is None else kept
        self.record_case("crash", member)
        if kept < len(member.journal):
            self.record_case("a crash loses entries that were not durable", member)
            del member.journal[kept:]
            self.cut_short.add(member.session.log)
        self.stop(member)
        self.after(down_for, self.start, member)

    def kill(self, member: Member, why: str = "death for good") -> None:
        if not member.gone:
            self.record_case(why, member)
            member.gone = True
            self.stop(member)

    def carry_out(self, member: Member, outcome: Outcome) -> None:
        """Saves, sends and shows, as a node does; or crashes part-way."""
        session, sends, crash = member.session, outcome.send, None
        if outcome.ended:
            outcome.updates.append(session.ending())
        if member.planned_crash and any(entry.durable for entry in outcome.save):
            crash, down_for = member.planned_crash
            self.record_case(crash.value, member)
            half = crash is Crash.HALF_SENT
            sends = sends[: self.rng.randint(0, len(sends))] if half else []
        if crash is Crash.UNSAVED:
            self.crash(member, down_for)
            return
        for entry in outcome.save:
            member.journal.append(entry.frame)
            if entry.durable:
                member.on_disk = len(member.journal)
        if member.withholds:
            sends = [it for it in sends if not member.withholds(self._by_key[it[0]], it[1])]
        for key, frame in sends:
            self.post(member, self._by_key[key], frame)
        if outcome.updates:
            member.events += [update.event for update in outcome.updates]
            if self.tracing:
                self.add_to_trace(
                    f"{member.name} shows", *(update.event for update in outcome.updates)
                )
        if outcome.save or sends or outcome.updates:
            for observer in self.observers:
                observer.observe(member, outcome, sends)
        for choice in session.replica.withdrawal.choices[len(self.withdrawn) :]:
            self.withdrawn.add(choice.change.drop)
            self.after(self.rng.random(), self.relink)
        if session.log.step > self.step:
            self.step, self.moved_at = session.log.step, self.now
        if crash:
            self.crash(member, down_for)
        elif not member.thinking and (session.due or session.between_holes):
            member.thinking = True
            self.after(self.rng.random() * 0.05, self._play, member, session)

    # Players.

    def ask(
        self, member: Member, request: Callable[[Session, *Arguments], Outcome], *args: *Arguments
    ) -> None:
        """Makes a player's request, such as `Session.resign`, which the session may refuse."""
        if member.up:
            with suppress(IllegalMove):
                outcome = request(member.session, *args)
                self.add_to_trace(f"{member.name}: {request.__name__} {args or ''}")
                self.carry_out(member, outcome)

    def _play(self, member: Member, session: Session) -> None:
        if not member.runs(session):
            return
        member.thinking = False
        if member.idle or member.asleep:
            return
        if session.due:
            seat = session.due[0]
            move = self.player(session.view(seat), self.rng)
            self.add_to_trace(f"{member.name}: seat {seat} plays {move}")
            self.carry_out(member, session.play(seat, move))
        elif session.between_holes:
            self.carry_out(member, session.go_on())

    # The network.

    def relink(self) -> None:
        """Brings every link up or down, as the members and the faults now allow."""
        wanted = self._wanted_links()
        for one, other in combinations(self.members, 2):
            up = (one.number, other.number) in wanted and one.up and other.up
            if up == (other in one.links):
                continue
            self.add_to_trace(f"{one.name} and {other.name} are {'linked' if up else 'unlinked'}")
            for here, there in (one, other), (other, one):
                (here.links.add if up else here.links.discard)(there)
            for here, there in (one, other), (other, one):
                # A crash on hearing of the link has already taken it down again.
                if here.up and up == (there in here.links):
                    change = here.session.linked if up else here.session.unlinked
                    self.carry_out(here, change(there.identity.key))

    def _wanted_links(self) -> set[tuple[int, int]]:
        up = [peer.number for peer in self.running]
        links = set(combinations(up, 2))
        # Nobody can count on a withdrawn peer or a liar to pass frames on.
        relays = [it for it in up if it not in self.withdrawn and self.peers[it].honest] or up
        if self.tree:
            line = sorted(up, key=lambda number: (number not in relays, self.tree[number]))
            parents = {
                child: line[self.tree[child] % min(at, len(relays))]
                for at, child in enumerate(line[1:], 1)
            }
            links = {(min(pair), max(pair)) for pair in parents.items()}
        watchers = self.members[len(self.peers) :] if up else []
        links |= {(relays[(self.seed + it.number) % len(relays)], it.number) for it in watchers}
        return {pair for pair in links if self.severed[pair] <= 0}

    def post(self, sender: Member, receiver: Member, frame: bytes) -> None:
        link_quality, chance = self.link_quality, self.rng.random
        if link_quality.loss and chance() < link_quality.loss:
            self.happened.add("loss")
            self.add_to_trace(f"{sender.name} to {receiver.name}, lost:", frame)
            return
        self.after(chance() * link_quality.delay, self._deliver, sender, receiver, frame)
        if link_quality.duplication and chance() < link_quality.duplication:
            self.happened.add("duplication")
            self.after(chance() * link_quality.delay * 4, self._deliver, sender, receiver, frame)

    def _deliver(self, sender: Member, receiver: Member, frame: bytes) -> None:
        if sender not in receiver.links or self.muted.get((sender.number, receiver.number), 0) > 0:
            return
        if self.tracing:
            self.add_to_trace(f"{sender.name} to {receiver.name}:", frame)
        try:
            outcome = receiver.session.receive(sender.identity.key, frame)
        except Malformed:
            if sender.honest and receiver.honest:
                raise
            self.record_case("junk is refused", receiver)
        else:
            self.carry_out(receiver, outcome)

    def heal(self) -> None:
        """Ends every fault, and starts every member that is not gone for good."""
        self.add_to_trace("all faults end")
        self.healed, self.link_quality, self.moved_at = True, LinkQuality(), self.now
        self.severed.clear()
        self.muted.clear()
        for member in self.members:
            member.idle, member.asleep, member.planned_crash = False, False, None
            member.withholds = None
        for member in self.members:
            self.start(member)
        self.relink()
