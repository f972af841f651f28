"""The two lines under the table: what is worth knowing, and what can be done now."""

from collections.abc import Collection
from typing import NamedTuple

from p2pgolf.reports.phrases import counted, listed
from p2pgolf.rules.cards import ACE, KING, QUEEN, TWO, Card
from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take
from p2pgolf.rules.scoring import (
    SLOTS,
    bonus_points,
    card_points,
    column_points,
    columns_of,
    grid_points,
    is_pair,
)
from p2pgolf.rules.view import View
from p2pgolf.session.events import Cheated, Ended
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import fit_name
from p2pgolf.ui.screen.cards import short
from p2pgolf.ui.screen.game import Game, Line
from p2pgolf.ui.screen.page import Button

_NAMES_WIDTH = 44


class Offer(NamedTuple):
    state: str
    buttons: tuple[Button, ...] = ()


def last_slot(game: Game) -> int | None:
    """The slot on which the move that is due would take us out."""
    view = game.view
    if view and any(map(view.goes_out, game.legal)):
        return view.grid.index(None) + 1
    return None


def offer(game: Game, picked: Collection[object], aimed: Move | None) -> Offer:
    """`picked` is what has been chosen so far, and `aimed` the move that Enter would make."""
    view = game.view
    if game.ending and game.moved_on:
        return Offer("Waiting for the next game…", (Button("Esc", "leave", "escape"),))
    if game.ending:
        meaning = "play in the next game" if game.seat is None else "play again"
        again = [Button("Space", meaning, " ")] * isinstance(game.ending, Ended)
        return Offer("Game over", (*again, Button("Esc", "leave", "escape")))
    if view is None:
        return _before_the_game(game)
    if game.legal:
        return _move(game, view, picked, aimed)
    if game.may_move_on:
        return Offer(f"Hole {view.hole} is over", (Button("Space", "next hole", " "),))
    if game.seat is not None and not game.playing:
        return Offer("You are out of this game", (Button("Esc", "leave", "escape"),))
    if game.to_drop is not None:
        drop = Button("!", f"vote to drop {_names(game, [game.to_drop])}", "!")
        return Offer("Held up", (drop,))
    others = [seat for seat in game.awaited if seat != game.seat]
    if view.turn is not None and others == [view.turn] and view.turn not in game.unreachable:
        return Offer(f"{game.players[view.turn]} is playing…")
    if game.shuffle and not game.shuffle.done:
        return Offer("Shuffling…")
    return Offer(
        f"Waiting for {_names(game, others).removesuffix('…')}…" if others else "One moment…"
    )


def _before_the_game(game: Game) -> Offer:
    if game.code or not game.players:
        return Offer("Shuffling…" if game.code else "One moment…")
    if game.seat != 0:
        return Offer(f"Waiting for {game.players[0]} to start…")
    bot = Button("+", "add a bot", "+")
    if len(game.players) == 1:
        return Offer("Waiting for players…", (bot,))
    seats = "2" if len(game.players) == 2 else f"2-{len(game.players)}"
    return Offer("Ready?", (Button("Space", "start", " "), bot, Button(seats, "remove")))


def _move(game: Game, view: View, picked: Collection[object], aimed: Move | None) -> Offer:
    back = Button("Esc", "back", "escape")
    if aimed:
        ends = " and end the hole" * view.ends_hole(aimed)
        return Offer("Your turn", (Button("Enter", _describe(aimed, view) + ends, "enter"), back))
    if isinstance(view.legal[0], Flip):
        which = "one more card" if game.flipping else "any two of your cards"
        return Offer("To begin", (Button("1-6", f"turn up {which}"),))
    if Draw() in view.legal:
        top = short(view.discard) if view.discard else "the discard"
        if "discard" in picked:
            return Offer(f"Take {top}", (Button("1-6", "into which slot?"), back))
        draw = Button("Space", "draw from the stock", " ")
        return Offer("Your turn", (draw, Button("t", f"take {top} from the discards", "t")))
    held = short(view.held) if view.held else "a card"
    if "discard" in picked:
        buttons = (Button("1-6", "and turn up a card"), Button("Enter", "or not", "enter"), back)
        return Offer(f"Discard {held}", buttons)
    return Offer(f"You drew {held}", (Button("1-6", "place it"), Button("x", "discard it", "x")))


def _describe(move: Move, view: View) -> str:
    match move:
        case Take(slot) if view.discard:
            return f"take {short(view.discard)} into slot {slot}"
        case Place(slot) if view.held:
            return f"place {short(view.held)} in slot {slot}"
        case Discard(slot) if view.held:
            return f"discard {short(view.held)}" + (f", turn up slot {slot}" if slot else "")
        case Draw():
            return "draw from the stock"
    return str(move)


def message(game: Game, first_game: bool) -> Line | None:
    """The most pressing thing to say."""
    view = game.view
    if game.note or view is None:
        return game.note
    if game.ending:
        return _verdict(game, game.ending)
    if game.withdrew:
        return Line(game.result, style.ALERT)
    if trouble := _trouble(game):
        return Line(trouble, style.ALERT)
    if slot := last_slot(game):
        outcome = "ends the hole" if any(map(view.ends_hole, game.legal)) else "takes you out"
        return Line(f"Slot {slot} is your last face-down card: playing it {outcome}.", style.ALERT)
    if game.scored:
        return Line(_sum(view))
    if view.out is not None and game.legal:
        return Line(f"{game.players[view.out]} has gone out: this is your last turn.", style.ALERT)
    return Line(_tip(game, view), style.TIP) if first_game and game.playing else None


def _verdict(game: Game, ending: Ended | Cheated) -> Line:
    if isinstance(ending, Cheated):
        return Line("The proof is in the record; p2pgolf verify shows it to anyone.", style.ALERT)
    return Line(game.result, f"{style.GOOD} {style.STRONG}")


def _trouble(game: Game) -> str:
    late = game.overdue.seats
    if game.warning:
        return game.warning
    if game.to_drop is not None:
        return f"You have waited too long for {_names(game, late)}."
    if game.paused:
        return "Paused: too few can be reached. Wait, quit and resume later, or type abandon."
    if late:
        return f"Still waiting for {_names(game, late)}. You can quit and resume later, or abandon."
    if game.unreachable:
        return f"Cannot reach {_names(game, game.unreachable)}; still trying."
    return ""


def _names(game: Game, seats: Collection[int]) -> str:
    return listed(fit_name(game.players[seat], _NAMES_WIDTH // len(seats)) for seat in seats)


def _sum(view: View) -> str:
    """How our score for the hole comes about."""
    score = None if view.seat is None else view.scorecard[-1][view.seat]
    if score is None:
        return ""
    parts = [
        f"{short(top)} {short(bottom)} {'pair' if is_pair(top, bottom) else '='} "
        f"{column_points(top, bottom, view.rules)}"
        for top, bottom in columns_of(view.grid)
        if top and bottom
    ]
    if bonus := bonus_points(view.grid, view.rules):
        parts.append(f"four of a kind {bonus}")
    if penalty := score - grid_points(view.grid, view.rules):
        parts.append(f"out but beaten +{penalty}")
    return f"You scored {score}, by column:  {',  '.join(parts)}"


def _tip(game: Game, view: View) -> str:
    """One line for each step of a first game."""
    if not view.hole:
        return ""
    if view.turn is None:
        return "The lowest score wins. Nobody knows your face-down cards, not even you."
    card = view.held or view.discard
    if not game.legal or card is None:
        ends = "Last turns begin" if Rule.FINAL_TURN in view.rules else "The hole ends"
        return f"{ends} when someone has all six cards face up."
    for slot in SLOTS:
        above_or_below = view.grid[(slot + 2) % len(SLOTS)]
        if is_pair(card, above_or_below) and not is_pair(card, view.grid[slot - 1]):
            points = column_points(card, above_or_below, view.rules)
            return f"{short(card)} in slot {slot} would make a pair: that column scores {points}."
    if view.held:
        worth = counted(card_points(card, view.rules), "point")
        return f"{short(card)} is {worth}. Keep low cards; a face-down card averages about 5."
    king, ace, two, queen = (
        card_points(Card(rank, 0), view.rules) for rank in (KING, ACE, TWO, QUEEN)
    )
    return (
        f"King {king}, ace {ace}, two {two}, jack and queen {queen}. A pair in a column scores 0."
    )
