"""What `verify` says of a record: to people, and to programs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from p2pgolf.audit.verdict import Damaged, Verdict
from p2pgolf.reports.phrases import counted, listed
from p2pgolf.reports.report import Report
from p2pgolf.rules.events import Discarded, Placed, Took, Withdrew
from p2pgolf.rules.house import rule_names
from p2pgolf.session.events import Cheated, Started
from p2pgolf.session.game import Game
from p2pgolf.store.home import PastGame
from p2pgolf.wire.frames import Change

_CANNOT_SHOW = (
    "Who held each key. Compare the game's four words, or its digest, with the other players'.",
    "What the players told each other, or what advice they took. A host sees what its bots draw.",
    "Why a player left. Whoever answers last sees a card first, and can forfeit to undo it.",
)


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
    }
    if isinstance(last, Cheated):
        return found | {"seat": last.seat, "reason": last.reason}
    if verdict.status == "complete":
        return found | {"digest": log.head.hex(), "winners": game.match.winners}
    return found


def tell_damage(report: Report, file: str, damage: Damaged) -> None:
    report.heading(f"{file}: damaged at step {damage.step}: {damage}.")
    report.say("Damage accuses nobody. Ask another player for a copy of the record.")


def tell_verdict(report: Report, file: str, verdict: Verdict, ours: Sequence[PastGame]) -> None:
    log, last = verdict.log, verdict.events[-1]
    match, names = log.game.match, log.game.table.names
    if isinstance(last, Cheated):
        report.heading(f"{file}: {names[last.seat]} cheated at step {last.step}.")
        outcome = [
            f"{names[last.seat]} {last.reason}. The signed messages in the record prove it.",
            "Every check passed up to that step. The game has no winner.",
        ]
    elif verdict.status == "unfinished":
        report.heading(f"{file}: valid, but unfinished.")
        outcome = [f"Every check passed up to step {log.step}, where the record stops."]
        if any(past.result in ("resigned", "no answer") for past in ours):
            outcome.append("You left this game. Those who played on have the whole record.")
    else:
        report.heading(f"{file}: complete. Every check passed.")
        winners = listed([names[seat] for seat in match.winners] or ["Nobody"])
        shared = len(match.winners) > 1
        outcome = [f"{winners} {'share the win' if shared else 'won'}.", f"Digest {log.head.hex()}"]
    report.say(*_game_in_brief(verdict), *outcome)


def _game_in_brief(verdict: Verdict) -> Iterator[str]:
    table, match = verdict.log.game.table, verdict.log.game.match
    code = next(event.code for event in verdict.events if isinstance(event, Started))
    played = f"{len(match.scorecard)} of {counted(table.holes, 'hole')} played"
    house = f"; house rules: {listed(rule_names(match.rules))}" if match.rules else ""
    yield f"Game {code}, {played}{house}."
    standings = {seat: str(total) for seat, total in enumerate(match.totals)}
    for event in verdict.events:
        if isinstance(event, Withdrew):
            resigned = event.reason == "resigned"
            standings[event.seat] = "resigned" if resigned else "was dropped (no answer)"
    standings |= dict.fromkeys(verdict.never_sat_down, "never sat down")
    yield f"Totals: {', '.join(f'{table.names[seat]} {it}' for seat, it in standings.items())}."
    if absent := [table.names[seat] for seat in verdict.never_sat_down]:
        yield (
            f"Nothing in the record is signed for {listed(absent)}. "
            "Anyone can list a name and a key at a table."
        )


def own_randomness(game: Game, ours: Sequence[PastGame], hole: int | None = None) -> str:
    """Whether our randomness is in the decks. `ours` is what the history has of this game."""
    table = game.table
    decks = [batch.deck for batch in game.batches if hole in (None, batch.hole)]
    keys = {past.key for past in ours}
    peers = [number for number, peer in enumerate(table.peers) if peer.key in keys]
    if not decks:
        return "No deck was made."
    if any(past.seeded for past in ours):
        return "You played this game with --seed, so anyone with that number knows its deals."
    if len(table.peers) == 1:
        whose = "you" if peers else table.names[0]
        return f"All the randomness came from the one computer on which {whose} played the bots."
    if not peers:
        return (
            "The keys in your history had no seat in this game, so no randomness is known to be "
            "yours. Each deck was fair if any one of its shufflers was honest."
        )
    mine = sum(any(peer in deck.peers for peer in peers) for deck in decks)
    names = listed(table.names[table.seat_of(peer)] for peer in peers)
    if not mine:
        return f"You played as {names}, but had left: your randomness is in none of these decks."
    which = (
        "every deck" if mine == len(decks) else f"the {counted(mine, 'deck')} made before you left"
    )
    return (
        f"You played as {names}, and your own randomness is in {which}. So the others could "
        "neither stack the cards nor peek at them, even all together."
    )


def work_done(verdict: Verdict) -> Counter[str]:
    log = verdict.log
    decks = [batch.deck for batch in log.game.batches]
    return Counter(
        step=log.step,
        signature=sum(len(it.requests if isinstance(it, Change) else it) for it in log.entries),
        deck=len(decks),
        shuffle=sum(len(deck.peers) for deck in decks),
        revealed=sum(bool(deck.seeds) for deck in decks),
        turn=sum(isinstance(event, Took | Placed | Discarded) for event in verdict.events),
        hole=len(log.game.match.scorecard),
        withdrawal=len(log.cuts),
    )


def tell_checks(report: Report, work: Counter[str]) -> None:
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
    }
    report.heading("What was checked, and what that proves")
    report.say(
        *(text for noun, text in proved.items() if work[noun]), bullet=report.signs("✓", "+")
    )
    if unrevealed := work["deck"] - work["revealed"]:
        report.say(
            f"For {counted(unrevealed, 'deck')} there are proofs but no seeds, because a player "
            "left or the game stopped first.",
            bullet="-",
        )


def tell_limits(report: Report) -> None:
    report.heading("What a record cannot show")
    report.say(*_CANNOT_SHOW, bullet="-")
