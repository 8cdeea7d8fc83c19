"""A results folder with given scores, made without grading anything."""

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.reports.grades import Grade
from pytest_agentlab.term.attempts import Attempt, Work, open_results
from pytest_agentlab.term.publish import publish

MARKUP = "<script>document.title='run'</script>"
SOURCE = f"def double(n):\n    return n * n  # {MARKUP}\n"


def result(passed):
    """Worth 100 points, or 60 if the check of `double` has not passed."""
    failed = {} if passed else {"message": "Expected 6, but got 9.", "line": 2}
    checks = [
        CheckResult("a", "Doubles", 40, "passed" if passed else "failed", **failed),
        CheckResult("b", "Waits", 60, "passed"),
    ]
    tasks = [
        TaskResult(name, [check]) for name, check in zip(("double", "wait"), checks, strict=True)
    ]
    return LabResult("01_toy", "The toy lab", "toy.py", "", tasks)


def hand_in(folder, sender, passed=True, settings=None, hidden=(), **facts):
    """Add an attempt, and return the class's rows by student."""
    with open_results(folder, create=True) as results:
        results.settings.lab = result(True).blanked().to_json()
        vars(results.settings).update(settings or {})
        results.save_settings()
        number = sum(each.sender == sender for each in results.attempts) + 1
        run = len(results.attempts) + 1
        attempt = Attempt(sender, sender, number, run, f"content {run}", **facts)
        grade = Grade(result(passed), "none.", "", list(hidden))
        results.attempts.append(attempt)
        results.save(attempt, Work(Answer("toy.py", SOURCE, ""), "", {"old.py": MARKUP}, grade))
    return rows_of(folder)


def rows_of(folder):
    with open_results(folder) as results:
        return {row.student: row for row in publish(results).rows}
