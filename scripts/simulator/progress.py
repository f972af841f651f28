"""The checker of progress: what must become true once the faults have ended."""

from collections.abc import Sequence

from p2pgolf.rules.events import Withdrew
from p2pgolf.session.events import Cheated, Ended, Paused
from scripts.simulator.checkers import shown
from scripts.simulator.cluster import Cluster, Member


def still_owed(cluster: Cluster) -> str | None:
    """The first thing that has yet to happen, in words; None when all is as it should be."""
    here = [peer for peer in cluster.running if peer.honest]
    if not here:
        return None
    roster = min((peer.session.replica.withdrawal.roster for peer in here), key=len)
    staying = [peer for peer in here if peer.number in roster]
    present = [peer for peer in cluster.running if peer.number in roster]
    ending = next((peer.session for peer in staying if peer.session.over), None)
    for peer in here:
        if peer.session.replica.withdrawal.roster != roster and not peer.session.over:
            return f"{peer.name} has not heard who has withdrawn"
        if not peer.done:
            if ending or 2 * len(present) > len(roster):
                return f"{peer.name} has not finished"
            if not shown(peer, Paused):
                return f"{peer.name} has no majority, and has not paused"
        elif not _was_told(peer):
            return f"{peer.name} has not told its player"
        elif not peer.session.settled and _could_settle(cluster, peer, staying):
            return f"{peer.name} has not settled"
    for watcher in cluster.members[len(cluster.peers) :]:
        if ending and not watcher.session.over:
            return f"{watcher.name} has not finished"
    return None


def _was_told(peer: Member) -> bool:
    ours = [event for event in shown(peer, Withdrew) if event.seat == peer.session.seat]
    return (
        len(ours) == 1
        if peer.session.withdrawn
        else bool(shown(peer, Ended) or shown(peer, Cheated))
    )


def _could_settle(cluster: Cluster, peer: Member, staying: Sequence[Member]) -> bool:
    """A result stays unconfirmed while someone who should confirm it is gone."""
    session = peer.session
    if session.replica.cheat:
        return all(it.session.replica.cheat for it in staying)
    if session.withdrawn:
        return any(it is not peer for it in staying)
    others = [cluster.peers[number] for number in session.log.game.roster]
    if peer not in staying and any(it.session.log.head != session.log.head for it in staying):
        return False
    return all(it.up and it.honest for it in others)
