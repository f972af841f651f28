"""The small parts that sentences are made of."""

from collections.abc import Iterable

from p2pgolf.rules.cards import Card

CHEATED = "cheated"  # in place of a proven cheat's total


def total_in_words(total: int | None, cheated: bool) -> str:
    """A seat's total, or else a word for why it has none."""
    if total is None:
        return CHEATED if cheated else "left"
    return str(total)


def listed(items: Iterable[object], word: str = "and") -> str:
    """Like "a, b and c"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} {word} {last}" if most else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if abs(number) == 1 else 's'}"


def sentence(text: str) -> str:
    """The text with a capital letter and a full stop."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def spoken(card: Card) -> str:
    return f"the {card.spoken}"
