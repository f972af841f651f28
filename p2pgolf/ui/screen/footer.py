"""Words the two lines under the table: a message, and what can be done now."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from p2pgolf.reports.phrases import counted, listed, sentence
from p2pgolf.rules.hole import gives_last_turns
from p2pgolf.rules.limits import MAX_SEATS
from p2pgolf.rules.moves import Discard, Draw, Move, Place, Take
from p2pgolf.rules.scoring import (
    COLUMNS,
    SLOTS,
    bonuses,
    card_points,
    column_points,
    columns_of,
    is_pair,
)
from p2pgolf.rules.view import Decision, View
from p2pgolf.session.events import Ended
from p2pgolf.ui.howto import GRID_SIZE, SLOT_RANGE, rank_points
from p2pgolf.ui.narrator import leaving_advice, short
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.canvas import Line, fit_name
from p2pgolf.ui.screen.page import Button
from p2pgolf.ui.screen.panes import cheats_verdict, seat_label
from p2pgolf.ui.screen.past import AFTER_A_GAME
from p2pgolf.ui.screen.state import ScreenState
from p2pgolf.ui.state import HOST_SEAT, Situation, TableState

_NAMES_WIDTH = 44
_SHORT_NAME = 12  # columns, for a name that shares its row with buttons
_LEAVE, _BACK = Button("Esc", "leave", "escape"), Button("Esc", "back", "escape")
_SAME_COLUMN = {slot: other for pair in COLUMNS for slot, other in (pair, pair[::-1])}


class ActionBar(NamedTuple):
    """A few words on the situation, and a button for each thing that can be done in it."""

    status: str
    buttons: tuple[Button, ...] = ()


def action_bar(
    screen: ScreenState, picked: Collection[object] = (), aimed: Move | None = None
) -> ActionBar:
    """`picked` is what has been chosen so far, and `aimed` the move that Enter would make."""
    table = screen.table
    match table.situation:
        case Situation.NOT_STARTED:
            return _before_the_game(table)
        case Situation.OUR_MOVE:
            return _our_move(screen, picked, aimed)
        case Situation.MAY_MOVE_ON:
            assert table.view is not None
            move_on = Button("Space", "next hole", " ")
            return ActionBar(f"Hole {table.view.hole} is over", (move_on,))
        case Situation.MAY_DROP:
            assert table.to_drop is not None
            drop = Button("!", f"vote to drop {_names(table, [table.to_drop])}", "!")
            return ActionBar("Held up", (drop,))
        case Situation.MAY_CONTINUE:
            return ActionBar("Stopped", (Button("!", _play_on(table), "!"), _LEAVE))
        case Situation.AWAITING_CONTINUE:
            missing = table.continuing.missing if table.continuing else ()
            whom = _names(table, missing) if missing else "the others"
            return ActionBar(f"Waiting for {whom} to play on…", (_LEAVE,))
        case Situation.LEAVING_NOW:
            return ActionBar("Leaving…")
        case Situation.AWAY if table.leaving:
            return ActionBar("Leaving after this hole", (Button("any key", "stay", " "),))
        case Situation.AWAY:
            return ActionBar("A bot is playing for you", (Button("any key", "come back", " "),))
        case Situation.KNOCKING:
            return ActionBar(_knocking(table))
        case Situation.MAY_KNOCK if table.stand_ins.intersection(table.own_seats):
            return ActionBar("A bot plays your seat", (Button("+", "ask for it back", "+"),))
        case Situation.MAY_KNOCK:
            return ActionBar("You have no seat", (Button("+", "ask to sit down", "+"),))
        case Situation.WAITING:
            return ActionBar(_waiting(table))
        case Situation.WITHDRAWN if table.returning:
            return ActionBar("Asking for your seat back…")
        case Situation.WITHDRAWN if table.stand_ins.intersection(table.own_seats):
            return ActionBar("A bot plays your seat", (_LEAVE,))
        case Situation.WITHDRAWN:
            return ActionBar("You are out of this game", (_LEAVE,))
        case Situation.GAME_OVER:
            meaning = "play in the next game" if table.watching else "play again"
            again = [Button("Space", meaning, " ")]
            again += [Button("+", "terms", "+")] * (not table.watching)
            return ActionBar(
                "Game over", (*again * isinstance(table.ending, Ended), *_reports(table), _LEAVE)
            )
        case Situation.AWAITING_REMATCH:
            return ActionBar("Waiting for the next game…", (*_reports(table), _LEAVE))


def admit_button(table: TableState) -> Button | None:
    """The vote for someone who knocks, which is on offer whatever else can be done."""
    if knock := table.to_admit:
        more = f" +{len(knock.names) - 1}" * (len(knock.names) > 1)
        return Button("+", f"let {fit_name(knock.names[0], _SHORT_NAME)}{more} sit down", "+")
    return None


def whose_turn(table: TableState) -> str:
    """Names whoever is to move at this keyboard."""
    if table.seat is None or not table.shared_keyboard:
        return "Your turn"
    return f"{fit_name(table.players[table.seat], _SHORT_NAME)}'s turn"


def _reports(table: TableState) -> list[Button]:
    return [Button(key, kind.word, key) for key, kind in AFTER_A_GAME.items() if table.record]


def _play_on(table: TableState) -> str:
    if table.follows:
        return f"follow {fit_name(table.follows, _SHORT_NAME)}'s game"
    if table.caught:
        return f"play on without {_names(table, [cheat.seat for cheat in table.caught])}"
    return "play on without them"


def _knocking(table: TableState) -> str:
    knock = table.our_knock
    if table.in_last_hole:
        return "Last hole: you can play the next game…"
    if knock and knock.needs_vote and knock.names not in table.admitted:
        return "Watching until the players let you in…"
    return "You play from the next hole…"


def _before_the_game(table: TableState) -> ActionBar:
    if table.started or not table.players:
        return ActionBar("Shuffling…" if table.started else "One moment…")
    if not table.hosting:
        return ActionBar(f"Waiting for {table.players[HOST_SEAT]} to start…")
    bot = Button("+", "add a bot", "+")
    if len(table.players) == 1:
        return ActionBar("Waiting for players…", (bot,))
    guests = "2" if len(table.players) == 2 else f"2-{len(table.players)}"
    if_room = [bot] * (len(table.players) < MAX_SEATS)
    return ActionBar("Ready?", (Button("Space", "start", " "), *if_room, Button(guests, "remove")))


def _our_move(screen: ScreenState, picked: Collection[object], aimed: Move | None) -> ActionBar:
    view, decision = screen.table.view, screen.table.decision
    assert view is not None and decision is not None
    turn, shared = whose_turn(screen.table), screen.table.shared_keyboard
    who = turn.removesuffix("'s turn") if shared else "You"
    if aimed:
        meaning = _describe(aimed, view) + " and end the hole" * view.ends_hole(aimed)
        return ActionBar(turn, (Button("Enter", meaning, "enter"), _BACK))
    top = short(view.discard) if view.discard else "the discard"
    held = short(view.held) if view.held else "a card"
    match decision:
        case Decision.FLIP:
            which = "one more card" if screen.flipping else "any two of your cards"
            flip = Button(SLOT_RANGE, f"turn up {which}")
            return ActionBar(turn if shared else "To begin", (flip,))
        case Decision.DRAW_OR_TAKE if "discard" in picked:
            status = f"{who} takes {top}" if shared else f"Take {top}"
            return ActionBar(status, (Button(SLOT_RANGE, "into which slot?"), _BACK))
        case Decision.DRAW_OR_TAKE:
            draw = Button("Space", "draw" if shared else "draw from the stock", " ", "draw")
            take = Button("t", f"take {top} from the discards", "t", f"take {top}")
            return ActionBar(turn, (draw, take))
        case Decision.PLACE_OR_DISCARD if "discard" in picked:
            flip = Button(SLOT_RANGE, "and turn up a card")
            return ActionBar(f"Discard {held}", (flip, Button("Enter", "or not", "enter"), _BACK))
        case Decision.PLACE_OR_DISCARD:
            place = Button(SLOT_RANGE, "place it", brief="place")
            return ActionBar(
                f"{who} drew {held}", (place, Button("x", "discard it", "x", "discard"))
            )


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


def _waiting(table: TableState) -> str:
    turn = table.view.turn if table.view else None
    others = [seat for seat in table.awaited if not table.is_ours(seat)]
    if turn is not None and others == [turn] and turn not in table.unreachable:
        return f"{seat_label(table, turn, _NAMES_WIDTH)} is playing…"
    if table.shuffle and not table.shuffle.done:
        return "Shuffling…"
    return f"Waiting for {_names(table, others).removesuffix('…')}…" if others else "One moment…"


def message(
    screen: ScreenState, first_game: bool, fits: Callable[[str], bool] = lambda text: True
) -> Line | None:
    """The most urgent thing to say, if there is any. `fits` says whether a text has room."""
    table, view = screen.table, screen.table.view
    if screen.note:
        return screen.note
    if view is None:
        return _tally(screen, fits)
    if table.paused and table.follows:
        return Line(table.paused.reason, style.ALERT)
    if table.caught:
        # A small table cuts the verdict short, but a message can always be opened in full.
        return Line(f"{cheats_verdict(table)} p2pgolf verify shows anyone the proof.", style.ALERT)
    if table.situation is Situation.KNOCKING:
        return Line(" ".join(screen.narrator.our_stand_ins()))
    if table.ending:
        text = screen.narrator.outcome() + f" {screen.narrator.tally()}" * table.is_rematch
        if not fits(text) and (tally := _tally(screen, fits)):
            text = tally.text  # The standings show who won.
        return Line(text, f"{style.GOOD} {style.STRONG}")
    if table.outcome and not table.returning:
        return Line(screen.narrator.outcome(), style.ALERT)
    if table.warning:
        return Line(screen.narrator.describe(table.warning)[0], style.ALERT)
    if delay := _delay(table):
        return Line(delay, style.ALERT)
    if table.leaving:
        return Line(leaving_advice(table), style.ALERT)
    if slot := table.last_slot:
        effect = "ends the hole" if table.may_end_hole else "takes you out"
        return Line(f"Slot {slot} is your last face-down card: playing it {effect}.", style.ALERT)
    if view.out is not None and table.legal:
        return Line(f"{table.players[view.out]} has gone out: this is your last turn.", style.ALERT)
    if table.finish_asked and table.may_finish_here:
        asker = _names(table, [table.finish_asked.seat])
        return Line(f"{asker} asks to finish the game here. Type finish to agree.", style.ALERT)
    if screen.seat_news and not table.to_admit:
        return Line(" ".join(screen.seat_news.values()), style.STRONG)
    if table.hole_is_scored:
        return Line(_our_score(table, view))
    if knock := table.to_admit:
        return Line(f"{screen.narrator.describe(knock)[0]} Press + to agree.", style.ALERT)
    if view.hole <= 1 and view.turn is None and table.is_rematch:
        return _tally(screen, fits)
    teaching = first_game and table.playing and not table.all_away
    return Line(_tip(table, view), style.TIP) if teaching else None


def _tally(screen: ScreenState, fits: Callable[[str], bool]) -> Line | None:
    """The fullest wording that fits. Names are shortened before anyone is left out."""
    table = screen.table
    if not table.is_rematch:
        return None
    wordings = [screen.narrator.tally()] + [
        "Wins: " + ", ".join(f"{fit_name(name, width)} {wins}" for name, wins in table.tally.wins)
        for width in range(_SHORT_NAME, 2, -1)
    ]
    return Line(next(filter(fits, wordings), wordings[-1]), style.GOOD)


def _delay(table: TableState) -> str:
    if table.paused and table.can_continue:
        return sentence(f"Paused: {table.paused.reason}")
    if table.to_drop is not None:
        return f"You have waited too long for {_names(table, table.overdue)}."
    if table.paused:
        return "Paused: too few can be reached. Wait, quit and resume later, or type abandon."
    if table.overdue:
        late = _names(table, table.overdue)
        return f"Still waiting for {late}. You can quit and resume later, or abandon."
    if table.unreachable:
        return f"Cannot reach {_names(table, table.unreachable)}; still trying."
    return ""


def _names(table: TableState, seats: Collection[int]) -> str:
    return listed(fit_name(table.players[seat], _NAMES_WIDTH // len(seats)) for seat in seats)


def _our_score(table: TableState, view: View) -> str:
    """How our score for the hole adds up. It is empty for a watcher."""
    scored, seat = table.last_score, table.seat
    if scored is None or seat is None or (breakdown := scored.breakdowns[seat]) is None:
        return ""
    if table.shared_keyboard:
        return listed(f"{table.players[at]} scored {scored.scores[at]}" for at in table.seats) + "."
    parts = [
        f"{short(top)} {short(bottom)} {'pair' if is_pair(top, bottom) else '='} {points}"
        for (top, bottom), points in zip(columns_of(view.grid), breakdown.columns, strict=True)
        if top and bottom
    ]
    # Each bonus is named after the house rule that gives it.
    earned = bonuses(view.grid, view.rules)
    parts += [f"{rule.replace('-', ' ')} {points}" for rule, points in earned.items()]
    if breakdown.penalty:
        parts.append(f"out but beaten +{breakdown.penalty}")
    if breakdown.absence:
        parts.append(f"left to a bot +{breakdown.absence}")
    return f"You scored {breakdown.total}, by column:  {',  '.join(parts)}"


def _tip(table: TableState, view: View) -> str:
    """One line for each step of a first game."""
    if not view.hole:
        return ""
    if view.turn is None:
        return "The lowest score wins. Nobody knows your face-down cards, not even you."
    card = view.held or view.discard
    if not table.legal or card is None:
        ends = "Last turns begin" if gives_last_turns(view.rules) else "The hole ends"
        return f"{ends} when someone has all {GRID_SIZE} cards face up."
    for slot in SLOTS:
        above_or_below = view.grid[_SAME_COLUMN[slot] - 1]
        if is_pair(card, above_or_below) and not is_pair(card, view.grid[slot - 1]):
            points = column_points(card, above_or_below, view.rules)
            return f"{short(card)} in slot {slot} would make a pair: that column scores {points}."
    if view.held:
        worth = counted(card_points(card, view.rules), "point")
        face_down = "A face-down card averages 5; replacing one helps you go out."
        return f"{short(card)} is {worth}. {face_down}"
    king, ace, two, queen = rank_points(view.rules)
    return (
        f"King {king}, ace {ace}, two {two}, jack and queen {queen}. A pair in a column scores 0."
    )
