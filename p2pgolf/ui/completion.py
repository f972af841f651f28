"""Completes commands as they are typed."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from p2pgolf.node.commands import COMMANDS
from p2pgolf.rules.moves import VERBS
from p2pgolf.ui.words import Narrator


class CommandCompleter(Completer):
    """Offers commands, the slots of legal moves and players' names, but no move that is not due."""

    def __init__(self, narrator: Narrator) -> None:
        self.narrator = narrator

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lstrip()
        for line, meaning in self._lines(typed).items():
            if line.casefold().startswith(typed.casefold()):
                yield Completion(line, -len(typed), display_meta=meaning)

    def _lines(self, typed: str) -> dict[str, str]:
        view = self.narrator.view
        moves = [str(move) for move in view.legal] if view else []
        if " " in typed:
            players = self.narrator.players
            named = [f"{verb} {name}" for verb in ("look", "kick", "drop") for name in players]
            return dict.fromkeys(moves + named, "")
        not_due = set(VERBS.values()) - {move.split()[0] for move in moves}
        return {
            usage.word + " " * bool(usage.arguments): usage.help
            for usage in COMMANDS
            if usage.word not in not_due
        }
