"""Whole games between real processes, on a LAN that goes wrong."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


def test_a_table_is_found_from_another_computer_and_everyone_is_linked(lab):
    ann, bob, cy = lab.computers

    def list_tables():
        listing = bob.start("tables", "--wait", 1.5)
        return lab.status(listing) == 0 and listing.events("table")

    copies = lab.seat(ann, bob, cy, named=False)
    lab.until(lambda: bob.is_linked_to(cy))
    (table,) = lab.until(list_tables)
    assert (table["name"], table["port"], table["started"]) == ("Ann's table", 24653, True)
    lab.finish(copies)


def test_a_firewall_that_lets_connections_out_but_not_in(lab):
    ann, bob, cy = lab.computers
    bob.block_incoming()
    copies = lab.seat(ann, bob, cy)
    lab.until(lambda: bob.is_linked_to(cy))
    lab.finish(copies)


def test_two_guests_who_cannot_reach_each_other_play_through_the_host(lab):
    ann, bob, cy = lab.computers
    bob.block_incoming()
    cy.block_incoming()
    copies = lab.seat(ann, bob, cy)
    assert not bob.is_linked_to(cy)
    lab.finish(copies)


def test_a_walled_in_host_is_found_but_unreachable(lab):
    ann, bob, _ = lab.computers
    ann.block_incoming()
    host = ann.start("host")
    lab.until(lambda: host.events("table"))
    doctor, guest = bob.start("doctor", "--wait", 8), bob.start("join")
    assert (lab.status(doctor), lab.status(guest)) == (1, 3)
    verdicts = {check["check"]: check for check in doctor.events("check")}
    assert [check["verdict"] for check in verdicts.values()] == ["ok", "ok", "ok", "problem"]
    for text in verdicts["tables"]["text"], guest.events("error")[0]["message"]:
        assert "Ann's table\", but it is unreachable" in text


def test_a_partition_heals(lab):
    ann, bob, cy = lab.computers
    copies = lab.seat(ann, bob, cy)
    cy.cut_off()
    copies[0].playing = True
    seat = copies[2].events("start")[0]["seat"]
    lab.until(lambda: copies[0].waits_for() == [seat] and len(copies[2].waits_for()) == 2)
    cy.plug_in()
    lab.finish(copies)
    assert not any(copy.waits_for() or copy.events("stand-in") for copy in copies)


def test_everyone_gets_a_new_address_in_the_middle_of_a_hole(lab):
    copies = lab.seat(*lab.computers)
    for number, computer in enumerate(lab.computers):
        computer.move_to(f"10.88.0.{10 + number}")
    lab.finish(copies)


def test_everyone_is_killed_and_resumes_at_a_new_address_and_port(lab):
    for copy in lab.seat(*lab.computers):
        copy.kill()
    for number, computer in enumerate(lab.computers):
        computer.move_to(f"10.88.0.{10 + number}")
    lab.finish([computer.start("resume", "--port", 0) for computer in lab.computers])


def test_addresses_that_lead_nowhere_or_elsewhere_are_passed_over(lab):
    """Each has the same container bridge, where Bob's own table answers, and a dead-end route."""
    ann, bob, cy = lab.computers
    for number, computer in enumerate(lab.computers, 1):
        computer.run(
            "ip link add name docker0 type veth peer name inside",
            "ip address add 172.17.0.1/16 dev docker0",
            f"ip address add 169.254.0.{number}/16 dev docker0",
            "ip link set docker0 up",
            "ip link set inside up",
        )
    decoy = bob.start("host", "Decoy")
    lab.until(lambda: decoy.events("table"))
    copies = lab.seat(ann, bob, cy)
    assert copies[0].events("table")[0]["addresses"] == [ann.address, "172.17.0.1", "169.254.0.1"]
    lab.finish(copies)
    assert len(decoy.events("lobby")) == 1


def test_a_fifth_of_all_packets_are_lost(lab):
    copies = lab.seat(*lab.computers)
    lab.switch.filter("bridge", "forward", "numgen random mod 100 < 20 counter drop")
    lab.finish(copies)
    assert "packets 0 " not in lab.switch.run("nft list ruleset")


def test_the_guests_play_on_when_the_host_is_killed(lab):
    ann, bob, cy = lab.computers
    host, *guests = lab.seat(ann, bob, cy, guest_options=["--auto", "--patience", 10])
    lab.until(lambda: bob.is_linked_to(cy))
    host.kill()
    lab.finish(guests)
    for guest in guests:
        assert [(gone["seat"], gone["reason"]) for gone in guest.events("stand-in")] == [
            (0, "no answer")
        ]


def test_with_port_5353_taken_a_game_is_joined_by_address(lab):
    ann, bob, _ = lab.computers
    hold = "from socket import *; s = socket(type=SOCK_DGRAM); s.bind(('', 5353)); input('held\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*ann.enter, sys.executable, "-c", hold], **pipes) as holder:
        assert holder.stdout.readline() == b"held\n"
        host = ann.start("host", "--players", 2, "--holes", 1)
        lab.until(lambda: f"p2pgolf join {ann.address}:24653" in str(host))
        lab.finish([host, bob.start("join", ann.address)])
