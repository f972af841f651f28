"""What `verify` says of a record: to people, and to programs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from p2pgolf.audit.verdict import Damaged, Verdict
from p2pgolf.reports.phrases import CHEATED, counted, listed
from p2pgolf.reports.report import Report
from p2pgolf.reports.seating import holder_facts, holes_in_words, seat_by_seat
from p2pgolf.rules.events import Discarded, Placed, Took, Withdrew
from p2pgolf.rules.house import rule_names
from p2pgolf.session.events import Cheated, SeatsChanged, Started
from p2pgolf.session.game import Game
from p2pgolf.session.legs.succession import departures_in
from p2pgolf.store.home import PastGame
from p2pgolf.wire.frames import Change
from p2pgolf.wire.table import LegTable

_CANNOT_SHOW = (
    "Who held each key. Compare the game's four words, or its digest, with the other players'.",
    "What the players told each other, or what advice they took. One of their computers plays the "
    "bots and stand-ins, and sees what those draw.",
    "Why a player left. Whoever answers last sees a card first, and can go to undo it, at a price.",
)
_LEAVINGS = {"resigned": "resigned", "no answer": "was dropped (no answer)", "left": "left"}


def facts(verdict: Verdict) -> dict[str, object]:
    log, last = verdict.log, verdict.events[-1]
    game = log.game
    found = {
        "status": verdict.status,
        "game": game.id.hex(),
        "players": game.table.names,
        "step": log.step,
        "totals": game.match.totals,
        "never_sat_down": verdict.never_sat_down,
        "legs": len(verdict.logs),
        "holders": holder_facts(verdict.players),
        "penalties": penalty_facts(verdict),
        "cheats": [
            {"seat": cheat.seat, "name": name, "reason": cheat.reason, "step": cheat.step}
            for name, cheat in cheats(verdict)
        ],
    }
    if isinstance(last, Cheated):
        return found | {"step": last.step, "seat": last.seat, "reason": last.reason}
    if verdict.status == "complete":
        return found | {"digest": log.head.hex(), "winners": game.match.winners}
    return found


def penalty_facts(verdict: Verdict) -> list[dict[str, int]]:
    charged = verdict.penalties.items()
    return [{"hole": hole, "seat": seat, "points": points} for (hole, seat), points in charged]


def penalties_in_words(verdict: Verdict) -> Iterator[str]:
    for player in verdict.players:
        for hole in player.holes_left:
            yield (
                f"{player.name} went during hole {hole}, so a stand-in finished it, and its score "
                f"includes {verdict.penalties[hole, player.seat]} for that."
            )


def cheats(verdict: Verdict) -> Iterator[tuple[str, Cheated]]:
    """Each proven cheat, with the name that the seat had at the time."""
    names: Sequence[str] = ()
    for event in verdict.events:
        if isinstance(event, Started | SeatsChanged):
            names = event.players
        elif isinstance(event, Cheated):
            yield names[event.seat], event


def _stopped_by(verdict: Verdict) -> list[tuple[str, Cheated]]:
    """The cheats whose proofs end the record."""
    return [(name, cheat) for name, cheat in cheats(verdict) if not cheat.can_continue]


def played_on_without(verdict: Verdict) -> Iterator[str]:
    for name, cheat in cheats(verdict):
        if cheat.can_continue:
            yield f"{name} cheated, and the others played on without them: {name} {cheat.reason}."


def totals_in_words(verdict: Verdict) -> list[str]:
    """By seat, its total, or else why it has none."""
    why: dict[int, str] = {}
    for event in verdict.events:
        match event:
            case Withdrew(seat, reason):
                why[seat] = _LEAVINGS[reason]
            case Cheated(seat):
                why[seat] = CHEATED
            case SeatsChanged(holders=holders):
                why = {seat: words for seat, words in why.items() if not holders[seat]}
    words = [
        why.get(seat, "was left out") if total is None else str(total)
        for seat, total in enumerate(verdict.totals)
    ]
    return ["never sat down" if at in verdict.never_sat_down else it for at, it in enumerate(words)]


def tell_damage(report: Report, file: str, damage: Damaged) -> None:
    report.heading(f"{file}: damaged at step {damage.step}: {damage}.")
    report.say("Damage accuses nobody. Ask another player for a copy of the record.")


def tell_verdict(report: Report, file: str, verdict: Verdict, ours: Sequence[PastGame]) -> None:
    headline, *details = sentences(verdict, ours)
    report.heading(f"{file}: {headline}")
    report.say(*details)


def sentences(verdict: Verdict, ours: Sequence[PastGame] = ()) -> list[str]:
    """A headline, to follow a colon, and then the game in brief."""
    log, names = verdict.log, verdict.log.game.table.names
    of_leg = f" of leg {len(verdict.logs)}" if verdict.earlier else ""
    if caught := _stopped_by(verdict):
        charges = listed(f"{name} cheated at step {cheat.step}" for name, cheat in caught)
        headline = f"{charges}{of_leg}."
        outcome = [
            f"{name} {cheat.reason}. The signed messages in the record prove it."
            for name, cheat in caught
        ]
        outcome.append("Every check passed up to that step. The game has no winner.")
    elif verdict.status == "unfinished":
        headline = "valid, but unfinished."
        outcome = [f"Every check passed up to step {log.step}{of_leg}, where the record stops."]
        if any(past.result in ("resigned", "no answer") for past in ours):
            outcome.append("You left this game. Those who played on have the whole record.")
    else:
        headline = "complete. Every check passed."
        outcome = [f"{result(verdict)}.", f"Digest {log.head.hex()}"]
    totals = ", ".join(map(" ".join, zip(names, totals_in_words(verdict), strict=True)))
    brief = [terms(verdict), f"Totals: {totals}.", *never_signed(verdict), *seat_changes(verdict)]
    return [headline, *brief, *outcome]


def result(verdict: Verdict) -> str:
    """Who won, or why nobody did."""
    names = verdict.log.game.table.names
    if caught := _stopped_by(verdict):
        return f"{listed(name for name, _ in caught)} cheated, and nobody won"
    if verdict.status == "unfinished":
        return "The game is unfinished"
    winners = [names[seat] for seat in verdict.winners] or ["Nobody"]
    return f"{listed(winners)} {'share the win' if len(winners) > 1 else 'won'}"


def terms(verdict: Verdict) -> str:
    table, match = verdict.log.game.table, verdict.log.game.match
    code = next(event.code for event in verdict.events if isinstance(event, Started))
    played = f"{len(match.scorecard)} of {counted(table.holes, 'hole')} played"
    house = f"; house rules: {listed(rule_names(match.rules))}" if match.rules else ""
    return f"Game {code}, {played}{house}."


def never_signed(verdict: Verdict) -> Iterator[str]:
    if absent := [verdict.log.game.table.names[seat] for seat in verdict.never_sat_down]:
        yield (
            f"Nothing in the record is signed for {listed(absent)}. "
            "Anyone can list a name and a key at a table."
        )


def seat_changes(verdict: Verdict) -> Iterator[str]:
    """Who held which seat when, and what was charged or given for missed holes."""
    if not verdict.seats_changed_hands:
        return
    game, match = verdict.log.game, verdict.log.game.match
    if verdict.earlier:
        yield f"Seats changed hands, so the game has {len(verdict.logs)} legs."
    yield from seat_by_seat(verdict.players)
    if any(player.role == "stand-in" for player in verdict.players):
        yield "A seat that a stand-in plays is still its person's, with its total and any win."
    yield from penalties_in_words(verdict)
    if game.seats_play_on and len(match.seats) > len(verdict.legs[0].match.seats):
        yield "A new seat starts level with whoever is last."
    for seat in match.playing:
        if missed := sorted(hole for hole, at in match.given if at == seat):
            points = sum(match.scorecard[hole - 1][seat] or 0 for hole in missed)
            yield f"Seat {seat} was given {points} for missing {holes_in_words(missed)}."
    yield from played_on_without(verdict)


def own_randomness(legs: Sequence[Game], ours: Sequence[PastGame], hole: int | None = None) -> str:
    """Whether our randomness is in the decks. `ours` is what the history has of this game."""
    keys = {past.key for past in ours}
    shufflers = [
        leg.keys_of(batch.deck.peers)
        for leg in legs
        for batch in leg.batches
        if hole in (None, batch.hole)
    ]
    our_names = {
        peer.key: leg.table.names[leg.table.seat_of(number)]
        for leg in legs
        for number, peer in enumerate(leg.table.peers)
        if peer.key in keys
    }
    if not shufflers:
        return "No deck was made."
    if any(past.seeded for past in ours):
        return "You played this game with --seed, so anyone with that number knows its deals."
    if len(legs[-1].keys) == 1:
        whose = "you" if our_names else legs[0].table.names[0]
        return f"All the randomness came from the one computer on which {whose} played the bots."
    if not our_names:
        return (
            "The keys in your history had no seat in this game, so no randomness is known to be "
            "yours. Each deck was fair if any one of its shufflers was honest."
        )
    mine, names = sum(bool(keys & it) for it in shufflers), listed(our_names.values())
    absent, when = (
        ("were away", "while you had a seat") if legs[1:] else ("had left", "before you left")
    )
    if not mine:
        return f"You played as {names}, but {absent}: your randomness is in none of these decks."
    which = "every deck" if mine == len(shufflers) else f"the {counted(mine, 'deck')} made {when}"
    return (
        f"You played as {names}, and your own randomness is in {which}. So the others could "
        "neither stack the cards nor peek at them, even all together."
    )


def work_done(verdict: Verdict) -> Counter[str]:
    entries = [entry for log in verdict.logs for entry in log.entries]
    decks = [batch.deck for leg in verdict.legs for batch in leg.batches]
    tables = (leg.table for leg in verdict.legs if isinstance(leg.table, LegTable))
    late_departures = [request for table in tables for request in departures_in(table)]
    return Counter(
        step=len(entries),
        signature=sum(len(it.requests if isinstance(it, Change) else it) for it in entries),
        deck=len(decks),
        shuffle=sum(len(deck.peers) for deck in decks),
        revealed=sum(bool(deck.seeds) for deck in decks),
        turn=sum(isinstance(event, Took | Placed | Discarded) for event in verdict.events),
        hole=len(verdict.log.game.match.scorecard),
        withdrawal=sum(len(log.cuts) for log in verdict.logs) + len(late_departures),
        change=len(verdict.earlier),
    )


def checks_passed(work: Counter[str]) -> list[str]:
    def some(noun: str) -> str:
        return counted(work[noun], noun)

    proved = {
        "step": f"{some('signature')} on a chain of {some('step')}: each message is its "
        "player's own, unchanged and in its place.",
        "deck": f"The proofs of {some('shuffle')} in {some('deck')}: no card was added, removed "
        "or swapped, and each card that was opened is the one that lay there.",
        "revealed": f"The seeds of {counted(work['revealed'], 'deck')}: everyone was committed "
        "to a shuffle before any began, and the seeds give exactly the cards that were played.",
        "turn": f"{some('turn')} and the scores of {some('hole')}: every move was legal, and no "
        "card was opened before the rules allowed.",
        "withdrawal": f"{some('withdrawal')}: each was signed by the leaver or by a majority.",
        "change": f"{some('change')} of seats: each follows from the game so far, and was signed "
        "by all who played on.",
    }
    return [text for noun, text in proved.items() if work[noun]]


def decks_without_seeds(work: Counter[str]) -> Iterator[str]:
    if unrevealed := work["deck"] - work["revealed"]:
        yield (
            f"For {counted(unrevealed, 'deck')} there are proofs but no seeds, because a player "
            f"left{', seats changed hands' * bool(work['change'])} or the game stopped first."
        )


def tell_checks(report: Report, work: Counter[str]) -> None:
    report.heading("What was checked, and what that proves")
    report.say(*checks_passed(work), bullet=report.signs("✓", "+"))
    report.say(*decks_without_seeds(work), bullet="-")


def tell_limits(report: Report) -> None:
    report.heading("What a record cannot show")
    report.say(*_CANNOT_SHOW, bullet="-")
