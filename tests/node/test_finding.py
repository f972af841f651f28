"""Which table a player means. The tables here are only described, not run."""

import pytest
import trio

from p2pgolf.net import finding as net_finding
from p2pgolf.net.finding import Found, Nearby, OutOfReach
from p2pgolf.net.places import Place
from p2pgolf.node.finding import SEARCH_SECONDS, locate
from p2pgolf.node.plans import Ambiguous, Failure, Join, Watch
from p2pgolf.wire.hello import Poster

PLACES = [Place("127.0.0.1", 1)]


def table(name, started=False):
    return Found(PLACES, name.encode(), None, False, Poster(name, 9, (), ("Ann",), None, started))


KITCHEN, PORCH, ATTIC = table("Kitchen"), table("Porch"), table("Attic", started=True)


@pytest.fixture
def nearby(monkeypatch):
    """Tables put here answer one after another."""
    scene = Nearby()

    async def watch_tables(interface, changed):
        for count in range(len(scene.tables) + 1):
            changed(Nearby(scene.tables[:count], scene.unreachable))
            await trio.sleep(0.2)
        await trio.sleep_forever()

    monkeypatch.setattr(net_finding, "watch_tables", watch_tables)
    return scene


@pytest.mark.parametrize(
    ("tables", "plan", "meant"),
    [
        ([KITCHEN], Join(), KITCHEN),
        ([ATTIC, KITCHEN], Join(), KITCHEN),
        ([ATTIC], Join(), ATTIC),
        ([KITCHEN, PORCH], Join(" pORCH "), PORCH),
        ([KITCHEN, ATTIC], Watch("attic"), ATTIC),
    ],
)
async def test_the_one_table_that_fits_is_chosen_promptly(
    autojump_clock, nearby, tables, plan, meant
):
    nearby.tables.extend(tables)
    assert await locate(plan, None) == meant
    assert trio.current_time() < 2


async def test_several_tables_make_a_choice(autojump_clock, nearby):
    nearby.tables.extend([KITCHEN, PORCH])
    with pytest.raises(Ambiguous) as several:
        await locate(Join(), None)
    assert [plan.table.name for _, plan in several.value.choices] == ["Kitchen", "Porch"]


@pytest.mark.parametrize(
    ("tables", "hidden", "advice"),
    [
        ([], [], "No table found"),
        ([KITCHEN], [], "Nearby: Kitchen"),
        ([KITCHEN], ["Den"], "unreachable"),
        ([KITCHEN], ["DEN"], "unreachable"),
    ],
)
async def test_no_table_says_which_kind_of_none(autojump_clock, nearby, tables, hidden, advice):
    nearby.tables.extend(tables)
    nearby.unreachable.extend(OutOfReach(name, PLACES, "") for name in hidden)
    with pytest.raises(Failure, match=advice) as failure:
        await locate(Join("Den"), None)
    assert failure.value.status == 3


async def test_a_table_that_is_heard_of_has_longer_to_answer(autojump_clock, monkeypatch):
    async def watch_tables(interface, changed):
        changed(Nearby([], [OutOfReach("Kitchen", PLACES, "")]))
        await trio.sleep(SEARCH_SECONDS + 3)
        changed(Nearby([KITCHEN]))
        await trio.sleep_forever()

    monkeypatch.setattr(net_finding, "watch_tables", watch_tables)
    assert await locate(Join(), None) == KITCHEN
    began = trio.current_time()
    with pytest.raises(Failure, match="unreachable"):
        await locate(Join("Porch"), None)
    assert trio.current_time() - began == pytest.approx(SEARCH_SECONDS)
