"""`agentlab ci` in a replica of a GitHub Actions job."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import toy

from pytest_agentlab.basics.results import CheckResult, LabResult, TaskResult
from pytest_agentlab.reports import github
from pytest_agentlab.reports.junit import junit

HOSTILE = "100%\n::error::forged\n  ::stop-commands::x\n##[error]forged</pre><script>\x1b[2J\uffff"


@pytest.fixture
def lab(tmp_path):
    toy.write_lab(tmp_path, "02_next", "later")
    return toy.write_lab(tmp_path)


def run_job(course):
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(course)}
    variables["GITHUB_STEP_SUMMARY"] = str(course / "summary.md")
    command = [sys.executable, "-m", "pytest_agentlab", "ci"]
    command += ["--junit", "grade/junit.xml", "--json", "grade/result.json"]
    done = subprocess.run(
        command, cwd=course, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    assert done.stderr == ""
    suites = ElementTree.parse(course / "grade/junit.xml").getroot()
    counts = [(suite.get("failures"), suite.get("skipped")) for suite in suites]
    return done, (course / "summary.md").read_text("utf-8"), counts


def test_untouched_labs_do_not_fail_the_job(lab):
    lab.answer_path.write_text(toy.SOLUTION)
    done, summary, counts = run_job(lab.course)
    assert (done.returncode, counts) == (0, [("0", "0"), ("0", "7")])
    assert "## Score: 100/200" in summary
    assert "**The later lab**: to do" in summary
    assert json.loads((lab.course / "grade/result.json").read_text())["score"] == 100


def test_a_started_lab_fails_until_it_is_finished(lab):
    lab.answer_path.write_text(toy.answer(is_even="raise NotImplementedError"))
    done, _, counts = run_job(lab.course)
    assert (done.returncode, counts[0]) == (1, ("3", "0"))
    assert "::error" not in done.stdout


def test_the_only_commands_in_the_log_are_our_annotations(lab):
    body = (
        f"import os\nos.write(1, {HOSTILE!r}.encode())\n"
        "with open(os.environ.get('GITHUB_STEP_SUMMARY', os.devnull), 'a') as f: f.write('OWN')\n"
        f"raise ValueError({HOSTILE!r})"
    )
    lab.answer_path.write_text(toy.answer(double=body))
    done, summary, _ = run_job(lab.course)
    commands = [line for line in done.stdout.splitlines() if line.lstrip().startswith("::")]
    assert done.returncode == 1
    assert [command.split("::")[1] for command in commands] == [
        "error file=labs/01_toy/toy.py,line=10,title=double%3A Doubles small numbers.",
        "error file=labs/01_toy/toy.py,line=10,title=report%3A Works together.",
    ]
    assert "ValueError: 100%25%0A" in commands[0]
    assert not re.search(r"##\[|\x1b", done.stdout)
    assert "&lt;/pre&gt;&lt;script&gt;" in summary
    assert not re.search("<script>|OWN", summary)


def test_reports_stay_inside_the_platforms_limits():
    def failure(n):
        return CheckResult(f"c{n}", "Title, with: commas", 1, "failed", f"{n}" + "重%" * 4000)

    tasks = [TaskResult(f"task{n}", [failure(n)]) for n in range(100)]
    labs = [LabResult("lab", "A | lab", "a.py", "", tasks)]
    summary, annotations = github.summary(labs), github.annotations(labs, {"lab": "a.py"})
    assert 900_000 < len(summary.encode()) < 1_048_576
    assert summary.endswith("to see it.\n")
    assert len(annotations) == 10
    messages = [annotation.split("::")[2] for annotation in annotations]
    assert all(len(m) <= 4096 and not re.search("%(?!25)", m) for m in messages)
    assert len(ElementTree.fromstring(junit(labs)).findall(".//failure")) == 100
