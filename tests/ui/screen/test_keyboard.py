import asyncio

import pytest

from p2pgolf.ui.screen import keyboard

NAMES = {"\r": "enter", "\n": "c-j", "\t": "tab", "^": "up"}


def heard(*bursts):
    calls = []

    async def type_them():
        keys = keyboard.Keyboard(calls.append, lambda *pasted: calls.append(pasted))
        for burst in bursts:
            for key in burst:
                keys.feed(NAMES.get(key, key))
            keys.flush()

    asyncio.run(type_them())
    return calls


@pytest.mark.parametrize(
    ("burst", "calls"),
    [
        ("3", ["3"]),
        ("3\r", ["3", "enter"]),
        ("^^\r", ["up", "up", "enter"]),
        ("14", [("14", False)]),
        (" draw\r\n", [(" draw", True)]),
        ("ab^c\r", [("ab", False), "up", ("c", True)]),
        ("draw\rplace 3\r", [("draw\nplace 3\n", False)]),
        ("\n\n", [("\n\n", False)]),
        ("\r3", [("\n3", False)]),
    ],
)
def test_keys_that_come_at_once(burst, calls):
    assert heard(burst) == calls


def test_the_tail_of_a_long_paste_is_no_keystroke(monkeypatch):
    monkeypatch.setattr(keyboard, "_PASTE_ECHO", 3600)
    assert heard("a\rb\r", "x", "draw\r")[1:] == [("x", False), ("draw\n", False)]
