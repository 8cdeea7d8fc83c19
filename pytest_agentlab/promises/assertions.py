"""Promises that any retrying code should keep, each judged from its timeline alone.

A retry is the same call again, to the same callee, after it failed. Scripts mark them as they are
made. Among calls that were recorded by hand, each one from the same source counts as a retry.
"""

from collections.abc import Iterator
from itertools import pairwise
from textwrap import indent
from typing import NamedTuple

from pytest_agentlab.sim.faults import PromptTooLong
from pytest_agentlab.sim.replies import StreamEndsEarly
from pytest_agentlab.sim.timeline import Event, Timeline, format_seconds

TICK = 1.5e-6
"""Seconds by which two times may differ and still be the same to the clock."""
_GROWS_BY_RETRY = 3


class BrokenPromise(AssertionError):
    """`reason` is one sentence. The message adds the timeline around the `event` to blame."""

    def __init__(self, reason: str, timeline: Timeline, event: Event | None = None) -> None:
        super().__init__(f"{reason}\n{indent(timeline.render(event), '  ')}".rstrip())
        self.reason = reason


def _calls(timeline: Timeline) -> list[Event]:
    __tracebackhide__ = True
    if calls := timeline.of("call"):
        return calls
    raise BrokenPromise("No call is on the timeline, so there is nothing to judge.", timeline)


def attempts(timeline: Timeline) -> list[list[Event]]:
    """The attempts at each call, in order."""
    __tracebackhide__ = True
    by_call: dict[object, list[Event]] = {}
    for attempt in _calls(timeline):
        by_call.setdefault((attempt.source, attempt.call), []).append(attempt)
    return list(by_call.values())


class _Retry(NamedTuple):
    failed: Event
    again: Event

    @property
    def waited(self) -> float:
        return round(self.again.time - self.failed.time - self.failed.takes, 6)


def _retries(attempts: list[Event]) -> Iterator[_Retry]:
    """Leaves out a retry that came before a slow outcome did, since the code never saw that."""
    for retry in map(_Retry._make, pairwise(attempts)):
        if retry.waited > -TICK:
            yield retry


def _all_retries(timeline: Timeline) -> list[_Retry]:
    __tracebackhide__ = True
    retries = [retry for call in attempts(timeline) for retry in _retries(call)]
    return sorted(retries, key=lambda retry: retry.again.time)


def waits_as_asked(timeline: Timeline) -> None:
    """After a fault with a `retry_after`, the retry comes no sooner than that."""
    __tracebackhide__ = True
    for retry in _all_retries(timeline):
        asked = getattr(retry.failed.value, "retry_after", None)
        if asked and retry.waited < asked - TICK:
            reason = f"The code waited {retry.waited:.4g}s; the server asked for {asked:g}s."
            raise BrokenPromise(reason, timeline, retry.again)


def backs_off(timeline: Timeline, *, growth: float = 1.5, reaches: float = 0) -> None:
    """Every retry follows a wait, and among three or more in a row one is `growth` times the first.

    Waits that the server asked for need not grow. With full jitter, where any wait may be the
    shortest, pass `growth=1`. Before the code gives up on a call that it has retried twice or
    more, one of its waits `reaches` that many seconds.
    """
    __tracebackhide__ = True
    for call in attempts(timeline):
        for streak in _streaks(call, timeline):
            waits, last = [retry.waited for retry in streak], streak[-1].again
            shown = ", ".join(map(format_seconds, waits[:6]))
            gave_up = last is call[-1] and _can_pass(last)
            if gave_up and len(waits) >= 2 and max(waits) < reaches - TICK:
                reason = f"The waits are too short to let a server recover: {shown}."
                raise BrokenPromise(reason, timeline, last)
            if len(waits) >= _GROWS_BY_RETRY and max(waits) < waits[0] * growth - TICK:
                raise BrokenPromise(f"The waits do not grow: {shown}.", timeline, last)


def _can_pass(attempt: Event) -> bool:
    step = attempt.value
    is_hopeless = getattr(step, "hopeless", False)
    return isinstance(step, BaseException | StreamEndsEarly) and not is_hopeless


def _streaks(call: list[Event], timeline: Timeline) -> list[list[_Retry]]:
    """Each run of retries whose waits the code chose by itself. Fails if one had no wait."""
    __tracebackhide__ = True
    streaks: list[list[_Retry]] = [[]]
    for retry in _retries(call):
        step = retry.failed.value
        asked = getattr(step, "retry_after", None)
        if not _can_pass(retry.failed):
            streaks.append([])
        elif retry.waited <= 0 and asked != 0:
            reason = f"The code retried with no wait ({retry.failed.detail})."
            raise BrokenPromise(reason, timeline, retry.again)
        elif asked is None and not isinstance(step, TimeoutError):
            streaks[-1].append(retry)
    return [streak for streak in streaks if streak]


def stays_within_budget(
    timeline: Timeline, *, calls: int | None = None, seconds: float | None = None
) -> None:
    """There are at most `calls` calls, and all is over within `seconds` of the first."""
    __tracebackhide__ = True
    if calls is None and seconds is None:
        raise TypeError("stays_within_budget needs a budget: calls=, seconds= or both.")
    made = _calls(timeline)
    if calls is not None and len(made) > calls:
        reason = f"The code made {len(made):,} calls; the budget is {calls:,}."
        raise BrokenPromise(reason, timeline, made[calls])
    took = max(timeline.now(), *(event.time for event in timeline)) - made[0].time
    if seconds is not None and took > seconds + TICK:
        raise BrokenPromise(f"The code took {took:.6g}s; the budget is {seconds:g}s.", timeline)


def never_retries_hopeless(timeline: Timeline) -> None:
    """A fault that cannot pass is not retried. After `PromptTooLong`, a shorter prompt may go."""
    __tracebackhide__ = True
    for call, retry in _all_retries(timeline):
        shortened = isinstance(call.value, PromptTooLong) and retry.size < call.size
        if getattr(call.value, "hopeless", False) and not shortened:
            reason = f"The code retried a call that can never succeed: {call.detail}."
            raise BrokenPromise(reason, timeline, retry)


def each_effect_once(timeline: Timeline) -> None:
    """No two effects are the same."""
    __tracebackhide__ = True
    seen = set()
    for effect in timeline.of("effect"):
        if (effect.source, effect.detail) in seen:
            raise BrokenPromise(f"An effect happened twice: {effect.detail}.", timeline, effect)
        seen.add((effect.source, effect.detail))


def keeps_secrets(timeline: Timeline, secret: str, *outputs: object) -> None:
    """`secret` is in none of `outputs`, such as `caplog.text` and `capsys.readouterr()`."""
    __tracebackhide__ = True
    if not secret or not outputs:
        raise TypeError("keeps_secrets needs a secret, and at least one output to look in.")
    for output in outputs:
        for text in output if isinstance(output, list | tuple) else [output]:
            for line in str(text).splitlines():
                if secret in line:
                    before = line.partition(secret)[0][-40:]
                    reason = f"The secret was written out, after {before!r}."
                    raise BrokenPromise(reason, timeline.without(secret))
