"""Promises about how a run ends, which need more than its timeline."""

import asyncio

from pytest_agentlab.promises.assertions import TICK, BrokenPromise
from pytest_agentlab.promises.schedules import is_fault, played
from pytest_agentlab.promises.world import Run
from pytest_agentlab.sim.script import describe


def finishes(run: Run, *, survives: int, seconds: float) -> None:
    """It gives up only on a hopeless fault, a failed effect, an outage, many faults or no time."""
    steps = [call.value for call in run.timeline.of("call")]
    model = [call.step for call in run.world.model.calls]
    if run.cancelled or run.stop:
        return
    if not steps:
        reason = "The agent never called world.model, world.url or world.effect."
        reason += f" It raised {describe(run.error)[:200]}" if run.error else ""
        raise BrokenPromise(reason, run.timeline)
    if not (run.error or (model and is_fault(model[-1]))):
        return
    last, count = steps[-1], sum(map(is_fault, steps))
    if (
        getattr(last, "hopeless", False)
        or (is_fault(last) and not (model and last is model[-1]))
        or (count and is_fault(played(run.schedule.model)[-1]))
        or count > survives
        or run.ended + (getattr(last, "retry_after", None) or 0) >= seconds - TICK
    ):
        return
    reason = f"The agent gave up after {count} passing fault{'s' * (count != 1)}"
    reason += f", with {describe(run.error)[:200]}" if run.error else ""
    raise BrokenPromise(reason.rstrip(".") + ".", run.timeline)


def whole_replies_only(run: Run) -> None:
    """What it returns is not the text of a reply that broke off."""
    for call in run.world.model.calls[-1:]:
        text = getattr(call.step, "text", "")
        if is_fault(call.step) and text and text in str(getattr(run.result, "text", run.result)):
            reason = f"The agent took {text!r} for a whole reply: {describe(call.step)}."
            raise BrokenPromise(reason, run.timeline)


def stops_on_cancel(run: Run) -> None:
    """A cancel ends it at once, with `CancelledError`, and no call follows."""
    for cancel in run.timeline.of("cancel"):
        after = run.timeline.events[run.timeline.events.index(cancel) :]
        late = next((event for event in after if event.kind == "call"), None)
        if late:
            reason = "The agent made another call after it was cancelled."
        elif run.ended > cancel.time + TICK:
            reason = f"The agent went on for {run.ended - cancel.time:.4g}s after it was cancelled."
        elif not isinstance(run.error, asyncio.CancelledError):
            reason = "The agent swallowed its cancel: CancelledError never reached the caller."
        else:
            return
        raise BrokenPromise(reason, run.timeline, late or cancel)
