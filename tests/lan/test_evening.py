"""One game between real processes, through which people come and go."""

from pathlib import Path

import pytest

from p2pgolf.audit.verdict import check
from p2pgolf.session.events import Cheated

pytestmark = pytest.mark.slow


def test_a_latecomer_a_host_who_leaves_and_returns_and_a_cheat(lab):
    ann, bob, cy = lab.computers
    host = ann.start("host", "--players", 3, "--holes", 18)
    host.playing = False
    lab.until(lambda: host.events("table"))
    guest = bob.start("join", "Ann's table")
    lab.until(lambda: len(host.events("lobby")) == 2)
    liar = cy.start_cheat("false-draw", "Ann's table")

    lab.until(lambda: host.events("deal"))
    host.playing = True
    for copy in host, guest:
        assert lab.until(lambda copy=copy: copy.events("cheat"))[0]["seat"] == 2
    host.playing = guest.playing = False
    for copy in host, guest:
        copy.type("continue")
    lab.until(lambda: guest.events("seats"))
    liar.kill()

    late = cy.start("join", "Ann's table")
    for copy in host, guest:
        lab.until(lambda copy=copy: copy.events("knock"))
        copy.type("admit Cy")
    lab.until(lambda: [vote for vote in late.events("admit") if vote["votes"] == 2])
    host.playing = guest.playing = True
    lab.until(lambda: late.events("ask"))

    host.type("leave")
    lab.until(lambda: guest.events("seats")[-1]["holders"][0] == "bot")
    guest.playing = False
    assert lab.status(host) == 3
    back = ann.start("resume")
    lab.until(lambda: [deal for deal in back.events("deal") if deal["hole"] == 3])
    guest.playing = True
    lab.until(lambda: back.events("ask"))
    for copy in back, guest, late:
        copy.type("finish")
    lab.finish([back, guest, late])

    assert [event["hole"] for event in guest.events("seats")[:3]] == [1, 2, 3]
    assert [event["holders"] for event in guest.events("seats")] == [
        ["person", "person", None],
        ["person", "person", None, "person"],
        ["bot", "person", None, "person"],
        ["person", "person", None, "person"],
    ]
    verdict = check(Path(back.events("end")[0]["record"]).read_bytes())
    assert [event.seat for event in verdict.events if isinstance(event, Cheated)] == [2]
