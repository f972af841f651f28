"""What the commands that need no table or record print, word for word.

After a change that is meant, run this with `P2PGOLF_REPIN=1` and read the difference.
"""

import os
from pathlib import Path

from p2pgolf.cli.app import run

PIN = Path(__file__).with_name("transcript.txt")
COMMAND_LINES = [
    "score AS 2H KD 10C 2S QD",
    "score ace of spades, AS, A, A, A, ten of hearts --json",
    "score JOKER 5 5 JOKER 5 5 --rule jokers --rule four-of-a-kind",
    "score JOKER 2 3 4 5 6",
    "score 2 3",
    "score 2 3 4 5 6 ZZ",
    "arena nobody easy",
    "tables --wait soon",
    "doctor --wait 0",
    "doctor 1.2.3",
    "hots",
    "Play",
    "game.golf",
    "solo --bots 0",
]


def test_each_command_prints_what_it_did(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    transcript = ""
    for line in COMMAND_LINES:
        status = run(line.split())
        printed = capsys.readouterr()
        transcript += f"==== {line}\n{printed.out}{printed.err}(status {status:d})\n"
    if os.environ.get("P2PGOLF_REPIN"):
        PIN.write_text(transcript, "utf-8")
    assert transcript == PIN.read_text("utf-8")
