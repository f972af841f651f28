"""The threat model names only what exists."""

import re
from pathlib import Path

from scripts.tools.cheats.catalogue import CHEATS, LEG_CHEATS

ROOT = Path(__file__).resolve().parents[2]
TEXT = (ROOT / "protocol" / "threat-model.md").read_text("utf-8")


def test_each_promise_names_tests_and_all_of_them_exist():
    promises = [part for part in TEXT.split("\n## ") if re.match(r"\d+\. ", part)]
    assert len(promises) == 10
    for promise in promises:
        lists = promise.split("\n- `tests/")[1:]
        assert lists
        for listed in lists:
            source = (ROOT / "tests" / listed.split("`")[0]).read_text("utf-8")
            names = set(re.findall(r"`(test_\w+)`", listed))
            assert names
            assert names <= set(re.findall(r"def (test_\w+)", source))


def test_the_tables_list_every_cheat_on_its_own_side():
    def names(part):
        first_cells = re.findall(r"^\| (`.*?) \|", part, re.MULTILINE)
        return set(re.findall("`(.*?)`", " ".join(first_cells)))

    named, refused = map(names, TEXT.split("## The cheats")[1].split("| Forgeries |"))
    assert named == {name for name, cheat in CHEATS.items() if cheat.caught_at} | set(LEG_CHEATS)
    assert refused == set(CHEATS) - named
