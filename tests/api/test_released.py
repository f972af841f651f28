"""A program written against the release's Python API still runs."""

import json
import re
from dataclasses import make_dataclass
from pathlib import Path
from pkgutil import resolve_name

import pytest

from tests.api.surface import breaks, describe

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text("utf-8"))
MANUAL = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text("utf-8")


@pytest.mark.parametrize("module", sorted({name.partition(":")[0] for name in RELEASED}))
def test_every_released_name_and_signature_stands(module):
    released = {name: it for name, it in RELEASED.items() if name.startswith(f"{module}:")}
    today = {}
    for name in released:
        attribute = name.partition(":")[2]
        if hasattr(resolve_name(module), attribute):
            today |= describe(name, resolve_name(name))
    assert list(breaks(released, today)) == []


@pytest.mark.parametrize(
    ("changed", "allowed"),
    [
        (lambda seat, slot=1: 0, True),
        (lambda seat=0, slot=1, card=None, *, quiet=False: 0, True),
        (lambda seat: 0, False),
        (lambda seat, slot: 0, False),
        (lambda seat, slot=2: 0, False),
        (lambda player, slot=1: 0, False),
        (lambda seat, card=None, slot=1: 0, False),
        (lambda seat, *, slot=1: 0, False),
        (lambda seat, slot=1, *, quiet: 0, False),
        (7, False),
    ],
)
def test_only_an_optional_parameter_may_be_added_and_only_last(changed, allowed):
    released = describe("play", lambda seat, slot=1: 0)
    assert (not list(breaks(released, describe("play", changed)))) == allowed


@pytest.mark.parametrize(
    ("fields", "allowed"),
    [
        (["seat", "slot", ("card", object, None)], True),
        (["seat", "slot", "card"], False),
        (["slot", "seat"], False),
        (["seat"], False),
    ],
)
def test_only_a_field_with_a_default_may_be_added_and_only_last(fields, allowed):
    def event(fields):
        cls = make_dataclass("Took", fields)
        cls.__module__ = __name__
        return describe("Took", cls)

    assert (not list(breaks(event(["seat", "slot"]), event(fields)))) == allowed


def test_the_manuals_example_plays_a_game(capsys):
    exec(re.search(r"(?s)```python\n(.*?)```", MANUAL)[1], {})
    assert re.fullmatch(r"Hole 1: \(-?\d+, -?\d+\)\nExit status 0\n", capsys.readouterr().out)
