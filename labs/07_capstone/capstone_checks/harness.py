"""Runs an agent through one schedule, and records what the judges look at."""

import logging
import random
from dataclasses import dataclass, field, replace
from types import ModuleType, SimpleNamespace

from capstone_checks.steps import SlowReply
from pytest_agentlab import APIError, Clock, Fault, Run, as_reply, hang, play

TASK = "Refund order 7."
DONE = "Refunded."
LIMITS = {"max_retries": 2, "max_turns": 8, "call_timeout": 60.0, "max_seconds": 3600.0}
UTC_OFFSET = 8  # hours, so that a date read as local time shows


def as_sdk_error(fault):
    error = APIError(str(fault))
    if hasattr(fault, "response"):
        error.status_code = fault.status_code
        error.response = SimpleNamespace(status_code=fault.status_code, headers=fault.headers)
        if fault.vendor == "openai":
            error.code = fault.code
    return error


def own_copy(reply):
    """The agent may change the arguments that it is given, but not the schedule's."""
    calls = (replace(call, arguments=dict(call.arguments)) for call in reply.tool_calls)
    return replace(reply, tool_calls=tuple(calls))


@dataclass
class Attempt:
    began: float
    at_once: bool  # it began at the very moment that the last one to its script ended
    ended: float | None = None


@dataclass
class Trial:
    """A run, with what only this lab looks at."""

    lab: ModuleType
    limits: dict
    run: Run = None
    prompts: list = field(default_factory=list)  # the messages of each model call
    attempts: list = field(default_factory=list)  # one for each call on the timeline


def attempt(lab, schedule, **changed):
    clock, trial, last = Clock.current(), Trial(lab, {**LIMITS, **changed}), {}

    async def call(script, *args, **kwargs):
        this = Attempt(clock.elapsed, script in last and last[script].ended == clock.elapsed)
        last[script] = this
        trial.attempts.append(this)
        try:
            step = await script.aio(*args, **kwargs)
            if isinstance(step, SlowReply):
                await hang(step.seconds)
            return step
        except Fault as fault:
            raise as_sdk_error(fault) from None
        finally:
            this.ended = clock.elapsed

    def start(world):
        async def model(messages):
            trial.prompts.append(list(messages))
            return own_copy(as_reply(await call(world.model)))

        async def tools(name, arguments, idempotency_key=None):
            return await call(world.effect, name, arguments, idempotency_key=idempotency_key)

        world.model.name = "model"
        return lab.run_agent(TASK, model, tools, world.log, lab.Limits(**trial.limits))

    random.seed(str(schedule))  # so that a replay draws the same jitter
    trial.run = play(
        start, schedule, clock, max_calls=30, hours=UTC_OFFSET, log_level=logging.DEBUG
    )
    return trial
