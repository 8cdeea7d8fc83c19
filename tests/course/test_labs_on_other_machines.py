"""Labs 2 and 5 under other locales, and with what macOS and Windows lack or report differently."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Linux plays the other machines"),
]

COURSE = Path(__file__).parents[2]
NO_TZSET = """
import time

time.tzset()
del time.tzset
"""
MACOS_PSUTIL = """
import psutil

real_status = psutil.Process.status
psutil.Process.status = lambda self: real_status(self).replace("sleeping", "running")
psutil.LINUX = False
"""


def grade_on(machine, tmp_path, number, task, wrong=None):
    """Grade one task in a copy of the lab, whose checks first run the code in `machine`."""
    original = find_lab(COURSE, number)
    folder = tmp_path / "labs" / original.id
    shutil.copytree(original.folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (package,) = folder.glob("*_checks/__init__.py")
    package.write_text(machine, "utf-8")
    solution = Solution.read(original.solution_path)
    source = solution.source
    if wrong:
        source = Overlay.read(original.solution_folder / f"wrong/{wrong}.py", solution).source
    with open_grader(find_lab(tmp_path, number)) as grader:
        return grader.grade(Answer.from_text(original.answer_name, source), tasks=[task])


@pytest.mark.parametrize(("wrong", "score"), [(None, 20), ("command_kills_only_the_child", 11)])
def test_survivors_are_found_where_sleeping_processes_are_called_running(tmp_path, wrong, score):
    assert grade_on(MACOS_PSUTIL, tmp_path, "5", "run_command", wrong).score == score


def test_a_time_zone_that_cannot_be_changed_is_used_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "LOC-3")
    result = grade_on(NO_TZSET, tmp_path, "2", "parse_retry_after", "header_zoneless_date")
    assert any("on a machine set to UTC+3" in check.message for check in result.checks)
    assert not any(check.note for check in result.checks)


@pytest.mark.parametrize(("task", "score"), [("parse_retry_after", 15), ("wait_for_resume", 20)])
def test_a_machine_that_stays_in_utc_says_what_was_not_tried(tmp_path, monkeypatch, task, score):
    monkeypatch.setenv("TZ", "UTC0")
    result = grade_on(NO_TZSET, tmp_path, "2", task)
    assert result.score == score
    assert any("cannot change its time zone" in check.note for check in result.checks)


@pytest.mark.parametrize("locale", ["zh_CN.GBK", "de_DE.ISO-8859-1"])
def test_the_references_get_full_marks_under_a_locale_that_is_not_utf_8(tmp_path, locale):
    language, encoding = locale.split(".")
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales", language).exists()):
        pytest.skip("the locales package is not installed")
    subprocess.run(["localedef", "-i", language, "-f", encoding, tmp_path / locale], check=True)
    env = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": locale, "PYTHONUTF8": "0"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=COURSE, env=env, capture_output=True, encoding=encoding)

    assert python("-c", "import locale; print(locale.getencoding())").stdout == f"{encoding}\n"
    done = python("-m", "pytest", "labs/02_recovery", "labs/05_workspace", "--lab-from=solutions")
    assert done.returncode == 0, done.stdout
    assert "200/200" in done.stdout
