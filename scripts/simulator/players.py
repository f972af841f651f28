"""Simple players, which end a hole soon or else bring on a restock."""

from p2pgolf.rules.moves import Discard, Draw, Flip, Place, Take


def quick_player(view, rng):
    """Turns a card up every turn, by either route, so a hole lasts four turns."""
    face_down = [slot for slot, card in enumerate(view.grid, 1) if card is None]
    if isinstance(view.legal[0], Flip):
        return rng.choice(view.legal)
    slot = rng.choice(face_down or [1])
    return Place(slot) if view.holding else rng.choice([Draw(), Take(slot)])


def restocking_player(view, rng):
    if isinstance(view.legal[0], Flip) or view.restocked:
        return quick_player(view, rng)
    return Discard() if view.holding else Draw()


def steady_player(view, rng):
    """Turns a card up every turn. The move follows from the view, so timing changes no record."""
    if isinstance(view.legal[0], Flip):
        return view.legal[(4 * view.seat + view.hole) % len(view.legal)]
    slot = next((slot for slot, card in enumerate(view.grid, 1) if card is None), 1)
    if view.holding:
        return Place(slot)
    return Draw() if (view.seat + view.turns[view.seat]) % 2 else Take(slot)


def steady_restocking_player(view, rng):
    """Draws and discards until the stock has been made anew."""
    if isinstance(view.legal[0], Flip) or view.restocked:
        return steady_player(view, rng)
    return Discard() if view.holding else Draw()
