"""After every frame and move of a game, the other peers together know only what the rules show."""

from collections import defaultdict

import pytest

from p2pgolf.crypto import group, seed
from p2pgolf.rules.hole import Open, Peek, Reveal
from p2pgolf.session.legs.chain import ChainSession
from p2pgolf.session.steps import MoveStep
from scripts.tools.simulator.liar_room import LiarRoom
from scripts.tools.simulator.players import steady_player, steady_restocking_player
from scripts.tools.simulator.spy import Spy, pieces


class Peeked(AssertionError):
    pass


class SpiedRoom(LiarRoom):
    """For each `watched` peer, a spy holds every secret but that one's."""

    def __init__(self, peers, watched, **more):
        super().__init__(peers, **more)
        self.spies = {peer: Spy(self.secrets(but=peer)) for peer in watched}
        self.heard, self._read = set(), 0
        self._shown = defaultdict(set)  # by watched peer and deck: positions the rules have shown
        self.own_draws = set()

    def secrets(self, but=None):
        return [it.secret for peer, it in enumerate(self.identities) if peer != but]

    def step(self):
        acted = super().step()
        frames, self._read = {data for _, _, data in self.sent[self._read :]}, len(self.sent)
        self.overhear(set().union(*map(pieces, frames)))
        return acted

    def overhear(self, said):
        news = said - self.heard
        self.heard |= news
        for peer, spy in self.spies.items():
            spy.hear(news)
            game = self[peer].log.game
            for batch in filter(None, [*game.batches, game.making]):
                if tuple(batch.deck.shuffled) == batch.deck.peers:
                    self._compare(peer, game, batch, opened(spy, batch))

    def _compare(self, peer, game, batch, known):
        if batch.hole <= len(game.match.scorecard):
            return
        hole, shown = game.match.hole, self._shown[peer, batch.deck.number]
        if hole and batch is not game.making:
            live = {at for at in batch.positions if game.batch_at(at) is batch}
            shown |= live & shown_by_rules(hole, game.seats_of(peer))
            # The spy is not blind: it reads each face-up card from the shares.
            assert all(known[at] == hole.faces[at] for at in live & set(hole.faces))
            if hole.held in live - set(hole.faces) and hole.turn in game.seats_of(peer):
                self.own_draws.add((peer, hole.number, hole.held))
                shown = shown - {hole.held}
        if known.keys() - shown:
            raise Peeked(f"positions {known.keys() - shown} at step {self[peer].log.step}")


def opened(spy, batch):
    return {batch.positions[at]: batch.cards[index] for at, index in spy.opens(batch.deck).items()}


def shown_by_rules(hole, own_seats):
    """The face-up cards, those being turned up, and a card that one of the others draws."""
    shown, need = set(hole.faces), hole.need
    if isinstance(need, Reveal):
        return {position for pack in hole.packs for position in pack.positions}
    if isinstance(need, Open):
        return shown | set(need.positions)
    if hole.turn not in own_seats:
        return shown | {need.position if isinstance(need, Peek) else hole.held}
    return shown


def holding(room, seat):
    view = room[0].view(0)
    return not room.queue and view.restocked and view.holding and view.turn == seat


def go_away(room, peer, go):
    room.do(peer, go(room[peer]))
    room.deliver()


@pytest.mark.slow
@pytest.mark.parametrize("go", [ChainSession.resign, ChainSession.leave_now])
def test_all_other_peers_together_open_no_card_before_the_rules_do(go):
    """The host has seats 0 to 2, and shuffles first. Peer 3 has seat 5, and shuffles last."""

    def player(view, rng):
        return steady_restocking_player(view, rng) if view.hole == 1 else steady_player(view, rng)

    room = SpiedRoom(4, watched=[0, 3], bots=2, holes=2, player=player)
    go_away(room.run(lambda: holding(room, 3)), 1, go)  # it leaves with a card that it has seen
    go_away(room.run(lambda: holding(room, 5)), 2, go)  # it leaves while an honest peer holds one
    room.run()

    purposes = {batch.purpose for batch in room[0].log.game.batches}
    assert purposes == {"hole", "restock", "withdrawal"}
    assert {draw[:2] for draw in room.own_draws} == {(0, 1), (0, 2), (3, 1), (3, 2)}
    assert len(room[0].view(0).scorecard) == 2


@pytest.fixture
def holding_a_card():
    room = SpiedRoom(2, watched=[1])
    return room.run(lambda: isinstance(room[1].log.due, MoveStep) and room[1].view(1).held)


def test_the_same_spy_with_every_secret_opens_every_card(holding_a_card):
    room = holding_a_card
    hole, (batch,) = room[1].log.game.hole, room[1].log.game.batches
    known, face_up = opened(Spy(room.secrets()), batch), len(hole.faces)

    assert sorted(known.values()) == list(batch.cards)
    assert known[hole.held] == room[1].view(1).held
    assert len(opened(room.spies[1], batch)) == face_up
    room.run()
    assert len(hole.faces) > face_up
    assert hole.faces.items() <= known.items()


@pytest.mark.parametrize("leak", ["drawn card's share", "last card's share", "key", "seed"])
def test_the_spy_notices_a_leak(holding_a_card, leak):
    room = holding_a_card
    game = room[1].log.game
    own_seed, cards = (
        room[1].replica.local.shuffler(game.batches[0]).seed,
        game.batches[0].deck.cards,
    )
    x = seed.key_share(own_seed)
    leaks = {
        "drawn card's share": group.times(x, cards[game.hole.held].a),
        "last card's share": group.times(x, cards[-1].a),
        "key": group.write_scalars(x),
        "seed": own_seed,
    }
    with pytest.raises(Peeked):
        room.overhear({leaks[leak]})
