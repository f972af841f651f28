"""What `fairness` says of a sample of deals."""

from collections.abc import Sequence

from p2pgolf.audit.fairness import FALSE_ALARMS, BiasTest, DealtCards, Measure, Sample
from p2pgolf.audit.tallies import GOOD_POINTS
from p2pgolf.reports import heatmap
from p2pgolf.reports.phrases import counted
from p2pgolf.reports.report import Report
from p2pgolf.reports.seating import label

_LEFT_OUT = {
    "unrevealed": "{} whose seeds were never shown; only the proofs speak for such a deck.",
    "restock": "{} made of discards, or of the cards left when a player withdrew.",
    "repeated": "{} met again, in another copy of a game.",
}
_MEASURES: dict[Measure, str] = {
    "places": "card by position",
    "neighbours": "neighbouring cards",
    "good cards": "good cards by seat",
}


def name_of(test: BiasTest) -> str:
    return _MEASURES[test.measure] + (", each shuffle alone" if test.single_shuffles else "")


def answer(sample: Sample, tests: Sequence[BiasTest]) -> str:
    deals = counted(sample.deals, "deal")
    if failed := sum(test.failed for test in tests):
        return f"Biased: {failed} of the {len(tests)} tests failed on {deals}."
    if sample.enough:
        return f"No sign of bias in {deals}."
    seen = f"nothing stands out in {deals}" if sample.deals else "there are none yet"
    return f"Too few deals to tell: {seen}, and it takes about {sample.needed:,}."


def facts(sample: Sample, tests: Sequence[BiasTest]) -> dict[str, object]:
    good = sample.good
    return {
        "deals": sample.deals,
        "tests": [{"name": name_of(it), "p": it.p, "corrected": it.corrected} for it in tests],
        "biased": any(test.failed for test in tests),
        "enough": sample.enough,
        "answer": answer(sample, tests),
        "seats": [
            {"seat": seat, "cards": good.dealt(seat), "good": got, "due": good.due(seat)}
            for seat, got in sorted(good.got.items())
        ],
        "players": [
            {
                "name": label(it.name, it.role),
                "bot": it.role != "person",
                "cards": it.cards,
                "good": it.good,
                "due": it.due,
            }
            for it in _people_first(sample)
        ],
        **{reason: sample.left_out[reason] for reason in _LEFT_OUT},
    }


def tell(report: Report, sample: Sample, tests: Sequence[BiasTest], skipped: int) -> None:
    if sample.deals:
        heatmap.draw(report, sample.pictured)
        _good_cards(report, sample)
        _tests(report, tests)
    left_out = [
        _LEFT_OUT[reason].format(counted(n, "deck")) for reason, n in sample.left_out.items()
    ]
    if skipped:
        left_out.append(f"{counted(skipped, 'file')} that could not be checked.")
    if left_out:
        report.heading("Left out")
        report.say(*left_out, bullet="-")
    report.heading(answer(sample, tests))
    if not sample.enough:
        report.say("'p2pgolf fairness --simulate 20000' runs that many through the same shuffle.")
    report.say(
        "Statistics are a check on the code. The guarantee is the proofs, which 'p2pgolf verify' "
        "checks for every deal."
    )


def _good_cards(report: Report, sample: Sample) -> None:
    report.heading(f"Good cards ({GOOD_POINTS} points or less) dealt to each seat")
    for seat, got in sorted(sample.good.got.items()):
        holders, cards = sample.holders[seat], sample.good.dealt(seat)
        who = f" ({label(*min(holders))})" if len(holders) == 1 else ""
        due = sample.good.due(seat) / cards
        report.say(f"Seat {seat}{who}: {got / cards:.1%} of {cards:,} cards; {due:.1%} is due.")
    if sample.players:
        report.heading("Good cards dealt to each player, in whichever seat")
    for it in _people_first(sample):
        who = label(it.name, it.role) + " (a bot)" * (it.role != "person")
        share, due = it.good / it.cards, it.due / it.cards
        report.say(f"{who}: {share:.1%} of {it.cards:,} cards; {due:.1%} is due.")


def _people_first(sample: Sample) -> list[DealtCards]:
    return sorted(sample.players.values(), key=lambda it: (it.role != "person", it.name.casefold()))


def _tests(report: Report, tests: Sequence[BiasTest]) -> None:
    report.heading("Tests")
    rows = [
        (
            name_of(test),
            _figure(test.p),
            _figure(test.corrected),
            "BIASED" if test.failed else "passed",
        )
        for test in tests
    ]
    if report.plain:
        report.say(*("{}: p {}, corrected {}; {}.".format(*row) for row in rows))
    else:
        report.table([("", "p", "corrected", ""), *rows])
    report.say(
        f"p is how often fair deals look this uneven. It is corrected for there being {len(tests)} "
        f"tests, so that fair deals are called biased about once in {FALSE_ALARMS:,} runs."
    )


def _figure(p: float) -> str:
    return f"{p:.4f}" if p >= 0.0001 else "under 0.0001"
