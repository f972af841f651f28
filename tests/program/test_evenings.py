"""The driver of random evenings, and its judge."""

from copy import deepcopy

import pytest

from scripts.tools.evenings.evening import Evening
from scripts.tools.evenings.judge import KILLED, judge
from scripts.tools.evenings.plan import Incident, Moment, Plan, random_plan

INCIDENTS = (Moment(0, 3), Incident.KILL_AND_RESUME), (Moment(1, 3), Incident.RESIGN)


def stayer(evidence):
    return next(account for account in evidence.accounts if "resign" not in account.did)


def resigner(evidence):
    return next(account for account in evidence.accounts if "resign" in account.did)


def last(evidence, kind):
    return stayer(evidence).outputs[-1].latest(kind)


def history(evidence):
    return evidence.histories[stayer(evidence).outputs[-1].home]


def add_a_point(evidence):
    last(evidence, "end")["totals"][2] += 1


def show_another_ending(evidence):
    output = deepcopy(stayer(evidence).outputs[-1])
    output.latest("end")["digest"] = "00"
    stayer(evidence).outputs.append(output)


def admit_someone_who_never_sits(evidence):
    guest = deepcopy(resigner(evidence))
    guest.name, guest.admitted_after = "Flo", 0
    for output in guest.outputs:
        output.events.clear()
    evidence.accounts.append(guest)


def tell(evidence, **event):
    stayer(evidence).outputs[-1].events.append(event)


DOCTORED = {
    "never resigned, and has no total": lambda evidence: resigner(evidence).did.clear(),
    'wrongly said to be out, as "resigned"': lambda evidence: resigner(evidence).did.clear(),
    "resigned, and has a total": lambda evidence: last(evidence, "end").update(totals=[1, 2, 3]),
    "and was shown": add_a_point,
    "have the lowest total": lambda evidence: last(evidence, "end").update(winners=[]),
    "was charged": lambda evidence: last(evidence, "score").update(penalties=[0, 0, 10]),
    "ended unasked": lambda evidence: setattr(evidence, "holes", 3),
    "never ended": lambda evidence: stayer(evidence).outputs[-1].events.clear(),
    "never heard the end": lambda evidence: setattr(resigner(evidence), "is_playing", True),
    "was admitted, and got no seat": admit_someone_who_never_sits,
    "different endings": show_another_ending,
    "does not give the ending": lambda evidence: evidence.verdicts.clear(),
    "calls a record damaged": lambda evidence: evidence.verdicts.update(x={"status": "damaged"}),
    "has the game as []": lambda evidence: history(evidence).clear(),
    "as ['complete', 'complete']": lambda evidence: history(evidence).extend(history(evidence)),
    "wrong seat, total or winner": lambda evidence: history(evidence)[0].update(winners=[]),
    "called a cheat": lambda evidence: tell(evidence, event="cheat"),
    "crashed": lambda evidence: setattr(stayer(evidence).outputs[0], "stderr", "Traceback"),
}


@pytest.mark.slow
def test_the_judge_passes_a_real_evening_and_fails_each_doctored_copy(tmp_path):
    played = Evening(Plan(seed=0, people=2, bots=1, holes=2, incidents=INCIDENTS), tmp_path).play()
    assert judge(played) == []
    assert {KILLED, "resign"} <= {word for account in played.accounts for word in account.did}
    for fault, doctor in DOCTORED.items():
        evidence = deepcopy(played)
        doctor(evidence)
        assert fault in "\n".join(judge(evidence))


def test_a_seed_repeats_its_plan_and_thirty_seeds_hold_every_incident():
    plans = [random_plan(seed) for seed in range(30)]
    assert plans == [random_plan(seed) for seed in range(30)]
    assert {incident for plan in plans for _, incident in plan.incidents} == set(Incident)
