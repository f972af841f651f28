"""Whole games between real processes."""

import socket
from contextlib import suppress

import pytest

from tests.program.copies import BRISK_HOLE

pytestmark = pytest.mark.slow


def test_three_find_each_other_and_play_nine_holes(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 3, "--auto")
    guests = [copies.start(name, "join", copies.table, "--auto") for name in ("Bo", "Cy")]
    end = copies.agree(ann, *guests)
    scores = ann.all("score")
    assert [deal["dealer"] for deal in ann.all("deal")] == [0, 1, 2] * 3
    assert end["totals"] == [sum(hole["scores"][seat] for hole in scores) for seat in range(3)]
    for copy in (ann, *guests):
        seat = copy.all("start")[0]["seat"]
        assert copy.all("score") == scores
        assert all((draw["card"] is None) == (draw["seat"] != seat) for draw in copy.all("draw"))


def test_six_play_a_hole_with_a_restock(copies):
    names = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
    six = copies.seat(names, manual=names)
    for copy in six:
        copy.send("flip 1 2", *["draw", "discard"] * 3, *BRISK_HOLE[1:])
    copies.agree(*six)
    assert all(copy.all("restock") == [{"event": "restock", "size": 15}] for copy in six)


def test_a_locked_table_admits_players_and_a_watcher_who_know_the_password(copies):
    ann = copies.start("Ann", "host", copies.table, "--players", 2, "--holes", 1, "--password=par")
    strangers = [
        copies.start("Bo", "join", ann.address()),
        copies.start("Bo", "join", ann.address(), "--password=bogey"),
        copies.start("Wes", "watch", ann.address(), "--password=bogey"),
    ]
    for stranger in strangers:
        assert stranger.wait() == 1
        assert "password" in stranger.expect("error")["message"]
    bo = copies.start("Bo", "join", ann.address(), "--password=par", "--auto")
    ann.expect("ask")
    wes = copies.start("Wes", "watch", ann.address(), "--password=par")
    assert wes.expect("start")["seat"] is None
    ann.send(*BRISK_HOLE)
    copies.agree(ann, bo, wes)
    assert all(draw["card"] is None for draw in wes.all("draw"))


def test_junk_on_the_port_closes_that_connection_alone(copies):
    ann, bo = copies.seat(["Ann", "Bo"], manual=["Ann"])
    ann.expect("ask")
    address, port = ann.address().split(":")
    for junk in (b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 5000, b"\x16\x03\x01\x00\x05hello"):
        with socket.create_connection((address, int(port)), timeout=60) as stranger:
            stranger.sendall(junk)
            with suppress(ConnectionError):
                while stranger.recv(4096):
                    pass
    ann.send(*BRISK_HOLE)
    copies.agree(ann, bo)
