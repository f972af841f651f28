"""Runs the real command line, noting the time, CPU and operations at each event.

Arguments: the file for the notes, the delay between peers in seconds, and then p2pgolf's own.
"""

import json
import math
import resource
import sys
import time
from pathlib import Path

from p2pgolf.rules import limits

limits.MAX_HOLES = 90  # for a game of ten times the length; before any module copies the limit

from p2pgolf.cli.app import run  # noqa: E402
from scripts.benchmark.floor import Tally  # noqa: E402

MARKED = {"Started", "Dealt", "Restocked", "Took", "Placed", "Discarded", "Scored", "Ended"}
tally, marks, sent = Tally(), [], [0]


def mark(name):
    marks.append((name, time.monotonic(), time.process_time(), tally.read()))


def before(owner, name, note):
    original = getattr(owner, name)

    def noting(*arguments):
        note(*arguments)
        return original(*arguments)

    setattr(owner, name, noting)


def probe_a_game(delay):
    import trio

    from p2pgolf.net.links.link import Link
    from p2pgolf.rules.moves import Draw, Take
    from p2pgolf.session.session import Session
    from p2pgolf.ui import jsonlines

    def shown(update):
        if (name := type(update.event).__name__) in MARKED:
            mark(name)

    def counted(_, frame):
        sent[0] += 4 + len(frame)

    async def carry_late(link, deliver, carry=Link.carry):
        into, out_of = trio.open_memory_channel(math.inf)

        async def hand_on():
            async for due, event in out_of:
                await trio.sleep_until(due)
                await deliver(event)

        async with trio.open_nursery() as nursery, into:
            nursery.start_soon(hand_on)
            await carry(link, lambda event: into.send((trio.current_time() + delay, event)))

    before(jsonlines, "as_object", shown)
    before(Session, "play", lambda *it: isinstance(it[2], Draw | Take) and mark("Turn"))
    before(Link, "send", counted)
    if delay:
        Link.carry = carry_late


def main(notes, delay, *arguments):
    if arguments[0] == "verify":
        from p2pgolf.session.reader import RecordReader

        before(RecordReader, "__init__", lambda *_: mark("Started"))
    else:
        probe_a_game(float(delay))
    status = run(list(arguments))
    mark("Exit")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    Path(notes).write_text(json.dumps({"marks": marks, "sent": sent[0], "peak": peak}))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
