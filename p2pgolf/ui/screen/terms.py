"""The settings for a game's holes and house rules, in the lobby and for a rematch."""

from p2pgolf.node.commands import Rematch
from p2pgolf.rules.house import Rule, Rules
from p2pgolf.rules.limits import MAX_HOLES
from p2pgolf.ui.screen.menu import Menu, MenuChoice, Selector


class TermsSettings:
    """A menu's items for the holes and each house rule, and what they are now set to."""

    def __init__(self, holes: int, rules: Rules) -> None:
        self._holes = Selector("Holes", range(1, MAX_HOLES + 1), holes - 1, "A hole is one deal.")
        self._rules = {
            rule: Selector(rule, (False, True), rule in rules, rule.effect) for rule in Rule
        }
        self.items = [self._holes, *self._rules.values()]

    @property
    def holes(self) -> int:
        return self._holes.index + 1

    @property
    def rules(self) -> Rules:
        return frozenset(rule for rule, switch in self._rules.items() if switch.index)


class RematchDialog(Menu[Rematch]):
    """Asks for a rematch's terms, beginning from those of the last game."""

    def __init__(self, holes: int, rules: Rules) -> None:
        self._terms = TermsSettings(holes, rules)
        about = "Change a setting first. Only whoever hosts the rematch can."
        play_again = MenuChoice("Play again", Rematch(holes, rules), about)
        super().__init__("Rematch", [play_again, *self._terms.items])

    def choose(self, choice: MenuChoice[Rematch]) -> None:
        self.finish(Rematch(self._terms.holes, self._terms.rules))
