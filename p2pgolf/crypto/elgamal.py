"""Cards under ElGamal encryption, and shuffling them."""

from collections.abc import Sequence
from typing import NamedTuple

from p2pgolf.crypto import cores, group
from p2pgolf.crypto.group import G, Point


class Masked(NamedTuple):
    """(rG, card + rY), for the deck key Y and a mask r."""

    a: Point
    b: Point


def card_point(index: int) -> Point:
    """Stands for the card at this index of the sorted list, so equal cards still differ."""
    return group.hash_to_point("card", index)


def unshuffled(size: int, key: Point) -> list[Masked]:
    return [Masked(G, group.add(card_point(index), key)) for index in range(size)]


def shuffle(
    cards: Sequence[Masked], key: Point, order: Sequence[int], masks: Sequence[int]
) -> list[Masked]:
    def remask(place: int) -> Masked:
        (a, b), mask = cards[order[place]], masks[place]
        return Masked(group.add(a, group.times(mask, G)), group.add(b, group.times(mask, key)))

    return cores.each(remask, range(len(cards)))


def write_cards(cards: Sequence[Masked]) -> bytes:
    return b"".join(point for card in cards for point in card)


def read_cards(data: bytes, size: int) -> list[Masked]:
    (points,) = group.split(data, 2 * size)
    return [Masked(a, b) for a, b in zip(points[::2], points[1::2], strict=True)]
