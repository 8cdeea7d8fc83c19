"""A small course for tests of the grader, and ways to grade an answer to it."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.basics.course import Lab, Manifest

SOLUTION = '''\
"""A toy lab."""

import asyncio


def double(n):
    return 2 * n


def is_even(n):
    return n % 2 == 0


class Waiter:
    async def wait(self, seconds, *, twice=False):
        await asyncio.sleep(seconds * (1 + twice))
        return "waited"


def report(n):
    return f"{double(n)} is even: {is_even(double(n))}"
'''
BODIES = {
    "double": "    return 2 * n\n",
    "is_even": "    return n % 2 == 0\n",
    "wait": '        await asyncio.sleep(seconds * (1 + twice))\n        return "waited"\n',
}
CHECKS = '''\
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_agentlab import expect


@pytest.mark.task("double", points=10, hint="Twice.", timeout=0.3)
def test_small(lab):
    """Doubles small numbers."""
    assert lab.double(2) == 4
    assert lab.double(3) == 6


@pytest.mark.task("double", points=10, timeout=0.3)
def test_negative(lab):
    """Doubles a negative number."""
    expect(lab.double(-7), -14)


@pytest.mark.task("double", points=20, hint="Any number.")
@settings(max_examples=25)
@given(n=st.integers(0, 10**6))
def test_any(lab, n):
    """Doubles any number."""
    expect(lab.double(n), n + n)


@pytest.mark.task("is_even", points=15)
@pytest.mark.parametrize("n", [4, 10])
def test_even(lab, n, tmp_path):
    """Tells even from odd."""
    expect([lab.is_even(n), lab.is_even(n + 1)], [True, False])


@pytest.mark.task("wait", points=30, hint="Sleep.")
async def test_wait(lab, clock):
    """Waits as long as asked."""
    expect(await lab.Waiter().wait(7200), "waited")
    expect(clock.elapsed, 7200.0, "The wait was not two hours.")


@pytest.mark.task("report", points=0)
def test_report(lab):
    """Works together."""
    expect(lab.report(1), "2 is even: True")
'''


def answer(extra="", **bodies):
    """The solution with some bodies replaced, and `extra` lines at its end."""
    text = SOLUTION
    for name, body in bodies.items():
        indent = " " * (8 if name == "wait" else 4)
        text = text.replace(BODIES[name], textwrap.indent(textwrap.dedent(body), indent) + "\n")
    return text + textwrap.dedent(extra)


STUB = answer(**dict.fromkeys(BODIES, "raise NotImplementedError"))


def write_lab(course, name="01_toy", module="toy", checks=CHECKS, built=True):
    lab = Lab(course / "labs" / name)
    lab.folder.mkdir(parents=True)
    lab.solution_folder.mkdir(parents=True)
    (course / "pytest.ini").write_text("[pytest]\nasyncio_default_fixture_loop_scope = function\n")
    (lab.folder / "README.md").write_text(f"# The {module} lab\n")
    (lab.folder / f"test_{module}.py").write_text(checks, encoding="utf-8")
    (lab.folder / f"{module}.py").write_text(STUB)
    (lab.solution_folder / f"{module}.py").write_text(SOLUTION)
    if built:
        (lab.folder / "lab.json").write_text(Manifest(f"{module}.py", STUB).dumps())
    return lab


@dataclass
class Run:
    code: int
    screen: str
    result: dict | None

    @property
    def statuses(self):
        return {task["id"]: task["status"] for task in self.result["labs"][0]["tasks"]}


def run_pytest(cwd: Path, *args, env=None, stdin=""):
    """Run pytest as a user would, in an 80-column terminal."""
    saved = cwd / "result.json"
    saved.unlink(missing_ok=True)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", f"--lab-json={saved}", "-p", "no:anyio", *args],
        cwd=cwd,
        env=os.environ | {"COLUMNS": "80", "PYTEST_ADDOPTS": ""} | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=240,
    )
    result = json.loads(saved.read_text()) if saved.exists() else None
    return Run(done.returncode, done.stdout + done.stderr, result)
