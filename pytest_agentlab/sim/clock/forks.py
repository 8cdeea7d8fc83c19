"""Notes each new task, thread and pool job as a branch, so that callers can be told apart."""

import asyncio
import contextvars
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from pytest_agentlab.sim import lineage
from pytest_agentlab.sim.lineage import Branch

__tracebackhide__ = True

_Method = Callable[..., Any]
_branches: weakref.WeakKeyDictionary[object, Branch] = weakref.WeakKeyDictionary()
"""The branch of each thread, and of each job's future."""


def _on_branch(branch: Branch, function: _Method, /, *args: Any, **kwargs: Any) -> Any:
    outer, lineage.of_thread.branch = lineage.of_thread.branch, branch
    try:
        return function(*args, **kwargs)
    finally:
        lineage.of_thread.branch = outer


def _forking_a_task(create_task: _Method) -> _Method:
    def method(loop: Any, *args: Any, **kwargs: Any) -> Any:
        branch = Branch(lineage.current())
        if (context := kwargs.get("context")) is None:
            # The task copies the context that it is made in.
            context = contextvars.copy_context()
            context.run(lineage.of_task.set, branch)
            task = context.run(create_task, loop, *args, **kwargs)
        else:
            with suppress(RuntimeError):  # The caller is running in this very context.
                context.run(lineage.of_task.set, branch)
            task = create_task(loop, *args, **kwargs)
        alive = weakref.ref(task)
        branch.is_over = lambda: (task := alive()) is None or task.done()
        return task

    return method


def _forking_a_thread(start: _Method) -> _Method:
    def method(thread: threading.Thread) -> None:
        # anyio's workers serve one task after another, and each job brings its task's context.
        if thread.ident is None and thread.name != "AnyIO worker thread":
            branch, run = Branch(lineage.current()), thread.run

            def run_on_branch() -> None:
                vars(thread).pop("run", None)
                _on_branch(branch, run)

            _branches[thread] = branch
            thread.run = run_on_branch  # type: ignore[method-assign]
        start(thread)

    return method


def _forking_a_job(submit: _Method) -> _Method:
    def method(pool: ThreadPoolExecutor, job: _Method, /, *args: Any, **kwargs: Any) -> Any:
        branch = Branch(lineage.current())
        future = submit(pool, _on_branch, branch, job, *args, **kwargs)
        _branches[future] = branch
        return future

    return method


def _ending(wait: _Method) -> _Method:
    """A thread is over once it has been waited for. When it really ends is a matter of chance."""

    def method(awaited: object, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return wait(awaited, *args, **kwargs)
        finally:
            if branch := _branches.get(awaited):
                branch.end()

    return method


WRAPPERS: list[tuple[object, str, Callable[[_Method], _Method]]] = [
    (asyncio.BaseEventLoop, "create_task", _forking_a_task),
    (threading.Thread, "start", _forking_a_thread),
    (threading.Thread, "join", _ending),
    (ThreadPoolExecutor, "submit", _forking_a_job),
    (Future, "result", _ending),
    (Future, "exception", _ending),
]
