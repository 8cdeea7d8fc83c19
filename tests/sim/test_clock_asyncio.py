"""Event loops run in virtual time, and one that could never finish is reported."""

import asyncio
import contextlib
import sys
import time
from concurrent.futures import Executor, Future
from threading import Timer
from types import SimpleNamespace

import pytest
import pytest_asyncio
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Deadlock, EndlessWaiting, ScriptExhausted, Stop


@pytest.mark.asyncio
async def test_concurrent_sleeps_overlap(clock):
    began = time.time()
    await asyncio.gather(asyncio.sleep(3600), asyncio.sleep(7200), asyncio.sleep(0))
    assert (clock.elapsed, time.time() - began, clock.sleeps) == (7200, 7200, [3600, 7200])


@pytest.mark.asyncio
async def test_time_outs_and_timers_fire_on_the_dot(clock):
    fired = []
    asyncio.get_running_loop().call_later(45, lambda: fired.append(clock.elapsed))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asyncio.sleep(1e12), 30)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout_at(time.monotonic() + 30):
            await asyncio.Event().wait()
    assert (fired, clock.elapsed) == ([45], 60)


@pytest.mark.asyncio
async def test_a_blocking_sleep_holds_up_other_tasks_as_it_does_for_real(clock):
    async def block():
        time.sleep(10)

    async def wake():
        await asyncio.sleep(1)
        return clock.elapsed

    assert await asyncio.gather(wake(), block()) == [10, None]


def test_a_short_sleep_passes_time_on_a_system_with_a_coarse_clock(monkeypatch):
    """Before Python 3.13, the monotonic clock of Windows moves in steps of 15.6 ms."""

    async def main():
        await asyncio.gather(asyncio.sleep(0.001), asyncio.sleep(0.01))
        await asyncio.wait_for(asyncio.sleep(0.002), 0.003)

    monkeypatch.setattr(time, "get_clock_info", lambda name: SimpleNamespace(resolution=0.015625))
    with asyncio.Runner() as runner:
        with Clock() as clock:
            runner.run(main())
        assert (clock.elapsed, runner.get_loop()._clock_resolution) == (0.012, 0.015625)


@pytest_asyncio.fixture
async def early_timer():
    return asyncio.get_running_loop().call_later(500, int)


@pytest.mark.asyncio
async def test_timers_keep_the_time_they_had_left_when_a_clock_starts_and_stops(early_timer):
    loop = asyncio.get_running_loop()
    with Clock():
        await asyncio.sleep(100)
        assert 340 < early_timer.when() - loop.time() <= 400
    assert 280 < early_timer.when() - loop.time() <= 400
    await asyncio.sleep(0.001)


@pytest.mark.asyncio
async def test_real_time_works_inside_a_running_loop(clock):
    async with asyncio.timeout(600):
        with clock.real_time(), pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.sleep(60), 0.01)
        await asyncio.sleep(5)
    assert (clock.elapsed, clock.sleeps) == (5, [5])


@settings(max_examples=10, database=None, derandomize=True)
@given(seconds=st.integers(1, 7200))
def test_each_example_gets_a_fresh_clock(clock, seconds):
    time.sleep(seconds)
    assert (clock.elapsed, clock.sleeps) == (seconds, [seconds])


@pytest.mark.asyncio
@settings(max_examples=10, database=None, derandomize=True)
@given(seconds=st.integers(1, 7200))
async def test_each_async_example_gets_a_fresh_clock(clock, seconds):
    await asyncio.sleep(seconds)
    assert (clock.elapsed, clock.sleeps) == (seconds, [seconds])


def test_a_deadlock_is_reported_with_its_place(clock):
    async def lock_twice():
        lock = asyncio.Lock()
        async with lock, lock:
            pass

    with pytest.raises(Deadlock, match=r"Waiting in lock_twice \(test_clock_asyncio.py, line \d+"):
        asyncio.run(lock_twice())


@pytest.mark.parametrize("swallowed", [Exception, BaseException])
@pytest.mark.parametrize(
    ("seconds", "reason"), [(1, "slept 50 times"), (1e12, "after 30 days"), (0, "round 50 times")]
)
def test_an_endless_loop_is_stopped_whatever_it_catches(clock, swallowed, seconds, reason):
    async def for_ever():
        while True:
            with contextlib.suppress(swallowed):
                await asyncio.sleep(seconds)

    clock.max_sleeps = clock.max_spins = 50
    with pytest.raises(EndlessWaiting, match=reason):
        asyncio.run(for_ever())


def test_a_task_that_polls_without_sleeping_still_sees_a_timer_fire(clock):
    async def poll():
        timer = asyncio.create_task(asyncio.sleep(5))
        while not timer.done():
            await asyncio.sleep(0)

    clock.max_spins = 50
    asyncio.run(poll())
    assert clock.elapsed == 5


@pytest.mark.parametrize("where", ["task", "callback"])
@pytest.mark.parametrize("then", ["waits for ever", "returns"])
def test_a_stop_that_nobody_awaits_comes_out_of_the_loop(clock, script, where, then):
    async def main():
        if where == "task":
            asyncio.create_task(script().aio())
        else:
            asyncio.get_running_loop().call_soon(script().sync)
        await (asyncio.sleep(0) if then == "returns" else asyncio.Event().wait())

    with pytest.raises(ScriptExhausted):
        asyncio.run(main())


@pytest.mark.asyncio
async def test_a_stop_can_be_expected_by_a_test_and_is_still_remembered(clock, script, monkeypatch):
    monkeypatch.setattr(Stop, "first", None)
    with pytest.raises(ScriptExhausted) as caught:
        await asyncio.create_task(script().aio())
    await asyncio.sleep(1)
    Deadlock("A later one.")
    assert Stop.first is caught.value


@pytest.mark.asyncio
async def test_time_does_not_jump_past_a_child_process(clock):
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-Sc", "import time; time.sleep(0.1)"
    )
    assert (await asyncio.wait_for(child.wait(), 60), clock.elapsed) == (0, 0)


@pytest.mark.asyncio
async def test_time_does_not_jump_past_an_executor_that_works_elsewhere(clock):
    class Elsewhere(Executor):
        def submit(self, function):
            future = Future()
            with clock.real_time():
                Timer(0.05, future.set_result, [function()]).start()
            return future

    job = asyncio.get_running_loop().run_in_executor(Elsewhere(), int)
    assert (await asyncio.wait_for(job, 60), clock.elapsed) == (0, 0)


@pytest.mark.asyncio
async def test_loopback_traffic_comes_before_a_time_out(clock):
    async def answer(reader, writer):
        await asyncio.sleep(5)
        writer.write(await reader.readline())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server, asyncio.timeout(60):
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        writer.write(b"ping\n")
        assert await reader.readline() == b"ping\n"
        writer.close()
    assert clock.elapsed == 5
