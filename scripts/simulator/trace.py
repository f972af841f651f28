"""A simulation's trace, in words."""

from collections.abc import Iterator

from p2pgolf.rules.events import Event
from p2pgolf.session.events import Asked, Awaiting, Shuffling
from p2pgolf.wire.bodies import Body, Play
from p2pgolf.wire.codec import Frame, Malformed, decode
from p2pgolf.wire.frames import Ballot, Choice, Message, Note, Request, Stand
from p2pgolf.wire.legs import Knock, Offer
from scripts.simulator.member import sent_frame
from scripts.simulator.simulation import Simulation


def lines(simulation: Simulation, notes: bool = False) -> Iterator[str]:
    """Notes are most of the traffic, so they are left out unless asked for."""
    cluster, table = simulation.cluster, simulation.cluster.table
    yield (
        f"seed {cluster.seed}: version {table.version}, {len(table.peers)} peers, "
        f"{len(table.seats)} seats, {table.holes} holes, rules {list(table.rules)}, "
        f"patience {cluster.patience} s, faults {[fault.__name__ for fault in simulation.faults]}"
    )
    for now, text, items in cluster.trace:
        words = [it for item in items if (it := _words(item, notes))]
        if words or not items:
            yield f"{now:8.3f}  {text} {'; '.join(words)}".rstrip()


def _words(item: bytes | Event, notes: bool) -> str:
    if not isinstance(item, bytes):
        return "" if isinstance(item, Asked | Awaiting | Shuffling) else repr(item)[:120]
    try:
        return _frame(sent_frame(item), notes)
    except Malformed:
        return "junk"


def _frame(it: Frame, notes: bool) -> str:
    match it:
        case Message():
            return f"{it.peer}'s {_body(it.body)} for step {_place(it)}"
        case Request():
            head = it.head.hex()[:4] if it.head else "no head"
            return f"{it.peer} asks roster {it.roster} to drop {it.drop} at {head}"
        case Ballot():
            return f"{it.peer}'s {it.phase.name.lower()} {it.number}: drop {it.change.drop}"
        case Choice():
            return f"roster {it.accepts[0].roster} chose to drop {it.change.drop}"
        case Stand():
            return f"{it.peer} stands in roster {it.roster} at {_place(it)}, cuts {list(it.cuts)}"
        case Knock():
            return f"{it.names} knock at {it.head.hex()[:4]}" * notes
        case Offer(table):
            people = [table.names[table.seat_of(peer)] for peer in range(len(table.peers))]
            signers = [message.peer for message in it.signed]
            return f"table {table.game.hex()[:4]} of {people}, signed by {signers}"
        case Note():
            changes = f"{it.logged} of {it.chosen} changes logged{', over' * it.over}"
            return f"{it.peer}'s note at {_place(it)}, holds {list(it.held)}, {changes}" * notes
    return type(it).__name__.lower()


def _body(data: bytes) -> str:
    try:
        body = decode(data, Body)
    except Malformed:
        return "gibberish"
    return ", ".join(body.moves) if isinstance(body, Play) else type(body).__name__.lower()


def _place(frame: Message | Stand | Note) -> str:
    return f"{frame.step}/{frame.head.hex()[:4]}"
