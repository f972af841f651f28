"""Judges an evening by what its people really did, and never by what a program believes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Event = dict[str, Any]
KILLED = "killed"


@dataclass
class Output:
    """All that one process printed."""

    home: str
    events: list[Event] = field(default_factory=list)
    stderr: str = ""

    def all(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event["event"] in kinds]

    def latest(self, *kinds: str) -> Event:
        """The last event of these kinds; empty if there was none."""
        return next((event for event in reversed(self.events) if event["event"] in kinds), {})

    @property
    def players(self) -> list[str]:
        return list(self.latest("start", "seats").get("players", []))

    @property
    def had_a_seat(self) -> bool:
        return any(event["seats"] for event in self.all("start", "seats"))


@dataclass
class Account:
    """What one person did, and what each of their processes told them."""

    name: str
    did: set[str] = field(default_factory=set)  # Commands other than moves, and KILLED.
    is_playing: bool = False  # They sat down or typed a move, and have not gone since.
    admitted_after: int | None = None  # How many holes were scored when a vote let them in.
    outputs: list[Output] = field(default_factory=list)


@dataclass
class Evidence:
    holes: int
    accounts: list[Account]
    verdicts: dict[str, Event]  # What `verify` says of each record, by its path.
    histories: dict[str, list[Event]]  # The games that `history` lists, by home.


def judge(evidence: Evidence) -> list[str]:
    """Each promise that the evening broke, as a sentence."""
    outputs = [output for account in evidence.accounts for output in account.outputs]
    finished = [output for output in outputs if output.latest("end")]
    faults = [fault for output in outputs for fault in _false_news(evidence, output)]
    if not finished:
        return [*faults, "the game never ended"]
    end = finished[0].latest("end")
    for output in finished:
        faults += _wrong_sums(output)
        faults += _wrong_seats(evidence, output)
        faults += _unasked_ending(evidence, output)
    faults += _disagreements(evidence, finished)
    for account in evidence.accounts:
        if account.is_playing and not account.outputs[-1].latest("end"):
            faults.append(f"{account.name} stayed, and never heard the end")
        faults += _wrong_history(evidence, account, end)
    return list(dict.fromkeys(faults))


def _false_news(evidence: Evidence, output: Output) -> Iterator[str]:
    if "Traceback" in output.stderr or "This is a bug" in output.stderr:
        yield "a program crashed"
    if output.all("cheat"):
        yield "an honest player was called a cheat"
    did = {account.name: account.did for account in evidence.accounts}
    causes = {"resigned": {"resign"}, "left": {"leave", "leave now"}, "no answer": {KILLED}}
    # A program that exits before its `leave` has been heard gives no answer either.
    causes["no answer"] |= causes["left"]
    players = output.players
    for event in output.all("withdrawn", "stand-in"):
        name = players[event["seat"]]
        if not did.get(name, set()) & causes[event["reason"]]:
            yield f'{name} was wrongly said to be out, as "{event["reason"]}"'
    for event in output.all("score"):
        for name, penalty in zip(players, event.get("penalties", []), strict=False):
            if penalty and not did.get(name, set()) & {"leave now", KILLED}:
                yield f"{name} was charged for going in mid-hole, and never did"


def _wrong_sums(output: Output) -> Iterator[str]:
    # Only a seat that is new to the game is given points, for the holes before it came.
    given = [0] * len(output.latest("start")["players"])
    for event in output.all("seats"):
        given += event["totals"][len(given) :]
    # A hole that is shown twice counts as it was last shown.
    rows = {event["hole"]: event["scores"] for event in output.all("score")}
    end = output.latest("end")
    totals = {seat: total for seat, total in enumerate(end["totals"]) if total is not None}
    for seat, total in totals.items():
        shown = given[seat] + sum(row[seat] or 0 for row in rows.values() if seat < len(row))
        if total != shown:
            yield f"{output.players[seat]} has a total of {total}, and was shown {shown}"
    lowest = [seat for seat, total in totals.items() if total == min(totals.values())]
    if not rows and len(totals) > 1:
        lowest = []
    if end["winners"] != lowest:
        yield f"seats {end['winners']} won, and seats {lowest} have the lowest total"


def _wrong_seats(evidence: Evidence, output: Output) -> Iterator[str]:
    resigners = {account.name for account in evidence.accounts if "resign" in account.did}
    for name, total in zip(output.players, output.latest("end")["totals"], strict=True):
        if total is None and name not in resigners:
            yield f"{name} never resigned, and has no total"
        if total is not None and any(
            account.name == name and any(map(_heard_own_resignation, account.outputs))
            for account in evidence.accounts
        ):
            yield f"{name} resigned, and has a total"
    for account in evidence.accounts:
        if account.admitted_after is not None:
            # They sit down after the hole that was being played, if another follows it.
            in_time = output.latest("score").get("hole", 0) >= account.admitted_after + 2
            home = account.outputs[-1].home
            if in_time and not any(run.had_a_seat for run in account.outputs if run.home == home):
                yield f"{account.name} was admitted, and got no seat"


def _unasked_ending(evidence: Evidence, output: Output) -> Iterator[str]:
    holes = output.latest("score").get("hole", 0)
    resigners = {account.name for account in evidence.accounts if "resign" in account.did}
    stayers = [account for account in evidence.accounts if account.is_playing]
    someone_asked = any("finish" in account.did for account in evidence.accounts)
    all_agreed = someone_asked and all("finish" in account.did for account in stayers)
    too_few_seats = len(set(output.players) - resigners) < 2
    last_one_resigned = resigners and not stayers
    if holes < evidence.holes and not (all_agreed or too_few_seats or last_one_resigned):
        yield f"the game ended unasked, after {holes} of {evidence.holes} holes"


def _disagreements(evidence: Evidence, finished: list[Output]) -> Iterator[str]:
    keys = ("totals", "winners", "digest")
    ends = [output.latest("end") for output in finished]
    for end in ends:
        if any(end[key] != ends[0][key] for key in keys):
            yield "the players were told different endings"
        verdict = evidence.verdicts.get(end["record"], {})
        if any(verdict.get(key) != end[key] for key in keys):
            yield "a record does not give the ending that its player was told"
    for verdict in evidence.verdicts.values():
        if verdict["status"] not in ("complete", "unfinished"):
            yield f"verify calls a record {verdict['status']}"


def _wrong_history(evidence: Evidence, account: Account, end: Event) -> Iterator[str]:
    for home in sorted({output.home for output in account.outputs}):
        outputs = [output for output in account.outputs if output.home == home]
        games = evidence.histories[home]
        results = [game["result"] for game in games]
        if any(map(_heard_own_resignation, outputs)):
            allowed = [["resigned"]]
        elif any(output.latest("end") for output in outputs):
            allowed = [["complete"]]
        else:  # This home never heard the end, so the game may still wait there for `resume`.
            allowed = [[], ["no answer"]]
        if results not in allowed:
            yield f"{account.name}'s history has the game as {results}, not {allowed[-1]}"
        elif results == ["complete"]:
            game = games[0]
            if any(output.had_a_seat for output in outputs):
                is_own_seat = game["seat"] == game["players"].index(account.name)
            else:
                is_own_seat = game["seat"] is None
            if not is_own_seat or any(game[key] != end[key] for key in ("totals", "winners")):
                yield f"{account.name}'s history has a wrong seat, total or winner"


def _heard_own_resignation(output: Output) -> bool:
    seats = {seat for event in output.all("start", "seats") for seat in event["seats"]}
    return any(
        event["seat"] in seats and event["reason"] == "resigned"
        for event in output.all("withdrawn")
    )
