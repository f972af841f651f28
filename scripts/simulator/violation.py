"""How a checker fails."""


class Violation(AssertionError):
    def __init__(self, checker, text):
        super().__init__(f"{checker}: {text}")
        self.checker = checker


def require(condition, checker, text):
    if not condition:
        raise Violation(checker, text)
