"""Finds the shortest schedule that breaks a promise, and reports it as code that replays it."""

from itertools import islice
from textwrap import indent

from capstone_checks.finishing import finishes
from capstone_checks.harness import DONE, LIMITS, attempt
from capstone_checks.judges import PROMISES, verdict, waits_at_all
from pytest_agentlab import (
    APIError,
    Clock,
    Outage,
    Overloaded,
    RateLimited,
    Schedule,
    Unauthorized,
    fail,
)

_MOST_TRIED = 300  # simpler schedules; each further fault doubles their number


def replay_code(promise, schedule, limits):
    """One expression, so that it can be pasted however it is indented or folded."""
    changed = {name: value for name, value in limits.items() if value != LIMITS[name]}
    parts = [f"{name}={code}" for name, code in {**schedule.code(), **changed}.items()]
    return "\n".join([f"replay({promise!r},", *(indent(f"{part},", "  ") for part in parts), ")"])


def report(promise, trial, reason, hint=""):
    run = trial.run
    Clock.current().timeline.events[:] = run.timeline
    fail(
        str(reason),
        input=replay_code(promise, run.schedule, trial.limits),
        hint=hint or getattr(reason, "hint", ""),
        raised=run.error if promise == "finishes" or run.stop else None,
        show_return=getattr(reason, "returned", False),
    )


def keeps(lab, judge, schedules, **limits):
    """Fail on the shortest part of the first schedule that breaks the judge's promise."""
    promise = next(name for name, judges in PROMISES.items() if judge in judges)
    for schedule in schedules:
        trial = attempt(lab, schedule, **limits)
        if reason := verdict(judge, trial):
            for simpler in islice(schedule.simpler(), _MOST_TRIED):
                shorter = attempt(lab, simpler, **limits)
                if again := verdict(judge, shorter):
                    report(promise, shorter, again)
            report(promise, trial, reason)


def require_effort(lab):
    """Giving up keeps most promises, so none counts until the agent gets through one fault."""
    trial = attempt(lab, Schedule((Overloaded(), DONE)))
    run = trial.run
    if run.error and not isinstance(run.error, APIError):
        raise run.error
    if getattr(run.result, "done", None) is not True or len(run.world.model.calls) < 2:
        reason = 'No promise counts until the agent can finish after one "overloaded" error.'
        hint = "Start from naive_agent, which retries, and let it return Outcome(done=True, ...)."
        report("finishes", trial, reason, hint)


def require_an_end(lab):
    """Retrying for ever gets through any fault, so finishing counts only if the agent can stop."""
    for fault in (Overloaded(), Unauthorized()):
        trial = attempt(lab, Schedule((Outage(fault),)))
        if not trial.run.stop:
            return
    hint = "Task 1 counts once the agent can give up. What ends its retries here?"
    report("finishes", trial, finishes(trial), hint)


def require_a_wait(lab):
    """An agent that never waits cannot show that a cancel ends a wait."""
    trial = attempt(lab, Schedule((RateLimited(45), DONE)))
    if reason := waits_at_all(trial):
        hint = "A cancel must also end a wait, so task 8 counts once the agent waits (task 3)."
        report("waits_as_asked", trial, reason, hint)
