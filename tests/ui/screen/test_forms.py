"""The lobby's forms, answered by keys."""

import asyncio
from dataclasses import replace

import pytest

from p2pgolf.node.events import TableInfo
from p2pgolf.node.plans import Host, Join, Options, Solo, Watch
from p2pgolf.rules.house import PRINTED, Rule
from p2pgolf.ui.lobby import Lobby
from p2pgolf.ui.screen import forms

STARTED = TableInfo("Den", ("127.0.0.1",), 7, 9, PRINTED, False, True, ("Ann", "Birdie"), bots=(1,))


class Keys:
    """A display that answers its page with these keys, and then Enter."""

    def __init__(self, *keys):
        self.keys = keys

    async def ask(self, page):
        answers = []
        page.finish = answers.append
        for key in (*self.keys, "enter"):
            page.press(key)
        return answers[0]


def test_the_form_remembers_the_last_terms_and_pace(tmp_path):
    options, rules = Options(home=tmp_path), frozenset({Rule.FINAL_TURN})
    keys = Keys("up", "up", "right", *["down"] * 5, "left", "down", " ")
    plan, chosen = asyncio.run(forms.solo(keys, options))
    assert (plan, chosen.pace) == (Solo(1, 8, rules), "fast")
    assert asyncio.run(forms.host(Keys(), options))[0] == Host(holes=8, rules=rules)


def test_the_form_seats_others_at_this_keyboard(tmp_path):
    options = Options(home=tmp_path)
    _, chosen = asyncio.run(forms.host(Keys("up", *"Bo, Cy Lee,"), options))
    assert chosen == replace(options, companions=("Bo", "Cy Lee"))


@pytest.mark.parametrize(("downs", "plan"), [(0, Join(STARTED)), (1, Join(STARTED, "Birdie"))])
def test_a_started_table_offers_a_new_seat_or_a_bots(downs, plan):
    asking = forms.listed_table(Keys(*["down"] * downs), STARTED, Lobby(Options()))
    assert asyncio.run(asking)[0] == plan


@pytest.mark.parametrize(("name", "way_in"), [("flo", Join), ("Zed", Watch)])
def test_a_full_table_can_be_asked_only_for_the_seat_that_has_our_name(name, way_in):
    full = replace(STARTED, players=("Ann", "Ben", "Cy", "Dee", "Eli", "Flo"), bots=())
    asking = forms.listed_table(Keys(), full, Lobby(Options(name=name)))
    assert asyncio.run(asking)[0] == way_in(full)
