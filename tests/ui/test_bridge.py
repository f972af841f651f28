import asyncio
import signal
import threading

import pytest
import trio

from p2pgolf.ui.bridge import in_trio, on_loop, on_signals


def test_a_job_runs_on_its_own_thread_and_all_its_news_comes_before_its_result():
    heard = []

    async def main():
        tell = on_loop(lambda number: heard.append((number, threading.current_thread())))

        async def job():
            for number in range(100):
                tell(number)
            return threading.current_thread()

        return await in_trio(job), list(heard)

    worker, before_the_result = asyncio.run(main())
    assert worker is not threading.current_thread()
    assert before_the_result == [(number, threading.current_thread()) for number in range(100)]


def test_a_jobs_error_reaches_the_caller():
    async def job():
        raise KeyError("lost")

    with pytest.raises(KeyError, match="lost"):
        asyncio.run(in_trio(job))


def test_cancelling_waits_for_the_job_to_tidy_up():
    tidied = []

    async def job():
        try:
            await trio.sleep_forever()
        finally:
            tidied.append(True)

    async def main():
        task = asyncio.create_task(in_trio(job))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), list(tidied)

    assert asyncio.run(main()) == (True, [True])


def test_a_signal_calls_leave_and_the_old_handler_comes_back():
    async def main():
        left = asyncio.Event()
        with on_signals(left.set):
            signal.raise_signal(signal.SIGTERM)
            await asyncio.wait_for(left.wait(), 60)

    before = signal.getsignal(signal.SIGTERM)
    asyncio.run(main())
    assert signal.getsignal(signal.SIGTERM) is before
