"""The checks of lab 2. README.md states every rule they test; the cases are in recovery_checks/."""

import asyncio

import pytest
from recovery_checks import actions, breakers, headers, pauses, projects, reviews, writes

from pytest_agentlab.sim.git import GitMissing, temporary_repo

task = pytest.mark.task


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    try:
        with temporary_repo(folder / "history") as repo:
            yield projects.Bench(projects.History.make(repo), folder)
    except GitMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def bench(shared_bench, tmp_path):
    shared_bench.state = tmp_path
    return shared_bench


# Task 1


@task("parse_retry_after", points=4, hint="Put the names in lower case, then try float().")
def test_header_seconds(lab, clock):
    """Reads a number of seconds, under a name in any case."""
    headers.judge(lab, clock, headers.NUMBERS)


@task("parse_retry_after", points=4, hint="Look at retry-after-ms first.")
def test_header_milliseconds(lab, clock):
    """Prefers retry-after-ms, unless it is nonsense."""
    headers.judge(lab, clock, headers.MILLISECONDS)


@task("parse_retry_after", points=4, hint="Subtract the time now from the date.")
def test_header_dates(lab, clock):
    """Reads an HTTP date, in any time zone."""
    headers.judge(lab, clock, headers.DATES)


@task("parse_retry_after", points=3, hint="Would time.sleep accept your result?")
def test_header_nonsense(lab, clock):
    """Gives 0 for the past, and None for nonsense."""
    headers.judge(lab, clock, headers.ODD)


# Task 2. These have longer time-outs, since an answer may wait for a slow disk in fsync.


@task("write_json_atomic", points=3, hint=writes.RENAME, timeout=10)
def test_write(lab, tmp_path):
    """Writes the data, and leaves the folder tidy."""
    writes.judge_plain(lab, tmp_path, None, writes.LONG)
    writes.judge_plain(lab, tmp_path, writes.LONG, writes.SHORT)
    writes.judge_plain(lab, tmp_path, writes.SHORT, [])


@task("write_json_atomic", points=7, hint=writes.RENAME, timeout=10)
def test_write_crashes(lab, tmp_path):
    """Leaves the old content or the new, wherever it crashes."""
    writes.judge_crashes(lab, tmp_path, writes.LONG, writes.SHORT)
    writes.judge_crashes(lab, tmp_path, None, writes.SHORT)
    writes.judge_crashes(lab, tmp_path, writes.SHORT, writes.HUGE)


@task("write_json_atomic", points=3, hint="Who deletes the temporary file?", timeout=10)
def test_write_bad_data(lab, tmp_path):
    """Keeps the old content when the data is not JSON."""
    writes.judge_plain(lab, tmp_path, writes.SHORT, writes.LONG)
    writes.judge_bad_data(lab, tmp_path, writes.SHORT)
    writes.judge_bad_data(lab, tmp_path, None)


@task("write_json_atomic", points=2, hint="A crash may leave a temporary file.", timeout=10)
def test_write_after_a_crash(lab, tmp_path):
    """Works again after a crash."""
    writes.judge_restarts(lab, tmp_path)


# Task 3


@task("wait_for_resume", points=4, hint="Look for RESUME, sleep, and look again.", timeout=5)
def test_pause_resume(lab, clock, tmp_path):
    """Goes on within 30 s of a new RESUME, and ignores an old one."""
    pauses.judge(lab, clock, tmp_path, pauses.RESUMES)


@task("wait_for_resume", points=3, hint="Write it before the first sleep.", timeout=5)
def test_pause_file(lab, clock, tmp_path):
    """Says in the pause file when it paused, until when, and why."""
    for case in pauses.ANNOUNCED:
        pauses.judge_pause_file(lab, clock, tmp_path, case)


@task("wait_for_resume", points=3, hint="Work out the deadline once, at the start.", timeout=5)
def test_pause_reset(lab, clock, tmp_path):
    """Ends a rate limit at its reset time, without oversleeping."""
    pauses.judge(lab, clock, tmp_path, pauses.RESETS)


@task("wait_for_resume", points=4, hint="Which deadline means success?", timeout=5)
def test_pause_time_out(lab, clock, tmp_path):
    """Never reports a time-out as resumed."""
    pauses.judge(lab, clock, tmp_path, pauses.TIME_OUTS)


@task("wait_for_resume", points=4, hint="Clean up in `finally`.", timeout=5)
def test_pause_exits(lab, clock, tmp_path):
    """Removes its files on every exit, a cancel too."""
    pauses.judge_tidiness(lab, clock, tmp_path, pauses.EXITS)


@task("wait_for_resume", points=2, hint="Compare reset_in with MAX_RESET_SECONDS.", timeout=15)
def test_pause_too_long(lab, clock, tmp_path):
    """Gives up at once on a reset over 7,200 s away."""
    pauses.judge(lab, clock, tmp_path, pauses.LIMITS)


# Task 4


@task("review_attempt", points=4, hint="Only the plan and git have a say.", timeout=5)
def test_review_evidence(lab, bench):
    """Believes the plan and git together, and never the agent."""
    reviews.judge_outcomes(lab, bench, reviews.EVIDENCE)


@task("review_attempt", points=3, hint="Read the memory, add to it, and save it.", timeout=5)
def test_review_memory(lab, bench):
    """Records the attempt and its lessons, after a failure too."""
    reviews.judge_records(lab, bench, reviews.RECORDED)


@task("review_attempt", points=3, hint="Which outcome makes a commit good?", timeout=5)
def test_review_good_commit(lab, bench):
    """Moves the last good commit only for a completed attempt."""
    reviews.judge_good_commit(
        lab, bench, [reviews.DONE, reviews.HALF, reviews.IDLE, reviews.UNTIDY]
    )


@task("review_attempt", points=3, hint="See what `git status --porcelain` prints.", timeout=5)
def test_review_worktree(lab, bench):
    """Notices uncommitted work."""
    reviews.judge_outcomes(lab, bench, reviews.WORKTREES)


@task("review_attempt", points=2, hint="Write only the memory, with `save`.", timeout=5)
def test_review_the_rest(lab, bench):
    """Changes nothing else, and is safe in a crash."""
    reviews.judge_the_rest(lab, bench, [reviews.DONE, reviews.UNPROVEN])


# Task 5


@task("execute_recovery", points=4, hint="Update the subtask, then save the plan.", timeout=5)
def test_recover_actions(lab, bench):
    """Resets a subtask for a retry, and marks a skipped or escalated one stuck."""
    actions.judge(lab, bench, actions.BASICS)


@task("execute_recovery", points=4, hint="Start from this subtask's last attempt.", timeout=5)
def test_recover_concurrency(lab, bench):
    """Resets directly after a concurrency error, on a budget of its own."""
    actions.judge(lab, bench, actions.CONCURRENCY)


@task("execute_recovery", points=4, hint="Count the attempts in the memory.", timeout=5)
def test_recover_budget(lab, bench):
    """Marks a subtask stuck at 5 failed attempts."""
    actions.judge(lab, bench, actions.BUDGETS)


@task("execute_recovery", points=5, hint="A rollback takes two git commands.", timeout=5)
def test_recover_rollback(lab, bench):
    """Rolls back to the last good commit, and does not go on if it cannot."""
    actions.judge(lab, bench, actions.ROLLBACKS)
    actions.judge_git_failure(lab, bench)


@task("execute_recovery", points=3, hint="Write only the plan, with `save`.", timeout=5)
def test_recover_the_rest(lab, bench):
    """Keeps the attempts and the rest of the plan, and is safe in a crash."""
    actions.judge_the_rest(lab, bench, actions.EACH_PATH)


# Task 6


@task("CircuitBreaker", points=4, hint="Count failures, and compare with self.threshold.")
def test_breaker_opens(lab, clock):
    """Passes calls on, and opens after N failures in a row."""
    breakers.judge(lab, clock, breakers.OPENING)


@task("CircuitBreaker", points=2, hint="Note the time at which it opens.")
def test_breaker_cools_down(lab, clock):
    """Stays open for the cool-down, and no longer."""
    breakers.judge(lab, clock, breakers.COOLING)


@task("CircuitBreaker", points=4, hint=breakers.TOGETHER)
def test_breaker_one_probe(lab, clock):
    """Lets exactly one probe through."""
    breakers.judge(lab, clock, breakers.PROBES)
    clock.reset()
    asyncio.run(breakers.herd(lab, clock))


@task("CircuitBreaker", points=3, hint="What does a probe's end do to the count and the time?")
def test_breaker_after_the_probe(lab, clock):
    """Closes after a good probe, and opens again after a bad one."""
    breakers.judge(lab, clock, breakers.VERDICTS)


@task("CircuitBreaker", points=2, hint="Follow a CancelledError through your code.")
def test_breaker_cancel(lab, clock):
    """Is not confused by a cancelled call."""
    breakers.judge(lab, clock, breakers.CANCELS)
