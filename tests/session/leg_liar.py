"""What a test needs to speak for a liar between legs."""

from p2pgolf.audit.verdict import check
from p2pgolf.session.legs.succession import next_table
from p2pgolf.session.legs.transfer import chunks
from p2pgolf.wire.codec import encode
from p2pgolf.wire.legs import InLeg
from scripts.cheats.liar import signed_offer

LIAR = 2


def tell(room, frame, *peers):
    for peer in peers:
        room.hand(LIAR, peer, InLeg(room[peer].table.game, encode(frame)))


def silence(room, peer):
    """The peer's program stops, but its links stay up, so that a test can speak for it."""
    room.kill(peer)
    for other in room.sessions:
        room.do(other, room[other].linked(room.identities[peer].key))


def wait(room, seconds, each_second=lambda: None):
    """Time passes, in which the liar seems to be there."""
    for _ in range(seconds):
        each_second()
        for session in room.sessions.values():
            if (peer := session.table.peer_with(room.identities[LIAR].key)) is not None:
                session.presence.heard(peer, session._now)
        room.wait(1)


def offer(room, past, going_on, *peers, table=None, record=None):
    """The liar offers a table that goes on from this log, and gives its record."""
    table = table or next_table(past.game, past.head, going_on)
    for peer in peers:
        room[peer]._links.heard(room.identities[LIAR].key, room[peer].table.game, 0)
        room.hand(LIAR, peer, signed_offer(room.identities[LIAR], table))
        for chunk in chunks(table.game, record or past.record()):
            room.hand(LIAR, peer, chunk)
    return table


def play_on(room, *peers):
    """These players take each offer to continue, and must come to one finished game."""

    def finished():
        for peer in peers:
            session = room[peer]
            if session.can_continue and session.would_leave_out != session.handover.without:
                room.do(peer, session.play_on())
        return all(room[peer].log.finished for peer in peers)

    room.run(finished)
    assert len({room[peer].log.head for peer in peers}) == 1
    verdict = check(room[peers[0]].record())
    assert verdict.status == "complete"
    return verdict.log.game


def claim_to_be_in(room, table, *peers):
    for peer in peers:
        if room[peer].table != table:
            room.hand(LIAR, peer, InLeg(table.game, b""))
