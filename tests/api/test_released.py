"""A program written against the release's Python API still runs."""

import json
import re
from dataclasses import make_dataclass
from pathlib import Path
from pkgutil import resolve_name

import pytest

import p2pgolf
from p2pgolf import api
from tests.api.surface import breaks, describe
from tests.audit import records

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


def printed_by(call, capsys):
    """Runs the manual's one example that has this call in it."""
    (example,) = (it for it in re.findall(r"(?s)```python\n(.*?)```", MANUAL) if call in it)
    exec(example, {})
    return capsys.readouterr().out


def test_the_manuals_example_plays_a_game(capsys):
    assert re.fullmatch(r"Hole 1: \(-?\d+, -?\d+\)\nExit status 0\n", printed_by("Node(", capsys))


def test_the_manuals_example_reviews_a_record(capsys, tmp_path, monkeypatch):
    records.saved(records.against_a_bot(), tmp_path / "game.golf")
    monkeypatch.chdir(tmp_path)
    printed = printed_by(".review(", capsys)
    assert re.fullmatch(r"complete\n(?:(Ann|Ben): luck [-+][\d.]+, cost [\d.]+\n){2}", printed)


def test_the_manuals_example_plays_two_functions(capsys):
    assert re.fullmatch(r"\(-?\d+, \d+\) \(0,\)\n", printed_by("play_game(", capsys))


def test_the_package_offers_its_names_and_no_others(tmp_path):
    assert p2pgolf.__all__ == api.__all__ and set(api.__all__) < set(dir(p2pgolf))
    assert not hasattr(p2pgolf, "check")
    assert p2pgolf.verify(records.unfinished()[0].record()).winners == ()
    with pytest.raises(p2pgolf.BadRecord, match="no such file"):
        p2pgolf.review(tmp_path / "missing.golf")
