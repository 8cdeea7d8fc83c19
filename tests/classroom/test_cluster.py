"""`agentlab grade --cluster`, with a real scheduler and workers on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest
from school import agentlab, grades, write
from toy import SOLUTION, STUB, answer, write_lab

pytestmark = pytest.mark.slow
GRADE = ["grade", "class", "--lab=toy"]


@pytest.fixture
def course(tmp_path):
    pytest.importorskip("distributed")
    write_lab(tmp_path / "course")
    waits = "import subprocess\nsubprocess.run(['sleep', '0.3'])\n"
    mix = [SOLUTION + waits, answer(waits, is_even="return True"), STUB + waits, ""]
    write(tmp_path / "course/class", {f"student{n:02}.py": mix[n % 4] for n in range(32)})
    return tmp_path / "course"


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start(*arguments, cwd=tmp_path):
            command = [sys.executable, "-m", *map(str, arguments)]
            process = stack.enter_context(subprocess.Popen(command, cwd=cwd))
            stack.callback(process.kill)
            return process

        yield start


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_grading(worker):
    """Whether an answer is at its `sleep`, below this worker."""
    try:
        return any(each.name() == "sleep" for each in psutil.Process(worker.pid).children(True))
    except psutil.NoSuchProcess:
        return False


def test_losing_a_worker_changes_no_grade(course, start, tmp_path):
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    file = tmp_path / "scheduler.json"
    start("dask", "scheduler", *local, "--port=0", "--scheduler-file", file)
    until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    options = [*local, "--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}"]
    doomed, survivor = (start("dask", "worker", address, *options) for _ in range(2))
    run = start("pytest_agentlab", *GRADE, "--out=far", "--cluster", address, cwd=course)
    until(lambda: len(list(course.glob("far/attempts/*"))) >= 8 and is_grading(doomed))
    doomed.kill()
    assert run.wait(120) == 0
    agentlab(course, *GRADE, "--out=near", "--jobs=2")
    assert (course / "far/grades.csv").read_bytes() == (course / "near/grades.csv").read_bytes()
    assert [row["score"] for row in grades(course / "far").values()] == ["100", "70", "0", ""] * 8
    until(lambda: not psutil.Process(survivor.pid).children())  # its sandbox went with the client


def test_an_unreachable_scheduler_is_a_clear_error(course):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = agentlab(course, *GRADE, "--out=out", "--cluster", address)
    assert done.exit_code == 1
    assert f"no Dask scheduler answers at {address}" in done.output
    assert not list(course.glob("out/[!.]*"))
