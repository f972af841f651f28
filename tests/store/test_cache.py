import shutil
from itertools import count

import pytest

from p2pgolf.store.cache import RecordCache
from p2pgolf.store.home import Home


@pytest.fixture
def get():
    """Each entry that has to be worked out gets the next number."""
    numbers = count(1)

    def get(record=b"one", kind="number", version=""):
        return RecordCache(Home(), kind, int, version).get(record, lambda: next(numbers))

    return get


def entries():
    return sorted((Home().path / "cache").iterdir())


def test_an_entry_is_kept_for_its_contents_kind_and_version_alone(get):
    assert [get(), get(b"two"), get(kind="other"), get(), get(b"two")] == [1, 2, 3, 1, 2]
    assert [get(version="new"), get(version="new"), len(entries())] == [4, 4, 3]


def test_any_damage_to_an_entry_has_it_worked_out_again(get):
    get()
    (entry,) = entries()
    for at in range(len(entry.read_bytes())):
        data = bytearray(entry.read_bytes())
        data[at] ^= 1
        entry.write_bytes(data)
        assert get() == get() == at + 2
    entry.write_bytes(b"")
    assert get() == get() == at + 3


def test_an_entry_of_another_record_or_shape_is_not_used(get):
    get(), get(b"two")
    one, other = entries()
    kept = one.read_bytes()
    shutil.copy(other, one)
    other.write_bytes(kept)
    assert [get(), get(b"two")] == [3, 4]
    assert RecordCache(Home(), "number", str).get(b"one", lambda: "text") == "text"


@pytest.mark.parametrize("blocked", [".", "cache"])
def test_a_cache_that_cannot_be_written_costs_only_time(get, blocked):
    path = Home().path / blocked
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"a file where the folder should be")
    assert [get(), get()] == [1, 2]
