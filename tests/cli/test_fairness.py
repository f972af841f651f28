import json
import re
from contextlib import redirect_stdout
from xml.etree import ElementTree

import pytest

from p2pgolf.crypto import seed
from p2pgolf.store.home import Home
from tests.audit import records, shuffles
from tests.audit.records import saved
from tests.cli.running import run
from tests.cli.streams import Stream
from tests.cli.test_verify import remember

SIMULATE = ("fairness", "--seed", 1, "--simulate")


@pytest.fixture
def on_a_terminal(p2pgolf, monkeypatch):
    def command(*arguments):
        with redirect_stdout(Stream()) as stdout:
            p2pgolf(*arguments)
        return stdout.getvalue()

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return command


def test_fair_deals_pass(p2pgolf):
    code, out, _ = p2pgolf(*SIMULATE, 1000)
    assert code == 0
    assert "No sign of bias in 1,000 deals." in out and "The guarantee is the proofs" in out


def test_json_has_the_promised_keys_and_a_seed_repeats_it(p2pgolf):
    found, again = (json.loads(p2pgolf(*SIMULATE, 30, "--json")[1]) for _ in range(2))
    assert found == again != json.loads(p2pgolf("fairness", "--simulate", 30, "--json")[1])
    assert (found["deals"], found["biased"], found["enough"]) == (30, False, False)
    assert [0 < test["p"] < 1 for test in found["tests"] if test["name"]] == [True] * 5


def test_bias_is_a_failed_check(p2pgolf, monkeypatch):
    monkeypatch.setattr(seed, "permutation", shuffles.sattolo)
    code, out, _ = p2pgolf(*SIMULATE, 500)
    assert code == 1 and "Biased: " in out
    assert "over 1,500 shuffles" in out  # the deals themselves show nothing
    code, out, _ = p2pgolf(*SIMULATE, 500, "--json")
    assert code == 1 and json.loads(out)["biased"]


@pytest.mark.parametrize("options", [(), ("--simulate", 1)])
def test_too_few_deals_are_called_that(p2pgolf, options):
    code, out, _ = p2pgolf("fairness", *options)
    assert code == 0 and "Too few deals to tell" in out


def test_by_default_it_takes_every_game_once_whatever_its_deck(p2pgolf):
    for game, peer in [(records.two_holes, 0), (records.two_holes, 1), (records.against_a_bot, 0)]:
        remember(game(), peer)
    remember(records.ended_by_resignation(), 0)
    found = json.loads(p2pgolf("fairness", "--json")[1])
    assert (found["deals"], found["repeated"], found["unrevealed"]) == (3, 2, 1)
    assert found["seats"][1]["cards"] == 18


def test_a_bad_file_is_left_out_aloud(p2pgolf, tmp_path):
    good, cut = saved(records.against_a_bot(), tmp_path / "a.golf"), tmp_path / "b.golf"
    cut.write_bytes(good.read_bytes()[:500])
    code, out, err = p2pgolf("fairness", good, cut)
    assert code == 1 and "1 file that could not be checked" in out
    assert f"{cut} is left out: the file is cut off" in err
    code, out, _ = p2pgolf("fairness", good, tmp_path / "missing", "--json")
    found = json.loads(out)
    assert (code, found["deals"], found["skipped"][0]["status"]) == (2, 1, "unreadable")


@pytest.mark.parametrize(
    "options",
    [
        ("--simulate", 0),
        ("--simulate", 10**12),
        ("--simulate", 5, "a.golf"),
        ("--rule", "jokers"),
        ("--simulate", 10**7, "--plot", "no/such/folder.svg"),
        ("--simulate", 10**7, "--plot", "."),
    ],
)
def test_bad_usage_is_refused_before_any_work(p2pgolf, options):
    code, out, err = p2pgolf("fairness", *options)
    assert (code, out) == (2, "") and err


def test_there_is_no_plot_without_deals(p2pgolf, tmp_path):
    code, _, err = p2pgolf("fairness", "--plot", tmp_path / "a.svg")
    assert (code, list(tmp_path.iterdir())) == (3, []) and "no deals to draw" in err


def test_a_plot_never_replaces_a_record(p2pgolf, tmp_path):
    path = saved(records.against_a_bot(), tmp_path / "a.golf")
    assert p2pgolf(*SIMULATE, 5, "--plot", path)[0] == 2
    assert path.read_bytes() == records.against_a_bot()[0].record()


@pytest.mark.parametrize(("rules", "size"), [((), 52), (("--rule", "jokers,two-decks"), 108)])
def test_the_plot_has_a_cell_for_each_card_in_each_place(p2pgolf, tmp_path, rules, size):
    p2pgolf(*SIMULATE, 50, *rules, "--plot", tmp_path / "a.svg")
    cells = ElementTree.parse(tmp_path / "a.svg").find("{*}g").findall("{*}rect")
    assert len({(cell.get("x"), cell.get("y")) for cell in cells}) == size * size


def test_the_heat_map_shows_a_bias_where_it_is(p2pgolf, monkeypatch):
    monkeypatch.setattr(seed, "permutation", lambda _, size: list(range(size)))
    out = p2pgolf(*SIMULATE, 200)[1]
    assert f" A {'#' * 4}{'=' * 48}\n" in out and f" K {'=' * 48}{'#' * 4}\n" in out


@pytest.mark.parametrize("rules", [(), ("--rule", "jokers,two-decks")])
def test_the_heat_map_fits_and_needs_no_colour(on_a_terminal, monkeypatch, rules):
    coloured = on_a_terminal(*SIMULATE, 200, *rules)
    monkeypatch.setenv("NO_COLOR", "1")
    bare = on_a_terminal(*SIMULATE, 200, *rules)
    assert coloured != bare == re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert re.search(r" A [·░▒▓█]{52,54}\n", bare)
    assert max(map(len, bare.splitlines())) < 80


def test_plain_mode_has_words_for_the_picture_and_is_remembered(on_a_terminal):
    asked = on_a_terminal(*SIMULATE, 200, "--plain")
    assert asked.isascii() and "\x1b" not in asked and "...." not in asked
    assert re.search(r"The commonest is the \w+ in place \d+", asked)
    Home().remember(plain=True)
    assert on_a_terminal(*SIMULATE, 200) == asked


def test_the_real_program_draws_in_ascii_where_it_must():
    done = run(*SIMULATE, 200, PYTHONIOENCODING="ascii")
    assert re.search(r" A [-=.+#]{52}\r?\n", done.stdout) and "?" not in done.stdout
