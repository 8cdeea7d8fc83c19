"""Whose fault it is when a check raises after it has called the answer."""

import pytest
import toy

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.processes.client import open_grader

HEADER = """\
import collections, math, types
import pytest
from pytest_agentlab import expect

Case = collections.namedtuple("Case", "n expected")
CASE, CASES, TABLE, SEEN = {"n": 2, "expected": 4}, [Case(2, 4)], {4: "four"}, {"ready": 1}

def by_key(lab, case): expect(lab.double(case["n"]), case["expcted"])
def total_of(result): return result["total"]
def remember(value): SEEN["value"] = value
"""
TYPOS = [
    'expect(lab.double(CASE["n"]), CASE["expcted"])',
    'assert lab.double(2) == CASE["expcted"]',
    'expect(lab.double(row["n"]), row["expcted"])',
    "for case in CASES: assert lab.double(case.n) == case.expcted",
    "for case in CASES: expect(lab.double(case[0]), case[2])",
    'case = {"n": 2, "expected": 4}; expect(lab.double(case["n"]), case["expcted"])',
    "by_key(lab, CASE)",
    "by_key(lab, case=row)",
    "expect(lab.double(2), math.sqr(16))",
    "expect(lab.double(2))",
    'expect(lab.double(2), 4, hnit="Twice.")',
    'expect(lab.double(2), CASE["n"] + "2")',
]
BAD_VALUES = [
    'lab.double(2)["expected"]',
    'got = lab.double(2); got["expected"]',
    "total_of(lab.double(2))",
    "TABLE[str(lab.double(2))]",
    "for item in lab.double(2): item.n",
    "a, b = lab.double(2)",
    "expect(*lab.double(2))",
    "len(lab.double(2).get(1))",
    "calls = []; lab.double(lambda: calls.append(1)); calls[0]",
    'state = {"a": 1}; lab.double(state); state["out"]',
    "box = types.SimpleNamespace(); lab.double([box]); box.out",
    'state = {}; lab.double({"state": state}); state["out"]',
    'lab.double(remember); SEEN["value"]',
    "lab.double(2); clock.sleeps[0]",
]


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    checks = [
        '@pytest.mark.task("double", points=1)\n@pytest.mark.parametrize("row", [dict(CASE)])\n'
        f"def test_{number}(lab, row, clock):\n    {body}\n"
        for number, body in enumerate(TYPOS + BAD_VALUES)
    ]
    lab = toy.write_lab(tmp_path_factory.mktemp("course"), checks="\n".join([HEADER, *checks]))
    with open_grader(lab) as grader:
        result = grader.grade(Answer.from_text("toy.py", toy.answer(double="return {0: 4}")))
    return dict(zip(TYPOS + BAD_VALUES, (check.status for check in result.checks), strict=True))


@pytest.mark.parametrize("body", TYPOS)
def test_a_typo_in_the_checks_own_data_is_our_error(statuses, body):
    assert statuses[body] == "error"


@pytest.mark.parametrize("body", BAD_VALUES)
def test_tripping_over_what_the_answer_did_is_its_failure(statuses, body):
    assert statuses[body] == "failed"
