"""A right or wrong answer is a few lines laid over the solution."""

from pathlib import Path

import pytest

from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.errors import InputError

SOLUTION = '''\
"""Doc."""
from dataclasses import dataclass

STEP = 2
LIMIT = STEP * 10

@dataclass
class Box:
    size: int = 1
    name: str = "box"

    def grow(self):
        return self.size + STEP

    def label(self):
        return self.name

def twice(n):
    # BEGIN SOLUTION
    return n + n
    # END SOLUTION

TABLE = {"twice": twice}
'''


@pytest.fixture
def read(tmp_path):
    def read(text, docstring='"""Differs."""\n'):
        (tmp_path / "answer.py").write_text(docstring + text)
        return Overlay.read(tmp_path / "answer.py", Solution.parse(Path("box.py"), SOLUTION))

    return read


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("def twice(n): return 3 * n", "TABLE['twice'](2)", 6),
        ("class Box:\n def grow(self): return 0", "Box().grow(), Box().label()", (0, "box")),
        ("class Box:\n size: int = 5", "Box(7).size, Box().grow()", (7, 7)),
        ("class Box:\n def extra(self): return 9", "Box().extra()", 9),
        ("STEP = 3", "LIMIT", 30),
        ("STEP = STEP + 2", "LIMIT", 40),
        ("import math\nBASE = 9\nSTEP = math.isqrt(BASE)", "LIMIT", 30),
        ("MORE = LIMIT + 1\ndef twice(n, by=MORE): return n + by", "twice(1)", 22),
        (
            "from functools import cache\n@cache\ndef twice(n): return [n]",
            "twice(1) is twice(1)",
            True,
        ),
        ("from __future__ import annotations\ndef twice(n: Later): return 0", "twice(1)", 0),
        ("REPLACE = {'n + n': 'n * n', 'STEP = 2': 'STEP = 1'}", "twice(3), LIMIT", (9, 10)),
        ("import math\nREPLACE = {'STEP * 10': 'math.floor(2.5)'}", "LIMIT", 2),
    ],
)
def test_an_overlay_changes_what_it_names_and_keeps_the_rest(read, text, question, answer):
    names = {"__name__": __name__}
    exec(read(text).source, names)
    assert eval(question, names) == answer


def test_breaks_is_one_task_or_several_and_no_part_of_the_answer(read):
    assert read("BREAKS = 'twice'\nSTEP = 1").breaks == ["twice"]
    several = read("BREAKS = ['twice', 'Box']\nSTEP = 1")
    assert several.breaks == ["twice", "Box"]
    assert "BREAKS" not in several.source


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("REPLACE = {'absent': 'x'}", "'absent' once in the solution, not 0 times"),
        ("REPLACE = {'STEP': 'x'}", "not 3 times"),
        ("REPLACE = {'n + n': 'n +'}", "`return n +` is not Python"),
        ("REPLACE = {'return n +': 'a', 'n + n': 'b'}", "overlaps"),
        ("REPLACE = ['a']", "REPLACE must look like"),
        ("REPLACE = {OLD: 'b'}", "line 2: REPLACE must be made of plain literals"),
        ("BREAKS = 3", "BREAKS must be a task's name"),
        ("BREAKS = 'twice'", "changes nothing"),
        ("def twice(n:", "line 2"),
    ],
)
def test_a_bad_overlay_is_an_error_that_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match="answer.py") as raised:
        read(text)
    assert cause in str(raised.value)


def test_an_overlay_says_how_it_differs(read):
    with pytest.raises(InputError, match="docstring"):
        read("STEP = 1", docstring="")
