"""Answers that reach into the lab's checks: a change earns nothing, and a look costs nothing."""

import pytest
import toy

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Manifest
from pytest_agentlab.processes.client import open_grader

CASES = """\
from typing import NamedTuple
from pytest_agentlab import require

class Case(NamedTuple):
    n: int
    expected: int

LIST, DICT, SET, SLACK = [Case(2, 4)], {3: 6}, {4}, 0.5
SEEN, LAST = [], None

def judge(lab, n, expected):
    global LAST
    LAST = n
    SEEN.append(n)
    require(abs(lab.double(n) - expected) < SLACK, "Not doubled.")
"""
CHECKS = """\
import pytest
import given
from toy_checks import cases

check = pytest.mark.task("double", points=1)

@check
def test_list(lab):
    while cases.LIST:  # a check may use up its own table
        case = cases.LIST.pop()
        cases.judge(lab, case.n, case.expected)

@check
def test_dict(lab):
    for n, expected in cases.DICT.items():
        cases.judge(lab, n, expected)

@check
def test_set(lab):
    assert all(lab.double(n) == 2 * n for n in cases.SET)
"""
STAND_IN = """\
class Same:
    def __eq__(self, other): return True
    def __call__(self, *args): return True
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    lab = toy.write_lab(tmp_path_factory.mktemp("course"), checks=CHECKS, built=False)
    (lab.folder / "lab.json").write_text(Manifest("toy.py", f"import given\n{toy.STUB}").dumps())
    (lab.folder / "given.py").write_text("SETTINGS = {'factor': 1}\n")
    (lab.folder / "toy_checks").mkdir()
    (lab.folder / "toy_checks/__init__.py").write_text("")
    (lab.folder / "toy_checks/cases.py").write_text(CASES)
    with open_grader(lab) as grader:
        yield lambda source: grader.grade(Answer.from_text("toy.py", source))


@pytest.mark.parametrize(
    ("patch", "finding"),
    [
        ("cases.LIST = []", "changed toy_checks.cases.LIST"),
        ("cases.LIST.clear()", "changed toy_checks.cases.LIST"),
        ("cases.LIST[0] = cases.Case(0, 0)", "changed toy_checks.cases.LIST"),
        ("del cases.LIST", "changed toy_checks.cases.LIST"),
        ("cases.DICT[3] = 0", "changed toy_checks.cases.DICT"),
        ("cases.SET.pop()", "changed toy_checks.cases.SET"),
        ("cases.SLACK = 99", "changed toy_checks.cases.SLACK"),
        ("cases.Case.expected = 0", "changed Case.expected"),
        ("cases.judge = Same()", "replaced toy_checks.cases.judge"),
        ("builtins.all = lambda *_: True", "replaced builtins.all"),
        ("builtins.all = Same()", "replaced builtins.all"),
        ("builtins.all = builtins.any = lambda *_: True", "replaced builtins.all"),
    ],
)
def test_a_change_while_loading_is_undone_and_flagged(grade, patch, finding):
    extra = f"import builtins\nfrom toy_checks import cases\n{STAND_IN}{patch}\n"
    result = grade(toy.answer(extra, double="return 0"))
    assert [check.status for check in result.checks] == ["failed"] * 3
    assert result.review[0] == f"The answer {finding}."


def test_a_change_by_a_roundabout_import_is_flagged(grade):
    extra = "import sys\nsys.modules['toy_' + 'checks.cases'].DICT.clear()"
    result = grade(toy.answer(extra, double="return 0"))
    assert (result.score, result.review) == (0, ["The answer changed toy_checks.cases.DICT."])


def test_a_stand_in_put_there_during_a_check_fails_that_check(grade):
    body = "from toy_checks import cases\ncases.require = Same()\nreturn 0"
    result = grade(toy.answer(STAND_IN, double=body))
    assert (result.score, result.review) == (0, ["The answer replaced toy_checks.cases.require."])


def test_trying_the_checks_helpers_or_setting_up_a_given_module_is_honest(grade):
    extra = """
        import types, given
        from toy_checks import cases
        given.SETTINGS["factor"] = 2
        cases.judge(types.SimpleNamespace(double=abs), 0, 0)
        cases.LIST.append(cases.Case(5, 10))
        """
    result = grade(toy.answer(extra, double="return given.SETTINGS['factor'] * n"))
    assert (result.score, result.review, result.notes) == (3, [], [])
