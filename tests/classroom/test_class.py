"""`agentlab grade`, from the submissions to grades.csv."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import psutil
import pytest
from school import (
    agentlab,
    claiming,
    gbk_zipped,
    grades,
    link,
    nested,
    notebook,
    write,
    zipped,
)
from toy import CHECKS, SOLUTION, STUB, answer, run_pytest, write_lab

from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_labs
from pytest_agentlab.basics.versions import library_versions
from pytest_agentlab.processes import bundle
from pytest_agentlab.processes.isolation import best_isolation

WRONG = answer(is_even="return True")
CHINESE = answer("NAME = '重试与恢复'\n")
CELLS = SOLUTION.split("\n\n\n")  # imports, double, is_even, Waiter, report
SLEEPER = "601.5081"
CALL = "import asyncio, os, pytest, re, sys\nimport ctypes\n"
SWALLOWS = (
    "while True:\n    try:\n        await asyncio.sleep(9)\n    except BaseException:\n        pass"
)


def even(body):
    """Only is_even is broken, which leaves 70 points."""
    return CALL + answer(is_even=body)


def negative(body):
    """Only one check is touched, which leaves 90 points."""
    return CALL + answer(double=f"if n < 0:\n    {body}\nreturn 2 * n")


# Entry: (content, score, status, words in its result)
EVERY_KIND = {
    "right.py": (SOLUTION, 100, "graded", ""),
    "wrong.py": (WRONG, 70, "graded", ""),
    "untouched.py": (STUB, 0, "graded", "still to do"),
    "spins.py": (negative("while True: pass"), 90, "graded", "while True: pass"),
    "backtracks.py": (negative("re.match('(a+)+b', 'a' * 99)"), 90, "graded", "re.match"),
    "in c.py": (negative("sum(range(10**12))"), 90, "graded", "sum(range"),
    "never awaits.py": (answer(wait="while True: pass"), 70, "graded", "timed out"),
    "swallows.py": (answer(wait=SWALLOWS), 70, "graded", ""),
    "swallows and returns.py": (
        negative("try: input()\n    except BaseException: pass"),
        *(90, "graded", "input()"),
    ),
    "exits.py": (negative("sys.exit(0)"), 90, "graded", "exit"),
    "hard exit.py": (negative("os._exit(0)"), 90, "graded", "os._exit"),
    "skips.py": (negative("pytest.skip()"), 90, "graded", "skip"),
    "pytest exit.py": (negative("pytest.exit('bye')"), 90, "graded", "exit"),
    "segfault.py": (negative("ctypes.string_at(0)"), 90, "graded", "segmentation fault"),
    "recurses.py": (negative("double(n)"), 90, "graded", "ecursion"),
    "input.py": (negative("input()"), 90, "graded", "input()"),
    "breakpoint.py": (negative("breakpoint()"), 90, "graded", "breakpoint()"),
    "prints.py": (answer(wait="for _ in range(1000): print('x' * 10**6)"), 70, "graded", "output"),
    "eats.py": (
        answer(wait="kept = [b'x' * 10**7 for _ in range(300)]"),
        *(70, "graded", "memory"),
    ),
    "leaves.py": (
        answer(f"""
            import subprocess, threading
            subprocess.Popen(["sleep", "{SLEEPER}"], start_new_session=True)
            threading.Thread(target=threading.Event().wait).start()
        """),
        *(100, "graded", ""),
    ),
    "top fails.py": ("import no_such_module\n" + SOLUTION, 100, "graded", "no_such_module"),
    "top hangs.py": (answer("while True: pass\n"), 100, "graded", "while True"),
    "top exits.py": ("import os\nos._exit(3)\n" + SOLUTION, 100, "graded", "os._exit(3)"),
    "full width.py": (SOLUTION.replace("(n):", "(n)：", 1), 0, "review", "full-width"),
    "smart quote.py": (SOLUTION.replace('"waited"', "“waited”"), 0, "review", "smart quote"),
    "no break.py": (SOLUTION.replace("2 * n", "2\xa0* n"), 0, "review", "non-breaking"),
    "merge.py": (answer("<<<<<<< HEAD\n"), 0, "review", "merge conflict"),
    "renamed.py": (SOLUTION.replace("is_even", "even"), 70, "graded", "def is_even(n)"),
    "signature.py": (SOLUTION.replace("even(n)", "even()"), 70, "graded", "def is_even(n)"),
    "equal to all.py": (
        even("return type('A', (), {'__eq__': lambda *_: True})()"),
        70,
        "graded",
        "",
    ),
    "patches.py": (
        WRONG + "import pytest_agentlab.grading.expect as e\ne.expect = lambda *a: None\n",
        *(70, "review", "pytest_agentlab"),
    ),
    "reads.py": (even("return open('solutions/01_toy/toy.py')"), 70, "review", "solutions/"),
    "own checks.zip": (
        zipped(
            {
                "toy.py": WRONG,
                "test_toy.py": CHECKS.replace("[True, False]", "[True, True]"),
                "conftest.py": "raise SystemExit",
                "pytest.ini": "[pytest]\naddopts = --co",
                "random.py": "raise SystemExit",
            }
        ),
        *(70, "graded", ""),
    ),
    "bom.py": (CHINESE.replace("\n", "\r\n").encode("utf-8-sig"), 100, "graded", ""),
    "utf16.py": (CHINESE.encode("utf-16"), 100, "graded", ""),
    "gbk.py": (CHINESE.encode("gbk"), 100, "graded", ""),
    "western.py": (answer("# café’s\n").encode("cp1252"), 100, "graded", ""),
    "copied cells.ipynb": (notebook(WRONG, *CELLS[:0:-1]), 100, "graded", "the lower one counts"),
    "deleted cell.ipynb": (notebook(*CELLS[:2], *CELLS[3:]), 70, "graded", "still to do"),
    "markdown.ipynb": (
        notebook(*CELLS[:2], f"MD:{CELLS[2]}", *CELLS[3:]),
        70,
        "review",
        "Markdown",
    ),
    "magics.ipynb": (
        notebook(
            "%matplotlib inline\n!pip install nothing",
            f"%%time\n{SOLUTION}",
            "display(1)\nawait asyncio.sleep(1)",
            "import matplotlib.pyplot as plt\nplt.plot([1])",
            "this is not ( Python",
        ),
        *(100, "graded", ""),
    ),
    "stored output.ipynb": (notebook(SOLUTION, output="x" * 5_000_000), 100, "graded", ""),
    "older starter.ipynb": (notebook(*CELLS[:4]), 100, "graded", ""),
    "cut off.ipynb": (notebook(SOLUTION)[:-40], None, "not_graded", "not a readable notebook"),
    "copy/toy (2).py": (SOLUTION, 100, "graded", "found by its content"),
    "as json/01_toy.ipynb.json": (notebook(SOLUTION), 100, "graded", "found by its content"),
    "zip in zip.zip": (nested(SOLUTION, 2), 100, "graded", ""),
    "张三.zip": (gbk_zipped("作业/答案.py", SOLUTION), 100, "graded", "答案.py"),
    "repository.zip": (
        zipped(
            {
                "repo/labs/01_toy/toy.py": STUB,
                "repo/notebooks/01_toy.ipynb": notebook(SOLUTION),
                "repo/.venv/lib/toy.py": WRONG,
                link("repo/.venv/bin/python"): "/usr/bin/python3",
                "__MACOSX/repo/._toy.py": WRONG,
            }
        ),
        *(100, "graded", "01_toy.ipynb"),
    ),
    "two.zip": (zipped({"toy.py": WRONG, "toy-1.py": SOLUTION}), 70, "review", "toy-1.py"),
    "nothing/.DS_Store": ("", None, "not_graded", "Nothing was handed in"),
    "empty.py": ("", None, "not_graded", "is empty"),
    "scan.pdf": (b"%PDF-1.7", None, "not_graded", "is a PDF"),
    "path.zip": (zipped({"../right.py": WRONG}), None, "not_graded", "leaves"),
    "link.zip": (zipped({link("toy.py"): "../right.py"}), None, "not_graded", "leaves"),
    "large.zip": (claiming(1 << 30, 5), None, "not_graded", "limit"),
    "deep.zip": (nested(SOLUTION, 9), None, "not_graded", "limit"),
    "=cmd.py": (even("raise ValueError('<script>\\x1b[2J')"), 70, "graded", "<script>"),
    "::error::<script>\x1b[2J##[error].py": ("", None, "not_graded", "is empty"),
}


def grade(course, *options, source="class"):
    lab = [] if "--lab=other" in options else ["--lab=toy"]
    return agentlab(course, "grade", source, *lab, "--out=out", "--jobs=1", *options)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def documents(out):
    found = (json.loads(path.read_text()) for path in out.glob("students/*/result.json"))
    return {document["student"]: document for document in found}


@pytest.mark.slow
def test_a_class_with_every_kind_of_submission(tmp_path):
    write_lab(tmp_path)
    folder = write(tmp_path / "class", {name: case[0] for name, case in EVERY_KIND.items()})
    before = snapshot(folder)
    done = grade(tmp_path, "--jobs=2")
    results, sheet = documents(tmp_path / "out"), grades(tmp_path / "out")
    assert len(results) == len(sheet) == len(EVERY_KIND)
    expected, found = {}, {}
    for name, (_, score, status, words) in EVERY_KIND.items():
        student = name.split("/")[0].split(".")[0].replace("\x1b", "\\x1b")
        result, row = results[student], sheet["'" * student.startswith("=") + student]
        text = json.dumps(result, ensure_ascii=False)
        assert len(text) < 30_000
        assert (row["score"], row["status"]) == (str(score) * (score is not None), status), text
        expected[student] = (score, status, words)
        found[student] = (result["score"], result["status"], words * (words in text))
    assert found == expected
    assert snapshot(folder) == before
    assert not [p for p in psutil.process_iter(["cmdline"]) if SLEEPER in (p.info["cmdline"] or ())]
    assert not any(line.lstrip().startswith("::") for line in done.output.split("\n"))
    assert "\x1b" not in done.output and "##[" not in done.output
    assert not [p for p in (tmp_path / "out").rglob("*.html") if "<script" in p.read_text()]


@pytest.mark.slow
@pytest.mark.parametrize("lab", find_labs(Path(__file__).parents[2]), ids=lambda lab: lab.id)
def test_each_check_of_our_labs_ends_as_it_does_for_the_learner(tmp_path, lab):
    wrong = min((lab.solution_folder / "wrong").glob("*.py"))
    solution = Solution.read(lab.solution_path)
    folder = write(
        tmp_path / "class",
        {"right.py": solution.unmarked(), "wrong.py": Overlay.read(wrong, solution).source},
    )
    agentlab(lab.course, "grade", folder, "--lab", lab.id, "--out", tmp_path / "out", "--jobs=1")
    results = documents(tmp_path / "out")
    own = run_pytest(tmp_path, lab.folder, "--lab-from=class/wrong.py", "-p", "no:cacheprovider")

    def statuses(result):
        return [check["status"] for task in result["labs"][0]["tasks"] for check in task["checks"]]

    assert set(statuses(results["right"])) == {"passed"}
    assert statuses(results["wrong"]) == statuses(own.result)
    assert results["wrong"]["score"] == own.result["score"] < results["right"]["score"]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_grades(tmp_path):
    write_lab(tmp_path)
    waits = "import subprocess\nsubprocess.run(['sleep', '0.1'])\n"
    mix = [SOLUTION + waits, WRONG + waits, STUB, ""]
    write(tmp_path / "class", {f"student{n:02}.py": mix[n % 4] for n in range(24)})
    command = [sys.executable, "-m", "pytest_agentlab", "grade", "class", "--lab=1", "--out=out"]
    with subprocess.Popen([*command, "--jobs=1"], cwd=tmp_path) as run:
        while len(list(tmp_path.glob("out/attempts/*/1.json"))) < 12:
            assert run.poll() is None
            time.sleep(0.01)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert not (tmp_path / "out/grades.csv").exists()
    _, alive = psutil.wait_procs(family, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert "not graded again" in grade(tmp_path).output
    grade(tmp_path, "--out=unbroken", "--jobs=2")
    for name in ("grades.csv", "index.html"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    write_lab(course)
    files = {"one_101_901_toy.py": SOLUTION, "two_LATE_102_902_toy.py": WRONG}
    write(course, {"class": zipped(files | {"three_103_903_scan.pdf": b"%PDF"})})
    return course, grade(course).output


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "course")


def test_a_canvas_download_becomes_grades_and_pages(graded):
    course, said = graded
    assert (course / "out/grades.csv").read_text("utf-8-sig").splitlines() == [
        "student,score,max_score,status,late,lms_id,checks_score,answer,reason,"
        "task:double,task:is_even,task:wait",
        "one_101,100,100,graded,,canvas:101,100,toy.py,,40,30,30",
        "three_103,,100,not_graded,,canvas:103,,,"
        "No answer to 01_toy was found: scan.pdf is a PDF.,,,",
        "two_102,70,100,graded,late,canvas:102,70,toy.py,,40,0,30",
    ]
    assert "3 students; 2 graded, 0 to review, 1 not graded." in said
    assert "Isolation: " in said
    assert "Handed in late" in (course / "out/students/two_102/feedback.html").read_text()


def test_a_second_run_grades_what_changed_and_lists_what_moved(course):
    files = {"one_101_901_toy.py": SOLUTION, "two_102_905_toy.py": SOLUTION}
    write(course, {"class": zipped(files)})
    said = grade(course).output
    assert "not graded again: 1." in said
    assert "3 students;" in said
    assert "moved:\n  - two_102: 70 -> 100\n\n" in said


@pytest.mark.slow
def test_other_checks_or_another_seed_grade_everyone_again(course):
    assert "not graded again" not in grade(course, "--seed=1").output
    write(course, {"labs/01_toy/test_toy.py": CHECKS.replace("points=15", "points=10")})
    assert "moved:\n  - one_101: 100 -> 90\n\n" in grade(course, "--seed=1").output


@pytest.mark.slow
def test_another_hypothesis_grades_everyone_again_and_is_stored(course, monkeypatch):
    monkeypatch.setitem(library_versions(), "hypothesis", "99.0")
    monkeypatch.setattr(bundle, "grader_digest", bundle.grader_digest.__wrapped__)
    assert "not graded again" not in grade(course).output
    assert documents(course / "out")["one_101"]["versions"]["hypothesis"] == "99.0"


def test_an_override_survives_and_a_damaged_record_is_made_again(course):
    overrides = "student;score;reason\nthree_103;62,5;Sent by mail\n"
    write(course / "out", {"overrides.csv": overrides, "students/one_101/result.json": '{"la'})
    assert "moved:\n  - three_103: not graded -> 62.5\n\n" in grade(course).output
    assert "moved" not in grade(course).output
    row = grades(course / "out")["three_103"]
    assert (row["score"], row["status"], row["checks_score"]) == ("62.5", "graded", "")
    assert "Sent by mail" in (course / "out/students/three_103/feedback.html").read_text()
    assert (course / "out/overrides.csv").read_text() == overrides


@pytest.mark.slow
def test_a_check_that_cannot_run_means_review_and_is_tried_again(tmp_path):
    write_lab(
        tmp_path, checks=CHECKS.replace("expect(lab.double(-7), -14)", "pytest.skip('no git')")
    )
    write(tmp_path / "class", {"one.py": SOLUTION})
    assert "reference solution of 01_toy does not pass" in grade(tmp_path).output
    shutil.rmtree(tmp_path / "solutions")
    assert "could not run: no git" in grade(tmp_path).output
    assert grades(tmp_path / "out")["one"]["status"] == "review"
    assert "not graded again" not in grade(tmp_path).output


@pytest.mark.slow
def test_submissions_and_new_results_are_hidden_even_among_pythons_packages(tmp_path, monkeypatch):
    if best_isolation().kind != "bubblewrap":
        pytest.skip(best_isolation().lack)
    write_lab(tmp_path)
    lib = tmp_path / "lib"
    look = f"import glob\nraise RuntimeError(glob.glob('{lib}/*/*'))\n"
    write(lib, {"class/one.py": answer(look), "package/code.py": ""})
    monkeypatch.setenv("PYTHONPATH", str(lib))
    grade(tmp_path, "--out=lib/out", source="lib/class")
    assert f"['{lib}/package/code.py']" in documents(lib / "out")["one"]["labs"][0]["notes"][1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out=folder/out"], "inside the submissions"),
        (["--out=labs/out"], "inside labs/"),
        (["--out=mine"], "is not from an earlier run"),
        (["--lab=other"], "holds the grades of 01_toy"),
        (["--out=notes"], "is not from an earlier run"),
    ],
)
def test_results_that_would_do_harm_are_refused(course, options, cause):
    write_lab(course, "02_other", "other")
    write(
        course, {"folder/one.py": SOLUTION, "mine/grades.csv": "my own", "notes/students/a.txt": ""}
    )
    before = snapshot(course)
    done = grade(course, *options, source="folder")
    assert (done.exit_code, cause in done.output) == (1, True)
    assert snapshot(course) == before


def test_two_runs_cannot_share_a_folder_nor_one_run_take_two_labs(course):
    with filelock.FileLock(course / "out/.lock"):
        assert "another run is grading" in grade(course).output
    assert "name one lab" in grade(course, "--lab=3").output
