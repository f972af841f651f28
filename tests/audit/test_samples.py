"""Records that players already hold must verify for ever. Never make these files again."""

from pathlib import Path

from p2pgolf.audit.verdict import check
from p2pgolf.rules.events import Restocked, Withdrew
from p2pgolf.session.events import Ended

SAMPLES = Path(__file__).parent.parent / "samples"


def test_a_format_1_record_from_three_real_processes():
    events = check((SAMPLES / "format-1.golf").read_bytes()).events
    assert events[-1] == Ended(
        totals=(19, 25, None, 21, 22, 26),
        winners=(0,),
        digest="5c3098deffa5aa07a87e17f915a8f58cb975fcff83a9a4fd4cc507ad005e1f27",
    )
    assert Withdrew(2, "resigned") in events
    assert sum(isinstance(event, Restocked) for event in events) == 4
