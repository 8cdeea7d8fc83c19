"""Runs an agent through schedules, and reports the shortest one that breaks a promise."""

import copy
from dataclasses import dataclass, field
from types import SimpleNamespace

from pytest_agentlab import Clock, Fault, Overloaded, Reply, require
from pytest_agentlab.promises import BrokenPromise
from pytest_agentlab.promises.schedules import Schedule
from pytest_agentlab.promises.world import Run, play
from pytest_agentlab.sim.replies import as_reply
from pytest_agentlab.sim.script import hang

TASK = "Refund order 7."
DONE = "Refunded."
LIMITS = {"max_retries": 2, "max_turns": 8, "call_timeout": 60.0, "max_seconds": 3600.0}


@dataclass(frozen=True, repr=False)
class SlowReply(Reply):
    """A whole reply that takes nearly all of an attempt's time."""

    seconds = 59
    summary = "replies after 59s"


class APIError(Exception):
    """Has only what the SDKs' errors have. Like them, it is no ConnectionError or TimeoutError."""


def as_sdk_error(fault):
    error = APIError(str(fault))
    if hasattr(fault, "response"):
        error.status_code = fault.status_code
        error.response = SimpleNamespace(status_code=fault.status_code, headers=fault.headers)
        if fault.vendor == "openai":
            error.code = fault.code
    return error


@dataclass
class Trial:
    """A run, with what only this lab looks at."""

    limits: dict
    run: Run = None
    prompts: list = field(default_factory=list)  # the messages of each model call
    longest_attempt: float = 0


def attempt(lab, schedule, **changed):
    clock, trial = Clock.current(), Trial({**LIMITS, **changed})

    async def call(script, *args, **kwargs):
        began = clock.elapsed
        try:
            step = await script.aio(*args, **kwargs)
            if isinstance(step, SlowReply):
                await hang(step.seconds)
            return step
        except Fault as fault:
            raise as_sdk_error(fault) from None
        finally:
            trial.longest_attempt = max(trial.longest_attempt, clock.elapsed - began)

    def start(world):
        async def model(messages):
            trial.prompts.append(list(messages))
            return copy.deepcopy(as_reply(await call(world.model)))

        async def tools(name, arguments, idempotency_key=None):
            return await call(world.effect, name, arguments, idempotency_key=idempotency_key)

        world.model.name = "model"
        return lab.run_agent(TASK, model, tools, world.log, lab.Limits(**trial.limits))

    # Away from UTC, so that a date read as local time shows.
    trial.run = play(start, schedule, clock, max_calls=30, hours=8)
    return trial


def verdict(judge, trial):
    """Why the promise is broken, or None."""
    try:
        return judge(trial)
    except BrokenPromise as broken:
        return broken.reason


def fail(trial, reason, hint=""):
    changed = [f"{name}={value:g}" for name, value in trial.limits.items() if value != LIMITS[name]]
    lines = [str(trial.run.schedule), *([f"limits = Limits({', '.join(changed)})"] * bool(changed))]
    Clock.current().timeline.events[:] = trial.run.timeline
    try:
        require(False, reason, input="\n".join(lines), hint=hint)
    except AssertionError as failure:
        # With the traceback of what the agent raised, the learner is shown that line.
        error = trial.run.error
        raise failure.with_traceback(error and error.__traceback__) from None


def keeps(lab, judge, schedules, **limits):
    """Fail on the shortest part of the first schedule that breaks the promise."""
    for schedule in schedules:
        trial = attempt(lab, schedule, **limits)
        if reason := verdict(judge, trial):
            for simpler in schedule.simpler():
                shorter = attempt(lab, simpler, **limits)
                if again := verdict(judge, shorter):
                    fail(shorter, again)
            fail(trial, reason)


def require_effort(lab):
    """Giving up keeps most promises, so none counts until the agent gets through one fault."""
    trial = attempt(lab, Schedule((Overloaded(), DONE)))
    run = trial.run
    if run.error and not isinstance(run.error, APIError):
        raise run.error
    if getattr(run.result, "done", None) is not True or len(run.world.model.calls) < 2:
        hint = "Start from naive_agent, which retries, and let it return Outcome(done=True, ...)."
        fail(trial, "No promise counts until the agent finishes after one passing fault.", hint)
