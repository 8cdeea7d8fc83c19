"""Runs an agent through one schedule, and records what the judges look at."""

import asyncio
import copy
import random
from dataclasses import dataclass, field, replace
from types import ModuleType, SimpleNamespace

from capstone_checks.steps import Failure, SlowReply
from capstone_checks.texts import RESULTS, TASK
from pytest_agentlab import APIError, Clock, Fault, Run, as_reply, hang, is_fault, play

DONE = "Refunded."
LIMITS = {"max_retries": 2, "max_turns": 8, "call_timeout": 60.0, "max_seconds": 3600.0}
UTC_OFFSET = 8  # hours, so that a date read as local time shows
# These tools take effect at once, and give their result after this many seconds.
TOOL_SECONDS = {"slow": 59.9, "slower": 199.9, "hangs": 600}


def as_sdk_error(fault):
    if isinstance(fault, Failure):
        return fault.as_raised()
    error = APIError(str(fault))
    if hasattr(fault, "response"):
        error.status_code = fault.status_code
        error.response = SimpleNamespace(status_code=fault.status_code, headers=fault.headers)
        if fault.vendor == "openai":
            error.code = fault.code
    return error


def own_copy(reply):
    """The agent may change the arguments that it is given, but not the schedule's."""
    if not reply.tool_calls:
        return reply
    mine = copy.copy(reply)
    calls = (replace(call, arguments=copy.deepcopy(call.arguments)) for call in reply.tool_calls)
    vars(mine)["tool_calls"] = tuple(calls)
    return mine


def result_of(name):
    return RESULTS.get(name, f"{name} is done")


@dataclass
class Attempt:
    source: str  # "model" or "tool"
    began: float
    previous: "Attempt | None"  # the one before it, to the same source
    step: object = None
    ended: float | None = None
    cancelled: bool = False

    @property
    def failed(self):
        return is_fault(self.step)

    @property
    def is_retry(self):
        return bool(self.previous and self.previous.failed)

    @property
    def number(self):
        """Its place among the attempts at one call, from 1."""
        return self.previous.number + 1 if self.is_retry else 1

    @property
    def asked(self):
        """The seconds for which its error asked the agent to wait."""
        if hasattr(self.step, "until"):
            return max(self.step.until - (self.ended or 0), 0)
        return getattr(self.step, "retry_after", None) or 0


@dataclass
class Trial:
    """A run, with what only this lab looks at."""

    lab: ModuleType
    limits: dict
    run: Run = None
    prompts: list = field(default_factory=list)  # the messages of each model call
    attempts: list = field(default_factory=list)


def attempt(lab, schedule, **changed):
    clock, trial, last = Clock.current(), Trial(lab, {**LIMITS, **changed}), {}

    async def call(script, seconds, *args, **kwargs):
        this = last[script] = Attempt(script.name, clock.elapsed, last.get(script))
        trial.attempts.append(this)
        made = script.call_count
        try:
            step = await script.aio(*args, **kwargs)
            if seconds := step.seconds if isinstance(step, SlowReply) else seconds:
                await hang(seconds)
            return step
        except Fault as fault:
            if isinstance(fault, Failure) and fault.seconds:
                await hang(fault.seconds)
            raise as_sdk_error(fault) from None
        except asyncio.CancelledError:
            this.cancelled = True
            raise
        finally:
            this.ended = clock.elapsed
            if script.call_count > made:
                this.step = script.calls[made].step

    def start(world):
        async def model(messages):
            trial.prompts.append(list(messages))
            return own_copy(as_reply(await call(world.model, 0)))

        async def tools(name, arguments, idempotency_key=None):
            seconds = TOOL_SECONDS.get(name)
            await call(world.effect, seconds, name, arguments, idempotency_key=idempotency_key)
            return result_of(name)

        world.model.name, world.effect.name = "model", "tool"
        return lab.run_agent(TASK, model, tools, world.log, lab.Limits(**trial.limits))

    random.seed(str(schedule))  # so that a replay draws the same jitter
    # Only a long conversation needs more than 30 calls.
    max_calls = max(30, len(schedule.model) + 10, len(schedule.effect) + 10)
    trial.run = play(start, schedule, clock, max_calls=max_calls, hours=UTC_OFFSET, log_level=1)
    return trial
