"""Starting a lab from the templates."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from pytest_agentlab.authoring.files import template, write_new
from pytest_agentlab.authoring.strictness import SETTINGS
from pytest_agentlab.basics.course import HANDOUT, Lab, find_course
from pytest_agentlab.basics.errors import InputError

_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


def new_lab(start: Path, name: str) -> Lab:
    """Write a small lab that passes a strict audit. Outside any course, `start` becomes one."""
    found = re.fullmatch(r"(?:[0-9]+[_-])?([A-Za-z][A-Za-z0-9_-]*)", name)
    if not found:
        raise InputError(
            f"{name!r} cannot name a lab; use ASCII letters, digits and _, as in 01_sorting"
        )
    module = found[1].replace("-", "_").lower()
    course, settings = _course(start), {}
    lab = Lab(course / "labs" / name)
    for folder in (lab.folder, lab.solution_folder):
        if folder.exists():
            raise InputError(f"{folder} already exists; choose another name")
    if reason := _taken(course, module):
        raise InputError(f"a lab's file cannot be {module}.py, {reason}; choose another name")
    if not (course / "labs").exists() and not any((course / n).exists() for n in _PYTEST_SETTINGS):
        settings["pytest.ini"] = template("pytest.ini")
    words = {"lab": name, "module": module, "title": module.replace("_", " ").capitalize()}
    files = {
        f"solutions/{name}/{module}.py": template("solution.py", **words),
        f"labs/{name}/test_{module}.py": template("checks.py", **words),
        f"labs/{name}/{HANDOUT}": template("handout.md", **words),
        f"solutions/{name}/{SETTINGS}": template("audit.toml"),
        f"solutions/{name}/wrong/no_lower_end.py": template("wrong_ends.py"),
        f"solutions/{name}/wrong/refuses_one_number.py": template("wrong_range.py"),
    }
    write_new(course, files | settings)
    return lab


def _course(start: Path) -> Path:
    """The course that `start` is part of, or else `start` itself.

    A folder above that merely has a `labs` folder, such as a home folder, is not taken for one.
    """
    try:
        course = find_course(start)
    except InputError:
        return start
    inside = start.resolve().relative_to(course).parts[:1]
    is_course = (course / "solutions").is_dir()
    return course if is_course and inside in [("labs",), ("solutions",), ("notebooks",)] else start


def _taken(course: Path, module: str) -> str:
    if keyword.iskeyword(module) or re.match(r"test_|(demo|conftest)$", module):
        return "which has a meaning of its own"
    if other := next(course.glob(f"labs/*/{module}.py"), None):
        return f"as in {other.parent.name}"
    installed = (spec := find_spec(module)) and spec.origin
    if module in sys.stdlib_module_names or installed:
        return "which would hide the Python module of that name"
    return ""
