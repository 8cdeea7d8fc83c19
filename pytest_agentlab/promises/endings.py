"""Promises about how a run ends, which need more than its timeline."""

import asyncio

from pytest_agentlab.promises.assertions import TICK, BrokenPromise, attempts
from pytest_agentlab.promises.schedules import is_fault, played
from pytest_agentlab.promises.world import Run
from pytest_agentlab.sim.replies import MaxTokens, Refusal
from pytest_agentlab.sim.script import Call, describe


def finishes(run: Run, *, survives: int, seconds: float) -> None:
    """It gives up only on a hopeless fault, a failed effect, an outage, many faults or no time."""
    if run.cancelled or run.stop:
        return
    calls = run.timeline.of("call")
    if not calls:
        reason = "The agent never called world.model, world.url or world.effect."
        reason += f" It raised {describe(run.error)[:200]}" if run.error else ""
        raise BrokenPromise(reason, run.timeline)
    effects = {effect.name for effect in (run.world.effect, *run.world.effects.values())}
    to_models = [call for call in calls if call.source not in effects]
    if not (run.error or (to_models and is_fault(to_models[-1].value))):
        return
    count = sum(is_fault(call.value) for call in calls)
    has_outage = any(is_fault(played(steps)[-1]) for steps in run.schedule.callees.values())
    if count > survives or (count and has_outage) or run.ended >= seconds - TICK:
        return
    for *_, last in attempts(run.timeline):
        step = last.value
        if (
            getattr(step, "hopeless", False)
            or isinstance(step, Refusal)
            or (is_fault(step) and last.source in effects)
            or run.ended + (getattr(step, "retry_after", None) or 0) >= seconds - TICK
        ):
            return
    faults = "1 passing fault" if count == 1 else f"{count} passing faults"
    reason = f"The agent gave up after {faults}"
    reason += f", with {describe(run.error)[:200]}" if run.error else ""
    raise BrokenPromise(reason.rstrip(".") + ".", run.timeline)


def whole_replies_only(run: Run) -> None:
    """What it returns has no text from a reply that broke off, unless it had that continued."""
    answer = str(getattr(run.result, "text", run.result))
    for model in (run.world.model, *run.world.models.values()):
        whole = [_text_of(call.step) for call in model.calls if not is_fault(call.step)]
        for index, call in enumerate(model.calls):
            text, later = _text_of(call.step), model.calls[index + 1 :]
            if not (text and is_fault(call.step)) or isinstance(call.step, Refusal):
                continue
            if _is_continued(call, later):
                continue
            rest = answer
            for reply in whole:
                if text in reply:
                    rest = rest.replace(reply, "")
            if text in rest:
                mistake = "kept {!r} in its answer" if later else "took {!r} for a whole reply"
                reason = f"The agent {mistake.format(text)}: {describe(call.step)}."
                raise BrokenPromise(reason, run.timeline)


def _text_of(step: object) -> str:
    return step if isinstance(step, str) else getattr(step, "text", "")


def _is_continued(broken: Call, later: list[Call]) -> bool:
    """Whether the agent asked the model to go on, which makes the first part a good one."""
    if not later or isinstance(broken.step, MaxTokens):
        return bool(later)
    return repr(_text_of(broken.step).strip())[1:-1] in repr((later[0].args, later[0].kwargs))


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
