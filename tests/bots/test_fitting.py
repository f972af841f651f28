"""The C code that fits the network must see a table just as the bot that uses it does."""

import ctypes
import shutil
import sys
from dataclasses import replace
from importlib import import_module
from struct import iter_unpack, pack

import pytest
from click.testing import CliRunner

from p2pgolf.bots.evaluation import WinEvaluator, rivals_of
from p2pgolf.bots.network import ONE
from p2pgolf.bots.odds import RANKS, ranks_of
from p2pgolf.bots.search import TurnSearch
from p2pgolf.rules.house import Rule
from p2pgolf.rules.moves import Draw
from scripts.tools import measure_bots
from tests.bots.tables import play, rules_of

CAN_COMPILE = sys.platform != "win32" and shutil.which("cc")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CAN_COMPILE, reason="fitting needs a C compiler"),
]


@pytest.fixture
def script():
    pytest.importorskip("numpy")
    return import_module("scripts.tools.fit_hard")


def c_view(view, bits, lead=None):
    seats = [view.seat, *rivals_of(view)]
    out = -1 if view.out is None else seats.index(view.out)
    head = (len(seats), bits, view.turns[view.seat], out, view.restocked or not view.stock)
    ranks = [rank for seat in seats for rank in ranks_of(view.grids[seat])]
    stock = view.maybe_in_stock if view.stock else view.discards[:-1]
    counts = [
        sum(card.rank == rank for card in cards)
        for cards in (view.maybe_face_down, stock)
        for rank in range(len(RANKS) + 2)
    ]
    goal = (lead is not None, lead or 0)
    return pack("5i36i32f2i", *head, *ranks, *[0] * (36 - len(ranks)), *counts, *goal)


def test_both_give_every_move_the_same_value(script, tmp_path):
    library = script.compile_practice(tmp_path, ["-O1"])
    weights = [weight / ONE for (weight,) in iter_unpack("<h", script.WEIGHTS.read_bytes())]
    network, theirs = pack(f"{len(weights)}f", *weights), (ctypes.c_float * 7)()
    for seats, bits in ((2, 0), (6, 0), (3, 255), (4, 0b01010101), (5, 0b10101010)):
        moves, _ = play(["normal"] * seats, bits, rules_of(bits))
        for view in [view for view, _ in moves if Draw() in view.legal][::-1][::2]:
            may_end = view.grid.count(None) == 1 or view.out is not None
            if may_end and Rule.OUT_PENALTY in view.rules:
                continue  # the bot counts the penalty, and practice guesses it
            library.values(network, c_view(view, bits), view.discard.rank, theirs)
            for move, worth in TurnSearch(view).values().items():
                at = 6 if move == Draw() else move.slot - 1
                assert theirs[at] == pytest.approx(worth, abs=0.02)
            for lead in () if bits else (-15, 6):
                totals = tuple(60 - lead * (seat == view.seat) for seat in range(seats))
                library.values(network, c_view(view, bits, lead), view.discard.rank, theirs)
                for move, chance in (
                    TurnSearch(replace(view, totals=totals), WinEvaluator).values().items()
                ):
                    at = 6 if move == Draw() else move.slot - 1
                    assert theirs[at] == pytest.approx(chance, abs=0.002)


def test_a_large_lead_wins_and_a_large_deficit_loses(script):
    run = CliRunner().invoke(measure_bots.main, "winning --deals 20 --lead -90 --lead 90")
    behind, ahead = run.output.splitlines()
    assert "wins 0.0% against 0.0%" in behind and "wins 100.0% against 100.0%" in ahead
