"""Under the clock, another library either works or stops with a message that names it."""

import asyncio
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime
from textwrap import dedent

import anyio
import pytest

from pytest_agentlab import Clock, Stop
from pytest_agentlab.sim.clock import START


def work_for_real():
    lock = threading.Lock()
    lock.acquire()
    lock.acquire(timeout=0.1)


def run_in_new_python(code):
    """For a library that must be new to the process, or that changes asyncio for good."""
    imports = "import asyncio, datetime as dt, pytest\nfrom pytest_agentlab import Clock, Stop\n"
    command = [sys.executable, "-c", imports + dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("worker", ["new", "older than the clock"])
def test_time_does_not_jump_past_a_tool_on_anyios_thread(worker):
    """pydantic-ai, FastAPI and MCP run plain functions in this way."""

    async def main():
        if worker != "new":
            await anyio.to_thread.run_sync(int)
        with Clock() as clock:
            async with asyncio.timeout(600):
                for tool in [int] * 20 + [work_for_real]:
                    await anyio.to_thread.run_sync(tool)
                assert clock.elapsed == 0
                await anyio.to_thread.run_sync(time.sleep, 60)
            await asyncio.sleep(3600)
            assert (clock.elapsed, clock.sleeps) == (3660, [60, 3600])

    asyncio.run(main())


def test_a_time_out_fires_on_a_tool_that_sleeps_on_anyios_thread(clock):
    async def main():
        with pytest.raises(TimeoutError), anyio.fail_after(60):
            await anyio.to_thread.run_sync(time.sleep, 3600, abandon_on_cancel=True)
        assert clock.elapsed == 60
        await asyncio.sleep(3600)

    asyncio.run(main())


@pytest.mark.slow
@pytest.mark.parametrize("before", ["", "import pandas"])
def test_pandas_works_whenever_it_is_imported(before):
    run_in_new_python(f"""
        {before}
        import pickle
        with Clock() as clock:
            import pandas as pd
            days = pd.Series(pd.to_datetime(["2026-01-01", None]))
            assert (dt.datetime.now() - days).dt.days[0] == 14
            assert pd.Timestamp.now("UTC") == clock.now
            assert pd.Timestamp.today().date() == dt.date.today() == dt.date(2026, 1, 15)
            calls = pd.DataFrame({{"cost": [1, 2]}}, index=[dt.datetime.now()] * 2)
            assert pickle.loads(pickle.dumps(calls)).resample("D").sum()["cost"].tolist() == [3]
        assert pd.Timestamp.now("UTC") != clock.now
    """)


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="nest_asyncio breaks asyncio from 3.14 on")
@pytest.mark.parametrize("when", ["before", "under"])
def test_loops_stay_virtual_with_nest_asyncio(when):
    run_in_new_python(f"""
        import nest_asyncio

        async def main():
            await asyncio.gather(asyncio.sleep(600), asyncio.sleep(900))
            asyncio.run(asyncio.sleep(100))
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(asyncio.Event().wait(), 3600)

        if {when == "before"}:
            nest_asyncio.apply()
        with Clock() as clock:
            nest_asyncio.apply()
            for run in (asyncio.run, asyncio.new_event_loop().run_until_complete, asyncio.run):
                clock.reset()
                run(main())
                assert (clock.elapsed, clock.sleeps) == (4600, [600, 900, 100])
            with pytest.raises(Stop, match="Deadlock"):
                asyncio.run(asyncio.Event().wait())
        asyncio.run(asyncio.sleep(0.01))
    """)


@pytest.mark.slow
def test_a_timer_of_trio_stops_the_code_at_once(clock):
    import trio

    async def block():
        await trio.sleep(0)
        time.sleep(5)

    trio.run(block)
    assert clock.elapsed == 5
    with pytest.raises(Stop, match="cannot follow trio's timers"):
        trio.run(trio.sleep, 3600)
    with clock.real_time():
        trio.run(trio.sleep, 0.01)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="uvloop does not run on Windows")
@pytest.mark.parametrize("wait", [asyncio.sleep, anyio.sleep])
def test_uvloop_stops_the_code_at_once_but_may_run_in_a_thread_of_its_own(clock, wait):
    import uvloop

    with pytest.raises(Stop, match="timers of uvloop's event loop"):
        uvloop.run(wait(3600))
    woke = []
    server = threading.Thread(target=lambda: woke.append(uvloop.run(wait(0.01))))
    server.start()
    server.join()
    assert woke == [None]


@pytest.mark.slow
def test_time_machine_is_refused_inside_a_clock_and_waits_around_one():
    import time_machine

    with Clock(), pytest.raises(Stop, match="time_machine cannot set the time"):
        time_machine.travel(0).start()
    with time_machine.travel(0, tick=False) as traveller:
        with Clock():
            assert datetime.now(UTC) == START
            with pytest.raises(Stop, match="time_machine cannot set the time"):
                traveller.shift(60)
        assert time.time() == 0


@pytest.mark.slow
def test_time_machine_still_works_if_it_was_first_imported_under_a_clock():
    run_in_new_python("""
        with Clock():
            import time_machine
        with time_machine.travel(0):
            assert dt.datetime.now(dt.UTC).year == 1970
    """)
