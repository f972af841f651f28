import pytest
from msgspec.structs import replace

from p2pgolf.crypto.group import IDENTITY
from p2pgolf.session.log import Log
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.table import Peer, Seat
from scripts.simulator.room import identity, make_table

TABLE = make_table([identity(n) for n in range(3)], bots=1, rules=["jokers", "two-decks"])
FIRST, SECOND, THIRD = TABLE.peers


def seats(*peers):
    return tuple(Seat("Ann", peer) for peer in peers)


def test_a_bot_may_sit_between_guests():
    table = replace(TABLE, seats=seats(0, 1, 0, 2))
    table.check()
    assert (table.seats_of(0), table.seat_of(2), table.peer_with(THIRD.key)) == ((0, 2), 3, 2)


def test_names_are_harmless_and_distinct_whatever_the_host_wrote():
    table = replace(TABLE, seats=(Seat("Ann", 0), Seat("ann", 1), Seat("\x1b[2J\u202e", 2)))
    assert table.names == ("Ann", "ann 2", "?[2J?")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"version": 3}, "protocol 3; this copy speaks 1 and 2"),
        ({"version": 2}, "not laid out as protocol 2 requires"),
        ({"holes": 0}, "1 to 18 holes"),
        ({"holes": 19}, "1 to 18 holes"),
        ({"rules": ("mulligan",)}, "house rules"),
        ({"rules": ("jokers", "jokers")}, "house rules"),
        ({"rules": ("two-decks", "jokers")}, "house rules"),
        ({"seats": seats(0), "peers": (FIRST,)}, "2 to 6 seats"),
        ({"seats": seats(0, 1, 2, 0, 0, 0, 0)}, "2 to 6 seats"),
        ({"seats": (Seat("é" * 129, 0), *seats(1, 2))}, "longer than 256 bytes"),
        ({"seats": seats(1, 0, 2)}, "seat 0"),
        ({"seats": seats(0, 1, 1, 2)}, "one seat"),
        ({"seats": seats(0, 1)}, "one seat"),
        ({"seats": seats(0, 1, 2, 3)}, "one seat"),
        ({"peers": (FIRST, SECOND, Peer(FIRST.key, THIRD.nonce_hash))}, "same key"),
        ({"peers": (FIRST, SECOND, Peer(IDENTITY, THIRD.nonce_hash))}, "not a valid"),
    ],
)
def test_no_log_begins_at_a_bad_table(change, fault):
    with pytest.raises(Malformed, match=fault):
        Log(replace(TABLE, **change))
