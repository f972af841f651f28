"""A table of real sessions in one thread, joined by queues that a test controls."""

import hashlib
import random
from collections import deque
from itertools import combinations

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import encode
from p2pgolf.wire.frames import Message
from p2pgolf.wire.signing import UNSIGNED
from p2pgolf.wire.table import Peer, Seat, Table
from scripts.simulator.players import quick_player

NAMES = ["Ann", "Ben", "Cy", "Dee", "Eli", "Flo"]


def identity(name):
    return Identity(hashlib.sha256(str(name).encode()).digest())


def make_table(identities, bots=0, holes=1, rules=(), version=1):
    peers = tuple(Peer(it.key, it.nonce_hash) for it in identities)
    owners = [*range(len(peers)), *[0] * bots]
    seats = tuple(Seat(name, peer) for name, peer in zip(NAMES, owners, strict=False))
    return Table(version, holes, tuple(sorted(rules)), False, peers, seats)


class Room:
    def __init__(
        self,
        peers=2,
        seed=0,
        links=None,
        patience=10,
        player=quick_player,
        make_table=make_table,
        make_session=Session,
        **terms,
    ):
        self.identities = [identity((seed, peer)) for peer in range(peers)]
        self.table = make_table(self.identities, **terms)
        self._make_session = make_session
        self.rng, self.player, self.patience, self.now = random.Random(seed), player, patience, 0
        self.sessions, self.journals, self.updates = {}, {}, {}
        self.links, self.queue, self.sent = set(), deque(), []
        self.idle = set()  # peers whose players make no moves
        for peer in range(peers):
            self.start(peer)
        for one, other in combinations(range(peers), 2) if links is None else links:
            self.link(one, other)

    def __getitem__(self, peer):
        return self.sessions[peer]

    def start(self, peer):
        """Also resumes a peer that was killed."""
        session = self._make_session(self.table, self.identities[peer], self.now, self.patience)
        self.sessions[peer], self.updates[peer] = session, []
        journal = self.journals.setdefault(peer, [])
        self.do(peer, session.start([entry.frame for entry in journal]))

    def watch(self, through):
        self.identities.append(identity(("watcher", len(self.identities))))
        watcher = len(self.identities) - 1
        self.start(watcher)
        self.link(watcher, through)
        return watcher

    def kill(self, peer):
        self.isolate(peer)
        del self.sessions[peer]

    def isolate(self, peer):
        for one, other in sorted(self.links):
            if one == peer:
                self.unlink(one, other)

    def rejoin(self, peer):
        for other in self.sessions:
            if other != peer:
                self.link(peer, other)

    def link(self, one, other):
        self.links |= {(one, other), (other, one)}
        for here, there in (one, other), (other, one):
            self.do(here, self[here].linked(self.identities[there].key))

    def unlink(self, one, other):
        self.links -= {(one, other), (other, one)}
        self.queue = deque(item for item in self.queue if {*item[:2]} != {one, other})
        for here, there in (one, other), (other, one):
            self.do(here, self[here].unlinked(self.identities[there].key))

    def do(self, peer, outcome):
        keys = [it.key for it in self.identities]
        self.journals[peer] += outcome.save
        self.updates[peer] += outcome.updates
        if outcome.ended:
            self.updates[peer].append(self[peer].ending())
        sent = [(peer, keys.index(key), frame) for key, frame in outcome.send]
        self.sent += sent
        self.queue += [item for item in sent if item[:2] in self.links]

    def hand(self, sender, receiver, frame):
        data = frame if isinstance(frame, bytes) else encode(frame)
        self.do(receiver, self[receiver].receive(self.identities[sender].key, data))

    def sign(self, frame, by=None):
        signer = self.identities[frame.peer if by is None else by]
        return next(iter(self.sessions.values())).log.signatures.sign(frame, signer)

    def message(self, peer, body, seen_by):
        """A message that `peer` signs for the step at which `seen_by` stands."""
        log = self[seen_by].log
        data = body if isinstance(body, bytes) else encode(body)
        return self.sign(Message(log.step, log.head, data, peer, UNSIGNED))

    def events(self, peer, kind):
        return [event for event, _ in self.updates[peer] if isinstance(event, kind)]

    def step(self):
        """Delivers a frame, or else makes a move. False if there is nothing to do."""
        if self.queue:
            self.hand(*self.queue.popleft())
            return True
        for peer, session in self.sessions.items():
            if peer in self.idle:
                continue
            if session.due:
                seat = session.due[0]
                self.do(peer, session.play(seat, self.player(session.view(seat), self.rng)))
                return True
            if session.between_holes:
                self.do(peer, session.go_on())
                return True
        return False

    def deliver(self):
        while self.queue:
            self.step()

    def tick(self):
        self.now += 1
        for peer, session in self.sessions.items():
            self.do(peer, session.tick(self.now))

    def wait(self, seconds):
        """Time passes and frames flow, but no player moves."""
        for _ in range(seconds):
            self.deliver()
            self.tick()
        self.deliver()

    def run(self, until=None):
        """Plays on until the condition holds; by default, until the game is over for all."""
        until = until or (lambda: all(it.over or it.withdrawn for it in self.sessions.values()))
        give_up_at = self.now + 60
        while not until():
            if not self.step():
                assert self.now < give_up_at, "the game is stuck"
                self.tick()
        return self

    def run_to(self, kind, peer=0):
        return self.run(lambda: isinstance(self[peer].log.due, kind))
