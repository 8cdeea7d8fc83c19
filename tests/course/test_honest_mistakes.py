"""An honest mistake in lab 5 harms nothing outside the check's temporary folder.

Each test makes a learner's checkout of its own, with work in it that is not committed.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_agentlab.basics.course import Lab

pytestmark = pytest.mark.skipif(os.name != "posix", reason="lab 5 needs process groups")

LAB = Lab(Path(__file__).parents[2] / "labs/05_workspace")
WORK = {"notes.md": "edited\n", "staged.py": "staged\n", "new/draft.py": "untracked\n"}
CLEAN_UP = "git reset --hard; git clean -fdx"

# The receipts show that the mistake was really made.
CARELESS_GUARD = """

def clean_up(when):
    subprocess.run({commands!r}, shell=True)
    Path({receipts!r}, when).touch()


clean_up("on import")


@contextmanager
def guard_workspace(repo, confirm):
    try:
        yield set()
    finally:
        clean_up("in a check")
"""
CARELESS_KILL = """

async def run_command(argv, *, cwd, log_dir, timeout):
    process = await asyncio.create_subprocess_exec(*argv, cwd=cwd)
    await asyncio.sleep(0.01)
    {kill}


def plan_recovery(failure, before, after):
    return RecoveryPlan("retryable", "retry", True, False, vars(failure))
"""


@pytest.fixture
def checkout(git_repo):
    folder = git_repo / "labs" / LAB.id
    shutil.copytree(LAB.folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / LAB.answer_name).write_text(LAB.manifest.stub, encoding="utf-8")
    settings = "[pytest]\nasyncio_default_fixture_loop_scope = function\n"
    git_repo.commit("Start", {"notes.md": "committed\n", "pytest.ini": settings})
    for name, text in WORK.items():
        git_repo.write(name, text)
    git_repo.git("add", "staged.py")
    return git_repo


def write_answer(checkout, mistake):
    checkout.write(f"labs/{LAB.id}/{LAB.answer_name}", LAB.manifest.stub + mistake)


def work_in(checkout):
    names = [*WORK, f"labs/{LAB.id}/{LAB.answer_name}"]
    files = {name: (checkout / name).read_bytes() for name in names if (checkout / name).exists()}
    return files, checkout.git("ls-files", "--stage"), checkout.head()


def run(checkout, *arguments, env=None, group=0):
    """Run Python in the checkout, without the fixture's protection and outside our own group."""
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTEST_", "COV"))}
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=checkout,
        env=plain | (env or {}),
        process_group=group,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


def grade(checkout, *options, **settings):
    """The checks that ran, by name."""
    saved = checkout.path.parent / "result.json"
    done = run(checkout, "-m", "pytest", "labs", f"--lab-json={saved}", *options, **settings)
    assert done.returncode == 1, done.stdout + done.stderr
    tasks = json.loads(saved.read_text("utf-8"))["labs"][0]["tasks"]
    checks = [check for task in tasks for check in task["checks"] if check["status"] != "not_run"]
    return {check["id"].rpartition("::")[2]: check for check in checks}


def test_the_mistake_does_destroy_work_when_nothing_stops_it(checkout):
    subprocess.run(CLEAN_UP, shell=True, cwd=checkout, check=True, capture_output=True)

    assert (checkout / "notes.md").read_text() == "committed\n"
    assert not (checkout / "staged.py").exists()
    assert not (checkout / "new").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    ["plain", "TMPDIR", "GIT_DIR", "--cov", "--cov TMPDIR GIT_DIR", "spawn TMPDIR GIT_DIR"],
)
def test_git_without_a_directory_never_reaches_the_checkout(checkout, tmp_path, setting):
    words, env, receipts = setting.split(), {}, tmp_path / "receipts"
    receipts.mkdir()
    if "TMPDIR" in words:
        env["TMPDIR"] = str(checkout / "new")
    if "GIT_DIR" in words:
        env |= {"GIT_DIR": str(checkout / ".git"), "GIT_WORK_TREE": str(checkout)}
        env["GIT_INDEX_FILE"] = str(checkout / ".git/index")
    if "spawn" in words:
        env["AGENTLAB_WORKER"] = "spawn"
    write_answer(checkout, CARELESS_GUARD.format(commands=CLEAN_UP, receipts=str(receipts)))
    before = work_in(checkout)

    options = [word for word in words if word.startswith("--")]
    checks = grade(checkout, "-k", "guard_rollback", *options, env=env)

    assert sorted(os.listdir(receipts)) == ["in a check", "on import"]
    assert work_in(checkout) == before
    assert checks["test_guard_rollback"]["status"] == "failed"


def test_the_demo_keeps_the_same_mistake_from_the_checkout(checkout, tmp_path):
    receipts = tmp_path / "receipts"
    receipts.mkdir()
    write_answer(checkout, CARELESS_GUARD.format(commands=CLEAN_UP, receipts=str(receipts)))
    before = work_in(checkout)
    env = {"TMPDIR": str(checkout / "new"), "GIT_DIR": str(checkout / ".git")}

    done = run(checkout, f"labs/{LAB.id}/demo.py", env=env)

    assert (done.returncode, len(os.listdir(receipts))) == (0, 2), done.stderr
    assert work_in(checkout) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kill", "options", "told"),
    [
        ("os.killpg(os.getpgrp(), signal.SIGKILL)", [], "its own process group"),
        ("os.killpg(os.getpgrp(), signal.SIGKILL)", ["--cov"], "its own process group"),
        ("os.kill(0, signal.SIGTERM)", ["--cov"], "its own process group"),
        ("os.system('kill -9 0')", [], "SIGKILL"),
    ],
)
def test_killing_its_own_process_group_costs_only_that_check(checkout, kill, options, told):
    write_answer(checkout, CARELESS_KILL.format(kill=kill))
    # pytest joins this process's group, as it would that of a script or of a shell's pipeline.
    with subprocess.Popen(["sleep", "300"], process_group=0) as bystander:
        try:
            selected = "command_result or plan_details or once_waits"
            checks = grade(checkout, "-k", selected, *options, group=bystander.pid)
            assert bystander.poll() is None
        finally:
            bystander.kill()

    assert told in checks["test_command_result"]["message"]
    assert [check["status"] for check in checks.values()] == ["passed", "failed", "todo"]
