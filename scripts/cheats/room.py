"""A room with liars in it, and records pieced together from its games."""

from msgspec.structs import replace

from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Change, Choice
from p2pgolf.wire.record import write_record
from scripts.cheats.liar import Liar
from scripts.simulator.players import steady_player
from scripts.simulator.room import Room, make_table


def _bots_first(*arguments, **options):
    table = make_table(*arguments, **options)
    return replace(table, seats=tuple(sorted(table.seats, key=lambda seat: seat.peer)))


class LiarRoom(Room):
    """`liars` gives the cheat of each dishonest peer. Bots sit next to the host, so that a
    guest's seat and its peer number differ."""

    def __init__(self, peers, liars=(), player=steady_player, **more):
        self.liars, self.refused = dict(liars), []
        super().__init__(
            peers, player=player, make_table=_bots_first, make_session=self._new_session, **more
        )

    @property
    def honest(self):
        return [peer for peer in self.sessions if peer not in self.liars]

    def _new_session(self, table, identity, now, patience):
        peer = table.peer_with(identity.key)
        if peer in self.liars:
            return Liar(self.liars[peer], table, identity, now, patience)
        return Session(table, identity, now, patience)

    def hand(self, sender, receiver, frame):
        """As a node does: junk closes the link, and the link is dialled again."""
        try:
            super().hand(sender, receiver, frame)
        except Malformed:
            self.refused.append((sender, receiver))
            self.unlink(sender, receiver)
            self.link(sender, receiver)

    def play_out(self):
        return self.run(lambda: all(self[peer].over for peer in self.honest))


def frames_before(log, step):
    """The frames that a record holds before this step, the table first."""
    frames = [log.game.table]
    for entry in log.entries[:step]:
        frames += [entry] if isinstance(entry, Change) else entry.values()
    return frames


def record_holding(log, step, *frames):
    """The game's record up to a step, and then these frames, as a forger would write them."""
    last = [frame.change if isinstance(frame, Choice) else frame for frame in frames]
    return write_record([*frames_before(log, step), *last])
