"""Lab 1, beyond its audit: the given code, the demo, the handout's claims, the feedback."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader

LAB = find_lab(Path(__file__).parents[2], "01_retry")
SOLUTION = LAB.solution_path.read_text("utf-8")
SECRET = "Zq7" * 8
KEY = "sk-" + SECRET


@pytest.fixture
def retry(monkeypatch):
    module = ModuleType("retry_solution")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(SOLUTION, vars(module))
    return module


@pytest.fixture(scope="module")
def grader():
    with open_grader(LAB) as grader:
        yield grader


def overlay(name):
    path = LAB.solution_folder / f"{name}.py"
    return Answer.from_text("retry.py", Overlay.read(path, Solution.read(LAB.solution_path)).source)


@pytest.mark.parametrize(
    "template",
    [
        "api_key=sk-%s",
        "Bearer sk-%s+%s",
        "token=Bearer %s",
        "token=refreshBearer %s",
        "key=access_token: %s",
        "Bearer client_secret = %s",
        "sk-%s-key=%s",
        "key=key=key=%s",
        "The token: %s.",
        "token\t=\n%s",
        r"{\"api_key\": \"%s\"}",
        r"{\\\"secret\\\":\\\"%s\\\"}",
    ],
)
def test_the_solution_leaks_nothing_where_the_handout_is_open(retry, template):
    assert "Zq7" not in retry.sanitize_error_message(template.replace("%s", SECRET))


def test_the_solution_gives_nested_values_one_marker(retry):
    assert retry.sanitize_error_message("key=" * 25_000) == "key=[REDACTED_TOKEN]"


def test_the_handouts_redactions_are_what_the_solution_gives(retry):
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \|$", LAB.section("sanitize_error_message"), re.M)
    assert len(rows) == 4
    assert [(message, retry.sanitize_error_message(message)) for message, _ in rows] == rows


def test_error_info_hides_the_original_message(retry):
    info = retry.build_error_info(RuntimeError(f"429 for {KEY}"), retry_delay=7)
    assert (info.error_type.value, info.retryable, info.retry_delay) == ("rate_limit", True, 7)
    assert KEY in info.original_message
    assert KEY not in repr(info)


def test_a_session_records_attempts_and_a_success_ends_the_streak(retry):
    session = retry.RetrySession("task")
    session.record_attempt(False, retry.build_error_info(ConnectionError()))
    assert session.consecutive_failures == 1
    session.record_attempt(True)
    assert (session.attempt_count, session.consecutive_failures) == (2, 0)
    assert session.attempts == [
        {"attempt": 1, "success": False, "error_type": "transient"},
        {"attempt": 2, "success": True, "error_type": None},
    ]


@pytest.mark.parametrize(
    ("text", "attempts", "reason"),
    [("503", 3, "no retries are left"), ("401", 1, "a retry cannot fix this error")],
)
def test_the_loop_says_why_it_stopped(retry, clock, script, capsys, text, attempts, reason):
    model = script(RuntimeError(f"{text} for {KEY}"), repeat=True)
    run = retry.run_with_retry(model.aio, "task", retry.RetryConfig(max_retries=2))
    success, result, session = asyncio.run(run)
    assert (success, result, session.attempt_count) == (False, None, attempts)
    assert len(clock.sleeps) == attempts - 1
    printed = capsys.readouterr().out
    assert printed.endswith(f"{reason}\n")
    assert SECRET not in printed


def test_the_loop_can_be_quiet(retry, clock, script, capsys):
    model = script(ConnectionError(), "done")
    assert asyncio.run(retry.run_with_retry(model.aio, "task", verbose=False))[:2] == (True, "done")
    assert capsys.readouterr().out == ""


def test_a_bug_in_the_policy_is_no_failed_attempt_and_does_not_chain_the_raw_error(retry, script):
    retry.classify_error = lambda error: 1 / 0
    with pytest.raises(ZeroDivisionError) as caught:
        asyncio.run(retry.run_with_retry(script(RuntimeError(KEY)).aio, "task"))
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (LAB.manifest.stub, ["classify_error is still to do"]),
        (SOLUTION, ["[REDACTED_API_KEY]", "3 succeeded", "[fix-tests] SKIP", "[deploy] ESCALATE"]),
        (SOLUTION + "def (", ["retry.py failed with SyntaxError"]),
    ],
    ids=["stub", "solution", "broken"],
)
def test_the_demo_shows_the_failure_and_then_the_answer(tmp_path, source, lines):
    (tmp_path / "retry.py").write_text(source, "utf-8")
    demo = shutil.copy(LAB.folder / "demo.py", tmp_path)
    run = subprocess.run([sys.executable, demo], capture_output=True, text=True, check=True)
    before, after = run.stdout.split("with your retry.py")
    assert before.count("sk-ant-") == 4
    assert [line for line in lines if line not in after] == []
    assert "sk-ant-" not in after
    assert run.stderr == ""


def test_real_errors_keep_their_credit_and_arguable_ones_are_not_graded():
    lines = (LAB.folder / "errors.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    assert f"holds {len(rows)} real errors" in LAB.handout
    assert all(row["source"].startswith("https://") for row in rows)
    assert {row["labelled_by"] for row in rows} == {"model"}
    assert [row["id"] for row in rows if row["arguable"] and row["graded"]] == []


def test_the_note_counts_real_errors_and_rewards_knowing_more(grader):
    def count(answer):
        result = grader.grade(answer, tasks=["classify_error"])
        assert result.score == 20
        return int(re.search(r"gets (\d+) of the 69 real errors", json.dumps(result.to_json()))[1])

    table = count(Answer.from_text("retry.py", SOLUTION))
    assert re.search(rf"the table alone gets\s+{table}\.", LAB.handout)
    assert count(overlay("right/knows_more")) > table


def test_the_newer_signals_earn_a_note_and_no_points(grader):
    def graded(answer):
        result = grader.grade(answer, tasks=["classify_error"])
        return result.score, "misses 4 of 4 newer errors" in json.dumps(result.to_json())

    assert graded(overlay("right/plain")) == (20, True)
    assert graded(Answer.from_text("retry.py", SOLUTION)) == (20, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("vendor", "body"),
    [
        ("openai", {"type": "insufficient_quota", "code": "credit_balance_exhausted"}),
        (
            "anthropic",
            {
                "error": {
                    "type": "rate_limit_error",
                    "details": {"error_code": "enforced_spend_limit_reached"},
                }
            },
        ),
    ],
)
def test_the_solution_knows_the_newer_signals_in_the_sdks_own_errors(retry, vendor, body):
    sdk, httpx = pytest.importorskip(vendor), pytest.importorskip("httpx2")
    response = httpx.Response(429, request=httpx.Request("POST", "http://127.0.0.1/"))
    spent, busy = (sdk.RateLimitError("429", response=response, body=each) for each in (body, {}))
    assert retry.classify_error(spent) is retry.ErrorType.PERMANENT
    assert retry.classify_error(busy) is retry.ErrorType.RATE_LIMIT


@pytest.mark.parametrize(
    ("name", "task", "not_blamed"),
    [
        ("delay_wide", "get_retry_delay", "power"),
        ("recovery_rollback_at_once", "decide_recovery", "consecutive failures"),
        ("sanitize_case_sensitive", "sanitize_error_message", "8 characters"),
        ("classify_no_5xx", "classify_error", "ASCII"),
    ],
)
def test_a_mistake_is_not_blamed_on_another_cause(grader, name, task, not_blamed):
    result = grader.grade(overlay(f"wrong/{name}"), tasks=[task])
    hints = [check.hint for check in result.checks if check.status == "failed"]
    assert hints
    assert [hint for hint in hints if not_blamed in hint] == []


@pytest.mark.parametrize(
    ("name", "task", "score"),
    [("delay_wide", "get_retry_delay", 13), ("recovery_blank_reason", "decide_recovery", 18)],
)
def test_a_small_mistake_leaves_most_of_the_points(grader, name, task, score):
    assert grader.grade(overlay(f"wrong/{name}"), tasks=[task]).score == score


def test_each_task_is_worth_20_points(grader):
    points = {}
    for check in grader.checks:
        points[check.task] = points.get(check.task, 0) + check.points
    assert list(points.values()) == [20, 20, 20, 20, 20, 0]


@pytest.mark.parametrize(
    ("name", "task", "lesson"),
    [
        ("sanitize_cuts_first", "sanitize_error_message", "Redact first, then cut"),
        ("sanitize_long_tokens_only", "sanitize_error_message", "needs only 8 characters"),
        ("sanitize_eats_chinese", "sanitize_error_message", "non-ASCII"),
        ("classify_digits_anywhere", "classify_error", "4294"),
        ("classify_retries_no_credit", "classify_error", "Waiting buys no credit"),
        ("classify_isinstance", "classify_error", "do not derive from ConnectionError"),
        ("delay_linear", "get_retry_delay", "multiplies the base"),
        ("delay_wide", "get_retry_delay", "Is the jitter a factor"),
        ("delay_caps_last", "get_retry_delay", "Cap the base first"),
        ("delay_seeded_per_session", "get_retry_delay", "herd of new sessions"),
        ("retry_one_too_few", "should_retry", "call 3  connection reset"),
        ("recovery_zero_means_default", "decide_recovery", "0 is a budget too"),
    ],
)
def test_the_first_failure_teaches_the_mistake(grader, name, task, lesson):
    result = grader.grade(overlay(f"wrong/{name}"), tasks=[task], stop_at_first=True)
    (first,) = [check for check in result.checks if check.status == "failed"]
    assert lesson in f"{first.message}\n{first.hint}"


@pytest.mark.slow
def test_five_hanging_tasks_cost_only_two_short_time_outs_each(grader):
    source = LAB.manifest.stub.replace("raise NotImplementedError", "while True: pass")
    result = grader.grade(Answer.from_text("retry.py", source))
    assert result.score == 0
    assert {task.status for task in result.tasks} == {"failed"}
    for task in result.tasks:
        assert [check.timeout for check in grader.checks if check.task == task.id][:2] == [1.5, 1.5]
