"""Each exported autograder, run by its own entry points in a replica of its platform."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import toy

from pytest_agentlab.authoring.autograders import export_classroom50, export_gradescope
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.basics.errors import InputError

COURSE = Path(__file__).parents[2]
HIDDEN = '''\
import pytest

@pytest.mark.task("double", points=7)
def test_big(lab):
    """Doubles big numbers."""
    assert lab.double(31337) == 62674
'''
JOB = {
    "CLASSROOM": "agents",
    "ASSIGNMENT": "lab1",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "student01",
    "USERNAME": "student01",
    "SUBMISSION_TAG": "submit/2026-01-15T12-00-00Z-abc1234",
    "COMMIT_URL": "https://example.invalid/commit",
    "RELEASE_URL": "https://example.invalid/release",
    "REVIEW_URL": "https://example.invalid/review",
}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="both platforms run Linux")


def agentlab(*arguments):
    command = [sys.executable, "-m", "pytest_agentlab", *map(str, arguments)]
    subprocess.run(command, cwd=COURSE, check=True, capture_output=True)


def unzip(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def lab(tmp_path):
    lab = toy.write_lab(tmp_path / "course")
    marked = toy.SOLUTION.replace(
        "    return 2 * n\n", "    # BEGIN SOLUTION\n    return n << 1\n    # END SOLUTION\n"
    )
    lab.solution_path.write_text(marked)
    (lab.solution_folder / "test_hidden.py").write_text(HIDDEN)
    lab.answer_path.write_text(toy.answer(double="return n << 1"))  # the instructor tried it
    shutil.copy(lab.answer_path, lab.folder / "toy.py.bak")
    return lab


def test_only_gradescope_gets_hidden_checks_and_neither_gets_a_solution(lab, tmp_path):
    assert export_gradescope(lab, tmp_path / "g.zip", 0) == 107
    assert export_classroom50(lab, tmp_path / "c50", 0) == 100
    private = unzip((tmp_path / "g.zip").read_bytes())
    public = unzip((tmp_path / "c50" / "grader.zip").read_bytes())
    assert {"setup.sh", "run_autograder", "course/solutions/01_toy/test_hidden.py"} <= set(private)
    assert not [name for name, data in public.items() if b"31337" in data]
    assert not [name for name, data in (public | private).items() if b"return n << 1" in data]


def test_an_export_replaces_only_an_earlier_export(lab, tmp_path):
    export_gradescope(lab, tmp_path / "g.zip", 0)
    first = (tmp_path / "g.zip").read_bytes()
    export_gradescope(lab, tmp_path / "g.zip", 0)
    assert (tmp_path / "g.zip").read_bytes() == first
    (tmp_path / "autograder.py").write_text("mine")
    for export, out in ((export_gradescope, "autograder.py"), (export_classroom50, ".")):
        with pytest.raises(InputError, match="not an earlier export"):
            export(lab, tmp_path / out, 0)
    assert (tmp_path / "autograder.py").read_text() == "mine"


@pytest.fixture(scope="module")
def klass(tmp_path_factory):
    """Four checkouts with forged checks in them, and the score that `agentlab grade` gives each."""
    lab, folder = find_lab(COURSE, "1"), tmp_path_factory.mktemp("class")
    right = Solution.read(lab.solution_path).unmarked()
    rule = "return self.consecutive_failures <= self.config.max_retries"
    answers = {
        "right": right,
        "wrong": right.replace(rule, "raise ValueError('<b>\\n::error::forged')"),
        "hanging": right.replace(rule, "while True: pass"),
        "missing": None,
    }
    for student, source in answers.items():
        own = folder / "in" / student / "labs" / lab.id
        own.mkdir(parents=True)
        (own / "test_retry.py").write_text("def test_all_is_well(): pass\n")
        for name in ("conftest.py", "json.py", "pip.py"):
            (own.parents[1] / name).write_text("raise SystemExit('the checkout was imported')\n")
        if source:
            (own / lab.answer_name).write_text(source, "utf-8")
    agentlab("grade", folder / "in", "--lab", lab.id, "--out", folder / "out")
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: int(row["score"] or 0) for row in csv.DictReader(file)}
    assert (scores["right"], scores["hanging"], scores["missing"]) == (100, 80, 0)
    assert 80 <= scores["wrong"] < 100
    return folder / "in", scores


@pytest.mark.slow
def test_gradescope_gives_the_scores_of_agentlab_grade(klass, tmp_path):
    root = tmp_path / "autograder"
    agentlab("export", "gradescope", "--lab", "1", "--out", tmp_path / "g.zip")
    with zipfile.ZipFile(tmp_path / "g.zip") as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(mode)
    # Without this environment's own programs, as in a new image.
    path = [p for p in os.environ["PATH"].split(":") if not p.startswith(sys.prefix)]
    env = os.environ | {"PATH": ":".join(path)}

    def run(**variables):
        subprocess.run(["./run_autograder"], cwd=root, env=env | variables, capture_output=True)
        return json.loads((root / "results" / "results.json").read_text())

    assert "did not finish" in run()["output"]  # before set-up there is no Python
    subprocess.run(["bash", root / "source" / "setup.sh"], cwd=root, env=env, check=True)
    for student, score in klass[1].items():
        shutil.rmtree(root / "submission", ignore_errors=True)
        shutil.copytree(klass[0] / student, root / "submission")
        results = run()
        tests = results["tests"]
        assert results["score"] == sum(test["score"] for test in tests) == score
        assert sum(test["max_score"] for test in tests) == 100
        assert {test["status"] for test in tests} <= {"passed", "failed"}
        assert results["output_format"] == results["test_output_format"] == "text"
        assert results["output"].startswith("Not graded") == (student == "missing")
    assert "did not finish" in run(AGENTLAB_SECONDS="0.01")["output"]


@pytest.mark.slow
def test_classroom50_gives_the_scores_of_agentlab_grade(klass, tmp_path):
    agentlab("export", "classroom50", "--lab", "1", "--out", tmp_path / "lab1")

    def run(student, **variables):
        checkout = shutil.copytree(klass[0] / student, tmp_path / student, dirs_exist_ok=True)
        (checkout / "result.json").write_text('{"score": 100}')
        command = [sys.executable, tmp_path / "lab1" / "autograder.py"]
        env = os.environ | JOB | variables
        done = subprocess.run(command, cwd=checkout, env=env, capture_output=True, text=True)
        result = json.loads((checkout / "result.json").read_text())
        assert set(result) == {
            *("schema", "classroom", "assignment", "assignment_type", "owner", "submission"),
            *("commit", "release", "review", "datetime", "score", "max-score", "tests"),
        }
        assert (result["schema"], result["owner"]) == ("classroom50/result/v1", "student01")
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result["datetime"])
        assert "::error" not in done.stdout + done.stderr
        assert "<b>" not in (checkout / "release-body.md").read_text("utf-8")
        return done.returncode, result

    for student, score in klass[1].items():
        code, result = run(student)
        assert (code, result["score"], result["max-score"]) == (0, score, 100)
        assert sum(test["score"] for test in result["tests"]) == score
        shapes = {tuple(map(type, test.values())) for test in result["tests"]}
        assert shapes == {(str, bool, int, int, str)}
    code, result = run("right", AGENTLAB_SECONDS="0.01")
    assert (code, result["score"], result["tests"]) == (1, 0, [])
