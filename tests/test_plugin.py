"""`pytest labs/` as a learner runs it: options, exit status, the JSON result and the screen."""

import hashlib
from xml.etree import ElementTree

import hypothesis
import pytest
import toy
from toy import run_pytest

WRONG = toy.answer(
    double="return 2 * n if n < 50 else n", wait="await asyncio.sleep(3)\nreturn 'waited'"
)


@pytest.fixture
def lab(tmp_path):
    return toy.write_lab(tmp_path)


def scoreboard(run):
    """The screen without pytest's first and last lines."""
    lines = run.screen.splitlines()
    start = next(n for n, line in enumerate(lines) if line.startswith("The toy lab"))
    return "\n".join(lines[start:-1]) + "\n"


def test_untouched_stubs_give_a_calm_scoreboard(lab):
    toy.write_lab(lab.course, "02_next", "later")
    run = run_pytest(lab.course, "labs/")
    assert run.code == 1
    assert scoreboard(run) == (
        "The toy lab                                                               0/100\n"
        "  to do    double     0/40\n"
        "  to do    is_even    0/30\n"
        "  to do    wait       0/30\n"
        "  blocked  report    no points\n"
        "\n"
        "The later lab                                                    to do    0/100\n"
        "\n"
        "Score: 0/200\n"
        "Next: read labs/01_toy/README.md, then work on double in labs/01_toy/toy.py:6.\n"
    )
    assert "failed" not in run.screen.lower()


def test_the_screen_follows_the_handouts_order_and_the_json_keeps_that_of_the_checks(lab):
    (lab.folder / "README.md").write_text("# The toy lab\n## `Waiter.wait`\n## `double`\n")
    run = run_pytest(lab.course, "labs/")
    rows = [line.split()[-2] for line in scoreboard(run).splitlines() if "to do" in line]
    assert rows == ["wait", "double", "is_even"]
    assert "then work on wait in" in run.screen
    assert list(run.statuses) == ["double", "is_even", "wait", "report"]


def test_the_first_failure_is_shrunk_and_explained_and_the_rest_take_a_line(lab):
    lab.answer_path.write_text(WRONG)
    run = run_pytest(lab.course, "labs/")
    assert run.code == 1
    assert scoreboard(run) == (
        "The toy lab                                                              50/100\n"
        "  failed   double    20/40\n"
        "  passed   is_even   30/30\n"
        "  failed   wait       0/30\n"
        "  passed   report    no points\n"
        "\n"
        "double: Doubles any number.\n"
        "  Expected 100, but got 50.\n"
        "  Input:     double(50)\n"
        "  Expected:  100\n"
        "  Got:       50\n"
        "  Your code: toy.py, line 7\n"
        "             return 2 * n if n < 50 else n\n"
        "  Hint:      Any number.\n"
        "\n"
        "Also failing (pytest -v explains each):\n"
        "  wait: Waits as long as asked.\n"
        "\n"
        "Score: 50/100\n"
        "Next: fix double in labs/01_toy/toy.py:7. `agentlab hint` gives more help.\n"
    )
    assert (
        "Timeline:  0.0s  wait  3.0s" in run.result["labs"][0]["tasks"][2]["checks"][0]["message"]
    )


def test_a_syntax_error_is_shown_once_and_in_colour_on_request(lab):
    lab.answer_path.write_text(toy.answer(double="return 2 *"))
    run = run_pytest(lab.course, "labs/", "--color=yes")
    assert run.screen.count("Syntax error") == 1
    assert "\x1b[31mfailed" in run.screen
    assert "Also failing" not in run.screen


def test_the_reference_scores_full_marks_in_the_documented_json(lab):
    run = run_pytest(lab.folder, "--lab-from=solutions", "--lab-seed=7")
    (result,) = run.result.pop("labs")
    assert run.code == 0
    assert run.result.pop("versions")["hypothesis"] == hypothesis.__version__
    assert run.result == {
        "schema": 1,
        "seed": 7,
        "score": 100,
        "max_score": 100,
        "hidden_points": 0,
        "partial": False,
    }
    assert (result["id"], result["answer"], result["notes"]) == ("01_toy", "toy.py", [])
    assert result["sha256"] == hashlib.sha256(lab.solution_path.read_bytes()).hexdigest()
    check = {"id": "test_toy.py::test_small", "title": "Doubles small numbers.", "status": "passed"}
    check |= {"score": 10, "max_score": 10, "message": "", "hint": ""}
    assert result["tasks"][0]["checks"][0].items() >= check.items()


@pytest.mark.parametrize(
    ("selection", "score", "code"),
    [
        (["labs", "-k", "even"], 30, 0),
        (["labs", "-k", "no_such_check"], 0, 5),
        (["labs/01_toy/test_toy.py::test_small"], 10, 0),
        (["labs", "-x"], 20, 1),
    ],
)
def test_a_selection_never_shrinks_the_maximum(lab, selection, score, code):
    more = (
        "import pytest\nclass TestMore:\n @pytest.mark.task('wait', points=5)\n def test_x(self): 0"
    )
    (lab.folder / "test_z_more.py").write_text(more)
    lab.answer_path.write_text(WRONG)
    run = run_pytest(lab.course, *selection)
    assert (run.code, run.result["score"], run.result["max_score"]) == (code, score, 105)
    assert (run.result["partial"], run.statuses["wait"]) == (True, "not_run")


def test_last_failed_runs_only_those_and_junit_has_the_message(lab):
    lab.answer_path.write_text(WRONG)
    run_pytest(lab.course, "labs", "--junitxml=junit.xml")
    failures = ElementTree.parse(lab.course / "junit.xml").findall(".//failure")
    assert ["Expected 100" in failure.text for failure in failures] == [True, False]
    lab.answer_path.write_text(toy.SOLUTION)
    run = run_pytest(lab.course, "labs", "--lf")
    assert (run.code, run.result["score"], run.result["max_score"]) == (0, 50, 100)
    assert run.result["partial"]


@pytest.mark.slow
def test_xdist_gives_the_same_result_even_after_time_outs(lab):
    hangs = "while n < 5: pass\nreturn 2 * n"
    lab.answer_path.write_text(toy.answer("import nothing", double=hangs))
    alone, shared = run_pytest(lab.course, "labs"), run_pytest(lab.course, "labs", "-n2")
    assert (shared.code, shared.result["score"]) == (1, 60)
    assert shared.result["labs"][0]["tasks"][:3] == alone.result["labs"][0]["tasks"][:3]
    assert shared.result["labs"][0]["notes"] == alone.result["labs"][0]["notes"]
    assert "Score: 60/100" in shared.screen


def test_coverage_sees_the_answer_in_process(lab):
    lab.answer_path.write_text(toy.SOLUTION)
    run = run_pytest(lab.course, "labs", "--cov=labs")
    assert (run.code, run.result["score"]) == (0, 100)
    assert "Under --cov, checks run in-process" in run.screen
    assert next(line for line in run.screen.splitlines() if "/toy.py" in line).endswith("100%")


def test_pdb_opens_on_the_learners_line(lab):
    lab.answer_path.write_text(toy.answer(double="mine = 41 + 1\nreturn n / 0"))
    run = run_pytest(lab.course, "labs", "--pdb", "-x", stdin="p mine * 100\nc\n")
    assert "4200" in run.screen
    assert "Under --pdb, checks run in-process" in run.screen


def test_trace_stops_at_the_start_of_a_check(lab):
    lab.answer_path.write_text(toy.SOLUTION)
    run = run_pytest(lab.course, "labs", "--trace", "-k", "small", stdin="p lab.double(2100)\nc\n")
    assert "4200" in run.screen
    assert run.result["score"] == 10


def test_prints_are_shown_with_s(lab):
    lab.answer_path.write_text(toy.answer(double="print('doubling', n)\nreturn 2 * n"))
    assert "doubling -7" in run_pytest(lab.course, "labs", "-s").screen


def test_a_file_from_elsewhere_finds_its_lab_by_content(lab):
    other = toy.write_lab(
        lab.course, "00_other", "other", toy.CHECKS.replace('task("', 'task("x'), False
    )
    (lab.course / "mine (2).py").write_text(toy.SOLUTION)
    run = run_pytest(lab.course, "labs", "--lab-from=mine (2).py")
    assert (run.code, [each["id"] for each in run.result["labs"]]) == (0, ["01_toy"])
    assert f"not graded: {other.id}" in run.screen


@pytest.mark.parametrize(
    ("option", "line"),
    [
        ("--lab-from=nowhere.py", "--lab-from: there is no file or folder 'nowhere.py'"),
        ("--lab-from=empty", "holds no answer to these labs (toy.py)"),
    ],
)
def test_a_wrong_path_gets_one_line(lab, option, line):
    (lab.course / "empty").mkdir()
    run = run_pytest(lab.course, "labs", option)
    assert (run.code, run.screen.count(line)) == (4, 1)
    assert "Traceback" not in run.screen


@pytest.mark.parametrize("options", [[], ["-n1"]])
def test_a_malformed_marker_gets_one_line(tmp_path, options):
    toy.write_lab(tmp_path, checks=toy.CHECKS.replace("points=30", "points='30'"))
    run = run_pytest(tmp_path, "labs", *options)
    assert run.code != 0
    assert "labs/01_toy/test_toy.py:36: the task marker of test_wait needs points" in run.screen
    assert "Traceback" not in run.screen
    assert "INTERNALERROR" not in run.screen


def test_ordinary_tests_run_beside_checks(lab):
    own = (
        "def test_mine(lab):\n    assert lab.double(1) == 2\n\ndef test_bad():\n    assert 1 == 3\n"
    )
    (lab.folder / "test_mine.py").write_text(own)
    (lab.folder / "test_zz_mine.py").write_text(own)
    lab.answer_path.write_text(toy.SOLUTION)
    run = run_pytest(lab.course, "labs")
    assert (run.code, run.result["score"]) == (1, 100)
    assert "assert 1 == 3" in run.screen
    assert "2 failed, 9 passed" in run.screen


def test_without_labs_the_plugin_is_silent_and_imports_nothing(tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import sys, pytest\n"
        "@pytest.mark.task(taskno=1)\n"
        "def test_plain():\n"
        "    ours = {name for name in sys.modules if name.startswith('pytest_agentlab')}\n"
        "    last = {name.rpartition('.')[2] for name in ours}\n"
        "    assert last == {'pytest_agentlab', 'plugin', 'internals', 'pytest_private'}\n"
        "    assert not {'freezegun', 'hypothesis', 'psutil'} & set(sys.modules)\n"
    )
    run = run_pytest(tmp_path, "-q", "-p", "no:xdist", "-p", "no:asyncio")
    assert (run.code, run.result, len(run.screen.splitlines())) == (0, None, 2), run.screen


@pytest.mark.parametrize("option", ["--import-mode=prepend", "--import-mode=importlib", "-n2"])
def test_labs_may_use_the_same_file_names(tmp_path, option):
    checks = (
        "import pytest, cases\n"
        "@pytest.mark.task('double', points=5)\n"
        "def test_it(lab):\n"
        "    import cases as again\n"
        "    assert cases.LAB == again.LAB == {!r} and lab.double(2) == 4\n"
    )
    for name in ("01_a", "02_b"):
        lab = toy.write_lab(tmp_path, name, checks=checks.format(name))
        (lab.folder / "cases.py").write_text(f"LAB = {name!r}")
    run = run_pytest(tmp_path, "labs", "--lab-from=solutions", option)
    assert (run.code, run.result["score"]) == (0, 10), run.screen


def test_the_folder_tells_apart_labs_that_look_alike(lab):
    other = toy.write_lab(lab.course, "02_same")
    run = run_pytest(lab.course, "labs", f"--lab-from={other.solution_path}")
    assert [each["id"] for each in run.result["labs"]] == ["02_same"]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("test_more.py", "pytest.importorskip('no_such')  # mark.task", "skips itself"),
        (
            "test_more.py",
            "import unittest\nclass TestIt(unittest.TestCase):\n"
            " @pytest.mark.task('double', points=7)\n def test_it(self): 0",
            "its points would not count",
        ),
        (
            "more_test.py",
            "@pytest.mark.task('double', points=7)\ndef test_it(): 0",
            "its points would not count",
        ),
    ],
)
def test_points_never_drop_out_silently(lab, name, text, line):
    (lab.folder / name).write_text(f"import pytest\n{text}")
    run = run_pytest(lab.course, "labs")
    assert (run.code, run.screen.count(line), run.result) == (4, 1, None)


def test_a_broken_file_leaves_out_only_the_lab_whose_checks_it_holds(lab):
    toy.write_lab(lab.course, "02_next", "later", checks=toy.CHECKS + "oops")
    (lab.folder / "test_mine.py").write_text("import nope")
    run = run_pytest(lab.course, "labs", "--lab-from=solutions", "--continue-on-collection-errors")
    assert (run.code, run.result["score"], len(run.result["labs"])) == (1, 100, 1)


@pytest.mark.parametrize("built", [True, False])
def test_checks_whose_marker_comes_from_a_helper_count_in_the_maximum(tmp_path, built):
    check = "from marks import check\n@check({})\ndef test_it(lab): assert lab.double(1) == 2\n"
    lab = toy.write_lab(tmp_path, checks=check.format(10), built=built)
    helper = "import pytest\ndef check(n): return pytest.mark.task('double', points=n)\n"
    (lab.folder / "marks.py").write_text(helper)
    (lab.folder / "test_more.py").write_text(check.format(90))
    run = run_pytest(lab.course, "labs/01_toy/test_toy.py", "--lab-from=solutions")
    assert (run.result["score"], run.result["max_score"], run.result["partial"]) == (10, 100, True)
    (lab.folder / "test_more.py").write_text(check.format("oops"))
    run = run_pytest(lab.course, "labs/01_toy/test_toy.py", "--lab-from=solutions")
    assert (run.result, "test_more.py cannot be loaded" in run.screen) == (None, True)


def test_a_full_disk_is_one_line_and_not_the_learners_failure(lab):
    (lab.course / "conftest.py").write_text(
        "import tempfile\n"
        "def full(*_, **__): raise OSError(28, 'No space left on device')\n"
        "tempfile.mkdtemp = full\n"
    )
    run = run_pytest(lab.course, "labs", "--lab-from=solutions")
    assert set(run.statuses.values()) == {"error"}
    assert "No space left on device" in run.screen
    assert "Traceback" not in run.screen and "INTERNALERROR" not in run.screen
