"""Games played in memory, once for all the tests that read their records."""

from functools import cache

from msgspec.structs import replace

from p2pgolf.session import steps
from p2pgolf.wire.codec import encode
from p2pgolf.wire.legs import InLeg
from p2pgolf.wire.table import Holder, Seat
from scripts.simulator.players import restocking_player
from scripts.simulator.room import Room, make_table
from scripts.simulator.stand_in import stand_in_deck


@cache
def two_holes():
    return Room(holes=2).run()


@cache
def against_a_bot():
    return Room(peers=1, bots=1, rules=["jokers"]).run()


@cache
def restock_and_resignation():
    """Cy resigns while holding a card from the second stock; Dee, Eli and Flo are bots."""
    room = Room(peers=3, bots=3, player=restocking_player)
    room.run(lambda: room[2].view(2).restocked and room[2].view(2).held)
    room.deliver()
    room.do(2, room[2].resign())
    return room.run()


@cache
def unfinished():
    return Room().run_to(steps.MoveStep)


@cache
def ended_by_resignation():
    room = Room().run_to(steps.MoveStep)
    room.do(1, room[1].resign())
    return room.run()


@cache
def ben_cheats():
    room = Room().run_to(steps.MoveStep)
    room.deliver()
    room.hand(1, 0, room.message(1, b"nonsense", seen_by=0))
    return room


def saved(room, path):
    path.write_bytes(room[0].record())
    return path


@cache
def cy_never_signs():
    room = Room(peers=3, links=[(0, 1)])
    room.kill(2)
    room.run(lambda: room[0].overdue and room[1].overdue)
    for peer in (0, 1):
        room.do(peer, room[peer].drop(2))
    return room.run()


# The next two are played with the stand-in deck, which is much quicker, and must be read with it.


@cache
@stand_in_deck()
def an_evening():
    """Ben leaves after hole 1 and is back for hole 3. Zoe takes the bot Cy's seat for hole 2, and
    brings Yan, who gets a new one."""
    room = Room(peers=2, bots=1, holes=3, version=2).run_to(steps.MoveStep)
    zoe = room.watch(through=0)
    room[zoe].ask_for_seat(("Zoe", "Yan"), "Cy")
    room.wait(3)
    room.do(0, room[0].admit(room.identities[zoe].key))
    room.do(1, room[1].leave())
    room.run(lambda: room[0].view(0).hole == 2)
    room.kill(1)
    room.start(1)
    room[1].ask_for_seat(("Ben",))
    room.rejoin(1)
    room.wait(3)
    return room.run(lambda: all(room[peer].log.finished for peer in room.sessions))


@cache
@stand_in_deck()
def played_on_after_a_cheat():
    """Ben cheats some turns into the only hole, which Ann and Cy then deal again."""
    room = Room(peers=3, version=2)
    room.run(lambda: sum(room[0].view(0).turns) == 4)
    room.deliver()
    lie = room.message(1, b"nonsense", seen_by=0)
    room.hand(1, 0, InLeg(room.table.game, encode(lie)))
    room.kill(1)
    room.wait(2)
    for peer in (0, 2):
        room.do(peer, room[peer].play_on())
    return room.run(lambda: room[0].log.finished and room[2].log.finished)


@cache
def named(*names):
    """One hole between people with these names, all at one keyboard."""

    def table(identities, **terms):
        usual = make_table(identities, bots=len(names) - 1, version=2)
        seats = tuple(Seat(name, 0) for name in names)
        return replace(usual, seats=seats, holders=(Holder.PERSON,) * len(names))

    return Room(peers=1, make_table=table).run()
