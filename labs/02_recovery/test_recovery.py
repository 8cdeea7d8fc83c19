"""The checks of lab 2. README.md states every rule they test; the cases are in recovery_checks/."""

import asyncio

import pytest
from recovery_checks import actions, breakers, headers, pauses, projects, reviews, writes, zones

from pytest_agentlab.sim.git import GitMissing, temporary_repo

task = pytest.mark.task


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    try:
        with temporary_repo(folder / "history") as repo, pytest.MonkeyPatch.context() as patch:
            # In other languages, git's messages may be in an encoding that an answer cannot read.
            patch.setenv("LANGUAGE", "en")
            yield projects.Bench(repo, folder)
    except GitMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def bench(shared_bench, tmp_path):
    shared_bench.state = tmp_path
    return shared_bench


# A marker's hint is shown for any failure that has none of its own, so it names no cause.

# Task 1


@task("parse_retry_after", points=4, hint="Follow this input through rules 1, 3 and 6.")
def test_header_seconds(lab, clock):
    """Reads a number of seconds, under a name in any case."""
    headers.judge(lab, clock, headers.NUMBERS)


@task("parse_retry_after", points=4, hint="Which of the headers decides here, and in what unit?")
def test_header_milliseconds(lab, clock):
    """Prefers retry-after-ms, unless it is nonsense."""
    headers.judge(lab, clock, headers.MILLISECONDS)


@task("parse_retry_after", points=4, hint="Print the date that you read, and the time now.")
def test_header_dates(lab, clock, record_property):
    """Reads an HTTP date, in any time zone."""
    zones.note_if_untried(clock, record_property)
    headers.judge(lab, clock, headers.DATES)


@task("parse_retry_after", points=3, hint="Is each value a wait, the past, or nonsense?")
def test_header_nonsense(lab, clock):
    """Gives 0 for the past, and None for nonsense."""
    headers.judge(lab, clock, headers.ODD)


# Task 2. These have longer time-outs, since an answer may wait for a slow disk in fsync.


@task("write_json_atomic", points=3, hint="Make this call, and look at the folder.", timeout=10)
def test_write(lab, tmp_path):
    """Writes the data, and leaves the folder tidy."""
    writes.judge_plain(lab, tmp_path)


@task("write_json_atomic", points=7, hint="What is on the disk after each line?", timeout=10)
def test_write_crashes(lab, tmp_path):
    """Leaves the old content or the new, wherever it crashes."""
    writes.judge_crashes(lab, tmp_path)


@task("write_json_atomic", points=3, hint="What does json do with this data?", timeout=10)
def test_write_bad_data(lab, tmp_path):
    """Keeps the old content when the data is not JSON."""
    writes.judge_bad_data(lab, tmp_path)


@task("write_json_atomic", points=2, hint="What can a crash leave in the folder?", timeout=10)
def test_write_after_a_crash(lab, tmp_path):
    """Works again after a crash."""
    writes.judge_restarts(lab, tmp_path)


# Task 3. The longer time-outs allow for an answer that looks for RESUME every second.


@task("wait_for_resume", points=3, hint="When does your code look, and for what?", timeout=15)
def test_pause_resume(lab, clock, tmp_path):
    """Goes on within 30 s of a new RESUME, and ignores an old one."""
    pauses.judge(lab, clock, tmp_path, pauses.RESUMES)


@task("wait_for_resume", points=3, hint="Compare the file with the table in rule 2.", timeout=5)
def test_pause_file(lab, clock, tmp_path, record_property):
    """Says in the pause file when it paused, until when, and why."""
    zones.note_if_untried(clock, record_property)
    for case in pauses.ANNOUNCED:
        pauses.judge_pause_file(lab, clock, tmp_path, case)


@task("wait_for_resume", points=3, hint="Add up the waits in the timeline.", timeout=5)
def test_pause_reset(lab, clock, tmp_path):
    """Ends at its reset time or its time-out, neither early nor late."""
    pauses.judge(lab, clock, tmp_path, pauses.ON_TIME)


@task("wait_for_resume", points=4, hint="Which of rules 4 and 5 applies here?", timeout=15)
def test_pause_time_out(lab, clock, tmp_path):
    """Gives up at its time-out, unless a last look finds RESUME."""
    pauses.judge(lab, clock, tmp_path, pauses.TIME_OUTS)


@task("wait_for_resume", points=3, hint="Which way out does this pause take?", timeout=5)
def test_pause_exits(lab, clock, tmp_path):
    """Removes its files on every exit, a cancel too."""
    pauses.judge_tidiness(lab, clock, tmp_path)


@task("wait_for_resume", points=2, hint="What is your code doing at that moment?", timeout=5)
def test_pause_cancel(lab, clock, tmp_path):
    """Lets other tasks run, and ends at once on a cancel."""
    pauses.judge_cancels(lab, clock, tmp_path)


@task("wait_for_resume", points=2, hint="Does rule 1 apply to this reset_in?", timeout=15)
def test_pause_too_long(lab, clock, tmp_path):
    """Gives up at once on a reset over 7,200 s away."""
    pauses.judge(lab, clock, tmp_path, pauses.LIMITS)


# Task 4


@task("review_attempt", points=4, hint="Which row of rule 1 is the first to match?", timeout=10)
def test_review_evidence(lab, bench):
    """Believes the plan and git together, and never the agent."""
    reviews.judge_outcomes(lab, bench, reviews.EVIDENCE)


@task("review_attempt", points=3, hint="Compare the memory before and after.", timeout=10)
def test_review_memory(lab, bench):
    """Records the attempt and its lessons, after a failure too."""
    reviews.judge_records(lab, bench)


@task("review_attempt", points=3, hint="Which outcome makes a commit good?", timeout=10)
def test_review_good_commit(lab, bench):
    """Moves the last good commit only for a completed attempt."""
    reviews.judge_good_commit(lab, bench)


@task("review_attempt", points=3, hint="What does git print in this state?", timeout=10)
def test_review_worktree(lab, bench):
    """Notices uncommitted work."""
    reviews.judge_outcomes(lab, bench, reviews.WORKTREES)


@task("review_attempt", points=2, hint="List all that your code writes, and how.", timeout=10)
def test_review_the_rest(lab, bench):
    """Changes nothing else, and is safe in a crash."""
    reviews.judge_the_rest(lab, bench)


# Task 5


@task("execute_recovery", points=2, hint="Follow this action through rule 3.", timeout=10)
def test_recover_actions(lab, bench):
    """Gives "pending" for a retry, and "stuck" for a skip or an escalation."""
    actions.judge_statuses(lab, bench, actions.BASICS)


@task("execute_recovery", points=3, hint="Compare the saved subtask with rule 4.", timeout=10)
def test_recover_plan(lab, bench):
    """Saves the status, with fresh timestamps or the reason."""
    actions.judge_fields(lab, bench)


@task("execute_recovery", points=3, hint="Which attempt is this subtask's last?", timeout=10)
def test_recover_concurrency(lab, bench):
    """Resets directly after a concurrency error."""
    actions.judge_without_git(lab, bench, actions.CONCURRENCY)


@task("execute_recovery", points=4, hint="Count each kind by hand, then compare.", timeout=10)
def test_recover_budget(lab, bench):
    """Marks a subtask stuck at 5 failed attempts, or at 5 concurrency errors."""
    actions.judge_statuses(lab, bench, actions.BUDGETS)


@task("execute_recovery", points=5, hint="Try this case in a scratch repository.", timeout=10)
def test_recover_rollback(lab, bench):
    """Rolls back to the last good commit, and does not go on if it cannot."""
    actions.judge_rollbacks(lab, bench)
    actions.judge_git_failures(lab, bench)


@task("execute_recovery", points=3, hint="List all that your code writes, and how.", timeout=10)
def test_recover_the_rest(lab, bench):
    """Keeps the attempts and the rest of the plan, and is safe in a crash."""
    actions.judge_the_rest(lab, bench)


# Task 6


@task("CircuitBreaker", points=4, hint="What is your count after each line of the timeline?")
def test_breaker_opens(lab, clock):
    """Passes calls on, and opens after N failures in a row."""
    breakers.judge(lab, clock, breakers.opening(), results=True)
    asyncio.run(breakers.judge_two_breakers(lab))


@task("CircuitBreaker", points=2, hint="When did it open, and until when is it open?")
def test_breaker_cools_down(lab, clock):
    """Stays open for the cool-down, and no longer."""
    breakers.judge(lab, clock, breakers.cooling())


@task("CircuitBreaker", points=4, hint="Which caller in the timeline is the probe?")
def test_breaker_one_probe(lab, clock):
    """Lets exactly one probe through."""
    breakers.judge(lab, clock, breakers.probing())


@task("CircuitBreaker", points=3, hint="What does a probe's end do to the count and the time?")
def test_breaker_after_the_probe(lab, clock):
    """Closes after a good probe, and opens again after a bad one."""
    breakers.judge(lab, clock, breakers.verdicts(), results=True)


@task("CircuitBreaker", points=2, hint="Follow a CancelledError through your code.")
def test_breaker_cancel(lab, clock):
    """Is not confused by a cancelled call."""
    breakers.judge(lab, clock, breakers.cancels())
