"""What `review` says of a game: to people, and to programs."""

from collections.abc import Iterator, Sequence

from p2pgolf.audit.review import MARKS, Comparison, PlayerReview, Review, ReviewedMove
from p2pgolf.bots.grader import Chance, Luck
from p2pgolf.bots.reasons import going_out_behind
from p2pgolf.reports.phrases import counted, listed, sentence, spoken
from p2pgolf.reports.report import Report
from p2pgolf.reports.seating import holes_in_words, label
from p2pgolf.reports.verdict import penalties_in_words, penalty_facts, played_on_without, result
from p2pgolf.rules.limits import GRID_COLUMNS
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take

JUDGE = (
    "The judge is a bot, and can be wrong. It grades each move only on what its player could see "
    "then, in points of margin: the others' mean score, less the player's own."
)
SEVERITIES = ("sound", "doubtful", "bad", "very bad")
MOVES_SHOWN = 3  # For each player.
_RAREST = 1000  # Games. The normal curve cannot be trusted further out.
_CHANCES: dict[Chance, str] = {
    "dealt": "played first, with {} as the discard",
    "flipped": "turned up {}",
    "drawn": "drew {}",
    "replaced": "threw out {} unseen",
    "revealed": "had {} face down at the end",
}


def name_of(graded: PlayerReview) -> str:
    return label(graded.player.name, graded.player.role)


def usual_subject(review: Review, seat: int | None = None) -> PlayerReview:
    """Whose game to tell: the one in our seat if that is known, or else a person who lost."""

    def interest(graded: PlayerReview) -> tuple[bool, ...]:
        it = graded.player
        won = it.seat in review.verdict.winners
        return it.seat == seat, bool(it.holes or it.holes_left), not it.bot, it.has_result, not won

    return max(review.players, key=interest)


def opening(review: Review, subject: PlayerReview) -> list[str]:
    """The result, and how much of it was luck, leaving in mid-hole, and play."""
    name, compared = name_of(subject), review.compare(subject)
    if compared is None:
        return [sentence(result(review.verdict)), f"{name} played no hole to its score."]
    rival = name_of(compared.rival)
    return [
        _result(review, subject, compared),
        _luck(name, rival, compared),
        *_leaving(name, rival, compared),
        _play(name, rival, compared),
    ]


def _result(review: Review, subject: PlayerReview, compared: Comparison) -> str:
    verdict, pair = review.verdict, (subject, compared.rival)
    name, rival = map(name_of, pair)
    own, theirs = (verdict.totals[it.player.seat] if it.player.has_result else None for it in pair)
    lead = _lead(name, rival, compared.margin)
    shared = f"over {holes_in_words(compared.holes)}, which both played, {lead}"
    if any(graded.player.role == "stand-in" for graded in pair):
        return f"{result(verdict)}; {shared}."
    if own is None or theirs is None:
        return f"{name if own is None else rival} did not finish the game; {shared}."
    gap = f"by {counted(abs(own - theirs), 'point')}, {own} to {theirs}"
    if verdict.status != "complete":
        stopped = "was stopped for cheating" if verdict.status == "cheat" else "is unfinished"
        words = f"The game {stopped}, and {_lead(name, rival, theirs - own)}"
    elif own == theirs:
        words = f"{name} tied with {rival} on {own}"
    else:
        words = f"{name} {'beat' if own < theirs else 'lost to'} {rival} {gap}"
    return f"{words}." if len(compared.holes) == len(verdict.scorecard) else f"{words}; {shared}."


def _lead(name: str, rival: str, margin: int) -> str:
    if not margin:
        return f"{name} was level with {rival}"
    side = "ahead of" if margin > 0 else "behind"
    return f"{name} was {counted(abs(margin), 'point')} {side} {rival}"


def _luck(name: str, rival: str, compared: Comparison) -> str:
    if not (points := round(compared.luck)):
        return "Luck was even between them."
    once_in = round(1 / max(compared.chance, 1 / _RAREST))
    how_often = f"{'about' if once_in < _RAREST else 'fewer than'} 1 game in {once_in:,}"
    return (
        f"Luck was worth {counted(abs(points), 'point')} to {name if points > 0 else rival}: "
        f"{name}'s cards are that much {'better' if points > 0 else 'worse'} than {rival}'s in "
        f"{how_often}."
    )


def _leaving(name: str, rival: str, compared: Comparison) -> Iterator[str]:
    costs = [
        f"{player} {counted(penalty, 'point')}"
        for player, penalty in zip((name, rival), compared.penalties, strict=True)
        if penalty
    ]
    if costs:
        worth = _worth(round(compared.stand_ins), name, rival)
        yield f"Going in mid-hole cost {listed(costs)}, and what a stand-in then did was {worth}."


def _worth(points: int, name: str, rival: str) -> str:
    if not points:
        return "even"
    return f"worth {counted(abs(points), 'point')} to {name if points > 0 else rival}"


def _play(name: str, rival: str, compared: Comparison) -> str:
    own, theirs = map(round, compared.costs)
    points = theirs - own
    costs = f"{name} gave away {own}, and {rival} {theirs}"
    words = f"Play was {_worth(points, name, rival)}: {costs}"
    leaving = compared.penalties[1] - compared.penalties[0] + round(compared.stand_ins)
    if rest := compared.margin - round(compared.luck) - leaving - points:
        words += (
            f"; the judge cannot explain the other {abs(rest)}, to {name if rest > 0 else rival}"
        )
    return f"{words}."


def figures(graded: PlayerReview) -> str:
    """One player's luck and cost, as a sentence."""
    holes = holes_in_words([it.hole for it in graded.holes])
    luck = f"{abs(graded.luck):.1f} points of {'bad' if graded.luck < 0 else 'good'} luck"
    moves = f"{counted(len(graded.moves), 'move')} that gave away {graded.cost:.1f}"
    return f"In {holes}, {name_of(graded)} had {luck}, and made {moves}."


def move_title(move: ReviewedMove) -> str:
    """When a move was made, and what it cost."""
    view = move.view
    when = "the opening" if view.turn is None else f"turn {view.turns[move.seat] + 1}"
    return f"Hole {move.hole}, {when}: {SEVERITIES[move.severity]}, costing {move.cost:.1f}"


def move_advice(move: ReviewedMove) -> str:
    """What was played, the better move, and why that is better."""
    name, view = label(move.player.name, move.player.role), move.view
    card = view.held or view.discard
    assert card is not None
    offered = f"Holding {spoken(card)}" if view.held else f"With {spoken(card)} on the pile"
    chose = f"{offered}, {name} chose to {_in_words(move.move)}"
    if not view.goes_out(move.best) and (too_soon := going_out_behind(view, move.move)):
        chose += f", and so {too_soon}"
    return f"{chose}. It was better to {_in_words(move.best)}: {move.reason}."


def _in_words(move: Move) -> str:
    match move:
        case Flip(slots):
            return f"turn up slots {listed(slots)}"
        case Draw():
            return "draw"
        case Take(slot):
            return f"take it into slot {slot}"
        case Place(slot):
            return f"place it in slot {slot}"
        case Discard(slot):
            return f"discard it and turn up slot {slot}" if slot else "discard it"


def grid_in_words(move: ReviewedMove) -> str:
    grid = enumerate(move.view.grid, 1)
    shown = [f"{spoken(card)} in slot {slot}" for slot, card in grid if card]
    return f"The grid showed {listed(shown or ['no card'])}."


def luck_in_words(graded: PlayerReview, luck: Luck) -> str:
    did = _CHANCES[luck.kind].format(listed(map(spoken, luck.cards)))
    effect = f"{abs(luck.points):.1f} {'better' if luck.points > 0 else 'worse'} than expected"
    return f"{name_of(graded)} {did}, which was {effect}."


def sentences(
    review: Review, subject: PlayerReview | None = None, alone: bool = False
) -> list[str]:
    """The whole review in plain sentences. `alone` leaves out the other players' moves."""
    subject = subject or usual_subject(review)
    lines = [*opening(review, subject), *_incidents(review), JUDGE]
    for graded in shown_players(review, subject, alone):
        lines.append(figures(graded))
        for move in graded.costliest(MOVES_SHOWN):
            lines += [sentence(move_title(move)), grid_in_words(move), move_advice(move)]
        lines += _no_mistakes(graded)
    return lines


def _incidents(review: Review) -> list[str]:
    return [*penalties_in_words(review.verdict), *played_on_without(review.verdict)]


def shown_players(review: Review, subject: PlayerReview, alone: bool) -> list[PlayerReview]:
    """Those with any move to show, the subject first. A person may have held two seats in turn."""
    same = [subject] if subject.player.bot else review.named(subject.player.name)
    others = [] if alone else [it for it in review.players if it not in same]
    return [it for it in (*same, *others) if it.moves]


def _no_mistakes(graded: PlayerReview) -> Iterator[str]:
    if not graded.costliest(1):
        yield f"No move cost as much as {counted(MARKS[0], 'point')}."


def tell(report: Report, review: Review, subject: PlayerReview, alone: bool) -> None:
    if report.plain:
        first, *rest = sentences(review, subject, alone)
        report.heading(first)
        report.say(*rest)
        return
    first, *rest = opening(review, subject)
    report.heading(first)
    report.say(*rest, *_incidents(review), "", JUDGE)
    for graded in shown_players(review, subject, alone):
        report.heading(figures(graded))
        for move in graded.costliest(MOVES_SHOWN):
            report.say("", move_title(move))
            cards = [f"{slot}: {card or '?'}" for slot, card in enumerate(move.view.grid, 1)]
            report.table([("", *cards[:GRID_COLUMNS]), ("", *cards[GRID_COLUMNS:])])
            report.say(move_advice(move))
        report.say(*_no_mistakes(graded))


def facts(review: Review, only: Sequence[PlayerReview] = ()) -> dict[str, object]:
    """`seats` has one entry a seat, for whoever has its result. `others` also held a seat."""
    players, holes = only or review.players, range(1, len(review.verdict.scorecard) + 1)

    def entry(graded: PlayerReview) -> dict[str, object]:
        it = graded.player
        return {
            "seat": it.seat,
            "name": it.name,
            "role": it.role,
            "cost": graded.cost,
            "luck": graded.luck,
            "holes": [graded.in_hole(at)._asdict() | {"played": at in it.holes} for at in holes],
        }

    chosen = {graded.player for graded in players}
    return {
        "game": review.verdict.log.game.id.hex(),
        "status": review.verdict.status,
        "seats": [entry(graded) for graded in players if graded.player.has_result],
        "others": [entry(graded) for graded in players if not graded.player.has_result],
        "penalties": penalty_facts(review.verdict),
        "moves": [_move_facts(move) for move in review.moves if move.player in chosen],
    }


def _move_facts(move: ReviewedMove) -> dict[str, object]:
    return {
        "hole": move.hole,
        "seat": move.seat,
        "name": move.player.name,
        "role": move.player.role,
        "move": str(move.move),
        "best": str(move.best),
        "cost": move.cost,
    }
