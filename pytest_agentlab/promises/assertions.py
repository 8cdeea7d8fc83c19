"""Promises that any retrying code should keep, each judged from its timeline alone.

The calls of one script are taken to come from one caller, each after the last has ended.
"""

from collections.abc import Iterator
from textwrap import indent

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


def _pairs(timeline: Timeline) -> Iterator[tuple[Event, Event]]:
    """Each call with the next one to the same script."""
    __tracebackhide__ = True
    last: dict[str, Event] = {}
    for call in _calls(timeline):
        if call.source in last:
            yield last[call.source], call
        last[call.source] = call


def waits_as_asked(timeline: Timeline) -> None:
    """After a fault with a `retry_after`, the next call comes no sooner than that."""
    __tracebackhide__ = True
    for call, retry in _pairs(timeline):
        asked, waited = getattr(call.value, "retry_after", None), retry.time - call.time
        if asked and waited < asked - TICK:
            reason = f"The code waited {waited:.4g}s; the server asked for {asked:g}s."
            raise BrokenPromise(reason, timeline, retry)


def backs_off(timeline: Timeline, *, growth: float = 1.5) -> None:
    """Every retry follows a wait, and among three or more in a row one is `growth` times the first.

    Waits that the server asked for need not grow. With full jitter, where any wait may be the
    shortest, pass `growth=1`.
    """
    __tracebackhide__ = True
    streaks: list[list[tuple[float, Event]]] = []
    current: dict[str, list[tuple[float, Event]]] = {}
    for call, retry in _pairs(timeline):
        step, waited = call.value, retry.time - call.time
        asked = getattr(step, "retry_after", None)
        if not isinstance(step, BaseException | StreamEndsEarly) or getattr(
            step, "hopeless", False
        ):
            current.pop(call.source, None)
        elif waited <= 0 and asked != 0:
            raise BrokenPromise(f"The code retried with no wait ({call.detail}).", timeline, retry)
        elif asked is None and not isinstance(step, TimeoutError):
            if call.source not in current:
                streaks.append(current.setdefault(call.source, []))
            current[call.source].append((waited, retry))
    for streak in streaks:
        waits = [waited for waited, _ in streak]
        if len(waits) >= _GROWS_BY_RETRY and max(waits) < waits[0] * growth - TICK:
            shown = ", ".join(map(format_seconds, waits[:6]))
            raise BrokenPromise(f"The waits do not grow: {shown}.", timeline, streak[-1][1])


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
    """No call follows a fault that cannot pass. After `PromptTooLong`, a shorter one may."""
    __tracebackhide__ = True
    for call, retry in _pairs(timeline):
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
