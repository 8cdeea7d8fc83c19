"""What the handouts of labs 1, 2, 3 and 7 show is what the simulator and the solutions do."""

import asyncio
import inspect
import random
import re
import runpy
import sys
from pathlib import Path
from textwrap import indent
from types import ModuleType

import pytest

from pytest_agentlab.basics.course import find_lab

ROOT = Path(__file__).parents[2]


@pytest.fixture
def solved(monkeypatch):
    def load(name):
        lab, module = find_lab(ROOT, name), ModuleType("solved")
        monkeypatch.setitem(sys.modules, "solved", module)
        exec(lab.solution_path.read_text("utf-8"), vars(module))
        return lab, module

    return load


@pytest.fixture
def draw(solved, clock):
    def chart(lab_name, name):
        lab, module = solved(lab_name)
        random.seed(0)
        made = runpy.run_path(str(lab.folder / "pictures.py"))[name](module, clock)
        return asyncio.run(made) if inspect.iscoroutine(made) else made

    return chart


def times(row, kind):
    return [round(time) for time, what, _ in row if what == kind]


@pytest.mark.parametrize(
    ("lab", "name", "calls"),
    [("1", "attempts", [3, 4, 1]), ("3", "budgets", [4, 8]), ("7", "waits", [2, 3, 1])],
)
def test_a_timeline_has_the_calls_that_its_description_counts(draw, lab, name, calls):
    rows = draw(lab, name).rows.values()
    assert [sum(what != "wait" for _, what, _ in row) for row in rows] == calls


def test_the_pauses_end_when_the_handout_says(draw):
    limit, key = draw("2", "pauses").rows.values()
    assert [round(seconds) for _, what, seconds in limit if what == "wait"] == [30, 30, 15]
    assert times(key, "call that worked") == [120]


def test_the_breaker_probes_when_the_handout_says(draw):
    without, guarded = draw("2", "outage").rows.values()
    assert len(times(without, "failed call")) == 14
    assert times(guarded, "failed call") == [0, 10, 20, 80]
    assert times(guarded, "call that worked") == [140, 150, 160, 170]


def test_the_capstones_timeline_is_the_naive_agents(solved, monkeypatch, capsys):
    lab, agent = solved("7")
    monkeypatch.syspath_prepend(lab.folder)
    runpy.run_path(str(lab.folder / "demo.py"))["show"](agent.naive_agent, agent.Limits(), None)
    printed = capsys.readouterr().out.partition("  log:")[0]
    for handout in lab.folder.glob("README*.md"):
        shown = re.search(r"```text\n(.*?)```", handout.read_text("utf-8"), re.DOTALL)[1]
        assert indent(shown, "  ") == printed
