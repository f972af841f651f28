"""Games played in memory, once for all the tests that read their records."""

from functools import cache

from p2pgolf.session import steps
from scripts.simulator.players import restocking_player
from scripts.simulator.room import Room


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
