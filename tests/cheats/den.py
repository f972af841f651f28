"""A room with liars in it, and records pieced together from its games."""

from functools import partial
from unittest.mock import patch

from msgspec.structs import replace

from p2pgolf.rules.moves import Discard, Draw, Flip, Place, Take
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.frames import Change, Choice
from p2pgolf.wire.record import write_record
from tests.cheats.liar import Liar
from tests.session import room
from tests.session.room import make_table


def steadily(view, rng):
    """Turns a card up every turn. The move follows from the view, so timing changes no record."""
    if isinstance(view.legal[0], Flip):
        return view.legal[(4 * view.seat + view.hole) % len(view.legal)]
    slot = next((slot for slot, card in enumerate(view.grid, 1) if card is None), 1)
    if view.holding:
        return Place(slot)
    return Draw() if (view.seat + view.turns[view.seat]) % 2 else Take(slot)


def through_the_stock(view, rng):
    """Draws and discards until the stock has been made anew."""
    if isinstance(view.legal[0], Flip) or view.restocked:
        return steadily(view, rng)
    return Discard() if view.holding else Draw()


def _bots_first(*arguments, **options):
    table = make_table(*arguments, **options)
    return replace(table, seats=tuple(sorted(table.seats, key=lambda seat: seat.peer)))


class Den(room.Room):
    """`liars` gives the cheat of each dishonest peer. Bots sit next to the host, so that a
    guest's seat and its peer number differ."""

    def __init__(self, peers, liars=(), player=steadily, **more):
        self.liars, self.refused = dict(liars), []
        with patch.object(room, "make_table", _bots_first):
            super().__init__(peers, player=player, **more)

    @property
    def honest(self):
        return [peer for peer in self.sessions if peer not in self.liars]

    def start(self, peer):
        kind = partial(Liar, self.liars[peer]) if peer in self.liars else Session
        with patch.object(room, "Session", kind):
            super().start(peer)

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
