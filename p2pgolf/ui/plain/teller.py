"""Decides what a player in plain mode hears: each event, and what they need for their move."""

from p2pgolf.node.commands import Look, Word
from p2pgolf.node.events import CaughtUp, Queried, Seated, TableInfo
from p2pgolf.node.plans import Host, Options, Plan, Resume, Watch
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.reports.points import explain_grid
from p2pgolf.rules.events import Event, Scored
from p2pgolf.rules.moves import Draw
from p2pgolf.rules.scoring import column_points, columns_of, grid_points, is_pair
from p2pgolf.rules.view import View
from p2pgolf.session.events import Asked, Awaiting, Ended, Paused, Started, Update
from p2pgolf.ui.howto import SHORTHAND, command_help, tip
from p2pgolf.ui.words import Narrator, address_of


class Teller:
    def __init__(self, plan: Plan, options: Options, first_game: bool) -> None:
        self.narrator = Narrator()
        self.next_is_due = False
        self._hosting = isinstance(plan, Host)
        self._options = options
        self._newcomer = first_game and not options.auto
        self._coaching = False
        self._tips_given: set[str] = set()
        self._live = not isinstance(plan, Resume | Watch)
        self._seats: int | None = None
        self._bots: tuple[int, ...] = ()
        self._awaited: list[str] = []
        self._last_asked: View | None = None

    @property
    def is_playing(self) -> bool:
        view = self.narrator.view
        return view is not None and view.seat in view.playing and not self.narrator.over

    def tell(self, update: Update) -> list[str]:
        told = self.narrator.hear(update)
        if isinstance(update.event, Scored):
            told[1:1] = final_grids(self.narrator, update.event)
        return told + self._guidance(update.event)

    def _guidance(self, event: Event) -> list[str]:
        narrator = self.narrator
        match event:
            case TableInfo(seats=seats):
                self._seats = seats
                if self._hosting:
                    return [f"Others can run p2pgolf join, or p2pgolf join {address_of(event)}"]
            case Seated(players, _, seat):
                return self._before_the_start(len(players), seat)
            case Started(bots=bots):
                self._bots, self._last_asked = bots, None
                self._coaching = self._newcomer and narrator.seat is not None
                return ["Type help for the commands, or hint for advice."] * self._coaching
            case CaughtUp():
                self._live = True
                return self._awaited
            case Queried(question):
                return self._answer(question)
            case Asked() if narrator.view and not self._options.auto:
                return self._for_the_move(narrator.view)
            case Awaiting(seats, choice):
                self.next_is_due = choice == "next" and narrator.seat in seats
                told, self._awaited = self._awaited, self._waiting(event)
                return self._awaited if self._live and self._awaited != told else []
            case Scored(hole=1) if self._coaching and narrator.view and narrator.view.grid:
                by_column = explain_grid(narrator.view.grid, narrator.rules)
                return ["This is how your grid scored.", *by_column]
            case Paused() if narrator.seat is not None:
                return [
                    "Your seat is kept: p2pgolf resume takes it up again.",
                    "If the others will not be back, abandon gives the game up.",
                ]
            case Ended() if self._options.paced:
                return ["Type again for another game, or quit."]
        return []

    def _before_the_start(self, seated: int, seat: int | None) -> list[str]:
        if self._seats and seated < self._seats:
            return [f"Waiting for {counted(self._seats - seated, 'more player')}."]
        if self._seats:
            return []
        if seat != 0:
            return ["Waiting for the host to start."]
        return ["Type bot to seat a bot, and start when everyone is here."]

    def _answer(self, question: Look | Word) -> list[str]:
        if isinstance(question, Look):
            return self.narrator.look(question.name)
        if question is Word.SCORES:
            return self.narrator.scores()
        commands = (f"{usage}: {meaning}." for usage, meaning in command_help(self.narrator.rules))
        return [*commands, SHORTHAND, self.narrator.now()]

    def _for_the_move(self, view: View) -> list[str]:
        if view == self._last_asked:  # a refused command has just said what is allowed
            return []
        self._last_asked, narrator = view, self.narrator
        lines = []
        if Draw() in view.legal:
            assert view.seat is not None
            lines += [self._glance(view, seat) for seat in view.playing if seat != view.seat]
            lines += [*narrator.grid(view.seat), narrator.piles()]
        if self._coaching and (advice := tip(view)) not in self._tips_given:
            self._tips_given.add(advice)
            lines.append(f"Tip: {advice}")
        return [*lines, narrator.now()]

    def _glance(self, view: View, seat: int) -> str:
        """Someone else's grid, in one sentence."""
        grid = view.grids[seat] or ()
        shown = [f"{card.spoken} in slot {slot}" for slot, card in enumerate(grid, 1) if card]
        points = counted(grid_points(grid, view.rules), "point")
        hidden = f"with {grid.count(None)} face down"
        return f"{self.narrator.name(seat)} shows {points}, {hidden}: {listed(shown)}."

    def _waiting(self, awaiting: Awaiting) -> list[str]:
        narrator, view = self.narrator, self.narrator.view
        if self.next_is_due:
            unasked = self._options.auto or not self._options.paced
            return [] if unasked else ["Press Enter for the next hole, or type finish."]
        people = [seat for seat in awaiting.seats if seat not in self._bots]
        if not people or narrator.seat in people or (view and view.holding):
            return []
        if awaiting.choice == "move":
            return [f"It is {narrator.names(people)}'s turn."]
        doing = "turn up two cards" if awaiting.choice == "flip" else "move on"
        return [f"Waiting for {narrator.names(people)} to {doing}."]


def final_grids(narrator: Narrator, scored: Scored) -> list[str]:
    """A sentence for each grid that has been turned over."""
    lines = []
    for seat, grid in enumerate(scored.grids):
        columns = [
            f"{top.spoken} over {bottom.spoken}, {'a pair, ' * is_pair(top, bottom)}"
            f"{column_points(top, bottom, narrator.rules)}"
            for top, bottom in (columns_of(grid) if grid else ())
            if top and bottom
        ]
        if columns:
            lines.append(f"{narrator.name(seat)} had {'; '.join(columns)}.")
    return lines
