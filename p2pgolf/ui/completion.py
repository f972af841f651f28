"""Completes commands as they are typed."""

from collections.abc import Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from p2pgolf.ui.words import Narrator


class CommandCompleter(Completer):
    def __init__(self, narrator: Narrator) -> None:
        self.narrator = narrator

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor.lstrip()
        for line in self.narrator.commands(typed):
            if line.casefold().startswith(typed.casefold()):
                yield Completion(line, -len(typed))
