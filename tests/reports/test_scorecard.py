"""The card under a notebook's check cell."""

import re

from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.reports import scorecard
from pytest_agentlab.reports.scorecard import Card, Mismatch


def result(text="Expected: 4"):
    wrong = CheckResult("b", f"Wrong {text}", 5, "failed", text, f"Use `n` {text}", output=text)
    tasks = [
        TaskResult("double", [CheckResult("a", "Right", 5, "passed"), wrong]),
        TaskResult("halve", [CheckResult("c", "Halves", 10, "todo", "halve is still to do.")]),
    ]
    return LabResult("01", "Sums", "01.ipynb", "", tasks, notes=[f"noted {text}"])


def test_a_failure_is_open_and_its_hint_is_folded():
    card = scorecard.html(Card(result(), "double"))
    folds = re.findall(r"<details( open)?><summary[^>]*>([^<]*)", card)
    assert folds == [(" open", "✗ Wrong Expected: 4"), ("", "Hint"), ("", "1 of 2 checks passed")]
    assert "5/10" in card and "<code>n</code>" in card and "halve" not in card


def test_the_plain_text_says_the_same():
    assert scorecard.text(Card(result())).split("\n") == [
        "Sums: 5/20",
        "  failed   double  5/10",
        "  to do    halve  0/10",
        "",
        "Wrong Expected: 4",
        "  Expected: 4",
        "  Printed:   Expected: 4",
        "  Hint:      Use `n` Expected: 4",
        "",
        "Note: noted Expected: 4",
        "Next: double.",
    ]


def test_an_answers_text_stays_text():
    text = "<script>alert(1)</script>\x1b[2J"
    for task in (None, "double"):
        card = Card(result(text), task, [Mismatch(text, [text])])
        assert "<script>" not in scorecard.html(card)
        assert "&lt;script&gt;" in scorecard.html(card)
        assert "\x1b" not in scorecard.text(card) + scorecard.html(card)
