"""The game in sentences: one for each event, and the answers to `look` and `scores`."""

from collections.abc import Callable, Iterable

from p2pgolf.node.commands import BadCommand, seat_named
from p2pgolf.node.events import (
    Abandoned,
    AwayChanged,
    CaughtUp,
    Hinted,
    LeftTable,
    Notice,
    Rejected,
    Seated,
    TableInfo,
)
from p2pgolf.reports.phrases import CHEATED, counted, listed, sentence, spoken
from p2pgolf.rules import events as game
from p2pgolf.rules.cards import Card
from p2pgolf.rules.decisions import Decision, discards_that_flip
from p2pgolf.rules.house import PRINTED, rule_names
from p2pgolf.rules.limits import TURN_LIMIT
from p2pgolf.rules.scoring import (
    COLUMNS,
    GIVEN_UP_PENALTY,
    Breakdown,
    Grid,
    columns_of,
    grid_points,
    is_pair,
)
from p2pgolf.rules.view import View
from p2pgolf.session import events as protocol
from p2pgolf.ui.howto import house_rules
from p2pgolf.ui.state import SeatChange, Situation, TableState

NO_WAY_BACK = "You cannot come back to this game."
NOT_ABANDONABLE = "Only a paused game can be abandoned; resign gives up a seat."
FOR_LEAVING = "for leaving the hand to a bot"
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
    """The table's address and port, as `join` takes them."""
    host = table.addresses[0] if table.addresses else "localhost"
    return f"[{host}]:{table.port}" if ":" in host else f"{host}:{table.port}"


def giving_up_warning(table: TableState, resigning: bool) -> str:
    """What to say before someone resigns or abandons."""
    if resigning and table.others_can_play_on:
        return "You will have no total, and only the others' votes could let you back in."
    return NO_WAY_BACK


def leaving_advice(table: TableState) -> str:
    """What someone needs to know between asking to leave and having left."""
    keep_on = "Keep this computer on until you are told that you have left."
    return f"{keep_on} The others may finish without you." if table.other_people else keep_on


def cost_of_going(table: TableState) -> str:
    """What becomes of the seat of someone who leaves now, or is dropped now."""
    if not table.seats_play_on:
        return "The others play on, and the seat misses this hole."
    if table.hole_in_play:
        return f"A bot takes over at once, and the seat adds {GIVEN_UP_PENALTY} to this hole."
    return "A bot takes over at once, at no cost between holes."


def why_no_total(table: TableState, seat: int) -> str:
    """One word for an empty seat. Before version 3, any way of going could empty one."""
    if seat in table.cheats:
        return CHEATED
    return "resigned" if table.seats_play_on else "left"


def penalties_in_words(parts: Breakdown | None) -> str:
    """What a score includes besides its cards; empty if there is nothing."""
    penalties = []
    if parts and parts.penalty:
        penalties.append(f"{parts.penalty} for going out when beaten")
    if parts and parts.absence:
        penalties.append(f"{parts.absence} {FOR_LEAVING}")
    return " and ".join(penalties)


def after_cheat(table: TableState) -> str:
    """What a proven cheat means for the game."""
    if table.can_continue:
        return "You can play on without them."
    return "Nobody wins, unless the others play on." if table.version > 1 else "Nobody wins."


class Narrator:
    """Words events, and answers questions, about the table that `table` describes."""

    def __init__(self, table: TableState, card: Callable[[Card], str] = spoken) -> None:
        self._table, self._card = table, card
        self._rules_told = PRINTED

    def describe(self, event: game.Event) -> list[str]:
        """The sentences for an event that the table has taken in. Some events need none."""
        match event:
            case TableInfo(rules=rules):
                self._rules_told = rules
                return [f"Table {describe_table(event)}.", *house_rules(rules)]
            case protocol.Started(code=code, players=players, holes=holes, rules=rules):
                untold, self._rules_told = rules - self._rules_told, rules
                begins = f"{listed(players)} play {counted(holes, 'hole')}."
                return [begins, *house_rules(untold), f"The table code is {code}."]
            case game.Scored():
                return self._scored(event)
            case protocol.Ended():
                return [self._result(event), *_record_lines(event.record)]
            case Abandoned(record):
                return [
                    "You abandoned the game. Its scored holes are kept.",
                    *_record_lines(record),
                ]
            case protocol.Cheated(seat, reason, _, record):
                caught = f"{self.player(seat)} cheated: their program {reason}."
                return [f"{caught} {after_cheat(self._table)}", *_record_lines(record)]
            case game.StoodIn() | game.Withdrew() | protocol.SeatsChanged():
                return self._seat_news(event)
        line = self._of_cards(event) or self._of_people(event) or self._of_seats(event)
        line = line or self._of_this_copy(event)
        return [line] if line else []

    def describe_in_full(self, event: game.Event) -> list[str]:
        """Like `describe`, but also reads out a scored hole's grids, for a view that draws none."""
        lines = self.describe(event)
        if isinstance(event, game.Scored):
            lines[1:1] = self._final_grids(event)
        return lines

    def name(self, seat: int) -> str:
        """The seat as it is named at the start of a sentence."""
        return "You" if self._table.is_you(seat) else self.player(seat)

    def owner(self, seat: int) -> str:
        """The seat's possessive, at the start of a sentence."""
        return "Your" if self._table.is_you(seat) else f"{self.player(seat)}'s"

    def player(self, seat: int) -> str:
        """The seat's name, or its number if it is missed before the table has been signed."""
        players = self._table.players
        return players[seat] if seat < len(players) else f"Seat {seat}"

    def names(self, seats: Iterable[int]) -> str:
        """The seats as they are named in the middle of a sentence."""
        return listed("you" if self._table.is_you(seat) else self.player(seat) for seat in seats)

    def remarker(self, name: str) -> str:
        """Names someone who chats with no seat, so that they cannot pass for a player."""
        return f"{name} (watching)" if self._table.started else name

    def now(self) -> str:
        """What we can do, or else what the table is waiting for."""
        table, view = self._table, self._table.view
        match table.situation:
            case Situation.GAME_OVER | Situation.AWAITING_REMATCH:
                return "The game is over."
            case Situation.NOT_STARTED:
                return "The game has not started."
            case Situation.MAY_CONTINUE if table.follows:
                return f"Type continue to follow {table.follows}'s game, or quit."
            case Situation.MAY_CONTINUE:
                return "The game has stopped: type continue to play on, or quit."
            case Situation.AWAITING_CONTINUE:
                return "Waiting for the others to continue."
        assert view is not None
        if table.decision:
            return self._choices(table.decision, view)
        # Our own seat has legal moves that we are not asked for when a bot plays it.
        if view.turn is not None and (view.legal or not table.is_ours(view.turn)):
            return f"It is {self.player(view.turn)}'s turn."
        if view.hole == len(view.scorecard):
            return f"Hole {view.hole + 1} is next."
        return "Waiting for the cards to be turned up."

    def going_out_warning(self) -> str:
        """A sentence to add to a prompt, with a space in front, if one slot would take us out."""
        effect = "end the hole" if self._table.may_end_hole else "take you out"
        return f" Slot {slot} would {effect}." if (slot := self._table.last_slot) else ""

    def look(self, name: str = "") -> list[str]:
        """A grid by column (ours, or every one for a watcher), the piles and whose turn it is.

        "me" gives our grid alone and "discard" the piles alone, unless a player has that name.
        """
        table, view = self._table, self._table.view
        if view is None or not view.hole:
            return [self.now()]
        if name.casefold() not in map(str.casefold, table.players):
            match name.casefold():
                case "me" if table.seat is None:
                    return ["You have no cards here. Type look and a name."]
                case "me" if table.seat is not None:
                    return self.grid(table.seat)
                case "discard":
                    return [self.piles()]
        try:
            seats = self._seats_to_read(name, view)
        except BadCommand as error:
            return [sentence(str(error))]
        return [*(line for seat in seats for line in self.grid(seat)), self.piles(), self.now()]

    def grid(self, seat: int) -> list[str]:
        """The seat's cards, a column to a sentence."""
        view = self._table.view
        assert view is not None
        cards = view.grids[seat]
        if cards is None:
            does = "will play from the next hole" if seat in view.playing else self._why_gone(seat)
            return [f"{self.name(seat)} {does}."]
        owner = self.owner(seat)
        points = counted(grid_points(cards, view.rules), "point")
        columns = (self._column(cards, *slots) for slots in COLUMNS)
        shows = f"{owner} grid shows {points}, with {cards.count(None)} face down."
        return [f"{shows} A bot plays it." if seat in self._table.stand_ins else shows, *columns]

    def piles(self) -> str:
        """The discard, the stock and any drawn card."""
        view = self._table.view
        assert view is not None
        top = (
            f"The discard is {self._card(view.discard)}" if view.discard else "No card is discarded"
        )
        piles = f"{top}, and the stock has {counted(view.stock, 'card')}."
        if view.held:
            shared = self._table.shared_keyboard and view.turn is not None
            holds = f"{self.player(view.turn or 0)} holds" if shared else "You hold"
            return f"{piles} {holds} {self._card(view.held)}."
        if view.holding and view.turn is not None:
            return f"{piles} {self.name(view.turn)} holds a drawn card."
        return piles

    def scores(self) -> list[str]:
        """The scorecard, with the leader first."""
        view = self._table.view
        if view is None or not view.scorecard:
            return ["No hole has been scored yet.", *self.seat_changes()]
        lines = [f"Scores after {len(view.scorecard)} of {counted(view.holes, 'hole')}:"]
        for total, seat in _ranked(view.totals):
            holes = range(1, len(view.scorecard) + 1)
            entries = ", ".join(self._scorecard_entry(view, hole, seat) for hole in holes)
            by_bot = " (a bot is playing)" if seat in self._table.stand_ins else ""
            lines.append(f"{self.name(seat)}{by_bot}: {total} in all, from {entries}.")
        gone = (seat for seat, total in enumerate(view.totals) if total is None)
        lines += (f"{self.name(seat)} {self._why_gone(seat)}." for seat in gone)
        return lines + self.seat_changes()

    def seat_changes(self) -> list[str]:
        """The scorecard's line for each change of seats so far."""
        return [
            f"Hole {change.hole}: {_change_in_words(change, change.now.name, 'this hole')}"
            for change in self._table.seat_changes
        ]

    def change_as_news(self, change: SeatChange) -> str:
        """A change of seats as it happens, in which our own player is "you"."""
        hole, went = f"hole {change.hole}", change.stood_in
        if went and self._table.own_seats == (change.seat,):
            plays = f"A bot plays your seat{_added(went, hole)}."
            return plays if went.reason == "left" else f"{_dropped('you')} {plays}"
        return _change_in_words(change, self.name(change.seat), hole)

    def _seat_news(self, event: game.StoodIn | game.Withdrew | protocol.SeatsChanged) -> list[str]:
        table = self._table
        lines = list(map(self.change_as_news, table.new_changes))
        if isinstance(event, game.Withdrew):
            lines.append(self._withdrew(event))
        if table.card_put_back is not None:
            drawer = self.player(table.card_put_back)
            lines.append(f"{drawer}'s drawn card goes back on the stock; that turn begins again.")
        if isinstance(event, protocol.SeatsChanged) and table.play_restarted:
            lines.append(f"Play goes on with hole {event.hole}.")
        return lines

    def outcome(self) -> str:
        """How the game, or else our part in it, ended. It is empty until then."""
        match self._table.outcome:
            case None:
                return ""
            case game.Withdrew() as withdrew:
                return self._withdrew(withdrew)
            case game.StoodIn():
                return " ".join(self.our_stand_ins())
            case event:
                return self.describe(event)[0]

    def our_stand_ins(self) -> list[str]:
        """How each of our seats that the table's bot plays came to it."""
        table = self._table
        latest = {change.seat: change for change in table.seat_changes}
        ours = (seat for seat in table.own_seats if seat in table.stand_ins and seat in latest)
        return [self.change_as_news(latest[seat]) for seat in ours]

    def _withdrew(self, withdrew: game.Withdrew) -> str:
        seat, is_us = withdrew.seat, self._table.own_seats == (withdrew.seat,)
        name = "You" if is_us else self.player(seat)
        match withdrew.reason:
            case "resigned":
                return f"{name} resigned."
            case "left":
                return f"{name} left, and will miss this hole."
            case "no answer":
                return _dropped("you" if is_us else name)

    def _scorecard_entry(self, view: View, hole: int, seat: int) -> str:
        score = view.scorecard[hole - 1][seat]
        if (hole, seat) in view.given:
            return f"{score} (given)"
        if penalty := self._table.penalty(hole, seat):
            return f"{score} (with {penalty} {FOR_LEAVING})"
        return str(score)

    def _why_gone(self, seat: int) -> str:
        why = why_no_total(self._table, seat)
        return "left the game" if why == "left" else why

    def _of_cards(self, event: game.Event) -> str | None:
        card, view = self._card, self._table.view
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
                last = view is not None and view.turn is not None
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
            case protocol.Remarked(name, text):
                return f"{self.remarker(name)} said: {text}"
            case protocol.FinishAsked(seat, missing):
                in_play = self._table.hole_in_play
                agreed = "all agree, so this hole is the last" if in_play else "all agree"
                needs = f"that needs {self.names(missing)} too" if missing else agreed
                return f"{self.name(seat)} asked to finish early; {needs}."
            case protocol.Unreachable() | protocol.Overdue() if self._table.voted_out:
                return None  # These lists shrink by the one who is dropped, who is not back.
            case protocol.Unreachable(()):
                return "Everyone can be reached again."
            case protocol.Unreachable(seats):
                return f"{self.names(seats)} cannot be reached; still trying."
            case protocol.Overdue(seats, droppable) if seats:
                advice = self._overdue_advice(seats[0], droppable)
                return f"The table has waited too long for {self.names(seats)}: {advice}."
            case protocol.Warned(by) if len(self._table.other_people) < 2:
                return f"{self.name(by)} is waiting for you."  # One of two cannot drop the other.
            case protocol.Warned(by):
                return (
                    f"Everyone is waiting for you, and {self.name(by)} can soon vote to drop you."
                )
            case protocol.Voted(by, against, votes, needed):
                tally = f"{votes} of the {counted(needed, 'vote')} needed"
                return f"{self.name(by)} voted to drop {self.names([against])}: {tally}."
        return None

    def _of_seats(self, event: game.Event) -> str | None:
        table = self._table
        match event:
            case protocol.Knocked(names, ours=ours) if table.in_last_hole:
                who = "you" if ours else listed(names)
                return f"This is the last hole, so {who} can sit down in the next game."
            case protocol.Knocked(ours=True, needs_vote=False):
                return "You have asked for your seat back, and will play from the next hole."
            case protocol.Knocked(names, None, True, ours) if names[0] in self._stand_in_names:
                if ours:
                    return "You have asked for your seat back; the players will vote."
                asks = "asks for their seat" if len(names) == 1 else "ask for their seats"
                return f"{listed(names)} {asks} back."
            case protocol.Knocked(ours=True):
                return f"You have asked for {self._seat_wanted(event)}; the players will vote."
            case protocol.Knocked(names, needs_vote=False):
                return f"{listed(names)} will be back from the next hole."
            case protocol.Knocked(names, take) if take in table.stand_ins:
                return f"Someone new asks for {self._seat_wanted(event)}, as {listed(names)}."
            case protocol.Knocked(names):
                asks = "asks" if len(names) == 1 else "ask"
                return f"{listed(names)} {asks} for {self._seat_wanted(event)}."
            case protocol.AdmitVoted(by, names, votes, needed):
                ours = table.our_knock is not None and table.our_knock.names == names
                voted = f"{self.name(by)} voted to let {'you' if ours else listed(names)} in"
                if votes >= needed:
                    return f"{voted}, from the next hole."
                return f"{voted}: {votes} of the {counted(needed, 'vote')} needed."
            case protocol.ContinueAsked(by, without, missing):
                whom = f" without {self.names(without)}" if without else ""
                needs = f"; that needs {self.names(missing)} too" if missing else ""
                return f"{self.name(by)} agreed to play on{whom}{needs}."
        return None

    @property
    def _stand_in_names(self) -> list[str]:
        return [self.player(seat) for seat in self._table.stand_ins]

    def _seat_wanted(self, knock: protocol.Knocked) -> str:
        if knock.take is not None:
            return f"{self.player(knock.take)}'s seat"
        return "a seat" if len(knock.names) == 1 else "seats"

    def _overdue_advice(self, seat: int, droppable: bool) -> str:
        if self._table.watching:
            return "wait, or type quit"
        if droppable and self._table.seats_play_on:
            return f"type drop {self.player(seat)} to vote that a bot takes over"
        if droppable:
            return f"type drop {self.player(seat)} to vote to play on without them"
        return "wait, type quit and come back later, or type abandon to give the game up"

    def _of_this_copy(self, event: game.Event) -> str | None:
        match event:
            case protocol.Paused(question, follows=follows) if follows:
                return question
            case protocol.Paused(reason):
                return sentence(f"The game is paused: {reason}")
            case AwayChanged(leaving=True):
                return leaving_advice(self._table)
            case AwayChanged(()):
                return "The bot has handed back, and you play on." if self._table.playing else None
            case AwayChanged(seats):
                return f"A bot is playing for {self.names(seats)}."
            case LeftTable(game_waits_here=True):
                waits = "You were the last to leave, so the game waits on this computer."
                return f"{waits} You may shut it. To go on: p2pgolf resume"
            case LeftTable():
                return "You have left, and may shut this computer. To come back: p2pgolf resume"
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
            score, penalties = scored.scores[seat], penalties_in_words(scored.breakdowns[seat])
            why = f", with {penalties}" if penalties else ""
            lines.append(f"{self.name(seat)} scored {score}{why}, for a total of {total}.")
        return lines

    def _final_grids(self, scored: game.Scored) -> list[str]:
        lines = []
        for seat, (grid, parts) in enumerate(zip(scored.grids, scored.breakdowns, strict=True)):
            if grid and parts:
                columns = (
                    f"{upper.spoken} over {lower.spoken}, {'a pair, ' * is_pair(upper, lower)}{n}"
                    for (upper, lower), n in zip(columns_of(grid), parts.columns, strict=True)
                    if upper and lower
                )
                lines.append(f"{self.name(seat)} had {'; '.join(columns)}.")
        return lines

    def _result(self, ended: protocol.Ended) -> str:
        table, sentences = self._table, [f"The game is over: {self._who_won(ended)}."]
        if stand_ins := [seat for seat in ended.winners if seat in table.stand_ins]:
            sentences.append(f"A bot finished it for {self.names(stand_ins)}.")
        seats_held = sum(total is not None for total in ended.totals)
        if seats_held > 1 and "person" not in table.kinds:
            sentences.append("The last person playing resigned.")
        if seats_held > 1 and ended.winners and table.hole_in_play:
            sentences.append("The unfinished hole does not count.")
        return " ".join(sentences)

    def _who_won(self, ended: protocol.Ended) -> str:
        seats_held = sum(total is not None for total in ended.totals)
        if not seats_held:
            return "nobody is left to win it"
        if not ended.winners:
            return "no hole was scored, so nobody wins"
        if seats_held == 1:
            return f"{self.names(ended.winners)} won, as the last one left"
        total = counted(ended.totals[ended.winners[0]] or 0, "point")
        won = "won" if len(ended.winners) == 1 else "shared the win"
        return f"{self.names(ended.winners)} {won} with {total}"

    def _choices(self, decision: Decision, view: View) -> str:
        assert view.seat is not None
        whose = f"{self.owner(view.seat)} turn"
        match decision:
            case Decision.FLIP:
                flip = "Turn up two cards: type flip and two slots, like flip 1 4."
                return f"{whose}. {flip}" if self._table.shared_keyboard else flip
            case Decision.DRAW_OR_TAKE:
                choices = f"{whose}: type draw, or take and a slot."
            case Decision.PLACE_OR_DISCARD if discards_that_flip(view):
                choices = "Type place and a slot, or discard, or discard and a slot to turn up."
            case Decision.PLACE_OR_DISCARD:
                choices = "Type place and a slot, or discard."
        return choices + self.going_out_warning()

    def _column(self, grid: Grid, *slots: int) -> str:
        cards = [grid[slot - 1] for slot in slots]
        top, bottom = (self._card(card) if card else "face down" for card in cards)
        pair = ": a pair" if is_pair(*cards) else ""
        return f"Slot {slots[0]} is {top}, over slot {slots[1]}, {bottom}{pair}."

    def _seats_to_read(self, name: str, view: View) -> Iterable[int]:
        if name:
            return [seat_named(name, self._table.players)]
        return view.playing if self._table.seat is None else [self._table.seat]


def _change_in_words(change: SeatChange, name: str, hole: str) -> str:
    """`name` is what to call the seat's new holder, and `hole` the hole of the change."""
    before, now = change.before, change.now
    earlier = (before or now).name
    if went := change.stood_in:
        why = f"{earlier} left." if went.reason == "left" else _dropped(earlier)
        return f"{why} A bot plays their seat{_added(went, hole)}."
    if now.kind is None:
        return f"{earlier} is out of the game{' for cheating' if change.for_cheating else ''}."
    if now.kind == "bot":
        return f"A bot plays {earlier}'s seat."
    if before and before.name == now.name:
        return f"{name} came back{_given(change)}."
    if before and before.kind:
        return f"{name} took {earlier}'s seat."
    return f"{name} sat down{_given(change)}."


def _dropped(name: str) -> str:
    return f"The table dropped {name} for not answering."


def _added(stood_in: game.StoodIn, hole: str) -> str:
    return f", with {stood_in.penalty} added to {hole}" if stood_in.penalty else ""


def _given(change: SeatChange) -> str:
    if not change.given:
        return ""
    if change.starts_level:
        return f", starting level with the last, on {sum(change.given)}"
    return f", with {sum(change.given)} given for {counted(len(change.given), 'missed hole')}"


def _ranked(totals: Iterable[int | None]) -> list[tuple[int, int]]:
    return sorted((total, seat) for seat, total in enumerate(totals) if total is not None)


def _record_lines(record: str) -> list[str]:
    return [f"The record is in {record}"] if record else []
