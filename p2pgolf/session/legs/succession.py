"""Which table may follow a leg. The next table follows from the log and from who goes on."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.session.game import Game
from p2pgolf.wire.codec import Malformed
from p2pgolf.wire.legs import Knock
from p2pgolf.wire.table import Holder, LegTable, Peer, Seat


class _Occupant(NamedTuple):
    name: str
    holder: Holder
    peer: Peer | None = None  # For a person.


def returns_unasked(game: Game, key: bytes) -> bool:
    """Whether this key belongs to a leaver, who needs no vote to take its seats again."""
    return any(game.owners.get(seat) == key for seat in game.kept_seats)


def seatable(game: Game, knocks: Iterable[Knock]) -> list[Knock]:
    """Those of the knocks that there is room for, in the order in which they are seated."""
    seats, staying = _seats_without_entrants(game, game.stayers), game.keys_of(game.stayers)
    eligible = (it for it in knocks if it.key not in staying and it.key not in game.cheats)
    in_order = sorted(eligible, key=lambda it: (it.key not in game.owners.values(), it.key))
    return [knock for knock in in_order if _seat(game, seats, knock)]


def next_table(
    game: Game, head: bytes, going_on: Collection[int], entrants: Iterable[Knock], cheat: int | None
) -> LegTable:
    """The table at which these peers of the leg, and these entrants, continue from `head`."""
    seats = _seats_without_entrants(game, going_on)
    for knock in entrants:
        _seat(game, seats, knock)
    peers = list(dict.fromkeys(seat.peer for seat in seats if seat.peer))
    before = game.table
    return LegTable(
        before.version,
        before.holes,
        before.rules,
        before.locked,
        tuple(peers),
        tuple(Seat(seat.name, peers.index(seat.peer) if seat.peer else 0) for seat in seats),
        holders=tuple(seat.holder for seat in seats),
        previous=head,
        cheat=cheat,
        left_out=tuple(peer for peer in game.stayers if peer not in going_on and peer != cheat),
    )


def check_successor(game: Game, head: bytes, cheat: int | None, table: LegTable) -> None:
    """Raises Malformed unless this table may follow the leg as it stands at `head`."""
    if game.match.over:
        raise Malformed("a leg comes after the end of the game")
    if not game.signed and cheat is None:
        raise Malformed("a leg follows one that was never signed")
    counted = [peer for peer in game.stayers if peer != cheat]
    going_on = [peer for peer in counted if peer not in table.left_out]
    if 2 * len(going_on) <= len(counted):
        raise Malformed("a leg does not continue more than half of the players")
    entrants = [it for it in game.entrants if table.peer_with(it.key) is not None]
    if table != next_table(game, head, going_on, entrants, cheat):
        raise Malformed("a leg's table does not follow from the game so far")


def _seats_without_entrants(game: Game, going_on: Collection[int]) -> list[_Occupant]:
    table, seats = game.table, []
    for number, seat in enumerate(table.seats):
        playing = number in game.match.playing
        if (
            number in game.kept_seats
            or number in game.waiting_bots
            or (playing and number in table.bots)
        ):
            seats.append(_Occupant(seat.name, Holder.BOT))
        elif playing and seat.peer in going_on:
            seats.append(_Occupant(seat.name, Holder.PERSON, table.peers[seat.peer]))
        else:
            seats.append(_Occupant(seat.name, Holder.NOBODY))
    return seats


def _seat(game: Game, seats: list[_Occupant], knock: Knock) -> bool:
    """Seats everyone who knocks with this key; or returns False, and seats none of them."""
    peer, trial = Peer(knock.key, knock.nonce_hash), list(seats)
    own = [seat for seat, key in game.owners.items() if key == knock.key]
    if own := [seat for seat in own if seats[seat].holder is not Holder.PERSON]:
        for seat in own:
            seats[seat] = _Occupant(seats[seat].name, Holder.PERSON, peer)
        return True
    for index, name in enumerate(knock.names):
        take = knock.take if index == 0 else None
        free = _free_seat(game, trial, name) if take is None else _bots_seat(game, trial, take)
        if free is None:
            return False
        trial[free : free + 1] = [_Occupant(name, Holder.PERSON, peer)]
    seats[:] = trial
    return True


def _free_seat(game: Game, seats: list[_Occupant], name: str) -> int | None:
    """An empty seat of the same name, unless a cheat had it; else a new seat; else any empty."""
    empty = [number for number, seat in enumerate(seats) if seat.holder is Holder.NOBODY]
    named = [
        it for it in empty if seats[it].name == name and game.owners.get(it) not in game.cheats
    ]
    new = [len(seats)] if len(seats) < MAX_SEATS else []
    return next(iter([*named, *new, *empty]), None)


def _bots_seat(game: Game, seats: list[_Occupant], seat: int) -> int | None:
    is_bot = seat < len(seats) and seats[seat].holder is Holder.BOT
    return seat if is_bot and seat not in game.kept_seats else None
