"""Chooses what plain mode prints for each update: the event, and what the player needs next."""

from p2pgolf.node.commands import Look, Word
from p2pgolf.node.events import AwayChanged, CaughtUp, Queried, Seated, TableInfo
from p2pgolf.node.plans import Host, Join, Plan, Solo
from p2pgolf.node.policy import Policy
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.reports.points import explain_grid
from p2pgolf.rules.decisions import Decision
from p2pgolf.rules.events import Event, Scored, Withdrew
from p2pgolf.rules.scoring import grid_points
from p2pgolf.rules.view import View
from p2pgolf.session.events import (
    Asked,
    Awaiting,
    Cheated,
    Ended,
    Knocked,
    Paused,
    SeatsChanged,
    Started,
)
from p2pgolf.ui.howto import SHORTHAND, command_help, tip
from p2pgolf.ui.narrator import Narrator, address_of
from p2pgolf.ui.state import Situation, TableState


class Announcer:
    """Adds prompts and tips to the narrator's sentences, and avoids saying anything twice."""

    def __init__(self, table: TableState, plan: Plan, policy: Policy, first_game: bool) -> None:
        self._table, self._narrator = table, Narrator(table)
        self._plan, self._policy, self._first_game = plan, policy, first_game
        self._tips_given: set[str] = set()
        # While the node repeats a game so far, the lines about whom we wait for are held back.
        self._live = isinstance(plan, Host | Solo)
        self._waiting_lines: list[str] = []
        self._last_prompted: View | None = None

    def lines_for(self, event: Event) -> list[str]:
        """What to print for an event that the table has taken in."""
        said = self._narrator.describe_in_full(event)
        return said + (self._seat_guidance(event) or self._guidance(event))

    @property
    def _gives_tips(self) -> bool:
        return self._first_game and not (self._policy.bot_plays_our_seat or self._table.watching)

    def _guidance(self, event: Event) -> list[str]:
        table, view = self._table, self._table.view
        match event:
            case TableInfo() if isinstance(self._plan, Host):
                return [f"Others can run p2pgolf join, or p2pgolf join {address_of(event)}"]
            case TableInfo() if isinstance(self._plan, Join):
                # A latecomer first hears the game so far, as does a seat that `join` takes again.
                self._live = not event.started
            case Seated():
                return self._before_the_start()
            case SeatsChanged() | AwayChanged():
                self._last_prompted = None
            case Started():
                self._last_prompted = None
                return ["Type help for the commands, or hint for advice."] * self._gives_tips
            case CaughtUp():
                self._live = True
                return self._waiting_lines
            case Queried(question):
                return self._answer(question)
            case Asked() if view and table.decision:
                return self._prompt(table.decision, view)
            case Awaiting():
                before, self._waiting_lines = self._waiting_lines, self._waiting(event)
                return self._waiting_lines if self._live and self._waiting_lines != before else []
            case Scored(hole=1) if self._gives_tips and view and view.grid:
                whose = f"{table.players[view.seat or 0]}'s" if table.shared_keyboard else "your"
                return [f"This is how {whose} grid scored.", *explain_grid(view.grid, table.rules)]
            case Paused() if table.playing:
                lost = "If the others will not be back, abandon gives the game up."
                kept = "Your seat is kept: p2pgolf resume takes it up again."
                return [kept, lost] if table.other_people else [kept]
            case Ended() if self._policy.offers_rematch:
                return ["Type again for another game, again 3 jokers for other terms, or quit."]
        return []

    def _seat_guidance(self, event: Event) -> list[str]:
        """What to type when people come and go."""
        table = self._table
        match event:
            case Knocked(names, needs_vote=True, ours=False) if table.playing:
                return [f"Type admit {names[0]} to vote to let them in from the next hole."]
            case Cheated() | Paused() if table.can_continue:
                return ["Type continue to play on from the last scored hole, or quit."]
            case Withdrew(seat) if seat == table.seat and table.situation is Situation.MAY_KNOCK:
                return ["You are watching now. Type back to ask for your seat again, or quit."]
            case AwayChanged(leaving=True):
                return ["A bot plays for you until then. Type back to stay after all."]
            case AwayChanged(seats) if seats:
                return ["Type back to play again."]
        return []

    def _before_the_start(self) -> list[str]:
        table = self._table
        if table.info and table.info.seats:
            free = table.info.seats - len(table.players)
            return [f"Waiting for {counted(free, 'more player')}."] if free > 0 else []
        if not table.hosting:
            return ["Waiting for the host to start."]
        return ["Type bot to seat a bot, and start when everyone is here."]

    def _answer(self, question: Look | Word) -> list[str]:
        if isinstance(question, Look):
            return self._narrator.look(question.name)
        if question is Word.SCORES:
            return self._narrator.scores()
        commands = (f"{usage}: {meaning}." for usage, meaning in command_help(self._table.rules))
        return [*commands, SHORTHAND, self._narrator.now()]

    def _prompt(self, decision: Decision, view: View) -> list[str]:
        if view == self._last_prompted:  # a refused command has just said what is allowed
            return []
        self._last_prompted, narrator = view, self._narrator
        lines = []
        if decision is Decision.DRAW_OR_TAKE:
            assert view.seat is not None
            lines += [self._grid_in_brief(view, seat) for seat in view.playing if seat != view.seat]
            lines += [*narrator.grid(view.seat), narrator.piles()]
        if self._gives_tips and (text := tip(decision, view.rules)) not in self._tips_given:
            self._tips_given.add(text)
            lines.append(f"Tip: {text}")
        return [*lines, narrator.now()]

    def _grid_in_brief(self, view: View, seat: int) -> str:
        grid = view.grids[seat] or ()
        shown = [f"{card.spoken} in slot {slot}" for slot, card in enumerate(grid, 1) if card]
        points = counted(grid_points(grid, view.rules), "point")
        hidden = f"with {grid.count(None)} face down"
        return f"{self._narrator.name(seat)} shows {points}, {hidden}: {listed(shown)}."

    def _waiting(self, awaiting: Awaiting) -> list[str]:
        table, view = self._table, self._table.view
        if any(map(table.is_ours, awaiting.seats)):
            asks = table.may_move_on and self._policy.waits_at_scorecard
            return ["Press Enter for the next hole, or type finish."] * asks
        people = [seat for seat in awaiting.seats if seat not in table.bots]
        if not people or (view and view.holding):
            return []
        if awaiting.choice == "move":
            return [f"It is {self._narrator.names(people)}'s turn."]
        doing = "turn up two cards" if awaiting.choice == "flip" else "move on"
        return [f"Waiting for {self._narrator.names(people)} to {doing}."]
