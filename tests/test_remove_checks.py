"""`scripts/dev remove-checks` finds every module, and the tests that are likely to cover it."""

from pathlib import Path

from scripts.tools.remove_checks import ROOT, checks, likeliest_first, sources

PAXOS = Path("p2pgolf/session/withdrawal/paxos.py")


def test_the_checks_of_a_sub_package_are_found():
    assert PAXOS in sources([ROOT / "p2pgolf" / "session"])
    assert list(checks((ROOT / PAXOS).read_text("utf-8")))


def test_the_tests_of_a_sub_package_run_first():
    tests = ["tests/wire/test_codec.py", "tests/session/test_log.py"]
    tests += ["tests/session/test_withdrawal.py", "tests/session/withdrawal/test_paxos.py"]
    assert likeliest_first(tests, PAXOS) == tests[::-1]
