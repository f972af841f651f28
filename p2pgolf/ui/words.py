"""The game in sentences: one for each event, and the answers to `look` and `scores`."""

from collections.abc import Callable, Iterable

from p2pgolf.node.commands import COMMANDS, BadCommand, seat_named
from p2pgolf.node.events import Abandoned, CaughtUp, Hinted, Notice, Rejected, Seated, TableInfo
from p2pgolf.reports.phrases import counted, listed, sentence, spoken
from p2pgolf.rules import events as game
from p2pgolf.rules.cards import Card
from p2pgolf.rules.house import PRINTED, rule_names
from p2pgolf.rules.limits import TURN_LIMIT
from p2pgolf.rules.moves import VERBS, Discard, Draw, Flip
from p2pgolf.rules.scoring import COLUMNS, OUT_PENALTY, Grid, grid_points, is_pair
from p2pgolf.rules.view import View
from p2pgolf.session import events as protocol
from p2pgolf.session.events import Update
from p2pgolf.ui.howto import house_rules

NO_CHAT_YET = "Sorry, that was not sent: chat opens when the game starts."
_SHUFFLES = {
    "hole": "The deck is shuffled",
    "restock": "The discards are shuffled",
    "withdrawal": "The unseen cards are shuffled again",
}


def describe_table(table: TableInfo) -> str:
    """Everything that someone agrees to by sitting down."""
    places = f" of {table.seats}" if table.seats else ""
    facts = [counted(table.holes, "hole")]
    if table.players:
        facts.append(f"{len(table.players)}{places} seated ({listed(table.players)})")
    if table.rules:
        facts.append(f"house rules {listed(rule_names(table.rules))}")
    if table.locked:
        facts.append("needs a password")
    if table.started:
        facts.append("already started")
    return f"{table.name}: {', '.join(facts)}"


def address_of(table: TableInfo) -> str:
    """What to give `join`."""
    host = table.addresses[0] if table.addresses else "localhost"
    return f"[{host}]:{table.port}" if ":" in host else f"{host}:{table.port}"


class Narrator:
    """Hears every update, and so knows who is who and how the table stands."""

    def __init__(self, card: Callable[[Card], str] = spoken) -> None:
        self.card = card
        self.players: tuple[str, ...] = ()
        self.seat: int | None = None
        self.rules = PRINTED
        self.view: View | None = None
        self.over = False

    def hear(self, update: Update) -> list[str]:
        """The sentences that tell of this event; none, if it needs no telling."""
        event, rules_told = update.event, self.rules
        if isinstance(event, Seated | protocol.Started):
            self.players, self.seat, self.view, self.over = event.players, event.seat, None, False
        if isinstance(event, TableInfo | protocol.Started):
            self.rules = event.rules
        self.view = update.view or self.view
        self.over |= isinstance(event, protocol.Ended | protocol.Cheated | Abandoned)
        match event:
            case TableInfo():
                return [f"Table {describe_table(event)}.", *house_rules(event.rules)]
            case protocol.Started(code=code, holes=holes):
                begins = f"{listed(self.players)} play {counted(holes, 'hole')}."
                return [begins, *house_rules(self.rules - rules_told), f"The table code is {code}."]
            case game.Scored():
                return self._scored(event)
            case protocol.Ended():
                return [self._won(event), *_kept(event.record)]
            case Abandoned(record):
                return ["You abandoned the game. Its scored holes are kept.", *_kept(record)]
            case protocol.Cheated(seat, reason, _, record):
                caught = f"{self.player(seat)} cheated: their program {reason}. Nobody wins."
                return [caught, *_kept(record)]
        line = self._of_cards(event) or self._of_people(event) or self._of_this_copy(event)
        return [line] if line else []

    def name(self, seat: int) -> str:
        return "You" if seat == self.seat else self.player(seat)

    def player(self, seat: int) -> str:
        """A seat can fall silent before the table, which names it, has been signed."""
        return self.players[seat] if seat < len(self.players) else f"Seat {seat}"

    def names(self, seats: Iterable[int]) -> str:
        """The seats as they are named in the middle of a sentence."""
        return listed("you" if seat == self.seat else self.player(seat) for seat in seats)

    def now(self) -> str:
        """What we can do, or else whom the table is waiting for."""
        view = self.view
        if self.over:
            return "The game is over."
        if view is None:
            return "The game has not started."
        if view.legal:
            return self._choices(view)
        if view.turn is not None and view.turn != self.seat:
            return f"It is {self.players[view.turn]}'s turn."
        if view.hole == len(view.scorecard):
            return f"Hole {view.hole + 1} is next."
        return "Waiting for the cards to be turned up."

    def commands(self, typed: str) -> list[str]:
        """What `typed` might grow into. No move is offered unless it is legal now."""
        moves = [str(move) for move in self.view.legal] if self.view else []
        if " " in typed:
            verbs = ("look", "kick", "drop")
            return moves + [f"{verb} {name}" for verb in verbs for name in self.players]
        not_due = set(VERBS.values()) - {move.split()[0] for move in moves}
        return [word + " " * bool(more) for word, more, _ in COMMANDS if word not in not_due]

    def look(self, name: str = "") -> list[str]:
        """A grid by column (ours, or every one for a watcher), the piles and whose turn it is."""
        view = self.view
        if view is None or not view.hole:
            return [self.now()]
        try:
            seats = self._called(name, view)
        except BadCommand as error:
            return [sentence(str(error))]
        return [*(line for seat in seats for line in self.grid(seat)), self.piles(), self.now()]

    def grid(self, seat: int) -> list[str]:
        assert self.view is not None
        cards = self.view.grids[seat]
        if cards is None:
            return [f"{self.name(seat)} left the game."]
        owner = "Your" if seat == self.seat else f"{self.players[seat]}'s"
        points = counted(grid_points(cards, self.rules), "point")
        columns = (self._column(cards, *slots) for slots in COLUMNS)
        return [f"{owner} grid shows {points}, with {cards.count(None)} face down.", *columns]

    def piles(self) -> str:
        view = self.view
        assert view is not None
        top = (
            f"The discard is {self.card(view.discard)}" if view.discard else "No card is discarded"
        )
        piles = f"{top}, and the stock has {counted(view.stock, 'card')}."
        if view.held:
            return f"{piles} You hold {self.card(view.held)}."
        if view.holding and view.turn is not None:
            return f"{piles} {self.name(view.turn)} holds a drawn card."
        return piles

    def scores(self) -> list[str]:
        """The scorecard, with the leader first."""
        view = self.view
        if view is None or not view.scorecard:
            return ["No hole has been scored yet."]
        lines = [f"Scores after {len(view.scorecard)} of {counted(view.holes, 'hole')}:"]
        for total, seat in _ranked(view.totals):
            holes = ", ".join(str(row[seat]) for row in view.scorecard)
            lines.append(f"{self.name(seat)}: {total} in all, from {holes}.")
        gone = (seat for seat, total in enumerate(view.totals) if total is None)
        return [*lines, *(f"{self.name(seat)} left the game." for seat in gone)]

    def _of_cards(self, event: game.Event) -> str | None:
        card = self.card
        match event:
            case game.Dealt(hole, dealer, discard):
                return f"Hole {hole}: {self.names([dealer])} dealt; the discard is {card(discard)}."
            case game.Flipped(seat, slots, cards):
                shown = (f"{card(c)} in slot {slot}" for slot, c in zip(slots, cards, strict=True))
                return f"{self.name(seat)} turned up {listed(shown)}."
            case game.Restocked(size):
                return f"The stock ran out, and now has {counted(size, 'card')} again."
            case game.Drew(seat, drawn):
                return f"{self.name(seat)} drew {card(drawn) if drawn else 'a card'}."
            case game.Took(seat, slot, new, out) | game.Placed(seat, slot, new, out):
                verb, to = ("took", "into") if isinstance(event, game.Took) else ("placed", "in")
                put = f"{verb} {card(new)} {to} slot {slot}"
                return f"{self.name(seat)} {put}, replacing {card(out)}."
            case game.Discarded(seat, thrown):
                return f"{self.name(seat)} discarded {card(thrown)}."
            case game.WentOut(seat):
                last = self.view is not None and self.view.turn is not None
                return f"{self.name(seat)} went out{'; the others have one last turn' * last}."
            case protocol.Shuffling(purpose=purpose, done=True):
                return f"{_SHUFFLES[purpose]}, and every proof has passed."
            case protocol.HoleChecked(hole, _, 0):
                return f"Hole {hole} is checked: the seeds give the very deal that was played."
            case protocol.HoleChecked(hole):
                return f"Hole {hole} is checked; a shuffle by someone who left rests on its proof."
        return None

    def _of_people(self, event: game.Event) -> str | None:
        match event:
            case Seated(players):
                return f"At the table: {listed(players)}."
            case protocol.Said(seat, text):
                return f"{self.name(seat)} said: {text}"
            case game.Withdrew(seat, "resigned"):
                return f"{self.name(seat)} resigned."
            case game.Withdrew(seat):
                return f"The table dropped {self.names([seat])} for not answering."
            case protocol.FinishAsked(seat, missing):
                in_play = self.view and self.view.hole > len(self.view.scorecard)
                agreed = "all agree, so this hole is the last" if in_play else "all agree"
                needs = f"that needs {self.names(missing)} too" if missing else agreed
                return f"{self.name(seat)} asked to finish early; {needs}."
            case protocol.Unreachable(()):
                return "Everyone can be reached again."
            case protocol.Unreachable(seats):
                return f"{self.names(seats)} cannot be reached; still trying."
            case protocol.Overdue(seats, droppable) if seats:
                advice = (
                    f"type drop {self.player(seats[0])} to vote to play on without them"
                    if droppable and self.seat is not None
                    else "wait, type quit and come back later, or type abandon to give the game up"
                    if self.seat is not None
                    else "wait, or type quit"
                )
                return f"The table has waited too long for {self.names(seats)}: {advice}."
            case protocol.Warned(by):
                return (
                    f"Everyone is waiting for you, and {self.name(by)} can soon vote to drop you."
                )
            case protocol.Voted(by, against, votes, needed):
                tally = f"{votes} of the {counted(needed, 'vote')} needed"
                return f"{self.name(by)} voted to drop {self.names([against])}: {tally}."
        return None

    def _of_this_copy(self, event: game.Event) -> str | None:
        match event:
            case protocol.Paused(reason):
                return sentence(f"The game is paused: {reason}")
            case Hinted(move, reason):
                return sentence(f"Hint: {move}; {reason}")
            case Rejected(message) | Notice(message):
                return sentence(message)
            case CaughtUp():
                return "That is the game so far."
        return None

    def _scored(self, scored: game.Scored) -> list[str]:
        limit = f", as everyone has had {TURN_LIMIT} turns" if scored.out is None else ""
        lines = [f"Hole {scored.hole} is over{limit}."]
        for total, seat in _ranked(scored.totals):
            score, grid = scored.scores[seat], scored.grids[seat] or ()
            fined = score != grid_points(grid, self.rules)
            penalty = f", with {OUT_PENALTY} for going out when beaten" if fined else ""
            lines.append(f"{self.name(seat)} scored {score}{penalty}, for a total of {total}.")
        return lines

    def _won(self, ended: protocol.Ended) -> str:
        if not ended.winners:
            return "The game is over: nobody is left to win it."
        if sum(total is not None for total in ended.totals) == 1:
            return f"The game is over: {self.names(ended.winners)} won, as the last one left."
        total = counted(ended.totals[ended.winners[0]] or 0, "point")
        won = "won" if len(ended.winners) == 1 else "shared the win"
        return f"The game is over: {self.names(ended.winners)} {won} with {total}."

    def _choices(self, view: View) -> str:
        if isinstance(view.legal[0], Flip):
            return "Turn up two cards: type flip and two slots, like flip 1 4."
        if Draw() in view.legal:
            choices = "Your turn: type draw, or take and a slot."
        elif any(isinstance(move, Discard) and move.slot for move in view.legal):
            choices = "Type place and a slot, or discard, or discard and a slot to turn up."
        else:
            choices = "Type place and a slot, or discard."
        for move in view.legal:
            if view.goes_out(move):
                ends = "end the hole" if view.ends_hole(move) else "take you out"
                return f"{choices} Slot {view.grid.index(None) + 1} would {ends}."
        return choices

    def _column(self, grid: Grid, *slots: int) -> str:
        cards = [grid[slot - 1] for slot in slots]
        top, bottom = (self.card(card) if card else "face down" for card in cards)
        pair = ": a pair" if is_pair(*cards) else ""
        return f"Slot {slots[0]} is {top}, over slot {slots[1]}, {bottom}{pair}."

    def _called(self, name: str, view: View) -> Iterable[int]:
        if name:
            return [seat_named(name, self.players)]
        return view.playing if self.seat is None else [self.seat]


def _ranked(totals: Iterable[int | None]) -> list[tuple[int, int]]:
    return sorted((total, seat) for seat, total in enumerate(totals) if total is not None)


def _kept(record: str) -> list[str]:
    return [f"The record is in {record}"] if record else []
