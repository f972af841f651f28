"""The people in the room: they play, come and go, and fetch whoever the game waits for."""

import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Literal

from scripts.tools.evenings.judge import KILLED, Account, Event, Evidence
from scripts.tools.evenings.plan import NAMES, Incident, Moment, Plan
from scripts.tools.evenings.processes import LOOPBACK, Process, Transcript, free_port, report

# All in seconds.
PATIENCE = 5
_GLANCE = 0.02  # Between two looks at the screens.
_REPEAT = 2  # Before a vote that has had no effect is typed again.
_STALL = 3 * PATIENCE  # With nothing new, before people fetch whoever has gone.
_ARRIVAL = 20  # The longest that people hold their moves for someone who is coming.
_GIVE_UP = 120  # With nothing new, before the evening is called off.

Comeback = Literal["resume", "new home", "never"]


@dataclass
class Person:
    account: Account
    home: Path
    port: int
    process: Process
    resumed: bool  # Whether this process was started by `resume`.
    ask: Event | None = None  # The question that they have yet to answer.
    is_going: bool = False  # They have told this process to go, or killed it.
    comeback: Comeback = "never"  # What they do once the others have gone on without them.
    awaited_until: float = 0  # Until then, the others hold their moves for this person.
    voted_at: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.account.name

    @property
    def is_seated(self) -> bool:
        seats = self.process.output.latest("start", "seats").get("seats")
        return bool(seats) and self.process.is_running and not self.is_going


class Evening:
    """Plays one plan in `folder`, which gets the homes and the transcript."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan = plan
        self._folder = folder
        self._rng = Random(plan.seed)
        self._transcript = Transcript(folder / "transcript.txt")
        self._incidents = list(plan.incidents)
        self._people: dict[str, Person] = {}
        self._moment = Moment(0, 0)
        self._stirred_at = self._fetched_at = time.monotonic()
        self._voter_will_leave: set[str] = set()  # Once these latecomers have been admitted.
        self.happened: Counter[str] = Counter()

    def play(self) -> Evidence:
        self._transcript.write("plan", str(self._plan))
        try:
            self._sit_down()
            while not self._ended and self._idle_for < _GIVE_UP:
                self._look()
                self._act()
            while self._running and self._idle_for < _STALL + _ARRIVAL:
                self._look()
        finally:
            for person in self._running:
                person.process.kill()
        return self._gather_evidence()

    def _sit_down(self) -> None:
        plan = self._plan
        terms = f"--players {plan.people + plan.bots} --bots {plan.bots} --holes {plan.holes}"
        host = self._start(NAMES[0], "host", *terms.split())
        while host.process.is_running and not host.process.output.latest("table"):
            self._look()
        for name in NAMES[1 : plan.people]:
            self._start(name, "join", f"{LOOPBACK}:{host.port}")
        while self._idle_for < _GIVE_UP and len(self._seated) < plan.people:
            self._look()
        for person in self._people.values():
            person.account.is_playing = True

    def _gather_evidence(self) -> Evidence:
        accounts = [person.account for person in self._people.values()]
        homes = {output.home for account in accounts for output in account.outputs}
        histories = {home: report("history", "--home", home)[0]["past"] for home in homes}
        # Checking a record is slow, so identical ones are checked once.
        records = {str(path): path.read_bytes() for path in self._folder.glob("*/records/*.golf")}
        one_of_each = {record: path for path, record in records.items()}
        printed = report("verify", *one_of_each.values()) if records else []
        checked = dict(zip(one_of_each, printed, strict=True))
        verdicts = {path: checked[record] for path, record in records.items()}
        self._transcript.write("after", f"{histories} {verdicts}")
        return Evidence(self._plan.holes, accounts, verdicts, histories)

    # How things stand.

    @property
    def _running(self) -> list[Person]:
        return [person for person in self._people.values() if person.process.is_running]

    @property
    def _stopped(self) -> list[Person]:
        return [person for person in self._people.values() if not person.process.is_running]

    @property
    def _seated(self) -> list[Person]:
        return [person for person in self._people.values() if person.is_seated]

    @property
    def _ended(self) -> bool:
        return any(person.process.output.latest("end") for person in self._people.values())

    @property
    def _idle_for(self) -> float:
        return time.monotonic() - self._stirred_at

    def _look(self) -> None:
        time.sleep(_GLANCE)
        for person in self._running:
            for event in person.process.read():
                self._notice(person, event)

    def _notice(self, person: Person, event: Event) -> None:
        match event:
            case {"event": "ask"}:
                person.ask = event
            case {"event": "score", "hole": hole} if hole > self._moment.holes_scored:
                self._moment = Moment(hole, 0)
                self._stirred_at = time.monotonic()
            case {"event": "end"}:
                self._stirred_at = time.monotonic()
            case {"event": "start"} if person.resumed:
                person.awaited_until = min(person.awaited_until, time.monotonic() + _REPEAT)
            case {"event": "paused", "can_continue": True}:
                self._note("continue")
                person.process.type("continue")
            case {"event": "paused"} if not person.is_going:
                # They never meant to go. Only someone who has sat down has a game to resume.
                person.comeback = "resume" if person.process.output.had_a_seat else "new home"
            case {"event": "knock", "name": name} if person.is_seated:
                if "resign" not in self._people[name].account.did:
                    person.process.type(f"admit {name}")
            case {"event": "admit", "name": name} if event["votes"] >= event["needed"]:
                self._admitted(self._people[name])

    def _admitted(self, guest: Person) -> None:
        # Unless the moves are being held, the hole may end before the votes have gone round.
        is_awaited = guest.awaited_until > time.monotonic()
        if is_awaited and guest.process.is_running:
            self._note("admitted")
            guest.account.admitted_after = self._moment.holes_scored
            guest.awaited_until = 0
            if guest.name in self._voter_will_leave and self._seated:
                self._voter_will_leave.remove(guest.name)
                self._go(self._rng.choice(self._seated), self._rng.choice(["leave", "leave now"]))

    # What people do.

    def _act(self) -> None:
        now = time.monotonic()
        self._vote_to_drop()
        self._come_back()
        if any(person.awaited_until > now for person in self._running):
            return
        if self._incidents and self._incidents[0][0] <= self._moment and self._seated:
            self._cause(self._incidents.pop(0)[1])
            return
        for person in self._running:
            if person.ask:
                self._move(person, person.ask)
        has_stalled = min(self._idle_for, now - self._fetched_at) > _STALL
        if has_stalled or (not self._running and now - self._fetched_at > _REPEAT):
            self._fetch()

    def _move(self, person: Person, ask: Event) -> None:
        """Most moves turn up a card, to keep the holes short."""
        grid = ask["grids"][ask["seat"]]
        endings = [f" {slot}" for slot, card in enumerate(grid, 1) if card is None]
        moves = [move for move in ask["legal"] if move.endswith((*endings, "draw", "discard"))]
        person.process.type(self._rng.choice(moves))
        person.ask = None
        person.account.is_playing = not person.is_going
        self._moment = self._moment._replace(moves=self._moment.moves + 1)
        self._stirred_at = time.monotonic()

    def _cause(self, incident: Incident) -> None:
        people = self._rng.sample(self._seated, len(self._seated))
        commands: list[str] = []  # One each, for as many people as there are.
        match incident:
            case Incident.LEAVE | Incident.LEAVE_NOW | Incident.RESIGN:
                commands = [incident.value]
            case Incident.TWO_LEAVE_NOW:
                commands = ["leave now", "leave now"]
            case Incident.ALL_LEAVE_NOW:
                commands = ["leave now"] * len(people)
            case Incident.LEAVE_NOW_AND_RESIGN:
                commands = ["leave now", "resign"]
            case Incident.LEAVE_NOW_AND_FINISH:
                commands = ["leave now", "finish"]
            case Incident.ALL_FINISH:
                commands = ["finish"] * len(people)
            case Incident.KILL_AND_RESUME | Incident.KILL_AND_DROP:
                commands = [KILLED]
            case Incident.KILL_HOST_AND_DROP:
                people = [person for person in people if person.name == NAMES[0]]
                commands = [KILLED]
            case Incident.LATECOMER | Incident.LATECOMER_AND_LEAVE:
                if len(self._people) + self._plan.bots == len(NAMES):
                    return
        if not people:
            return
        self._note(incident)
        for person, command in zip(people, commands, strict=False):
            if command == "finish":
                person.account.did.add(command)
                person.process.type(command)
            else:
                self._go(person, command)
        if incident is Incident.KILL_AND_RESUME:
            self._resume(people[0])
        if incident in (Incident.LATECOMER, Incident.LATECOMER_AND_LEAVE):
            latecomer = self._join(NAMES[len(self._people)])
            if incident is Incident.LATECOMER_AND_LEAVE:
                self._voter_will_leave.add(latecomer.name)

    def _go(self, person: Person, how: str) -> None:
        person.account.did.add(how)
        person.account.is_playing = False
        person.is_going = True
        person.ask = None
        if how != "resign":
            person.comeback = self._rng.choice(["resume", "new home", "never"])
        if how == KILLED:
            person.process.kill()
        else:
            person.process.type(how)

    def _vote_to_drop(self) -> None:
        """People drop only someone whom they have seen go."""
        now = time.monotonic()
        gone = {person.name for person in self._stopped if person.is_going}
        for voter in self._seated:
            output = voter.process.output
            for seat in output.latest("overdue").get("seats", []):
                name = output.players[seat]
                is_time = now > voter.voted_at.get(name, 0) + _REPEAT
                if name in gone and is_time:
                    voter.voted_at[name] = now
                    voter.process.type(f"drop {name}")

    def _come_back(self) -> None:
        for person in self._stopped:
            others = self._seated
            is_out = others and all(_plays_without(other, person) for other in others)
            if is_out and person.comeback != "never":
                self._note(f"back by {person.comeback}")
                if person.comeback == "resume":
                    self._resume(person)
                else:
                    self._join(person.name)

    def _fetch(self) -> None:
        """Resumes those who were never told that they are out; failing them, all who have gone."""
        self._fetched_at = time.monotonic()
        needed = [person for person in self._stopped if not _plays_without(person, person)]
        for person in needed or self._stopped:
            self._note("resumed, as the game waited")
            self._resume(person)

    # Starting programs.

    def _join(self, name: str) -> Person:
        address = f"{LOOPBACK}:{self._rng.choice(self._seated).port}"
        person = self._start(name, "join", address)
        person.awaited_until = time.monotonic() + _ARRIVAL
        person.account.admitted_after = None
        return person

    def _resume(self, person: Person) -> None:
        places = [f"--at={LOOPBACK}:{other.port}" for other in self._running[:1]]
        self._start(person.name, "resume", *places).awaited_until = time.monotonic() + _ARRIVAL

    def _start(self, name: str, command: str, *arguments: str) -> Person:
        """Any command but `resume` is given at a new computer."""
        before = self._people.get(name)
        account = before.account if before else Account(name)
        label = f"{name}.{len(account.outputs) + 1}"
        if before and command == "resume":
            home = before.home
            port = before.port
        else:
            home = self._folder / label
            port = free_port()
        options = f"--name {name} --port {port} --patience {PATIENCE}".split()
        process = Process(label, [command, *arguments, *options], home, self._transcript)
        account.outputs.append(process.output)
        self._people[name] = Person(account, home, port, process, resumed=command == "resume")
        return self._people[name]

    def _note(self, what: str) -> None:
        self.happened[str(what)] += 1
        self._transcript.write("room", what)


def _plays_without(observer: Person, person: Person) -> bool:
    """Whether the observer was last told that this person has no seat, or that a bot has it."""
    output = observer.process.output
    if output.players and person.name not in output.players:
        return True
    news = output.latest("withdrawn", "stand-in", "seats")
    holders = dict(zip(output.players, output.latest("seats").get("holders", []), strict=False))
    has_just_gone = "seat" in news and output.players[news["seat"]] == person.name
    return has_just_gone or holders.get(person.name, "person") in ("bot", None)
