"""Discovery between real processes, on computers whose adapters are many, dead or changing."""

import pytest

pytestmark = pytest.mark.slow


def open_table(lab, computer, *options):
    host = computer.start("host", *options)
    lab.until(lambda: host.events("table"))
    return host


def test_among_thirty_adapters_a_table_is_found_and_each_announces_only_itself(lab):
    ann, bob, _ = lab.computers
    ann.remove_adapter()
    ann.add_ports(f"10.1.{number}.1" for number in range(30))
    ann.fit_adapter(ann.address)
    open_table(lab, ann)
    assert lab.until(bob.ask_for_tables) == [ann.address]
    for guest in bob.start("join"), ann.start("watch"):
        lab.until(lambda guest=guest: guest.events("lobby"))


def test_an_unplugged_port_is_not_shown_and_doctor_says_what_it_cannot_test(lab):
    ann = lab.computers[0]
    ann.remove_adapter()
    ann.add_ports(["10.1.0.1"], plugged_in=False)
    ann.add_ports(["10.2.0.1"])
    ann.fit_adapter(ann.address)
    ann.run("ip route add default via 10.77.0.254")
    ann.block_incoming()
    host = open_table(lab, ann)
    assert host.events("table")[0]["addresses"] == [ann.address, "10.2.0.1"]
    doctor = ann.start("doctor", "--wait", 0.1)
    assert lab.status(doctor) == 0
    notes = [check["text"] for check in doctor.events("check") if check["verdict"] == "note"]
    assert "10.1.0.1 (e10.1.0.1) is unplugged" in notes[0]
    assert "cannot test whether its own firewall" in notes[1]


def test_an_adapter_that_returns_with_the_same_address_is_announced_on_again(lab):
    ann, bob, cy = lab.computers
    open_table(lab, ann)
    open_table(lab, bob, "--interface", bob.address)
    lab.until(lambda: cy.ask_for_tables() == [ann.address, bob.address])
    for computer in ann, bob:
        computer.remove_adapter()
        computer.fit_adapter(computer.address)
    lab.until(lambda: cy.ask_for_tables() == [ann.address, bob.address])


def test_a_table_confined_to_another_interface_answers_no_other_computer(lab):
    ann, bob, _ = lab.computers
    ann.add_ports(["10.1.0.1"])
    for interface in "127.0.0.1", "10.1.0.1":
        open_table(lab, ann, "--interface", interface)
        watcher = ann.start("watch", "Ann's table", "--interface", interface)
        lab.until(lambda watcher=watcher: watcher.events("lobby"))
    assert bob.ask_for_tables(ann.address) == []
    # Once any program has joined the group on an adapter, Linux shares what arrives there.
    open_table(lab, ann, "--interface", ann.address)
    assert lab.until(bob.ask_for_tables) == [ann.address]


def test_a_guest_follows_a_host_that_moves_while_in_the_lobby(lab):
    ann, bob, _ = lab.computers
    host, guest = open_table(lab, ann, "--players", 3), bob.start("join")
    lab.until(lambda: guest.events("lobby"))
    ann.move_to("10.77.0.50")
    lab.until(lambda: len(guest.events("lobby")) > 1)
    assert guest.events("table")[-1]["addresses"] == [ann.address]
    assert not host.events("start")
    lab.until(lambda: host.events("lobby")[-1]["players"] == ["Ann", "Bob"])
