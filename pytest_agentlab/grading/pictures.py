"""Running one of a lab's pictures on an answer. Only the chart's numbers leave the worker."""

import asyncio
import inspect
import random
import runpy
from types import ModuleType
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.grading.explain import answer_lines, describe
from pytest_agentlab.reports import plots
from pytest_agentlab.reports.pictures import FILE
from pytest_agentlab.sim.clock import Clock
from pytest_agentlab.sim.stop import Stop


def run_picture(
    lab: Lab, name: str, answer: Answer, module: ModuleType, clock: Clock
) -> dict[str, Any]:
    """The chart as JSON, or under "problem" a sentence on why there is none."""
    clock.reset()
    random.seed(0)
    try:
        chart = runpy.run_path(str(lab.folder / FILE))[name](module, clock)
        return plots.to_json(asyncio.run(chart) if inspect.iscoroutine(chart) else chart)
    except BaseException as error:
        lines = answer_lines(error, answer)
        if lines and isinstance(error, NotImplementedError):
            problem = f"It needs {answer.place(lines[-1])}, which is still to do."
        elif lines:
            problem = f"{describe(error)} ({answer.place(lines[-1])})"
        elif isinstance(error, Stop):
            problem = describe(error)
        else:
            problem = f"It could not use what your code gave it. {type(error).__name__}: {error}"
        return {"problem": problem}
