"""From an exception in a check to a verdict: whose fault it is, and what the learner reads."""

import asyncio
import errno
import re
import shutil
import tempfile
import traceback
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.text import cut
from pytest_agentlab.grading.expect import INPUT, Mismatch
from pytest_agentlab.grading.probe import Probe, Site
from pytest_agentlab.grading.verdicts import ADDRESS, Verdict, compose
from pytest_agentlab.sim.stop import Stop

# What a check raises by itself when the answer gave it something unusable.
_MISUSE = (
    TypeError,
    AttributeError,
    LookupError,
    ValueError,
    OverflowError,
    StopIteration,
    FileNotFoundError,
    TimeoutError,
    asyncio.CancelledError,
)
_WHERE_FUNCTION = re.compile(r"^ *\+ +(where|and) +<(function|module|class|bound).*\n?", re.M)
_MODULE = re.compile(r"<module '\w+' from '[^']*'>")


def judge(
    error: BaseException, answer: Answer, module: ModuleType, probe: Probe, timeline: str
) -> Verdict:
    case = vars(error).get(INPUT)
    error = _leaf(error)
    lines = answer_lines(error, answer)
    if _is_disk_full(error):
        return Verdict("error", "This check could not run: the disk for temporary files is full.")
    if isinstance(error, NotImplementedError) and lines:
        sites = (probe.site_at(line) for line in reversed(lines))
        return unwritten(next(filter(None, sites), None), probe.task, answer, lines[-1])
    if isinstance(error, pytest.skip.Exception | pytest.exit.Exception) and not lines:
        return Verdict("error", f"This check could not run: {error.msg}")
    if probe.empty:
        return unwritten(probe.empty, probe.task, answer)
    rows, hint = {"Input": case or probe.call}, ""
    if isinstance(error, Mismatch):
        reason, hint = error.reason, error.hint
        rows = {"Input": error.input or rows["Input"], "Expected": error.expected, "Got": error.got}
    elif lines or isinstance(error, Stop | MemoryError | RecursionError):
        reason = describe(error)
    elif isinstance(error, AssertionError | pytest.fail.Exception):
        reason = _WHERE_FUNCTION.sub("", ADDRESS.sub("", str(error))).strip()
        reason = _MODULE.sub("lab", reason) or "The check's assertion did not hold."
    elif isinstance(error, AttributeError) and error.obj is module:
        reason = f"{answer.name} does not define {error.name}. Was it renamed or deleted?"
    elif _is_about(error, module) or (probe.entered and isinstance(error, _MISUSE)):
        reason = f"The check could not use what your code gave it. {_named(error)}"
    else:
        return our_fault(error)
    returned = probe.line if not isinstance(error, Mismatch) or error.blames_return else None
    line = lines[-1] if lines else returned
    message = compose(reason, answer, line, rows, timeline)
    return Verdict("failed", message, hint, line, retire=isinstance(error, MemoryError))


def our_fault(error: BaseException) -> Verdict:
    if isinstance(error, pytest.FixtureLookupError):
        return Verdict("error", f"This check asks for {error.argname!r}, which is no fixture.")
    frames = [
        (Path(f.f_code.co_filename).name, n) for f, n in traceback.walk_tb(error.__traceback__)
    ]
    places = [f" ({name}, line {line})" for name, line in frames if name.startswith("test_")]
    where = places[-1] if places else ""
    return Verdict("error", f"This check is broken{where}, not your code. {_named(error)}")


def unwritten(site: Site | None, task: str, answer: Answer, line: int | None = None) -> Verdict:
    """`site` is a function that is empty, or raised NotImplementedError at `line`."""
    if site and task not in site.tasks:
        return Verdict("blocked", f"Needs {site.name}, which is still to do.")
    if site and site.empty:
        return Verdict("todo", f"{site.name} is still to do.", line=site.line)
    where = answer.place(line) if line else answer.name
    return Verdict("todo", f"{where} still raises NotImplementedError.", line=line)


def describe(error: BaseException) -> str:
    """One sentence on an exception that came out of the answer."""
    match error:
        case Stop():
            return str(error)
        case SystemExit():
            return "Your code called sys.exit(), which ends the whole program."
        case pytest.skip.Exception() | pytest.exit.Exception() | pytest.xfail.Exception():
            name = {"Skipped": "skip", "XFailed": "xfail"}.get(type(error).__name__, "exit")
            return f"Your code called pytest.{name}(), which earns no points."
        case RecursionError():
            return "Your code calls itself without end (RecursionError)."
        case MemoryError():
            return "Your code ran out of memory (MemoryError)."
    return f"Your code raised {_named(error)}"


def _named(error: BaseException) -> str:
    try:
        text = cut(ADDRESS.sub("", cut(str(error), 2000)), 400)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else f"{type(error).__name__}."


def _leaf(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        if error.exceptions[0].__traceback__ is None:
            break
        error = error.exceptions[0]
    return error


def answer_lines(error: BaseException, answer: Answer) -> list[int]:
    """The answer's lines in the traceback, the innermost last."""
    frames = traceback.walk_tb(error.__traceback__)
    return [line for frame, line in frames if frame.f_code.co_filename == answer.path and line]


def _is_disk_full(error: BaseException) -> bool:
    """A check may only pretend that it is, so the disk itself is asked too."""
    says_so = isinstance(error, OSError) and error.errno == errno.ENOSPC
    return says_so and shutil.disk_usage(tempfile.gettempdir()).free < 1 << 20


def _is_about(error: BaseException, module: ModuleType) -> bool:
    """Whether the check stumbled over one of the answer's own classes or functions."""
    if isinstance(error, AttributeError):
        return getattr(error.obj, "__module__", None) == module.__name__
    called = re.match(r"(\w+)[\w.]*\(\) ", str(error)) if isinstance(error, TypeError) else None
    return bool(called and called[1] in vars(module))
