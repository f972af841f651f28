"""Which step comes next. It follows from the game's state alone, whatever came before."""

from collections.abc import Sequence

from p2pgolf.rules.hole import Choose, Open, Peek, Restock, Reveal
from p2pgolf.rules.house import full_deck
from p2pgolf.session import steps
from p2pgolf.session.game import Batch, Game
from p2pgolf.session.steps import AnyStep


def next_step(game: Game, number: int, head: bytes, ready_step: type[AnyStep]) -> AnyStep | None:
    """None when the game is over. A deck takes the number of the step that begins it."""
    match = game.match
    if match.over:
        return None if game.closer is None else steps.CloseStep(game, head, game.closer)
    if not game.started:
        return steps.SignStep(game, head)
    if game.making:
        return _making(game, head, game.making)
    if match.hole is None:
        if not any(map(game.can_open, game.batches_of_hole())):
            cards = full_deck(match.rules)
            return _making(game, head, game.begin(number, head, "hole", cards, range(len(cards))))
        if game.awaits_ready:
            return ready_step(game, head)
        match.deal()

    match game.hole.need:
        case Choose(seats):
            return steps.MoveStep(game, head, seats)
        case Restock(cards):
            first = game.hole.packs[-1].positions.stop
            positions = range(first, first + len(cards))
            return _making(game, head, game.begin(number, head, "restock", cards, positions))
        case Peek(seat, position):
            drawer = game.peer_of(seat)
            return _reshuffle(game, number, head, [position]) or steps.OpenStep(
                game, head, [position], drawer
            )
        case Open(wanted):
            return _reshuffle(game, number, head, wanted) or steps.OpenStep(game, head, wanted)
        case Reveal(wanted):
            return _reshuffle(game, number, head, wanted) or steps.RevealStep(game, head, wanted)


def _making(game: Game, head: bytes, batch: Batch) -> AnyStep:
    deck = batch.deck
    if not deck.commitments:
        return steps.CommitStep(game, head, batch)
    if len(deck.shuffled) < len(deck.peers):
        return steps.ShuffleStep(game, head, batch)
    return steps.ProveStep(game, head, batch)


def _reshuffle(game: Game, number: int, head: bytes, wanted: Sequence[int]) -> AnyStep | None:
    """If a withdrawn peer helped to lock these cards, shuffles the unopened ones anew.

    Positions that are wanted together always lie in one pack.
    """
    if not wanted or game.can_open(game.batch_at(wanted[0])):
        return None
    pack = game.hole.pack_of(wanted[0])
    positions = [position for position in pack.positions if position not in game.hole.faces]
    return _making(game, head, game.begin(number, head, "withdrawal", pack.unopened, positions))
