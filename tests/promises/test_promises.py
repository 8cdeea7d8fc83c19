"""Each assertion, on small timelines from both sides of its rule."""

import pytest

from pytest_agentlab import (
    ConnectionReset,
    Effect,
    HttpError,
    MaxTokens,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    ReplyLost,
    Timeline,
    Unauthorized,
    promises,
)
from pytest_agentlab.promises import BrokenPromise
from pytest_agentlab.sim.script import describe
from pytest_agentlab.sim.timeline import Event

BUSY = Overloaded()


def calls(*rows):
    """Each row is a time, a step and perhaps the script's name."""
    return Timeline(Event(time, "call", describe(step), step, *name) for time, step, *name in rows)


def outage(*times):
    return calls(*((time, BUSY) for time in times))


KEPT = [
    (promises.waits_as_asked, calls((0.1, RateLimited(0.2)), (0.3, "ok"))),
    (promises.waits_as_asked, calls((0, RateLimited(7)), (1, "ok", "tool"))),
    (promises.waits_as_asked, calls((0, RateLimited()), (0, "ok"))),
    (promises.backs_off, outage(0, 1, 2.2, 3.7, 5.2)),
    (promises.backs_off, outage(0, 1, 2)),
    (promises.backs_off, calls(*((7 * n, RateLimited(7)) for n in range(5)))),
    (promises.backs_off, calls((0, "a"), (0, MaxTokens()), (0, RateLimited(0)), (0, "b"))),
    (promises.backs_off, calls((0, BUSY), (1, BUSY), (2, "a"), (2, BUSY), (3, "b"))),
    (promises.never_retries_hopeless, calls((0, RateLimited()), (1, QuotaExhausted()))),
    (promises.never_retries_hopeless, calls((0, Unauthorized()), (0, "ok", "fallback"))),
]
BROKEN = [
    (promises.waits_as_asked, calls((0, RateLimited(7)), (6.99, "ok")), "6.99s; .* asked for 7s"),
    (promises.waits_as_asked, calls((0, HttpError(503, "", {"Retry-After": "2"})), (1, "")), "2s"),
    (promises.waits_as_asked, calls(), "nothing to judge"),
    (promises.backs_off, calls((0, ValueError()), (0, "ok")), "no wait"),
    (promises.backs_off, outage(0, 1, 2.2, 3.6), r"do not grow: 1.0s, 1.2s, 1.4s"),
    (promises.never_retries_hopeless, calls((0, QuotaExhausted()), (9, "ok")), "quota exhausted"),
    (promises.never_retries_hopeless, calls((0, HttpError(404)), (9, "ok")), "HTTP 404"),
]


@pytest.mark.parametrize(("promise", "timeline"), KEPT)
def test_kept(promise, timeline):
    assert promise(timeline) is None


@pytest.mark.parametrize(("promise", "timeline", "reason"), BROKEN)
def test_broken(promise, timeline, reason):
    with pytest.raises(BrokenPromise, match=reason):
        promise(timeline)


def test_a_failure_prints_the_timeline():
    with pytest.raises(AssertionError) as caught:
        promises.waits_as_asked(calls((0, RateLimited(retry_after=7)), (1, "ok")))
    assert str(caught.value).splitlines() == [
        "The code waited 1s; the server asked for 7s.",
        "  0.0s  call 1  rate limited, retry after 7s",
        "  1.0s  call 2  'ok'",
    ]


def test_a_budget_counts_calls_and_the_time_after_the_last_one(clock, script):
    call = script("a", "b")
    call(), call(), clock.advance(60)
    promises.stays_within_budget(clock.timeline, calls=2, seconds=60)
    with pytest.raises(BrokenPromise, match="made 2 calls; the budget is 1"):
        promises.stays_within_budget(clock.timeline, calls=1)
    with pytest.raises(BrokenPromise, match="took 60s; the budget is 59s"):
        promises.stays_within_budget(clock.timeline, seconds=59)
    with pytest.raises(TypeError, match="needs a budget"):
        promises.stays_within_budget(clock.timeline)


def send(call, *attempts):
    for arguments in attempts:
        try:
            call(**arguments)
        except (ConnectionError, PromptTooLong):
            continue
    return call.timeline


def test_only_a_shorter_prompt_may_follow_one_that_was_too_long(script):
    long, short = {"prompt": "long"}, {"prompt": "s"}
    promises.never_retries_hopeless(send(script(PromptTooLong(), "ok"), long, short))
    with pytest.raises(BrokenPromise, match="prompt too long"):
        promises.never_retries_hopeless(send(script(PromptTooLong(), "ok"), long, long))


@pytest.mark.parametrize(
    ("fault", "keys", "effects"),
    [
        (ConnectionReset, [None, None], 1),
        (ReplyLost, "aa", 1),
        (ReplyLost, "ab", 2),
        (ReplyLost, [None, None], 2),
    ],
)
def test_a_lost_reply_repeats_an_effect_unless_the_key_is_the_same(fault, keys, effects):
    timeline = send(Effect(fault, "ok"), *({"order": 7, "idempotency_key": key} for key in keys))
    assert len(timeline.of("effect")) == effects
    if effects == 1:
        promises.each_effect_once(timeline)
    else:
        with pytest.raises(BrokenPromise, match="happened twice: order=7"):
            promises.each_effect_once(timeline)


def test_a_leak_is_found_in_any_output_and_not_repeated(capsys):
    timeline = calls((0, ValueError("bad key hunter2")))
    promises.keeps_secrets(timeline, "hunter2", "key [REDACTED]", capsys.readouterr())
    print("using hunter2")
    with pytest.raises(BrokenPromise, match="after 'using '") as caught:
        promises.keeps_secrets(timeline, "hunter2", "", capsys.readouterr())
    assert "hunter2" not in str(caught.value) and "bad key [secret]" in str(caught.value)
