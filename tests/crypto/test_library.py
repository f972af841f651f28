"""A libsodium that takes G plus the point of order 2 for a member of the group is refused."""

import json

import pytest
from nacl import bindings as sodium

from p2pgolf.audit.verdict import check
from p2pgolf.cli.app import run
from p2pgolf.crypto import group
from p2pgolf.crypto.errors import UnsafeLibrary
from p2pgolf.node.node import Node
from p2pgolf.node.plans import Failure, Host, Options
from scripts.tools.simulator.room import Room
from tests.audit import records
from tests.crypto.decks import BAD_POINTS


@pytest.fixture
def record():
    return records.unfinished()[0].record()


@pytest.fixture(params=["crypto_core_ed25519_is_valid_point", "crypto_scalarmult_ed25519_noclamp"])
def unsafe_library(request, monkeypatch, record):
    sound = getattr(sodium, request.param)

    def fooled(*arguments):
        *scalar, point = arguments
        return sound(*scalar, group.G if point == BAD_POINTS["G plus order two"] else point)

    monkeypatch.setattr(sodium, request.param, fooled)
    group.check_library.cache_clear()


def test_no_session_begins_and_no_record_is_checked(unsafe_library, record):
    with pytest.raises(UnsafeLibrary):
        Room()
    with pytest.raises(UnsafeLibrary):
        check(record)


async def test_no_table_is_opened(unsafe_library):
    shown = []
    node = Node(Host(), Options(interface="127.0.0.1", port=0), shown.append)
    with pytest.raises(Failure, match="libsodium"):
        await node.run()
    assert shown == []


@pytest.mark.parametrize("command", ["verify", "replay", "fairness"])
def test_commands_name_the_cause_and_accuse_nobody(
    unsafe_library, record, tmp_path, capsys, command
):
    (tmp_path / "game.golf").write_bytes(record)
    assert run([command, str(tmp_path / "game.golf"), "--json"]) == 2
    assert "Update libsodium" in json.loads(capsys.readouterr().out)["message"]
