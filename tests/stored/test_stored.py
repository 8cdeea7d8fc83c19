"""What users stored with an earlier release opens whole.

format_1.zip was made with commit 948e988. It holds a course with a hidden check and a worked
notebook, three model-written submissions, and their results with an override.
"""

import io
import json
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from school import agentlab, grades, rows, write
from toy import run_pytest

from pytest_agentlab.basics.results import LabResult

GRADEBOOK = """\
Student,ID,Section,Lab 1 (88)
Points Possible,,,120
student01,1001,A,
student02,1002,A,
student03,1003,A,
"""


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_results_open_and_export_without_being_graded_again(course):
    for path in course.glob("results/students/*/result.json"):
        (stored,) = json.loads(path.read_bytes())["labs"]
        assert LabResult.from_json(stored).to_json().items() >= stored.items()
    write(course, {"book.csv": GRADEBOOK})
    agentlab(course, "export", "canvas", "results", "book.csv", "--out=up.csv")
    scores = [row["score"] for row in grades(course / "results").values()]
    assert [row["Lab 1 (88)"] for row in rows(course / "up.csv")][1:] == scores
    assert (scores[0], scores[2]) == ("120", "87.5")


@pytest.mark.slow
def test_grading_again_keeps_every_score_and_the_override(course):
    sheets = [course / "results" / name for name in ("grades.csv", "overrides.csv")]
    before = [path.read_bytes() for path in sheets]
    assert agentlab(course, "grade", "class", "--lab=1", "--out=results").exit_code == 0
    assert [path.read_bytes() for path in sheets] == before


@pytest.mark.slow
def test_the_course_grades_its_worked_notebook_and_passes_its_audit(course):
    (result,) = run_pytest(course, "labs").result["labs"]
    assert (result["answer"], result["score"], result["hidden_points"]) == (
        "01_clamp.ipynb",
        100,
        20,
    )
    assert agentlab(course, "audit").exit_code == 0
    assert agentlab(course, "release", "repository").exit_code == 0


@pytest.mark.slow
def test_the_seven_labs_of_format_1_still_give_their_reference_full_marks(tmp_path):
    command = ["git", "archive", "948e988", "labs", "solutions", "pyproject.toml"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if done.returncode:
        pytest.skip("this checkout has no history")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(tmp_path, filter="data")
    result = run_pytest(tmp_path, "labs", "--lab-from=solutions").result
    assert (result["score"], [lab["review"] for lab in result["labs"]]) == (700, [[]] * 7)
