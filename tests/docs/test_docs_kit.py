"""The examples of docs/kit.md make a lab that grades as the page says."""

import re
from pathlib import Path

import pytest
from authoring_kit import write

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

PAGE = (Path(__file__).parents[2] / "docs/kit.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.S)
[ANSWER] = [block for block in BLOCKS if "def ask(" in block]
CHECKS = "\n".join(block for block in BLOCKS if block != ANSWER)
WAIT = 'float(getattr(error, "headers", {}).get("retry-after", 1))'


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    """Grades the page's answer, after replacing a piece of it."""
    course = tmp_path_factory.mktemp("course")
    write(course, {"labs/01_ask/ask.py": ANSWER, "labs/01_ask/test_ask.py": CHECKS})
    with open_grader(find_lab(course, "1")) as grader:

        def grade(old="", new=""):
            assert old in ANSWER
            return grader.grade(Answer.from_text("ask.py", ANSWER.replace(old, new)))

        yield grade


def test_the_answer_on_the_page_earns_every_point(grade):
    result = grade()
    assert (result.score, result.max_score) == (100, 100)


def test_a_fixed_wait_is_told_the_text_on_the_page(grade):
    result = grade(WAIT, "1")
    assert result.score == 40
    assert f"```text\n{result.checks[1].message}\n```" in PAGE


def test_plain_text_has_no_quotes_and_the_return_is_shown(grade):
    message = grade("    raise\n", "    return None\n").checks[0].message
    assert "Got:       no error\n" in message
    assert message.endswith("return None")


def test_the_line_that_raised_is_shown(grade):
    message = grade(WAIT, "error.seconds").checks[1].message
    assert message.startswith("The agent had attempts left")
    assert message.endswith("time.sleep(error.seconds)")
