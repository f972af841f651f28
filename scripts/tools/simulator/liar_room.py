"""A room with liars in it, and records pieced together from its games."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self, Unpack

from msgspec.structs import replace

from p2pgolf.crypto.keys import Identity
from p2pgolf.session.legs.chain import open_session
from p2pgolf.session.log import Log
from p2pgolf.session.session import Session
from p2pgolf.wire.codec import Frame, Malformed
from p2pgolf.wire.frames import Change, Choice
from p2pgolf.wire.record import write_record
from p2pgolf.wire.table import LegTable, Table
from scripts.tools.cheats.liar import Cheat, open_liar
from scripts.tools.simulator.players import Player, steady_player
from scripts.tools.simulator.room import Room, TableOptions, make_table


def _bots_first(identities: Sequence[Identity], **terms: Unpack[TableOptions]) -> Table:
    table = make_table(identities, **terms)
    table = replace(table, seats=tuple(sorted(table.seats, key=lambda seat: seat.peer)))
    if isinstance(table, LegTable):
        host, *others = table.holders
        return replace(table, holders=(host, *reversed(others)))
    return table


class LiarRoom(Room):
    """A room in which `liars` gives the cheat of each dishonest peer.

    Bots sit next to the host, so that a guest's seat and its peer number differ.
    """

    def __init__(
        self,
        peers: int,
        liars: Mapping[int, Cheat] | None = None,
        player: Player = steady_player,
        seed: int | str = 0,
        links: Iterable[tuple[int, int]] | None = None,
        **terms: Unpack[TableOptions],
    ) -> None:
        self.liars = dict(liars or {})
        self.refused: list[tuple[int, int]] = []  # The sender and receiver of each junk frame.
        super().__init__(
            peers,
            seed,
            links,
            player=player,
            make_table=_bots_first,
            make_session=self._new_session,
            **terms,
        )

    @property
    def honest(self) -> list[int]:
        return [peer for peer in self.sessions if peer not in self.liars]

    def _new_session(
        self, table: Table, identity: Identity, now: float, patience: float
    ) -> Session:
        peer = table.peer_with(identity.key)
        if peer is not None and peer in self.liars:
            return open_liar(self.liars[peer], table, identity, now, patience)
        return open_session(table, identity, now, patience)

    def hand(self, sender: int, receiver: int, frame: Frame | bytes) -> None:
        """As a node does: junk closes the link, and the link is dialled again."""
        try:
            super().hand(sender, receiver, frame)
        except Malformed:
            self.refused.append((sender, receiver))
            self.unlink(sender, receiver)
            self.link(sender, receiver)

    def play_out(self) -> Self:
        return self.run(lambda: all(self[peer].over for peer in self.honest))


def frames_before(log: Log, step: int) -> list[Frame]:
    """The frames that a record holds before this step, the table first."""
    frames: list[Frame] = [log.game.table]
    for entry in log.entries[:step]:
        frames += [entry] if isinstance(entry, Change) else entry.values()
    return frames


def record_holding(log: Log, step: int, *frames: Frame) -> bytes:
    """The game's record up to a step, and then these frames, as a forger would write them."""
    last = [frame.change if isinstance(frame, Choice) else frame for frame in frames]
    return write_record([*frames_before(log, step), *last])
