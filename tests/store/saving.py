"""Puts a game that was played in memory into a home."""

from contextlib import closing
from dataclasses import replace

from p2pgolf.store.journal import GameSummary, Journal
from p2pgolf.wire.codec import encode


def save_seat(home, room, peer, **label):
    """Writes the journal that this peer would have, and returns its path."""
    table = room.table
    seat = label.pop("seat") if "seat" in label else table.seat_of(peer)
    usual = GameSummary(table.game.hex(), "Kitchen", table.names, seat, table.holes)
    path = home.journal_path(home.new_id(table.game))
    secret = room.identities[peer].secret
    with closing(Journal.create(path, secret, encode(table), replace(usual, **label))) as journal:
        journal.save(room.journals[peer])
    return path
