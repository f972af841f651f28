import threading

from p2pgolf.crypto import shuffle_proof
from p2pgolf.node.plans import Host, Watch
from p2pgolf.session.events import Ended


async def test_no_shuffle_proof_runs_on_the_thread_that_serves_the_links(peers, monkeypatch):
    threads = []

    def noting(work):
        return lambda *arguments: threads.append(threading.get_ident()) or work(*arguments)

    for name in "prove", "check":
        monkeypatch.setattr(shuffle_proof, name, noting(getattr(shuffle_proof, name)))
    ann, table = await peers.host(plan=Host(players=6, bots=4, holes=2), auto=True)
    watcher = peers.start("Wes", Watch(table))
    await peers.join("Bo", table, auto=True)
    await ann.expect(Ended)
    await watcher.expect(Ended)
    assert len(threads) >= 2 * (2 + 2 + 2)
    assert threading.get_ident() not in threads
