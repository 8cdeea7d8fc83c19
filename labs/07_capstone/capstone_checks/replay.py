"""Runs what a failed check printed. A star import of this module gives every name in it."""

from importlib import import_module

from capstone_checks.harness import attempt
from capstone_checks.judges import PROMISES, verdict
from capstone_checks.steps import *  # noqa: F403
from pytest_agentlab import *  # noqa: F403
from pytest_agentlab import Clock, Schedule, Script

script = Script


def replay(promise, model, effect=None, cancel_at=None, **limits):
    """Run agent.py on one schedule, show what happened, and fail if that broke the promise."""
    __tracebackhide__ = True
    if promise not in PROMISES:
        raise ValueError(f"There is no promise {promise!r}. There are: {', '.join(PROMISES)}.")
    schedule = Schedule(tuple(model.steps), tuple(effect.steps) if effect else ("ok",), cancel_at)
    with Clock():
        trial = attempt(import_module("agent"), schedule, **limits)
        reasons = [verdict(judge, trial) for judge in PROMISES[promise]]
    run = trial.run
    print(run.timeline)
    if run.output.strip():
        print("Logged and printed:", run.output.strip(), sep="\n")
    print(f"Raised: {run.error!r}" if run.error else f"Returned: {run.result!r}")
    for reason in filter(None, reasons):
        raise AssertionError(reason) from (run.error if promise == "finishes" else None)
    print(f"The agent kept {promise} on this schedule.")
