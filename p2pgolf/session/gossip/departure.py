"""When a peer may go: once its game's ending, or its own, has reached those who need it."""

from p2pgolf.session.gossip.presence import Presence
from p2pgolf.session.replica import Replica
from p2pgolf.session.withdrawal.agreement import State


def others_know(replica: Replica, presence: Presence, now: float) -> bool:
    """For a peer whose game is over, or that has withdrawn from it."""
    log, withdrawal, me = replica.log, replica.withdrawal, replica.me
    others = set(withdrawal.roster) - {me}
    present = others - set(presence.unreachable(withdrawal.roster, now))
    if replica.cheat:
        return present - {replica.cheat.peer} <= set(presence.final_heads)
    if me is None:
        return True
    changes = [choice.change for choice in withdrawal.choices]
    resigned = {change.drop for change in changes if change.request.is_own}
    if me in log.game.roster:
        if log.due is None:
            # A peer whose drop was chosen after the last step still needs the last messages.
            owed = set(log.game.roster) - resigned - {me}
            return all(presence.final_heads.get(peer) == log.head for peer in owed)
        if me in resigned and present == others and withdrawal.state is not State.STRAYED:
            return False  # the cut is a moment away, and puts the resignation in our record
    ours = [change.drop for change in changes].index(me)
    told = {peer for peer, note in presence.notes.items() if note.chosen > ours}
    return not others or (bool(told) and present <= told)


def watchers_behind(presence: Presence) -> bool:
    """Whether a linked watcher has yet to show that it has seen the ending."""
    notes = (presence.link_notes.get(key) for key, peer in presence.links.items() if peer is None)
    return not all(note and note.over for note in notes)
