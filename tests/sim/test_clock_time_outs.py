"""A time-out of `threading` or `queue` passes virtual time, and never expires too early."""

import asyncio
import queue
import threading
import time
from concurrent import futures
from contextlib import suppress
from multiprocessing.pool import ThreadPool

import pytest

from pytest_agentlab import Clock, Stop
from pytest_agentlab.sim.clock import scheduler
from pytest_agentlab.sim.stop import EndlessWaiting

pytestmark = pytest.mark.usefixtures("no_older_threads")


@pytest.fixture
def no_older_threads(monkeypatch):
    """A thread that another test has left behind would make these time-outs take real time."""
    older = {thread for thread in threading.enumerate() if thread is not threading.current_thread()}
    real = scheduler.has_unknown_threads

    def without_older(known):
        return real({*known, *(thread.ident for thread in older if thread.is_alive())})

    monkeypatch.setattr(scheduler, "has_unknown_threads", without_older)


def start(target, *args):
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


def work_for_real(seconds):
    lock = threading.Lock()
    lock.acquire()
    lock.acquire(timeout=seconds)


def put_in_a_full_queue(seconds):
    full = queue.Queue(1)
    full.put(1)
    full.put(2, True, seconds)


def wait_for_a_condition(seconds):
    with (condition := threading.Condition()):
        return condition.wait_for(bool, seconds)


WAITS = {
    "event": (lambda seconds: threading.Event().wait(seconds), None),
    "semaphore": (lambda seconds: threading.Semaphore(0).acquire(timeout=seconds), None),
    "condition": (wait_for_a_condition, None),
    "get": (lambda seconds: queue.Queue().get(timeout=seconds), queue.Empty),
    "put": (put_in_a_full_queue, queue.Full),
    "barrier": (lambda seconds: threading.Barrier(2).wait(seconds), threading.BrokenBarrierError),
    "future": (lambda seconds: futures.Future().result(seconds), TimeoutError),
    "as_completed": (lambda s: next(futures.as_completed([futures.Future()], s)), TimeoutError),
}


@pytest.mark.parametrize("where", ["main", "job"])
@pytest.mark.parametrize("kind", WAITS)
def test_a_time_out_of_an_hour_passes_at_once(clock, kind, where):
    wait, error = WAITS[kind]

    def run():
        return wait(3600) if where == "main" else asyncio.run(asyncio.to_thread(wait, 3600))

    if error:
        pytest.raises(error, run)
    else:
        assert run() is False
    assert (round(clock.elapsed, 5), clock.sleeps) == (3600, [])


@pytest.mark.parametrize("where", ["main", "thread"])
def test_polling_a_queue_until_a_deadline_ends_on_time(clock, where):
    def poll():
        deadline = time.monotonic() + 59.99
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                queue.Queue().get(timeout=0.05)

    poll() if where == "main" else start(poll).join()
    assert clock.elapsed == 60


def test_endless_polling_is_stopped(clock):
    clock.max_sleeps = 50
    with pytest.raises(EndlessWaiting, match="timed out 50 times"):
        while not threading.Event().wait(1):
            pass
    clock.reset()
    with pytest.raises(EndlessWaiting, match="after 30 days"):
        threading.Event().wait(40 * 86400)


@pytest.mark.parametrize("seconds", [599, 600])
def test_a_wait_ends_when_a_sleeping_thread_ends_it(clock, seconds):
    results = queue.Queue()
    start(lambda: time.sleep(seconds) or results.put("done"))
    assert (results.get(timeout=600), clock.elapsed) == ("done", seconds)


def test_timers_fire_in_order_while_other_threads_come_and_go(clock):
    fired = []
    for seconds in (900, 300):
        threading.Timer(seconds, lambda: fired.append(clock.elapsed)).start()
    for thread in [start(time.sleep, seconds) for seconds in (100, 500, 1000)]:
        thread.join()
    assert fired == [300, 900]


def test_a_working_thread_is_not_timed_out(clock, monkeypatch):
    monkeypatch.setattr(scheduler, "_GRACE_AWAITED", 0.001)
    done = threading.Event()
    start(lambda: work_for_real(0.05) or done.set())
    assert (done.wait(600), clock.elapsed) == (True, 0)


def test_a_thread_older_than_the_clock_gets_the_real_length_of_a_time_out():
    asked, answered = threading.Event(), threading.Event()
    start(lambda: asked.wait() and (work_for_real(0.05) or answered.set()))
    with Clock() as clock:
        assert (answered.wait(0.01), clock.elapsed) == (False, 0.01)
        asked.set()
        assert (answered.wait(600), clock.elapsed) == (True, 0.01)


def test_time_does_not_jump_past_a_job_whose_time_out_takes_real_time():
    done = threading.Event()
    start(done.wait)
    with Clock() as clock:
        asyncio.run(asyncio.wait_for(asyncio.to_thread(done.wait, 0.05), 600))
    done.set()
    assert clock.elapsed == 0.05


def test_a_job_that_polls_in_the_background_does_not_hold_up_a_sleep(clock):
    done = threading.Event()

    def poll():
        while not done.wait(0.01):
            pass

    with futures.ThreadPoolExecutor() as pool:
        job = pool.submit(poll)
        time.sleep(3600)
        done.set()
    assert (job.exception(), clock.elapsed) == (None, 3600)


def test_a_time_out_is_virtual_beside_the_model_server(clock, model_server):
    model_server("hello")
    assert (threading.Event().wait(3600), clock.elapsed) == (False, 3600)


def test_a_pool_of_multiprocessing_sleeps_in_virtual_time(clock, monkeypatch):
    monkeypatch.setattr(scheduler, "_GRACE_AWAITED", 0.05)
    with ThreadPool(1) as pool:
        pool.apply_async(lambda: time.sleep(600)).get(timeout=900)
    assert clock.elapsed == 600


def test_a_polling_background_thread_changes_nothing(clock, monkeypatch):
    monkeypatch.setattr(Stop, "first", None)
    done = threading.Event()

    def poll():
        while not done.wait(0.01):
            pass

    poller = start(poll)
    asyncio.run(asyncio.to_thread(work_for_real, 0.05))
    assert clock.elapsed == 0
    time.sleep(3600)
    start(time.sleep, 3600).join()
    assert (clock.elapsed, clock.sleeps, Stop.first) == (7200, [3600, 3600], None)
    done.set()
    poller.join()
