"""Which table a player means. The tables here are only described, not run."""

from dataclasses import replace

import pytest
import trio

from p2pgolf.net.discovery import dnssd
from p2pgolf.net.discovery import search as net_finding
from p2pgolf.net.discovery.dnssd import Announcement
from p2pgolf.net.discovery.search import FoundTable, NearbyTables, UnreachableTable
from p2pgolf.net.endpoints import Endpoint
from p2pgolf.net.errors import ConnectFailed, NetError, NotListening, Refused
from p2pgolf.node.finding import LOST_SECONDS, SEARCH_SECONDS, await_reopening, locate
from p2pgolf.node.plans import Ambiguous, Failure, Join, Watch
from p2pgolf.wire.hello import RefusalReason, TableSummary
from tests.net.names import NameServer

ENDPOINTS = [Endpoint("127.0.0.1", 1)]


def table(name, started=False, host="Ann"):
    return FoundTable(
        ENDPOINTS, name.encode(), None, False, TableSummary(name, 9, (), (host,), None, started)
    )


KITCHEN, PORCH, ATTIC = table("Kitchen"), table("Porch"), table("Attic", started=True)
ANNS, ANNAS = table("Ann's table"), table("Anna's table", host="Anna")
JUST_ANN = table("Ann", host="Bob")


@pytest.fixture(autouse=True)
async def name_server():
    return NameServer()


@pytest.fixture
def nearby(monkeypatch):
    """Tables put here answer one after another."""
    scene = NearbyTables()

    async def watch_tables(interface, changed):
        for count in range(len(scene.tables) + 1):
            changed(NearbyTables(scene.tables[:count], scene.unreachable))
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
        ([ANNAS, ANNS], Join("Ann"), ANNS),
        ([ANNAS, ANNS], Watch("ann’s table"), ANNS),
        ([ANNAS, ANNS], Join("anns"), ANNS),
        ([ANNS, JUST_ANN], Join("Ann"), JUST_ANN),
        ([ANNAS, KITCHEN], Join("Ann"), KITCHEN),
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


async def test_a_name_that_fits_two_tables_names_both(autojump_clock, nearby):
    nearby.tables.extend([ANNS, ANNAS, table("Bob and Ann", host="Bob")])
    with pytest.raises(Ambiguous, match=r"fit: Ann's table at \S+; Bob and Ann at \S+ Give"):
        await locate(Join("Ann"), None)


@pytest.mark.parametrize(
    ("tables", "hidden", "advice"),
    [
        ([], [], "No table found"),
        ([KITCHEN], [], "Nearby: Kitchen"),
        ([KITCHEN], ["Den"], "unreachable"),
        ([KITCHEN], ["DEN"], "unreachable"),
        ([table("Den 2")], ["Den"], "unreachable"),
        ([KITCHEN], ["Den's table"], "unreachable"),
        ([table("Dennis")], [], "No computer called Den was found either"),
    ],
)
async def test_no_table_says_which_kind_of_none(autojump_clock, nearby, tables, hidden, advice):
    nearby.tables.extend(tables)
    nearby.unreachable.extend(UnreachableTable(name, ENDPOINTS, "") for name in hidden)
    with pytest.raises(Failure, match=advice) as failure:
        await locate(Join("Den"), None)
    assert failure.value.status == 3


async def test_a_table_that_is_heard_of_has_longer_to_answer(autojump_clock, monkeypatch):
    async def watch_tables(interface, changed):
        changed(NearbyTables([], [UnreachableTable("Kitchen", ENDPOINTS, "")]))
        await trio.sleep(SEARCH_SECONDS + 3)
        changed(NearbyTables([KITCHEN]))
        await trio.sleep_forever()

    monkeypatch.setattr(net_finding, "watch_tables", watch_tables)
    assert await locate(Join(), None) == KITCHEN
    began = trio.current_time()
    with pytest.raises(Failure, match="unreachable"):
        await locate(Join("Porch"), None)
    assert trio.current_time() - began == pytest.approx(SEARCH_SECONDS)


OLD, NEW = Endpoint("10.0.0.5", 1), Endpoint("10.0.0.6", 1)


class Lan:
    """What answers at each place, and what is announced. Any other place is silent."""

    def __init__(self):
        self.answers, self.announced = {}, []

    def open(self, endpoint, found, announced_key=None):
        self.answers[endpoint] = replace(found, endpoints=[endpoint])
        self.announced.append(Announcement("", announced_key or found.key, None, [endpoint]))

    async def query_table(self, endpoints, interface, key=None):
        listener_hello = self.answers.get(endpoints[0])
        if listener_hello is None:
            await trio.sleep(6.5)
            raise ConnectFailed("No answer.")
        if isinstance(listener_hello, NetError):
            raise listener_hello
        if key not in (None, listener_hello.key):
            raise Refused(RefusalReason.WRONG_PEER)
        return listener_hello

    async def browse(self, interface, seen):
        while True:
            for announcement in self.announced:
                seen("name", announcement)
            await trio.sleep(0.2)


@pytest.fixture
def lan(monkeypatch):
    lan = Lan()
    monkeypatch.setattr(net_finding, "query_table", lan.query_table)
    monkeypatch.setattr(dnssd, "browse", lan.browse)
    return lan


DEN_PC = Endpoint("10.0.0.7", 24653)


@pytest.mark.parametrize("plan", [Join("den-pc"), Watch("den-pc")])
@pytest.mark.parametrize("discovery_works", [True, False])
async def test_a_computers_name_finds_a_table_that_is_not_announced(
    autojump_clock, lan, name_server, monkeypatch, plan, discovery_works
):
    async def fail(*_):
        raise NetError("Discovery is off.")

    if not discovery_works:
        monkeypatch.setattr(dnssd, "browse", fail)
    name_server.addresses["den-pc"] = DEN_PC.address
    lan.answers[DEN_PC] = KITCHEN
    assert await locate(plan, None) == KITCHEN
    assert trio.current_time() <= 2


@pytest.mark.parametrize("port", [DEN_PC.port, 4000])
async def test_a_computers_name_finds_its_table_on_any_port(autojump_clock, lan, name_server, port):
    name_server.addresses["den-pc"] = DEN_PC.address
    lan.answers[DEN_PC] = NotListening("")
    lan.open(NEW, PORCH)
    lan.open(DEN_PC._replace(port=port), KITCHEN)
    assert (await locate(Join("den-pc"), None)).key == KITCHEN.key


async def test_a_computer_without_a_table_is_told_from_no_computer(
    autojump_clock, lan, name_server
):
    name_server.addresses["den-pc"] = DEN_PC.address
    with pytest.raises(Failure, match="den-pc is a computer, but no table answers"):
        await locate(Join("den-pc"), None)


async def test_a_name_stays_off_the_name_server_if_a_table_has_it_or_on_loopback(
    autojump_clock, nearby, name_server
):
    nearby.tables.append(ANNS)
    await locate(Join("Ann"), None)
    with pytest.raises(Failure, match="No table called"):
        await locate(Join("den-pc"), "127.0.0.1")
    assert not name_server.asked


async def return_to_kitchen(old_game=None):
    return await await_reopening("Kitchen", [OLD], old_game, None, KITCHEN.key, "Bo")


async def after(seconds, action, *args):
    await trio.sleep(seconds)
    action(*args)


@pytest.mark.parametrize("at_old_place", [None, NotListening(""), PORCH])
async def test_a_host_that_has_moved_is_found_by_its_key(autojump_clock, lan, at_old_place):
    lan.answers[OLD] = at_old_place
    lan.open(NEW, KITCHEN)
    assert (await return_to_kitchen()).endpoints == [NEW]
    assert trio.current_time() < 2


async def test_a_host_has_time_to_join_another_network(autojump_clock, lan, nursery):
    nursery.start_soon(after, 20, lan.open, NEW, KITCHEN)
    assert (await return_to_kitchen()).endpoints == [NEW]


async def test_a_table_that_copies_the_hosts_name_and_announcement_is_not_joined(
    autojump_clock, lan
):
    lan.open(NEW, replace(KITCHEN, key=b"another"), announced_key=KITCHEN.key)
    with pytest.raises(Failure, match="was not found"):
        await return_to_kitchen()


async def test_a_rematch_is_awaited_at_the_hosts_new_address(autojump_clock, lan, nursery):
    lan.open(NEW, replace(table("Kitchen", started=True), game=b"old"))
    nursery.start_soon(after, 100, lan.open, NEW, replace(KITCHEN, key=b"rematch"))
    assert (await return_to_kitchen(b"old")).key == b"rematch"


async def test_a_guest_sits_down_again_only_once_its_old_seat_is_free(autojump_clock, lan, nursery):
    lan.open(NEW, replace(KITCHEN, summary=TableSummary("Kitchen", 9, (), ("Ann", "Bo"), 3, False)))
    nursery.start_soon(after, 3, lan.open, NEW, KITCHEN)
    assert (await return_to_kitchen()).summary.players == ("Ann",)


@pytest.mark.parametrize(
    ("at_old_place", "words", "seconds"),
    [(None, "may be asleep", LOST_SECONDS), (NotListening(""), "If the host has left", 4)],
)
async def test_a_host_that_is_not_found_is_not_said_to_have_left(
    autojump_clock, lan, at_old_place, words, seconds
):
    lan.answers[OLD] = at_old_place
    with pytest.raises(Failure, match=words) as failure:
        await return_to_kitchen()
    assert "The host has left" not in failure.value.message
    assert (failure.value.status, trio.current_time()) == (3, pytest.approx(seconds))
