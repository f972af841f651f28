"""Real sessions on a simulated clock, network and disk. One seed decides everything."""

import heapq
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import combinations, count

from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import IllegalMove
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed
from scripts.simulator.players import quick_player, restocking_player
from scripts.simulator.room import identity, make_table


class Crash(Enum):
    UNSAVED = "crash before saving"
    UNSENT = "crash between save and send"
    HALF_SENT = "crash part-way through sending"


@dataclass
class LinkQuality:
    loss: float = 0.0
    duplication: float = 0.0
    delay: float = 0.02  # at most; each frame draws its own, so frames overtake each other


class Member:
    """A peer or a watcher: what outlasts a crash, and the session that does not."""

    def __init__(self, number, identity, seated):
        self.number, self.identity, self.seated = number, identity, seated
        self.name = f"peer {number}" if seated else f"watcher {number}"
        self.make_session, self.honest = Session, True
        self.session = None
        self.last_session = None  # kept for the checkers while the member is down
        self.journal, self.on_disk = [], 0
        self.events = []  # those shown since it last started
        self.links = set()
        self.gone = False  # dead for good, or left with its result
        self.idle = self.asleep = self.thinking = False
        self.withholds = None  # for a liar: says of a receiver and a frame whether to keep it back
        self.planned_crash = None  # a Crash, and the seconds for which it will then be down

    @property
    def done(self):
        return self.last_session.over or self.last_session.withdrawn is not None


class Cluster:
    def __init__(self, seed, fewest=1, tracing=False):
        self.rng = rng = random.Random(seed)
        self.seed, self.now, self.healed = seed, 0.0, False
        peers = rng.choice([n for n in (1, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5, 6) if n >= fewest])
        bots = min(rng.choice((0, 0, 0, 0, 1, 2)), 6 - peers) or int(peers == 1)
        rules = [rule.value for rule in Rule if rng.random() < 0.08]
        self.player = quick_player
        if peers < 5 and rng.random() < 0.05:
            # Six seats and one deck leave a stock that soon runs out.
            self.player, bots = restocking_player, 6 - peers
            rules = [name for name in rules if name != Rule.TWO_DECKS]
        holes = rng.choice((1, 1, 1, 1, 1, 2, 3)) if peers + bots < 5 else 1
        self.peers = [Member(n, identity((seed, n)), seated=True) for n in range(peers)]
        self.members = list(self.peers)
        self.table = make_table([it.identity for it in self.peers], bots, holes, rules)
        self.patience, self.tick_every = rng.choice((3, 5)), rng.choice((0.5, 1, 1))
        self.drops_slow_peers = (
            rng.random() < 0.7
        )  # until healed, players drop the slow as well as the lost
        self.exits_when_settled = (
            rng.random() < 0.3
        )  # a peer exits once it is settled, as the program does
        self.link_quality = LinkQuality()
        self.severed = Counter()  # links that both ends know to be down
        self.muted = Counter()  # (sender, receiver): frames vanish, and the link looks well
        self.tree = None  # when set, the only links are those of a tree
        self.withdrawn = set()  # the peers whose withdrawal anyone has learnt of
        self.cut_short = set()  # the logs whose last entries a crash has lost
        self.step = 0  # the furthest that any log has come
        self.moved_at = 0.0  # when any log last grew, or any member started
        self.happened = set()
        self.only_lies = False  # whether the network and the disks will be sound all game
        self.were_idle = set()
        self.shown_by = {}  # the events of every session that there has been
        self.observers, self.trace = [], [] if tracing else None
        self._by_key = {it.identity.key: it for it in self.peers}
        self._agenda, self._order = [], count()

    @property
    def running(self):
        return [peer for peer in self.peers if peer.session]

    def add_to_trace(self, text, *frames):
        if self.trace is not None:
            self.trace.append((self.now, text, frames))

    def record_case(self, what, who=None):
        self.happened.add(what)
        self.add_to_trace(f"{who.name}: {what}" if who else what)

    # Time.

    def after(self, seconds, action, *args):
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action, args))

    def advance(self):
        self.now, _, action, args = heapq.heappop(self._agenda)
        action(*args)

    def _tick(self, member, session):
        if member.session is not session:
            return
        self.after(self.tick_every, self._tick, member, session)
        if member.idle:
            self.were_idle.add(member)
        if member.asleep:
            return
        self.carry_out(member, session.tick(self.now))
        if member.session is not session:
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
                if (
                    lying
                    or seat in session.unreachable
                    or (self.drops_slow_peers and not self.healed)
                ):
                    self.ask(member, "drop", seat)

    # Processes and disks.

    def start(self, member):
        if member.session or member.gone:
            return
        self.add_to_trace(f"{member.name} starts, with {len(member.journal)} entries")
        session = member.make_session(self.table, member.identity, self.now, self.patience)
        member.session = member.last_session = session
        member.events, member.thinking, self.moved_at = [], False, self.now
        self.shown_by[session] = member.events
        self.after(self.rng.random() * self.tick_every, self._tick, member, session)
        self.carry_out(member, session.start(list(member.journal) if member.seated else ()))
        self.relink()

    def wake(self, member, session, journal):
        """Puts back a session that has slept since the member was stopped, with its own journal."""
        self.stop(member)
        self.cut_short |= {member.last_session.log, session.log}
        member.session = member.last_session = session
        member.journal, member.on_disk, member.thinking = journal, len(journal), False
        member.events = list(self.shown_by[session])
        for other in self.members:
            session.unlinked(other.identity.key)
        self._tick(member, session)
        self.relink()

    def add_watcher(self):
        number = len(self.members)
        watcher = Member(number, identity((self.seed, number)), seated=False)
        self.members.append(watcher)
        self._by_key[watcher.identity.key] = watcher
        self.start(watcher)

    def stop(self, member):
        member.session, member.planned_crash = None, None
        self.relink()

    def crash(self, member, down_for):
        if not member.session:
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

    def kill(self, member, why="death for good"):
        if not member.gone:
            self.record_case(why, member)
            member.gone = True
            self.stop(member)

    def carry_out(self, member, outcome):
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
            if self.trace is not None:
                self.add_to_trace(
                    f"{member.name} shows", *(update.event for update in outcome.updates)
                )
        if outcome.save or sends or outcome.updates:
            for observer in self.observers:
                observer(member, outcome, sends)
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

    def ask(self, member, method, *args):
        """A player's request, which the session may refuse."""
        if member.session:
            with suppress(IllegalMove):
                outcome = getattr(member.session, method)(*args)
                self.add_to_trace(" ".join(map(str, (f"{member.name}:", method, *args))))
                self.carry_out(member, outcome)

    def _play(self, member, session):
        if member.session is not session:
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

    def relink(self):
        """Brings every link up or down, as the members and the faults now allow."""
        wanted = self._wanted_links()
        for one, other in combinations(self.members, 2):
            up = (one.number, other.number) in wanted and one.session and other.session
            if bool(up) == (other in one.links):
                continue
            self.add_to_trace(f"{one.name} and {other.name} are {'linked' if up else 'unlinked'}")
            for here, there in (one, other), (other, one):
                (here.links.add if up else here.links.discard)(there)
            for here, there in (one, other), (other, one):
                # A crash on hearing of the link has already taken it down again.
                if here.session and bool(up) == (there in here.links):
                    change = here.session.linked if up else here.session.unlinked
                    self.carry_out(here, change(there.identity.key))

    def _wanted_links(self):
        up = [peer.number for peer in self.running]
        links = set(combinations(up, 2))
        # Nobody can count on a withdrawn peer or a liar to pass frames on.
        relays = [it for it in up if it not in self.withdrawn and self.peers[it].honest] or up
        if self.tree:
            line = sorted(up, key=lambda number: (number not in relays, self.tree[number]))
            links = {
                tuple(sorted((line[at], line[self.tree[line[at]] % min(at, len(relays))])))
                for at in range(1, len(line))
            }
        watchers = self.members[len(self.peers) :] if up else []
        links |= {(relays[(self.seed + it.number) % len(relays)], it.number) for it in watchers}
        return {pair for pair in links if self.severed[pair] <= 0}

    def post(self, sender, receiver, frame):
        link_quality, chance = self.link_quality, self.rng.random
        if link_quality.loss and chance() < link_quality.loss:
            self.happened.add("loss")
            self.add_to_trace(f"{sender.name} to {receiver.name}, lost:", frame)
            return
        self.after(chance() * link_quality.delay, self._deliver, sender, receiver, frame)
        if link_quality.duplication and chance() < link_quality.duplication:
            self.happened.add("duplication")
            self.after(chance() * link_quality.delay * 4, self._deliver, sender, receiver, frame)

    def _deliver(self, sender, receiver, frame):
        if sender not in receiver.links or self.muted.get((sender.number, receiver.number), 0) > 0:
            return
        if self.trace is not None:
            self.add_to_trace(f"{sender.name} to {receiver.name}:", frame)
        try:
            outcome = receiver.session.receive(sender.identity.key, frame)
        except Malformed:
            if sender.honest and receiver.honest:
                raise
            self.record_case("junk is refused", receiver)
        else:
            self.carry_out(receiver, outcome)

    def heal(self):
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
