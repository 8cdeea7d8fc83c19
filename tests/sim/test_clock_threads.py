"""A thread that is waited for gets virtual time. One that is left behind changes nothing."""

import asyncio
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_agentlab.sim.stop import EndlessWaiting, Stop


def start(target, *args):
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


def work_for_real(seconds=0.03):
    """Keep the main thread busy without waiting for anything that the clock knows of."""
    lock = threading.Lock()
    lock.acquire()
    lock.acquire(timeout=seconds)


@pytest.fixture
def heartbeat():
    """Starts a thread that loops on time.sleep, and gives the times at which it woke."""
    stop, beats = [], []

    def beat(seconds):
        while not stop:
            time.sleep(seconds)
            beats.append(time.monotonic())

    yield lambda seconds: start(beat, seconds) and beats
    stop.append(True)


def test_joined_threads_sleep_side_by_side(clock):
    def five_naps():
        for _ in range(5):
            time.sleep(600)

    for thread in [start(time.sleep, 3000), start(five_naps), start(time.sleep, 1000)]:
        thread.join()
    assert (clock.elapsed, sorted(clock.sleeps)) == (3000, [600] * 5 + [1000, 3000])


def test_a_herd_of_threads_is_woken_in_order(clock):
    woke = []

    def nap(seconds):
        time.sleep(seconds)
        woke.append(clock.elapsed)

    for thread in [start(nap, seconds) for seconds in range(6000, 0, -100)]:
        thread.join()
    assert woke == list(range(100, 6001, 100))


def test_a_pool_of_two_needs_two_rounds_for_four_jobs(clock):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(time.sleep, [600] * 4))
        assert (clock.elapsed, clock.sleeps) == (1200, [600] * 4)
        clock.reset()
        pool.submit(time.sleep, 900).result()
    assert clock.sleeps == [900]


def test_threads_and_tasks_overlap(clock):
    async def main():
        naps = [asyncio.to_thread(time.sleep, seconds) for seconds in (600, 900)]
        await asyncio.gather(*naps, asyncio.sleep(700))

    asyncio.run(main())
    assert (clock.elapsed, sorted(clock.sleeps)) == (900, [600, 700, 900])


def test_a_time_out_fires_on_a_sleeping_job_but_not_on_a_working_one(clock):
    async def main():
        await asyncio.wait_for(asyncio.to_thread(work_for_real), 60)
        assert clock.elapsed == 0
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(time.sleep, 3600), 60)
        assert clock.elapsed == 60

    asyncio.run(main())


def test_an_event_loop_in_a_joined_thread_is_virtual(clock):
    start(asyncio.run, asyncio.sleep(7200)).join()
    assert (clock.elapsed, clock.sleeps) == (7200, [7200])


def test_a_queue_hands_over_at_the_right_time(clock):
    jobs, done = queue.Queue(), queue.Queue()

    def worker():
        while seconds := jobs.get():
            time.sleep(seconds)
            done.put(clock.elapsed)

    start(worker)
    for seconds in (600, 900, 0):
        jobs.put(seconds)
    assert [done.get(), done.get()] == [600, 1500]


def test_a_time_out_on_a_sleeping_thread_expires(clock):
    thread = start(time.sleep, 3600)
    thread.join(timeout=0.02)
    assert thread.is_alive() and clock.elapsed == 0.02
    thread.join()
    assert clock.elapsed == 3600


def test_an_endless_retry_in_an_awaited_thread_is_stopped(clock):
    def for_ever():
        while True:
            time.sleep(1)

    clock.max_sleeps = 20
    with pytest.raises(EndlessWaiting, match="slept 20 times"):
        asyncio.run(asyncio.to_thread(for_ever))


@pytest.mark.parametrize("seconds", [0, 0.001, 1e12])
def test_a_background_thread_changes_nothing(clock, heartbeat, monkeypatch, seconds):
    monkeypatch.setattr(Stop, "first", None)
    clock.max_spins = 5
    heartbeat(seconds)
    work_for_real()
    assert (clock.elapsed, clock.sleeps) == (0, [])
    time.sleep(3600)
    asyncio.run(asyncio.sleep(3600))
    assert (clock.elapsed, clock.sleeps, Stop.first) == (7200, [3600, 3600], None)


def test_polling_for_a_thread_lets_its_sleep_end(clock):
    thread = start(time.sleep, 1000)
    while thread.is_alive():
        time.sleep(300)
        work_for_real(0.001)
    assert clock.elapsed >= 1200 and set(clock.sleeps) == {300}


def test_a_thread_from_before_the_reset_has_no_part_even_in_a_wait_for_threads(clock, heartbeat):
    heartbeat(0.01)
    clock.reset()
    start(time.sleep, 3600).join()
    assert (clock.elapsed, clock.sleeps) == (3600, [3600])
