"""A table's page fed straight from the rules engine, so that any moment can be staged at once."""

from p2pgolf.bots import choose
from p2pgolf.rules.events import Drew, Scored
from p2pgolf.rules.moves import Move
from p2pgolf.session.events import Asked, Awaiting, Ended, HoleChecked, Started, Update
from p2pgolf.ui.screen import layout
from p2pgolf.ui.screen.canvas import Canvas
from p2pgolf.ui.screen.table import TablePage
from p2pgolf.wire.table import NEWEST_VERSION
from tests.rules.dealing import Game

NAMES = ("Ada", "Bruno", "Chidi", "Dagny", "Emeka", "Farah")


def picture(page, width=80, height=24):
    canvas = Canvas(width, height)
    page.draw(canvas, layout.page_area(canvas.area))
    return canvas


class Stage:
    """We sit in seat 0, or in `seats`. `sent` is every command that the page has sent."""

    def __init__(
        self, names=NAMES[:2], holes=9, rules=(), seed=1, first_game=False, seats=(0,), **started
    ):
        self.seats, started = (
            seats,
            {"bots": (), "seats": seats, "protocol": NEWEST_VERSION} | started,
        )
        self.now, self.rings, self.sent, self.updates = 0.0, [], [], []
        self.page = TablePage(lambda: self.rings.append(1), first_game, clock=lambda: self.now)
        self.page.node = self
        self.game = Game(len(names), holes, rules, seed)
        self.match, self._told = self.game.match, 0
        terms = (names, holes, self.match.rules)
        self.tell(Started("00", "maple otter quilt", next(iter(seats), None), *terms, **started))

    def submit(self, command):
        self.sent.append(command)

    def leave(self):
        self.sent.append("leave")

    @property
    def moves(self):
        return [str(command) for command in self.sent if isinstance(command, Move)]

    @property
    def view(self):
        due = [seat for seat in self.game.choosers if seat in self.seats]
        return self.game.view(next(iter(due or self.seats), None))

    def screen(self, width=80, height=24):
        return str(picture(self.page, width, height))

    def type(self, text, pause=0.15):
        for key in text:
            self.now += pause
            self.page.press({"\r": "enter", "\x1b": "escape", "\t": "tab"}.get(key, key))

    def tell(self, *events, view=None):
        for event in events:
            self.updates.append(Update(event, view or self.view))
            self.page.apply(self.updates[-1])
        return self

    def deal(self, *grids, **piles):
        self.game.deal(*grids, **piles)
        return self._catch_up()

    def play(self, seat, *moves):
        self.game.play(seat, *moves)
        return self._catch_up()

    def play_until(self, wanted):
        """Bots play every seat."""
        while not wanted(self.view):
            assert not self.match.over
            if self.match.hole:
                seat = self.game.choosers[0]
                self.play(seat, choose(self.game.view(seat), "easy", self.game.random))
            else:
                self.deal()
        return self

    def play_out(self):
        return self.play_until(lambda _: self.match.over)

    def _catch_up(self):
        for event, view in self.game.log[self._told :]:
            self.tell(Drew(0, view.held) if event == Drew(0) else event, view=view)
            if isinstance(event, Scored):
                self.tell(HoleChecked(event.hole, 1, 0))
        self._told = len(self.game.log)
        if self.match.over:
            return self.tell(Ended(self.match.totals, self.match.winners, "00"))
        if self.match.hole:
            self.tell(Awaiting(self.game.choosers, "flip" if self.view.turn is None else "move"))
        return self.tell(*[Asked(self.view.seat)] * bool(self.view.legal))


def before_flips(**table):
    stage = Stage(**table)
    return stage.deal("7C 9D KS 3H 2S QD", "AS AH 4C 5C 6C 8C", discard="JH", stock="10S 7H 4D")


def out_of_turn(**table):
    return before_flips(**table).play(0, "flip 1 2").play(1, "flip 1 2")


def on_turn(**table):
    """We show 7C and 9D; the discard is 10S, and 7H is on top of the stock."""
    return out_of_turn(**table).play(1, "draw", "discard")


def holding(**table):
    return on_turn(**table).play(0, "draw")


def one_card_left(**table):
    stage = on_turn(**table)
    for slot in (4, 3, 5):
        stage.play(0, "draw", f"place {slot}").play(1, "draw", "discard")
    return stage
