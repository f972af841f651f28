import re

from tests.cli.running import SOLO, TAKE_ALL, run


def test_a_hole_is_told_in_spoken_sentences():
    done = run(*SOLO, "--name", "Ann", typed=f"hint\nfly\n{TAKE_ALL}")
    *lines, record = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "")
    assert [at for at in lines if not re.fullmatch(r"""[A-Z"][\w ,;:'"()?.-]*\.""", at)] == []
    assert not re.search(r"\b(10|[2-9JQKA])[CDHS]\b", "\n".join(lines))
    for expected in ("Hint: flip", "is not a command", " went out.", "The game is over"):
        assert done.stdout.count(expected) == 1
    assert done.stdout.count("Your grid shows") == done.stdout.count("Birdie shows") >= 3
    assert record.endswith(".golf")


def test_tips_are_for_the_first_game_only():
    first, second = (run(*SOLO, typed=TAKE_ALL).stdout for _ in range(2))
    assert (first.count("Tip:"), first.count("Column 1:")) == (2, 1)
    assert "Tip:" not in second and "Column" not in second


def test_an_ascii_pipe_gets_harmless_stand_ins():
    typed = "hint\nsay \x1b[2J\u202ecafé\rdraw\n"
    done = run(*SOLO, "--name", "李", typed=typed, PYTHONIOENCODING="ascii")
    assert "You said: ?[2J?caf? draw\n" in done.stdout
    assert (done.returncode, done.stdout[:12]) == (3, "? and Birdie")


def test_the_lobby_takes_commands_and_survives_mistakes():
    typed = f"help\nfly\nname Ann O'Neil\nsolo --holes 0\nHISTORY\n{' '.join(SOLO)}\n{TAKE_ALL}"
    done = run(typed=typed)
    for expected in ("Welcome", "resume: take up", '"fly" is not', "no games", "Ann O'Neil and"):
        assert expected in done.stdout
    assert "1 to 18" in done.stderr
    assert (done.returncode, "The game is over" in done.stdout) == (0, True)


def test_a_script_can_ask_for_fewer_words_and_for_more_again():
    typed = "flip 1 2\nbrief\ntake 3\nverbose\nlook me\nrepeat\n"
    done = run(*SOLO, "--seed", 1, typed=typed)
    brief, verbose = done.stdout.split("You will hear less")[1].split("You will hear more")
    assert "You replaced" in brief and "Your grid shows" not in brief
    assert verbose.count("Your grid shows") == 3
