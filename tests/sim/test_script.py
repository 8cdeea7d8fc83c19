"""A script plays its steps however it is called, and the timeline shows what happened."""

import asyncio
import inspect
import time
from types import SimpleNamespace

import pytest
import stamina
import tenacity

from pytest_agentlab import Overloaded, RateLimited, Reply, Stall, Timeline
from pytest_agentlab.sim.stop import ScriptExhausted


def test_plays_each_step_in_turn_and_keeps_the_calls(script):
    error = KeyError("x")
    call = script(error, ValueError, "ok")
    with pytest.raises(KeyError) as caught:
        call("a", n=1)
    with pytest.raises(ValueError):
        call()
    assert (caught.value, call.remaining) == (error, ["ok"])
    assert (call(), call.call_count) == ("ok", 3)
    assert (call.calls[0].args, call.calls[0].kwargs) == (("a",), {"n": 1})
    assert [event.detail for event in call.timeline] == ["KeyError: 'x'", "ValueError", "'ok'"]


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "step", ["ok", 7, {"a": 1}, [1], None, False, Reply("hi"), SimpleNamespace()]
)
async def test_inside_a_loop_a_step_can_be_awaited_or_used_as_it_is(script, step):
    call = script(step, repeat=True)
    assert await call() is step
    assert call() == step and bool(call()) == bool(step)
    assert await asyncio.gather(call(), asyncio.wait_for(call(), 1)) == [step, step]


@pytest.mark.asyncio
async def test_the_explicit_forms_share_one_list_of_steps(script):
    call = script("a", Overloaded(), "c")
    assert inspect.iscoroutinefunction(call.aio) and type(call.sync()) is str
    results = await asyncio.gather(call.aio(), call.aio(), return_exceptions=True)
    assert results == [call.steps[1], "c"]


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "retried",
    [
        lambda call: tenacity.retry(call)(),
        tenacity.AsyncRetrying(),
        lambda call: stamina.retry(on=Overloaded)(call)(),
    ],
)
async def test_the_one_object_works_under_retry_libraries(clock, script, retried):
    assert await retried(script(Overloaded(), "ok")) == "ok"


def test_a_call_past_the_end_gets_through_except_exception(script):
    with pytest.raises(ScriptExhausted, match="made call 2, but the script has 1 step"):
        tenacity.retry(script(Overloaded()))()


def test_a_retry_that_never_sleeps_runs_out_of_calls(script):
    call = script(Overloaded(), repeat=True, max_calls=50)
    with pytest.raises(ScriptExhausted, match="made 50 calls"):
        tenacity.retry(call)()


def test_a_stall_takes_time_but_is_not_a_sleep(clock, script):
    call = script(Stall(90), repeat=True)

    async def main():
        with pytest.raises(Stall):
            await call()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(call(), 30)

    with pytest.raises(TimeoutError):
        call()
    asyncio.run(main())
    assert (clock.elapsed, clock.sleeps) == (210, [])


def test_the_timeline_reads_as_a_story(clock, script):
    call = script(RateLimited(retry_after=7), "ok")
    assert not clock.timeline
    tenacity.retry(wait=tenacity.wait_fixed(10))(call)()
    time.sleep(0.25)
    clock.timeline.record("effect", "published v1")
    assert str(clock.timeline).splitlines() == [
        " 0.0s  call 1  rate limited, retry after 7s",
        " 0.0s  wait    10.0s",
        "10.0s  call 2  'ok'",
        "10.0s  wait    0.25s",
        "10.2s  effect  published v1",
    ]


def test_a_long_timeline_keeps_its_ends_and_its_focus():
    timeline = Timeline()
    events = [timeline.record("call") for _ in range(2000)]
    lines = str(timeline).splitlines()
    assert (len(lines), lines[8], lines[-1]) == (15, " ...  1,986 more events", "0.0s  call 2000")
    assert "call 1001" in timeline.render(focus=events[1000])


@pytest.mark.parametrize(
    ("detail", "length"), [("x" * 500, 76), ("错" * 500, 46), ("a\n\x1b[2J", 20)]
)
def test_an_event_is_one_line_of_plain_text_within_76_columns(detail, length):
    timeline = Timeline()
    timeline.record("call", detail)
    assert str(timeline).isprintable() and len(str(timeline)) == length
