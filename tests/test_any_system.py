"""The same work gets the same grade on any system. CI also runs this file under Wine."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
import toy
from school import grades, write

from pytest_agentlab.processes.budget import Budget

ROOT = Path(__file__).parents[1]
# Only under one hash seed does this set come out in one order.
BY_SET_ORDER = """
import subprocess, sys
code = "print(*{*'abcdefghijkl'}, sep='')"
fixed = subprocess.check_output([sys.executable, "-Sc", code], env={ENV, "PYTHONHASHSEED": "0"})
SAME_ORDER = fixed.decode().strip() == "".join({*"abcdefghijkl"})
""".replace("ENV", "**__import__('os').environ")
BY_LOCALE = """
with open("note.txt", "w") as file:
    file.write("重试 Größe")
SAME_BYTES = open("note.txt", "rb").read() == "重试 Größe".encode()
"""


def agentlab_grade(course, env=None):
    command = ["-m", "pytest_agentlab", "grade", "class", "--lab=1", "--out=out", "--unconfined"]
    done = subprocess.run(
        [sys.executable, *command], cwd=course, env=os.environ | (env or {}), capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return {who: row["score"] for who, row in grades(course / "out").items()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [None, "random", "7"])
def test_an_answer_that_depends_on_the_order_of_a_set_has_one_score(tmp_path, monkeypatch, seed):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    source = toy.answer(BY_SET_ORDER, double="return 2 * n * SAME_ORDER")
    write(toy.write_lab(tmp_path).course, {"labs/01_toy/toy.py": source, "class/one.py": source})
    env = {"PYTHONHASHSEED": seed} if seed else {}
    assert toy.run_pytest(tmp_path, "labs", env=env).result["score"] == 100
    assert agentlab_grade(tmp_path, env) == {"one": "100"}


@pytest.mark.slow
@pytest.mark.parametrize("locale", ["zh_CN.GBK", "de_DE.ISO-8859-1"])
def test_the_locale_changes_no_score(tmp_path, locale):
    env = {}
    if sys.platform == "linux":
        language, encoding = locale.split(".")
        made = ["localedef", "-i", language, "-f", encoding, tmp_path / locale]
        if not shutil.which("localedef") or subprocess.run(made).returncode:
            pytest.skip("the sources of locales are not installed")
        env = {"LOCPATH": str(tmp_path), "LC_ALL": locale}
    source = toy.answer(BY_LOCALE, double="return 2 * n * SAME_BYTES")
    course = toy.write_lab(tmp_path / "课程").course
    write(course, {"labs/01_toy/toy.py": source, "class/one.py": source})
    run = toy.run_pytest(course, "labs", env=env)
    assert run.result["score"] == 100, run.screen
    assert agentlab_grade(course, env) == {"one": "100"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "linux", reason="tests/course does this for every lab")
def test_the_labs_that_need_no_git_score_full_marks(tmp_path):
    for name in ("labs", "solutions"):
        shutil.copytree(ROOT / name, tmp_path / name)
    labs = [str(path) for path in tmp_path.glob("labs/0[13467]_*")]
    run = toy.run_pytest(tmp_path, *labs, "--lab-from=solutions")
    assert (run.result["score"], run.result["max_score"]) == (500, 500), run.screen


@pytest.mark.slow
def test_a_small_class_scores_as_it_does_at_home_and_leaves_nothing_running(tmp_path):
    mark = uuid.uuid4().hex
    sleeper = f"[sys.executable, '-Sc', 'import time; time.sleep(300)', '{mark}']"
    bodies = {
        "spins": "while n < 0: pass",
        "blocks": "n < 0 and __import__('threading').Event().wait()",
        "exits": f"if n < 0: import os, subprocess, sys; subprocess.Popen({sleeper}); os._exit(3)",
    }
    toy.write_lab(tmp_path)
    for name, body in bodies.items():
        write(tmp_path, {f"class/{name}.py": toy.answer(double=f"{body}\nreturn 2 * n")})
        result = toy.run_pytest(tmp_path, "labs", f"--lab-from=class/{name}.py").result
        failed = result["labs"][0]["tasks"][0]["checks"][1]
        expected = "exit code 3" if name == "exits" else "after 0.3 s.\nYour code: "
        assert (result["score"], expected in failed["message"]) == (90, True), failed
    write(tmp_path, {"class/right.py": toy.SOLUTION})
    assert agentlab_grade(tmp_path) == dict.fromkeys(bodies, "90") | {"right": "100"}
    assert not [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]


@pytest.mark.parametrize(("idle_processors", "samples"), [(1, 4), (0, None)])
def test_where_every_process_is_called_running_a_blocked_one_still_runs_out(
    monkeypatch, idle_processors, samples
):
    """As on macOS and Windows. On a machine with no free processor, it may only be queueing."""
    now = [0.0]
    cpu_times = psutil.cpu_times()
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda _: (1.0, 0.0, 0.0, 0.0))
    monkeypatch.setattr(psutil.Process, "children", lambda *_, **__: [])
    monkeypatch.setattr(
        psutil, "cpu_times", lambda: cpu_times._replace(idle=idle_processors * now[0])
    )
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    budget, spent = Budget(psutil.Process(), 1.0, 1 << 40), []
    for _ in range(40):
        now[0] += 0.25
        spent.append(budget.exceeded())
    assert (spent.index("time") + 1 if "time" in spent else None) == samples
