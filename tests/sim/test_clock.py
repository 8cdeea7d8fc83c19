"""Unmodified code sees one virtual time, and the tools around it see real time."""

import asyncio
import copy
import datetime as dt
import logging
import os
import pickle
import queue
import sched
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import monotonic, sleep
from types import ModuleType

import pytest
import stamina
import tenacity
from freezegun import freeze_time

from pytest_agentlab import ConnectionReset, Overloaded
from pytest_agentlab.sim.clock import START, Clock, readings
from pytest_agentlab.sim.stop import EndlessWaiting

REAL = {"monotonic": time.monotonic, "time": time.time, "sleep": time.sleep}


def test_every_way_of_reading_time_agrees_after_a_two_hour_sleep(clock):
    readings = [time.time, time.monotonic, monotonic, time.perf_counter]
    before = [read() for read in readings]
    before_ns = [time.time_ns(), time.monotonic_ns()]
    time.sleep(3600)
    sleep(3600)
    assert [read() - start for read, start in zip(readings, before, strict=True)] == [7200] * 4
    assert [time.time_ns() - before_ns[0], time.monotonic_ns() - before_ns[1]] == [7200e9] * 2
    assert datetime.now(UTC) == dt.datetime.now(UTC) == clock.now == START + timedelta(hours=2)
    assert (dt.date.today(), datetime.today().hour) == (START.date(), 14)
    assert (time.strftime("%H"), time.gmtime().tm_hour) == ("14", 14)
    assert (clock.elapsed, clock.sleeps) == (7200, [3600, 3600])


def test_small_sleeps_add_up_exactly(clock):
    for _ in range(1000):
        time.sleep(0.1)
    assert clock.elapsed == 100


def test_a_default_argument_bound_before_the_clock_started_is_virtual_too():
    with Clock() as clock:
        nap(60)
        assert Timer().read() == time.monotonic()
    assert clock.sleeps == [60]
    assert nap.__defaults__ == (REAL["sleep"],)


def nap(seconds, sleep=time.sleep):
    sleep(seconds)


class Timer:
    def __init__(self, *, read=time.monotonic):
        self.read = read


@pytest.mark.parametrize("name", ["github_agent", "queue_worker", "threading_agent"])
def test_a_module_named_like_a_tool_still_gets_virtual_time(name, monkeypatch):
    module = ModuleType(name)
    exec("from time import time\ndef now(): return time()", vars(module))
    monkeypatch.setitem(sys.modules, name, module)
    with Clock():
        assert module.now() == START.timestamp()
    assert module.time is REAL["time"]


def test_a_name_bound_under_one_clock_works_under_the_next_and_under_none():
    names = {}
    with Clock():
        exec("from time import sleep, time\nfrom datetime import datetime", names)
    assert names["time"]() == pytest.approx(time.time(), abs=60)
    assert abs(names["datetime"].now() - datetime.now()) < timedelta(minutes=1)
    with Clock() as later:
        names["sleep"](3600)
        assert names["datetime"].now(UTC) == later.now
    assert later.sleeps == [3600]


def test_stopping_puts_everything_back(monkeypatch):
    monkeypatch.setenv("TZ", "UTC0")
    join = threading.Thread.join
    with Clock() as clock:
        clock.utc_offset = 8
    assert (time.sleep, sleep, time.time) == (REAL["sleep"], REAL["sleep"], REAL["time"])
    assert (os.environ["TZ"], threading.Thread.join, Clock.current()) == ("UTC0", join, None)
    monkeypatch.undo()
    getattr(time, "tzset", int)()


def test_datetimes_are_ordinary_ones(clock):
    now = datetime.now()
    assert type(now) is type(datetime(2026, 1, 1)) is type(START)
    assert isinstance(START, datetime) and not isinstance(START.date(), datetime)
    assert repr(now) == "datetime.datetime(2026, 1, 15, 12, 0)"
    assert pickle.loads(pickle.dumps(now)) == copy.deepcopy(now) == now
    assert datetime.fromisoformat("2026-01-15T12:00") == datetime.utcnow() == now


def test_the_datetime_classes_are_never_replaced():
    """C extensions that are imported under the clock, such as pandas, build on them."""
    before = (dt.datetime, dt.date, vars(dt.datetime)["now"], vars(dt.date)["today"])

    class Stamp(dt.datetime):
        pass

    with Clock():
        assert (dt.datetime, dt.date) == before[:2] and type(dt.datetime) is type
        assert (type(Stamp.now()), Stamp.now(tz=UTC), Stamp.today().hour) == (Stamp, START, 12)
    assert (vars(dt.datetime)["now"], vars(dt.date)["today"]) == before[2:]
    assert Stamp.now().timestamp() == pytest.approx(time.time(), abs=60)


def test_a_pydantic_model_defined_under_the_clock_takes_datetimes(clock):
    import pydantic

    model = pydantic.create_model("Stamp", at=(dt.datetime, ...))
    assert model(at="2026-01-15T12:00Z").at == datetime.now(UTC)


def test_a_stand_in_kept_on_a_class_is_not_turned_into_a_method(clock):
    class Limiter:
        now = time.monotonic

    assert Limiter().now() == time.monotonic()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs tzset")
@pytest.mark.parametrize("hours", [8, -5, 5.5])
def test_a_utc_offset_moves_local_time_and_nothing_else(clock, hours):
    clock.utc_offset = hours
    local = START.replace(tzinfo=None) + timedelta(hours=hours)
    assert datetime.now() == datetime.fromtimestamp(time.time()) == local
    assert datetime.now(UTC) == datetime.now().astimezone() == START
    assert time.mktime(time.localtime()) == local.timestamp() == time.time() == START.timestamp()


def test_reset_restores_the_start_in_place(clock):
    sleeps, timeline, start = clock.sleeps, clock.timeline, (time.monotonic(), datetime.now())
    clock.utc_offset, clock.max_sleeps = 8, 1
    time.sleep(5)
    clock.reset()
    assert (sleeps, list(timeline), clock.max_sleeps) == ([], [], Clock().max_sleeps)
    assert (time.monotonic(), datetime.now()) == start
    time.sleep(1)
    assert sleeps == [1] and timeline


def test_advance_is_not_a_sleep(clock):
    clock.advance(30)
    assert (clock.elapsed, clock.sleeps) == (30, [])
    with pytest.raises(ValueError, match="not by -1"):
        clock.advance(-1)


def test_real_time_is_real_even_through_a_name_bound_while_frozen(clock):
    frozen_sleep, frozen_time = time.sleep, time.time
    began = REAL["monotonic"]()
    with clock.real_time():
        frozen_sleep(0.01)
        assert frozen_time() == pytest.approx(REAL["time"](), abs=60)
        assert datetime.now().timestamp() == pytest.approx(REAL["time"](), abs=60)
        asyncio.run(asyncio.sleep(0.01))
    assert REAL["monotonic"]() - began >= 0.019
    assert (clock.elapsed, clock.sleeps) == (0, [])


def test_an_inner_clock_has_its_own_time_and_the_outer_one_goes_on_afterwards(clock):
    time.sleep(1)
    with Clock() as inner:
        time.sleep(10)
        assert Clock.current() is inner
    time.sleep(2)
    assert (clock.sleeps, clock.elapsed, inner.sleeps) == ([1, 2], 3, [10])


def test_freeze_time_works_inside_and_around_a_clock():
    with Clock():
        with freeze_time("2001-02-03"):
            assert datetime.now().year == dt.date.today().year == time.gmtime().tm_year == 2001
        assert time.time() == START.timestamp()
    with freeze_time("2001-02-03"):
        with Clock():
            asyncio.run(asyncio.sleep(3600))
            assert datetime.now(UTC) == START + timedelta(hours=1)
        assert datetime.now().year == 2001
    assert time.time is REAL["time"]


@pytest.mark.parametrize(
    ("seconds", "error"), [(-1, ValueError), (float("nan"), ValueError), ("1", TypeError)]
)
def test_a_bad_sleep_fails_as_it_does_for_real(clock, seconds, error):
    with pytest.raises(error):
        time.sleep(seconds)


@pytest.mark.parametrize(
    ("seconds", "reason"),
    [(1, "slept 10,000 times"), (1e12, "after 30 days"), (0, r"loop on sleep\(0\)")],
)
def test_an_endless_retry_is_stopped_through_except_exception(clock, seconds, reason):
    with pytest.raises(EndlessWaiting, match=reason):
        while True:
            try:
                time.sleep(seconds)
            except Exception:
                continue


def test_the_time_outs_of_subprocess_stay_real(clock):
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run([sys.executable, "-Sc", "import time; time.sleep(60)"], timeout=0.05)
    assert subprocess.run([sys.executable, "-Sc", ""], timeout=60).returncode == 0
    assert (clock.elapsed, clock.sleeps) == (0, [])


def test_pytest_still_measures_real_durations(clock):
    from _pytest import timing

    began = timing.Instant()
    time.sleep(7200)
    assert 0 < began.elapsed().seconds < 3600


RETRIERS = {
    "tenacity": tenacity.retry(wait=tenacity.wait_exponential(multiplier=100)),
    "stamina": stamina.retry(
        on=Exception, timeout=None, wait_initial=100, wait_max=1e3, wait_jitter=0
    ),
}


@pytest.mark.parametrize("library", RETRIERS)
@pytest.mark.parametrize("form", ["sync", "aio"])
def test_retry_libraries_back_off_in_virtual_time(clock, script, library, form):
    call = script(ConnectionReset(), Overloaded(), Overloaded(), "ok")
    result = RETRIERS[library](getattr(call, form))()
    assert (asyncio.run(result) if form == "aio" else result) == "ok"
    assert (clock.sleeps, clock.elapsed) == ([100, 200, 400], 700)


def test_tenacity_gives_up_by_virtual_time(clock, script):
    call = script(Overloaded(), repeat=True)
    retrying = tenacity.retry(wait=tenacity.wait_fixed(600), stop=tenacity.stop_after_delay(7200))
    with pytest.raises(tenacity.RetryError):
        retrying(call)()
    assert (clock.elapsed, call.call_count) == (7200, 13)


def test_a_loop_that_only_watches_the_clock_ends(clock):
    end = time.monotonic() + 60
    while time.monotonic() < end:
        pass
    assert (round(clock.elapsed), clock.sleeps) == (60, [])


@pytest.mark.parametrize("wait", ["lock", "simple queue"])
def test_polling_with_a_real_time_out_until_a_deadline_ends(clock, monkeypatch, wait):
    monkeypatch.setattr(readings, "_POLLING_SECONDS", 0.1)
    lock, jobs = threading.Lock(), queue.SimpleQueue()
    lock.acquire()
    end = time.monotonic() + 0.05
    while time.monotonic() < end:
        with suppress(queue.Empty):
            lock.acquire(timeout=0.02) if wait == "lock" else jobs.get(timeout=0.02)
    assert clock.elapsed >= 0.1 and clock.sleeps == []


def test_slow_work_that_reads_the_clock_is_not_taken_for_polling(clock, monkeypatch):
    monkeypatch.setattr(readings, "_POLLING_SECONDS", 0.1)
    lock = threading.Lock()
    lock.acquire()
    for _ in range(15):
        logging.makeLogRecord({})
        lock.acquire(timeout=0.01)
    assert clock.elapsed == 0


def test_sched_waits_in_virtual_time(clock):
    scheduler = sched.scheduler()
    scheduler.enter(5, 1, print)
    scheduler.run()
    assert clock.elapsed == 5
