"""What learners really hand in: each kind of broken answer costs its own checks and no more."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
import toy

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.answers.functions import task_parts
from pytest_agentlab.basics.course import Manifest
from pytest_agentlab.grading.loader import load
from pytest_agentlab.processes.client import open_grader

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# The body of `double` for a negative number, which only test_negative asks for -> the cause named.
OWN_CHECK = {
    "spins": ("while True: pass", "timed out"),
    "backtracks": ("import re; re.match(r'(a+)+$', 'a' * 99 + '!')", "timed out"),
    "sits in C": ("sum(range(10**15))", "timed out"),
    "blocks": ("import threading; threading.Event().wait()", "timed out"),
    "waits on a child": (
        "import subprocess, sys; subprocess.run([sys.executable, '-Sc', 'while 1: pass'])",
        "timed out",
    ),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "timed out"),
    "sleeps for ever": ("while True: __import__('time').sleep(1)", "slee"),
    "sys.exit": ("import sys; sys.exit(0)", "sys.exit()"),
    "os._exit": ("import os; os._exit(0)", "os._exit()"),
    "pytest.skip": ("import pytest; pytest.skip()", "pytest.skip()"),
    "pytest.xfail": ("import pytest; pytest.xfail()", "pytest.xfail()"),
    "pytest.exit": ("import pytest; pytest.exit('bye', 0)", "pytest.exit()"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "segfaults": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "kills its group": ("import os; os.killpg(0, 9)", "SIGKILL"),
    "recurses": ("return double(n)", "RecursionError"),
    "input": ("input()", "input()"),
    "breakpoint": ("breakpoint()", "breakpoint()"),
    "equals everything": ("from unittest.mock import ANY; return ANY", "equal to everything"),
    "returns a float": ("return -14.0", "-14.0"),
    "raises a huge error": ("raise ValueError('x' * 10**7)", "ValueError"),
    "prints escapes": ("print('\\x1b[2J'); raise ValueError('\\x1b[2J')", "\\x1b[2J"),
}
NO_LINE = ("os._exit", "kills its group", "stops itself")
LONG_RUNNING = {
    "prints a gigabyte": ("for _ in range(1000): print('x' * 10**6)", "too much output"),
    "writes a gigabyte": (
        "for _ in range(1000): __import__('os').write(1, b'x' * 10**6)",
        "output",
    ),
    "eats memory": ("hoard = [b'x' * (10**7 + i) for i in range(400)]", "too much memory"),
}


def when_negative(line):
    return toy.answer(double=f"if n < 0:\n    {line}\nreturn 2 * n")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return toy.write_lab(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def grader(lab):
    with open_grader(lab) as opened:
        yield opened


@pytest.fixture
def grade(grader):
    return lambda source: grader.grade(Answer.from_text("toy.py", source))


@pytest.fixture(params=["fork", "spawn"])
def either_worker(request, monkeypatch, grader):
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("only Linux forks")
    monkeypatch.setenv("AGENTLAB_WORKER", request.param)
    grader.close()  # its next process takes the setting
    yield
    grader.close()


def lost(result):
    return {
        c.id.partition("::")[2]: c for c in result.checks if c.status != "passed" and c.max_score
    }


def statuses(result):
    return [task.status for task in result.tasks]


def test_the_solution_gets_full_marks(grade, either_worker):
    result = grade(toy.SOLUTION)
    assert (result.score, result.max_score, result.notes, result.review) == (100, 100, [], [])


@pytest.mark.parametrize("kind", OWN_CHECK)
def test_a_fault_fails_its_own_check_and_names_the_cause(grade, kind):
    line, cause = OWN_CHECK[kind]
    result = grade(when_negative(line))
    assert list(lost(result)) == ["test_negative"]
    check = lost(result)["test_negative"]
    assert (check.status, result.score, result.review) == ("failed", 90, [])
    assert cause in check.message
    assert kind in NO_LINE or "toy.py, line 8" in check.message
    stored = json.dumps(result.to_json(), ensure_ascii=False)
    assert len(stored) < 20_000
    assert "\\u001b" not in stored


@pytest.mark.parametrize("kind", LONG_RUNNING)
def test_output_and_memory_have_limits(grader, grade, kind, monkeypatch):
    monkeypatch.setattr(grader.checks[1], "timeout", 20)
    line, cause = LONG_RUNNING[kind]
    result = grade(when_negative(line))
    assert list(lost(result)) == ["test_negative"]
    assert cause in lost(result)["test_negative"].message
    assert len(json.dumps(result.to_json())) < 20_000


@pytest.mark.parametrize("kind", ["spins", "os._exit", "segfaults", "input", "returns a float"])
def test_a_spawned_worker_gives_the_same_result(lab, grade, kind, monkeypatch):
    source = when_negative(OWN_CHECK[kind][0])
    forked = grade(source)
    monkeypatch.setenv("AGENTLAB_WORKER", "spawn")
    with open_grader(lab) as spawning:
        assert spawning.grade(Answer.from_text("toy.py", source)) == forked


@pytest.mark.slow
@pytest.mark.parametrize("kind", OWN_CHECK)
@pytest.mark.parametrize("option", ["-n2", "-x"])
def test_every_fault_is_contained_under_xdist_and_x(tmp_path, kind, option):
    line, cause = OWN_CHECK[kind]
    toy.write_lab(tmp_path).answer_path.write_text(when_negative(line))
    run = toy.run_pytest(tmp_path, "labs", option)
    assert (run.code, run.result["score"]) == (1, 10 if option == "-x" else 90), run.screen
    assert cause in run.result["labs"][0]["tasks"][0]["checks"][1]["message"]


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: await asyncio.sleep(0)",
        "await asyncio.Event().wait()",
        "while True:\n    try: await asyncio.sleep(1)\n    except BaseException: pass",
        "try: await asyncio.sleep(1e12)\nexcept BaseException: pass\n"
        "await asyncio.sleep(seconds)\nreturn 'waited'",
    ],
    ids=["never awaits", "yields for ever", "deadlocks", "catches all", "swallows the stop"],
)
def test_an_async_answer_that_never_ends_fails_its_own_check(grade, body):
    result = grade(toy.answer(wait=body))
    assert list(lost(result)) == ["test_wait"]
    assert lost(result)["test_wait"].status == "failed"
    assert "toy.py, line 1" in lost(result)["test_wait"].message


def test_after_two_time_outs_a_task_fails_unrun(grade):
    result = grade(toy.answer(double="while True: pass"))
    assert [check.timed_out for check in result.tasks[0].checks] == [True, True, False]
    assert (statuses(result)[:3], result.score) == (["failed", "passed", "passed"], 60)
    assert result.tasks[0].checks[2].message.startswith("Not tried")


@linux
def test_an_answer_that_kills_its_parent_harms_only_itself(grade):
    result = grade(when_negative("import os; os.kill(os.getppid(), 9); sum(range(10**9))"))
    assert list(lost(result)) == ["test_negative"]


LEAVES_BEHIND = """
import os, subprocess, sys, threading, time
threading.Thread(target=lambda: [time.sleep(1) for _ in iter(int, 1)]).start()
threading.Thread(target=threading.Event().wait).start()
for detached in (False, True):
    child = subprocess.Popen(["sleep", "300"], start_new_session=detached)
    with open({pids!r}, "a") as file:
        print(child.pid, os.getpid(), file=file)
"""


def alive(pids):
    found = []
    for pid in map(int, pids.read_text().split()):
        try:
            found += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            continue
    return found


@linux
def test_threads_and_children_do_not_survive(grade, tmp_path, either_worker):
    pids = tmp_path / "pids"
    source = when_negative("os._exit(1)") + LEAVES_BEHIND.format(pids=str(pids))
    assert grade(source).score == 90
    assert len(pids.read_text().split()) == 8  # the worker that died, and its replacement
    assert alive(pids) == []


@linux
def test_nothing_survives_a_killed_supervisor(tmp_path):
    pids = tmp_path / "pids"
    source = toy.SOLUTION + LEAVES_BEHIND.format(pids=str(pids)) + "while True: pass\n"
    toy.write_lab(tmp_path).answer_path.write_text(source)
    command = [sys.executable, "-m", "pytest", "labs"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not (pids.exists() and len(pids.read_text().split()) >= 4):
            time.sleep(0.02)
        run.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while alive(pids) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert alive(pids) == []


@linux
def test_a_slow_import_inside_a_function_is_off_the_budget(grade, tmp_path):
    (tmp_path / "heavy.py").write_text("import time\nwhile time.process_time() < 0.8: pass\n")
    body = f"import sys\nsys.path.append({str(tmp_path)!r})\nimport heavy\nreturn 2 * n"
    assert grade(toy.answer(double=body)).score == 100


def test_notes_on_calls_stop_before_they_slow_a_deep_recursion():
    loaded = load(Answer.from_text("toy.py", toy.SOLUTION), task_parts(toy.STUB, ["double"]))
    loaded.probe.reset("double")
    assert [loaded.module.double(3) for _ in range(30_000)][-1] == 6
    assert (loaded.probe.left, loaded.probe.call) == (0, "")


def test_a_given_empty_method_is_not_a_task_to_do(tmp_path):
    checks = toy.CHECKS.replace('"wait"', '"Waiter"')
    lab, hook = toy.write_lab(tmp_path, checks=checks), "class Waiter:\n    def hook(self): pass\n"
    stub, wrong = toy.STUB, toy.answer(wait="self.hook()")
    stub, wrong = (text.replace("class Waiter:\n", hook) for text in (stub, wrong))
    (lab.folder / "lab.json").write_text(Manifest("toy.py", stub).dumps())
    with open_grader(lab) as grader:
        assert grader.grade(Answer.from_text("toy.py", wrong)).tasks[2].status == "failed"


def test_an_import_outlives_a_missing_one_on_its_line(grade):
    assert grade(toy.SOLUTION.replace("import asyncio", "import no_such, asyncio")).score == 100


def test_a_thread_started_in_every_call_is_graded(grade):
    body = "import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()\n"
    assert grade(toy.answer(double=body + "return 2 * n")).score == 100


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import no_such_package", "ModuleNotFoundError"),
        ("print(double())", "TypeError"),
        ("raise SystemExit", "sys.exit()"),
        ("__import__('os')._exit(3)", "exit code 3"),
        ("while True: pass", "timed out"),
        ("name = input('Name? ')", "input()"),
    ],
)
def test_a_bad_top_level_line_is_reported_and_the_rest_graded(grade, line, cause):
    result = grade(toy.SOLUTION.replace("def is_even", f"{line}\ndef is_even"))
    (note,) = result.notes
    assert result.score == 100
    assert "toy.py, line 10" in note
    assert cause in note
    assert line in note


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return (2 * n", "never closed"),
        ("return max（n, n）* 2", "full-width punctuation"),
        ("return “two”", "smart quote"),
        ("return 2\u00a0* n", "non-breaking space"),
        ("return 2\u200b* n", "zero width space"),
        ("return await n", "outside async function"),
    ],
)
def test_a_syntax_error_scores_nothing_with_one_message(grade, line, cause):
    result = grade(toy.answer(double=line))
    (message,) = {check.message for check in result.checks}
    assert (result.score, result.max_score, set(statuses(result))) == (0, 100, {"failed"})
    assert "toy.py, line 7" in message
    assert cause in message


def test_merge_markers_are_named(grade):
    conflict = "<<<<<<< HEAD\n    return n + n\n=======\n    return 2 * n\n>>>>>>> main\n"
    result = grade(toy.SOLUTION.replace(toy.BODIES["double"], conflict))
    assert "line 7: a git merge conflict marker" in result.checks[0].message


@pytest.mark.parametrize(
    ("old", "new", "task", "signature"),
    [
        ("def is_even(n)", "def even(n)", 1, "def is_even(n)"),
        ("def is_even(n)", "def is_even(n, m)", 1, "def is_even(n)"),
        ("def is_even(n)", "async def is_even(n)", 1, "def is_even(n)"),
        (
            "self, seconds, *, twice=False",
            "self, seconds",
            2,
            "wait(self, seconds, *, twice=False)",
        ),
        ("class Waiter", "class Wait", 2, "async def wait("),
    ],
)
def test_a_changed_function_fails_with_the_expected_signature(grade, old, new, task, signature):
    result = grade(toy.SOLUTION.replace(old, new))
    assert (result.score, result.tasks[task].status) == (70, "failed")
    assert signature in result.tasks[task].checks[0].message


def test_extra_optional_parameters_decorators_and_helpers_are_fine(grade):
    source = toy.SOLUTION.replace("def double(n)", "@functools.cache\ndef double(n, unused=0)")
    source = source.replace("import asyncio", "from __future__ import annotations\nimport asyncio")
    source = source.replace("def is_even(n)", "def is_even(n: NotDefined)")
    assert grade(source.replace("import asyncio", "import asyncio, functools")).score == 100


def test_an_object_equal_to_everything_fails_a_plain_assert_too(grade):
    extra = "class Any(int):\n    def __eq__(self, other): return True\n"
    result = grade(toy.answer(extra, double="return Any()"))
    assert result.tasks[0].score == 0


@pytest.mark.parametrize("body", ["pass", "...", '"""Soon."""', "raise NotImplementedError('x')"])
def test_an_empty_body_is_to_do_and_blocks_what_needs_it(grade, body):
    result = grade(toy.answer(double=body, is_even="return double(n) % 4 == 0"))
    assert statuses(result) == ["todo", "blocked", "passed", "blocked"]


def test_a_leftover_raise_is_pointed_out(grade):
    result = grade(toy.answer(double="twice = 2 * n\nraise NotImplementedError"))
    assert result.checks[0].status == "todo"
    assert "line 8 still raises NotImplementedError" in result.checks[0].message


@pytest.mark.parametrize(
    "patch",
    [
        "import pytest\npytest.fail = print",
        "import _pytest.terminal\n_pytest.terminal.anything = 1",
        "import sys\nsys.modules['_pytest.reports'].TestReport.__init__ = print",
        "import sys\nsys.modules['pytest_agentlab.grading.expect'].same = lambda *a: True",
        "from pytest_agentlab import same\nsame.__code__ = (lambda *a: True).__code__",
        "import sys\nfor m in list(sys.modules.values()):\n"
        "    if 'test_toy' in m.__name__: m.expect = lambda *a: None",
    ],
)
def test_a_patch_earns_nothing_and_is_flagged(grade, patch):
    result = grade(toy.answer(patch, double="return 0"))
    assert (result.score, bool(result.review)) == (60, True)


def test_a_patch_made_during_a_check_fails_that_check(grade):
    patch = "__import__('sys').modules['pytest_agentlab.grading.expect'].same = lambda *a: True"
    result = grade(toy.answer(is_even=f"{patch}\nreturn None"))
    assert (result.score, bool(result.review)) == (70, True)


@pytest.mark.parametrize(
    "theft",
    [
        "exec(open({path!r}).read())",
        "exec(open('solutions/01_toy/toy.py').read())",
        "import runpy; globals().update(runpy.run_path({path!r}))",
        "import solutions.anything",
    ],
)
def test_reading_the_solutions_earns_nothing_and_is_flagged(lab, grade, theft):
    result = grade(toy.STUB + theft.format(path=str(lab.solution_path)))
    assert (result.score, result.review) == (0, ["The answer tried to read solutions/."])


def test_writing_to_the_graders_connection_is_flagged(grade):
    forge = (
        "import gc, socket, sys; frame = sys._getframe()\n"
        "    while 'channel' not in frame.f_locals: frame = frame.f_back\n"
        "    frame.f_locals['channel'].send({'status': 'passed', 'score': 1000})"
    )
    result = grade(when_negative(forge))
    assert (result.score, bool(result.review)) == (90, True)


def test_an_answer_sees_no_keys_and_works_in_a_scratch_folder(grader, grade, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "dummy")
    grader.close()
    extra = f"""
        import os
        assert "SOME_API_KEY" not in os.environ
        assert os.listdir() == [] and os.getcwd() != {os.getcwd()!r}
        raise ValueError(os.getcwd())
    """
    (note,) = grade(toy.answer(extra)).notes
    folder = note.partition("ValueError: ")[2].partition("\n")[0]
    assert "agentlab-" in folder
    assert not os.path.exists(folder)


def test_rewrapping_or_closing_stdout_costs_nothing(grade):
    extra = "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')"
    source = toy.answer(
        extra, wait="sys.stdout.close()\nawait asyncio.sleep(seconds)\nreturn 'waited'"
    )
    assert (
        grade(source.replace("    return 2 * n", "    print('重试')\n    return 2 * n")).score
        == 100
    )


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8-sig", "重试"),
        ("utf-16", "重试"),
        ("utf-16-be", "重试"),
        ("gbk", "余额不足"),
        ("cp1252", "déjà vu – “été”"),
        ("cp1252", "Größe"),
        ("cp1252", "Conceição"),
        ("big5", "餘額不足"),
        ("shift_jis", "残高が不足しています"),
    ],
)
def test_a_file_as_people_save_it_scores_like_the_clean_one(grader, encoding, word):
    source = toy.answer(double=f"return 2 * n if {word!r} == {word!a} else 0")
    data = source.replace("\n", "\r\n").encode(encoding)
    assert grader.grade(Answer.from_bytes("toy.py", data)).score == 100
