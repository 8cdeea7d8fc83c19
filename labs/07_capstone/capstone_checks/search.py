"""Finds the shortest schedule that breaks a promise, and reports it as code that replays it."""

from textwrap import indent

from capstone_checks.harness import DONE, LIMITS, attempt
from capstone_checks.judges import PROMISES, Returned, verdict
from pytest_agentlab import APIError, Clock, Overloaded, Schedule, fail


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
        hint=hint,
        raised=run.error if promise == "finishes" or run.stop else None,
        show_return=isinstance(reason, Returned),
    )


def keeps(lab, judge, schedules, **limits):
    """Fail on the shortest part of the first schedule that breaks the judge's promise."""
    promise = next(name for name, judges in PROMISES.items() if judge in judges)
    for schedule in schedules:
        trial = attempt(lab, schedule, **limits)
        if reason := verdict(judge, trial):
            for simpler in schedule.simpler():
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
        reason = "No promise counts until the agent finishes after one passing fault."
        hint = "Start from naive_agent, which retries, and let it return Outcome(done=True, ...)."
        report("finishes", trial, reason, hint)
