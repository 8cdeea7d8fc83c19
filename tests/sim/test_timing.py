"""Time inside a scripted call, rate limits, and steps that are functions."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import Mock

import pytest

from pytest_agentlab import (
    Effect,
    NoAnswer,
    RateLimit,
    RateLimited,
    Slow,
    Stop,
    promises,
)


def test_a_function_gets_the_calls_arguments_but_a_mock_is_a_value(script):
    mock = Mock()
    call = script(lambda a, b: a + b, Slow(lambda a, b: a * b), mock)
    assert [call(2, b=3) for _ in range(3)] == [5, 6, mock]


def test_slow_calls_overlap_and_are_no_sleeps(clock, script):
    call = script(Slow("ok", 5), repeat=True)

    async def both():
        return await asyncio.gather(call(), call.aio())

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(call, "ab")) == ["ok", "ok"]
    assert (asyncio.run(both()), clock.elapsed, clock.sleeps) == (["ok", "ok"], 10, [])


def test_a_slow_effect_happens_even_if_the_caller_leaves(clock):
    async def main():
        await asyncio.wait_for(Effect(Slow("ok", 60)).aio("charge"), 5)

    with pytest.raises(TimeoutError):
        asyncio.run(main())
    assert len(clock.timeline.of("effect")) == 1


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_a_wait_counts_from_when_a_slow_error_arrives(clock, script, form):
    call = script(Slow(RateLimited(7, form=form), 5), "ok")
    with pytest.raises(RateLimited) as caught:
        call()
    assert caught.value.headers["retry-after"] in ("7", "Thu, 15 Jan 2026 12:00:12 GMT")
    time.sleep(3)
    call()
    with pytest.raises(AssertionError, match="waited 3s; the server asked for 7s"):
        promises.waits_as_asked(clock.timeline)


def test_a_call_that_never_answers_stops_code_with_no_time_out(clock, script):
    with pytest.raises(Stop, match="no time-out"):
        script(NoAnswer())()


def test_a_rate_limit_lets_its_rate_through_however_hard_it_is_hammered(clock, script):
    call, passed = script("ok", repeat=True, limit=RateLimit(3, per=30)), []
    for _ in range(41):
        with suppress(RateLimited):
            call()
            passed.append(clock.elapsed)
        time.sleep(1)
    assert passed == [0, 1, 2, 10, 20, 30, 40]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Slow("ok", -1), "latency is a number of seconds, not -1"),
        (lambda: Slow("ok", per_chunk="1"), "per_chunk"),
        (lambda: Slow(Slow("ok")), "in one Slow"),
        (lambda: RateLimit(0), "not 0 in 60"),
    ],
)
def test_a_bad_argument_is_named(make, reason):
    with pytest.raises((TypeError, ValueError), match=reason):
        make()
