import re

import pytest

from tests.cli.running import SOLO, TAKE_ALL, Program, events_in, run

pytestmark = pytest.mark.slow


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
    typed = "hint\nsay \x1b[2J\u202ecafé\tdraw\n"
    done = run(*SOLO, "--name", "李", typed=typed, PYTHONIOENCODING="ascii")
    assert "You said: ?[2J?caf? draw\n" in done.stdout
    assert (done.returncode, done.stdout[:12]) == (3, "? and Birdie")


def test_the_lobby_takes_commands_and_survives_mistakes():
    typed = f"help\nfly\nname\xa0Ann O'Neil\nsolo --holes 0\nHISTORY\n{' '.join(SOLO)}\n{TAKE_ALL}"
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


def said_and_refused(typed):
    """The chat and the errors that these bytes cause, in order."""
    events = events_in(run(*SOLO, "--json", typed=typed).stdout)
    wanted = (event for event in events if event["event"] in ("say", "error"))
    return [event.get("text") or event["message"].partition(",")[0] for event in wanted]


def test_lines_may_end_in_any_way_and_follow_a_byte_order_mark():
    typed = "\ufeffsay café\rsay two\r\nsay three\nsay four".encode()
    assert said_and_refused(typed) == ["café", "two", "three", "four"]


def test_a_line_in_a_code_page_is_refused_and_the_next_is_read():
    typed = "say one\nsay café\nsay two\n".encode("cp1252")
    assert said_and_refused(typed) == ["one", "That line is not UTF-8 text", "two"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_is_refused_with_its_cause(encoding):
    typed = "say one\r\nsay two\r\n".encode(encoding)
    assert set(said_and_refused(typed)) == {"That line is not UTF-8 text"}


def test_the_lobby_takes_no_name_that_does_not_decode():
    said = run(typed="name Zoë\nname Ann\n".encode("cp1252")).stdout
    assert "That line is not UTF-8 text" in said
    assert re.findall(r"Your name is (.*)\.", said) == ["Ann"]


def test_a_line_that_is_too_long_is_refused_before_it_ends_and_none_of_it_is_played():
    with Program(*SOLO) as ann:
        ann.process.stdin.write("a" * 20_000)
        ann.process.stdin.flush()
        assert "longer than 4096" in ann.expect("error")["message"]
        ann.send("say tail\nsay next")
        assert ann.expect("say")["text"] == "next"
        assert [event["event"] for event in ann.events].count("error") == 1
        ann.send("quit")  # with stdin still open, and a thread waiting in it
        assert ann.wait() == 3
