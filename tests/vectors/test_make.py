"""`scripts/dev vectors` adds vectors, and can neither change nor remove one."""

import shutil

import pytest
from click import ClickException

from scripts.tools.vectors.make import FOLDER, Vectors, add_new

RECORD, POINT = "records/two-peers.golf", "point: the base point"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "vectors")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_a_new_record(folder):
    made, entry = Vectors.read(folder), {"file": "records/new.golf", "about": "New."}
    made.records[entry["file"]] = b"new"
    made.listings["records.json"] = {entry["file"]: entry} | made.listings["records.json"]
    return made


def test_a_new_vector_goes_after_the_others_which_keep_their_bytes(folder):
    before = contents(folder)
    assert add_new(Vectors.read(folder), folder) == []
    assert contents(folder) == before

    assert add_new(with_a_new_record(folder), folder) == ["records/new.golf"]
    after, listing = contents(folder), folder / "records.json"
    assert after.pop(folder / "records/new.golf") == b"new"
    added = b',\n  {\n    "file": "records/new.golf",\n    "about": "New."\n  }\n]\n'
    assert after.pop(listing) == before.pop(listing).removesuffix(b"\n]\n") + added
    assert after == before


@pytest.mark.parametrize(
    ("name", "change"),
    [
        (RECORD, lambda made: made.records.update({RECORD: b"other"})),
        (RECORD, lambda made: made.records.pop(RECORD)),
        (RECORD, lambda made: made.listings["records.json"][RECORD].update(step=0)),
        (POINT, lambda made: made.listings["primitives.json"][POINT].update(expect={})),
        (POINT, lambda made: made.listings["primitives.json"].pop(POINT)),
    ],
)
def test_nothing_is_written_if_a_vector_would_change_or_go(folder, name, change):
    before, made = contents(folder), with_a_new_record(folder)
    change(made)
    with pytest.raises(ClickException, match=f"nothing was written: {name}$"):
        add_new(made, folder)
    assert contents(folder) == before


def test_a_deleted_record_is_not_made_again(folder):
    made = Vectors.read(folder)
    (folder / RECORD).unlink()
    with pytest.raises(ClickException, match=f"missing: {RECORD}"):
        add_new(made, folder)
    assert not (folder / RECORD).exists()
