"""A table's version picks what is owed and valid, so two versions can run in one program."""

from pathlib import Path

import pytest

from p2pgolf.audit.verdict import check
from p2pgolf.session.steps import ReadyStep
from p2pgolf.session.versions import VERSIONS, Version1
from p2pgolf.wire.codec import Malformed
from scripts.tools.simulator.room import Room
from scripts.tools.simulator.stand_in import stand_in_deck
from tests.session.playing import agree

SAMPLE = Path(__file__).parents[1] / "samples" / "format-1.golf"


class NoPauseBetweenHoles(Version1):
    """A made-up version, which owes no Ready step and allows no bots."""

    number = 77

    def check_table(self, table, past=None):
        super().check_table(table)
        if len(table.seats) > len(table.peers):
            raise Malformed("no bots")

    def next_step(self, game, number, head):
        step = super().next_step(game, number, head)
        if isinstance(step, ReadyStep):
            step.owed = ()
            step.complete = lambda _: game.match.deal() and []
        return step


def test_two_versions_are_played_and_checked_side_by_side(monkeypatch):
    monkeypatch.setitem(VERSIONS, 77, NoPauseBetweenHoles())
    with stand_in_deck():
        old, new = Room(holes=2), Room(holes=2, version=77)
        old.run_to(ReadyStep)
        new.run(lambda: isinstance(new[0].log.due, ReadyStep) or new[0].over)
        assert new[0].over and len(new[0].log.game.match.scorecard) == 2
        agree(old)
    assert check(SAMPLE.read_bytes()).status == "complete"
    Room(bots=1)
    with pytest.raises(Malformed, match="no bots"):
        Room(bots=1, version=77)
