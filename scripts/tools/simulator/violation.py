"""How a checker fails."""


class Violation(AssertionError):
    """A checker has found a broken promise."""

    def __init__(self, checker: str, text: str) -> None:
        super().__init__(f"{checker}: {text}")
        self.checker = checker


def require(condition: object, checker: str, text: str) -> None:
    if not condition:
        raise Violation(checker, text)
