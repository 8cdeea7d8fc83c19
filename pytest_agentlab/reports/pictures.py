"""A lab's pictures: finding them in its `pictures.py`, and running one on an answer.

A picture calls the learner's code, so it runs in a process that can be stopped. It sends back the
numbers of a chart, and the caller draws them.
"""

import ast
import asyncio
import inspect
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import decode
from pytest_agentlab.processes.server import python_command
from pytest_agentlab.reports import plots

FILE = "pictures.py"
SECONDS = 10.0  # of CPU or of idle waiting, from the start of the process
_F = TypeVar("_F", bound=Callable[..., object])


def picture(task: str, *also_needs: str) -> Callable[[_F], _F]:
    """Mark a function `(lab, clock) -> chart` as a picture that follows `task` in the notebook."""
    return lambda function: function


@dataclass(frozen=True)
class Picture:
    name: str
    tasks: list[str]  # the one it follows, then others that it calls
    caption: str


class NoPicture(Exception):
    """The answer did not let the picture be drawn. The message is for the learner."""


def find_pictures(lab: Lab) -> list[Picture]:
    """Read from the source, so that nothing is imported to build a notebook."""
    path, found = lab.folder / FILE, []
    try:
        for node in ast.parse(decode(path.read_bytes()) if path.exists() else "").body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for mark in node.decorator_list:
                    if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("picture"):
                        first, *others = map(ast.literal_eval, mark.args)
                        caption = ast.get_docstring(node) or ""
                        found.append(Picture(node.name, [first, *others], caption))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None
    except ValueError:
        raise InputError(f'{path}: write the names of tasks out, as in @picture("task")') from None
    return found


def run_picture(lab: Lab, name: str, answer: Answer) -> plots.Chart:
    import psutil

    from pytest_agentlab.processes.budget import Budget

    with tempfile.TemporaryDirectory(prefix="agentlab-", ignore_cleanup_errors=True) as folder:
        job, reply = Path(folder, "job.json"), Path(folder, "reply.json")
        job.write_text(json.dumps({"lab": str(lab.folder), "name": name, "answer": vars(answer)}))
        (scratch := Path(folder, "scratch")).mkdir()
        process = psutil.Popen(
            python_command(__name__, "_serve", str(job), str(reply)),
            cwd=scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            budget = Budget(process.pid, SECONDS)
            while process.poll() is None:
                with suppress(psutil.TimeoutExpired):
                    process.wait(0.05)
                if process.is_running() and (spent := budget.exceeded()):
                    raise NoPicture(f"Your code used too much {spent}, and was stopped.")
        finally:
            with suppress(psutil.Error):
                for each in [*process.children(recursive=True), process]:
                    each.kill()
            process.wait()
        if not reply.exists():
            raise NoPicture("Your code ended its process.")
        data = json.loads(reply.read_text())
    if "problem" in data:
        raise NoPicture(data["problem"])
    return plots.from_json(data)


def _serve(job_path: str, reply_path: str) -> None:
    import traceback

    from pytest_agentlab.grading.checks import Suite
    from pytest_agentlab.grading.explain import describe
    from pytest_agentlab.grading.loader import load
    from pytest_agentlab.sim.clock import Clock
    from pytest_agentlab.sim.stop import Stop

    job = json.loads(Path(job_path).read_text())
    lab, answer, clock = Lab(Path(job["lab"])), Answer(**job["answer"]), Clock()
    sys.path.append(str(lab.folder))
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), os.getcwd()))
    clock.start()
    module = load(answer, Suite(lab, 0, [])).module
    clock.reset()
    random.seed(0)
    try:
        chart = runpy.run_path(str(lab.folder / FILE))[job["name"]](module, clock)
        reply = json.dumps(
            plots.to_json(asyncio.run(chart) if inspect.iscoroutine(chart) else chart)
        )
    except BaseException as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == answer.path]
        if lines and isinstance(error, NotImplementedError):
            problem = f"It needs {answer.place(lines[-1])}, which is still to do."
        elif lines or isinstance(error, Stop):
            problem = describe(error) + "".join(f" ({answer.place(n)})" for n in lines[-1:])
        else:
            problem = f"It could not use what your code gave it. {type(error).__name__}: {error}"
        reply = json.dumps({"problem": problem})
    Path(reply_path).write_text(reply)
    os._exit(0)  # without waiting for the answer's threads
