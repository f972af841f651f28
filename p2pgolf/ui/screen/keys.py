"""What each key and click means at the table.

Single keys and typed commands share the keyboard, so no letter that begins a command moves
a card by itself: letters go to the command line. Only on an empty line do Space, the digits
and `x` act at once, and no command begins with those.
"""

from collections.abc import Callable

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from p2pgolf.node.commands import BadCommand, Command, Word, parse_command
from p2pgolf.reports.phrases import sentence
from p2pgolf.rules.moves import Discard, Draw, Flip, Move, Place, Take
from p2pgolf.session.events import Ended
from p2pgolf.ui.completion import CommandCompleter
from p2pgolf.ui.keypad import AMBIGUOUS_DIGITS, as_digit
from p2pgolf.ui.screen import style
from p2pgolf.ui.screen.editing import edit, insert_text, new_line, replace_text
from p2pgolf.ui.screen.felt import Spot
from p2pgolf.ui.screen.game import Game, Line

_DIGITS = frozenset("123456")
_SINGLE_KEYS = _DIGITS | frozenset(" +xX")  # these act at once on an empty line
_HABIT = 2.0  # seconds in which an Enter is taken as the end of a command that has been sent
_STRAY = 0.4  # seconds in which a key is taken as more of one that was pressed out of turn
_ARROWS = {"left": -1, "right": 1, "up": -3, "down": 3}


class Keys:
    def __init__(
        self,
        game: Game,
        send: Callable[[Command], object],
        clock: Callable[[], float],
    ) -> None:
        self.game, self.line = game, new_line()
        self._send, self._clock = send, clock
        self._completer = CommandCompleter(game.words)
        self._cursor: int | None = None  # the slot that Enter would play
        self._begun_in_turn = False
        self._provisional = False  # the line holds single keys that came at once
        self._azerty = False  # a key has shown that the keyboard has this layout
        self._habit_until = self._stray_until = self._late_until = 0.0

    @property
    def picked(self) -> frozenset[Spot]:
        """What to show as chosen."""
        if not self.game.legal:
            return frozenset(self.game.flipping)
        spots: set[Spot | None] = {self._cursor, *self.game.flipping}
        if self._half_made() or isinstance(self.aimed, Take | Discard):
            spots.add("discard")
        if isinstance(self.aimed, Draw):
            spots.add("stock")
        return frozenset(spot for spot in spots if spot)

    @property
    def aimed(self) -> Move | None:
        """The move that Enter would make."""
        if self._half_made():
            return None
        try:
            command = self._typed() if self.line.text else self._on_slot(self._cursor)
        except BadCommand:
            return None
        return command if isinstance(command, Move) and command in self.game.legal else None

    @property
    def completion(self) -> str:
        """The line that Tab would make."""
        typed = self.line.text
        offered = self._completer.get_completions(Document(typed), CompleteEvent())
        return next((each.text for each in offered), "") if typed.strip() else ""

    def begin_turn(self) -> None:
        """Keys that come all at once just after this were held up, and pressed before it."""
        self._late_until = self._clock() + _STRAY

    def press(self, key: str) -> bool:
        """Returns whether the key meant something here."""
        if key != "enter":
            self._habit_until = 0.0
        if key == "escape":
            return self._cancel()
        if self._provisional and len(key) == 1:
            self._set_line("")
        if self.line.text:
            self._type(key)
        elif key == "enter" and not self._cursor and self._clock() < self._habit_until:
            # An Enter that is held down stays ignored until it is let go.
            self._habit_until = max(self._habit_until, self._clock() + _STRAY)
        elif key in _ARROWS:
            self._move_cursor(_ARROWS[key])
        elif key == "enter" or as_digit(key) in _SINGLE_KEYS:
            self._azerty |= key in ("&", "é")
            self._single(key.lower())
        elif key == "!" and self.game.to_drop is not None:
            self._set_line(f"drop {self.game.players[self.game.to_drop]}")
            self.game.note = Line("Enter casts your vote; Esc waits a little longer.", style.TIP)
        elif len(key) == 1 and key != "?":
            self._begun_in_turn = bool(self.game.legal)
            insert_text(self.line, key)
        elif key in ("c-y", "c-_"):  # the editing keys that bring text back
            self._begun_in_turn = False
            edit(self.line, key)
        else:
            return False
        return True

    def paste(self, text: str, entered: bool) -> None:
        self._begun_in_turn = False
        if self._provisional:
            self._set_line("")
        was_empty = not self.line.text
        insert_text(self.line, text.strip("\r\n").replace("\r\n", " "))
        keys = "".join(map(as_digit, self.line.text))
        if was_empty and keys and _SINGLE_KEYS.issuperset(keys):
            self._offer(keys, late=not entered and self._clock() < self._late_until)
        if not self.line.text:
            return
        if entered:
            self._enter()
        elif "\n" in text or "\r" in text:
            self._refuse("Pasted, and not played. Enter sends the line; Esc clears it.")

    def click(self, spot: Spot) -> None:
        legal = self.game.legal
        if not legal:
            self._out_of_turn()
        elif isinstance(spot, int):
            self._slot(spot, sure=spot == self._cursor)
        elif spot == "stock":
            self.play(Draw())
        elif Draw() in legal:
            self._begin("t")
        else:
            self._discard()

    def play(self, command: Command) -> None:
        if self.aimed == command or self._half_made() or self._provisional:
            self._set_line("")
        self._cursor, self._habit_until = None, self._clock() + _HABIT
        self._send(command)

    def _set_line(self, text: str) -> None:
        self._provisional = False
        replace_text(self.line, text)

    def _offer(self, keys: str, late: bool) -> None:
        """Handles single keys that came at once, as they do while the computer is busy.

        They may have been pasted, so they are not played. If they were pressed in turn and make a
        move, they wait for Enter, and any other character replaces them. The rest are dropped.
        """
        self._set_line(keys)
        # On the line, a leading Space would be ignored, and "draw, place 3" become "take 3".
        if self.aimed and not late and not keys.startswith(" "):
            self._provisional = True
            return
        self._set_line("")
        if self.game.playing and not self.game.legal and not self.game.scored:
            self._out_of_turn()
        else:
            self._refuse("Several keys came at once, so none was played.")

    def _type(self, key: str) -> None:
        if key == "enter":
            self._enter()
        elif key == "tab":
            self._set_line(self.completion or self.line.text)
        elif as_digit(key) in _DIGITS and self._half_made():
            self._slot(int(as_digit(key)), sure=True)
        else:
            before = self.line.text
            edit(self.line, key)
            self._provisional &= self.line.text == before

    def _enter(self) -> None:
        try:
            command = self._typed()
        except BadCommand as error:
            self._refuse(f"{sentence(str(error))} To chat, begin with say; ? lists the rest.")
            command = None
        self._set_line("")
        self._habit_until = self._clock() + _HABIT
        if command is not None:
            self.play(command)

    def _typed(self) -> Command | None:
        text = self.line.text.strip().removeprefix("/")
        legal = self.game.legal
        if text[:1] in _DIGITS and legal:
            # Bare slots belong to whichever move is due.
            text = f"{str(legal[1]).split()[0]} {text}"
        return parse_command(text)

    def _single(self, key: str) -> None:
        game = self.game
        if key == "enter" and self._cursor and game.legal:
            self._slot(self._cursor, sure=True)
        elif self._clock() < self._stray_until:
            self._stray_until = self._clock() + _STRAY
        elif game.view is None:
            self._set_up(as_digit(key))
        elif key in ("enter", " ") and game.may_move_on:
            self.play(Word.NEXT)
        elif key == " " and isinstance(game.ending, Ended):
            self.play(Word.AGAIN)
        elif key in ("enter", "+"):
            pass
        elif not game.legal:
            self._out_of_turn()
        else:
            self._in_turn(key)

    def _in_turn(self, key: str) -> None:
        if key == " ":
            if Draw() in self.game.legal:
                self.play(Draw())
        elif key == "x":
            self._discard()
        elif key in AMBIGUOUS_DIGITS and not self._azerty and Discard() in self.game.legal:
            self._cursor = int(as_digit(key))  # a slip must not place the card
        else:
            self._slot(int(as_digit(key)), sure=False)

    def _set_up(self, key: str) -> None:
        players = self.game.players
        if self.game.seat != 0 or self.game.code:
            return
        if key in (" ", "+"):
            self.play(Word.BOT if key == "+" else Word.START)
        elif key in _DIGITS and 1 < int(key) <= len(players):
            self._set_line(f"kick {players[int(key) - 1]}")
            self.game.note = Line("Enter removes this player; Esc keeps them.", style.TIP)

    def _slot(self, slot: int, sure: bool) -> None:
        """Taking needs a second word, or one stray digit could throw a turn away."""
        if self._half_made():
            self.play(Take(slot) if Draw() in self.game.legal else Discard(slot))
        elif isinstance(self.game.legal[0], Flip):
            self.game.flipping = tuple(sorted({slot}.symmetric_difference(self.game.flipping)))
            match self.game.flipping:
                case (first, second):
                    self.play(Flip((first, second)))
        elif Draw() in self.game.legal and not sure:
            self._cursor = slot
        elif move := self._on_slot(slot):
            self.play(move)

    def _on_slot(self, slot: int | None) -> Move | None:
        moves = (Take(slot), Place(slot)) if slot else ()
        return next((move for move in moves if move in self.game.legal), None)

    def _discard(self) -> None:
        may_flip = any(isinstance(move, Discard) and move.slot for move in self.game.legal)
        if may_flip and not self._half_made():
            self._begin("x")
        else:
            self.play(Discard())

    def _begin(self, letter: str) -> None:
        self._cursor, self._begun_in_turn = None, True
        self._set_line(letter)

    def _half_made(self) -> bool:
        """Whether the line is a `t` or an `x`, typed in this turn, that a slot will complete."""
        wanted = {"t": Draw(), "x": Discard()}.get(self.line.text.lower())
        return self._begun_in_turn and wanted in self.game.legal

    def _move_cursor(self, step: int) -> None:
        if self.game.legal:
            self._cursor = (self._cursor - 1 + step) % 6 + 1 if self._cursor else 1

    def _cancel(self) -> bool:
        pending = bool(self.line.text or self._cursor)
        self._set_line("")
        self._cursor = None
        if self.game.legal and self.game.flipping:
            pending, self.game.flipping = True, ()
        return pending

    def _out_of_turn(self) -> None:
        if self.game.playing and not self.game.scored:
            self._stray_until = self._clock() + _STRAY
            self._refuse("It is not your move yet.")

    def _refuse(self, text: str) -> None:
        self.game.note = Line(text, style.ALERT)
