"""The checks of lab 4. README.md states their rules, and qa_checks/ has the cases."""

import pytest
import qa_bugs
from qa_agents import FAULTS, Agents, Team
from qa_checks import loops, pipelines, prompts, recurring, reviews, sessions
from qa_checks.pipelines import Job

from pytest_agentlab import expect

task = pytest.mark.task


@pytest.fixture
def project(tmp_path):
    return qa_bugs.new_project(tmp_path / "project")


# Task 1


@task("run_qa_reviewer", points=4, hint="Open a client, await `ask`, and then read the report.")
def test_review_payment(lab, clock, project):
    """Has a fresh reviewer read payment.py, and returns its findings."""
    reviews.judge_real_reviews(lab, clock, project)
    reviews.judge_reports(lab, clock, project, reviews.VALID)


@task("run_qa_reviewer", points=3, hint="Delete the old report before the session.")
def test_review_old_report(lab, clock, project):
    """Never takes last round's report for this round's."""
    reviews.judge_old_report(lab, clock, project)


@task("run_qa_reviewer", points=4, hint="Accept the two shapes of rule 3, and nothing else.")
def test_review_malformed(lab, clock, project):
    """Gives ERROR for a report that is missing or malformed."""
    reviews.judge_missing_report(lab, clock, project)
    why = "A malformed report says nothing about the code: it neither approves nor rejects."
    reviews.judge_reports(lab, clock, project, reviews.MALFORMED, why)
    reviews.judge_reports(lab, clock, project, reviews.VALID[:2])


@task("run_qa_reviewer", points=2, hint="Look at the status and the issues together.")
def test_review_contradiction(lab, clock, project):
    """Gives ERROR for a report that approves with issues, or rejects with none."""
    why = "This report contradicts itself, so neither half of it can be trusted."
    reviews.judge_reports(lab, clock, project, reviews.CONTRADICTIONS, why)
    reviews.judge_reports(lab, clock, project, reviews.VALID[:2])


@task("run_qa_reviewer", points=3, hint="Put the whole `async with` inside the `try`.")
def test_review_failed_session(lab, clock, project):
    """Gives ERROR when the session fails, and still closes the client."""
    reviews.judge_failed_reviews(lab, clock, project)
    reviews.judge_reports(lab, clock, project, reviews.VALID[:1])


@task("run_qa_reviewer", points=2, hint="Add previous_error to REVIEW_PROMPT.")
def test_review_previous_error(lab, clock, project):
    """Tells the reviewer what went wrong last time."""
    reviews.judge_previous_error(lab, clock, project)


@task("run_qa_reviewer", points=2, hint="Use `async with`, and catch only Exception.")
def test_review_cancel(lab, clock, project):
    """Closes the client on a cancel, and lets the cancel through."""
    reviews.judge_reports(lab, clock, project, reviews.VALID[:1])
    team = Team(watch=sessions.watcher(clock))
    sessions.judge_cancel(clock, team, lab.run_qa_reviewer(project, team))


# Task 2


@task("run_qa_fixer", points=3, hint='Make a new "qa_fixer" client on each call.')
def test_fix_payment(lab, clock, project):
    """Has a fresh fixer, with editing tools, mend payment.py."""
    reviews.judge_fixes(lab, clock, project)


@task("run_qa_fixer", points=3, hint="Write one line for each issue.")
def test_fix_prompt(lab, clock, project):
    """Tells the fixer every issue, with its severity and detail."""
    reviews.judge_fix_prompt(lab, clock, project)


@task("run_qa_fixer", points=3, hint="Put the whole `async with` inside the `try`.")
def test_fix_failed_session(lab, clock, project):
    """Gives False when the session fails, and still closes the client."""
    reviews.judge_failed_fixes(lab, clock, project)


@task("run_qa_fixer", points=1, hint="Use `async with`, and catch only Exception.")
def test_fix_cancel(lab, clock, project):
    """Closes the client on a cancel, and lets the cancel through."""
    issues = reviews.issues_of(lab, qa_bugs.BUGS[:1])
    reviews.fix(lab, clock, project, reviews.fixers(clock), issues, "one issue")
    team = reviews.fixers(clock)
    sessions.judge_cancel(clock, team, lab.run_qa_fixer(issues, project, team))


# Task 3


@task("detect_recurring_issues", points=4, hint="Count this review exactly once.")
def test_recurring_third(lab):
    """Reports an issue from its third sighting on."""
    recurring.judge(lab, recurring.SIGHTINGS)


@task("detect_recurring_issues", points=3, hint="Every report has an issue-1.")
def test_recurring_titles(lab):
    """Knows an issue by its title, wherever it stands in the report."""
    recurring.judge(lab, recurring.TITLES)


@task("detect_recurring_issues", points=3, hint=r"In a pattern, \w matches any script's letters.")
def test_recurring_spelling(lab):
    """Ignores case, spacing and punctuation, but not the words."""
    recurring.judge(lab, recurring.SPELLINGS)


@task("detect_recurring_issues", points=3, hint="Make a set of each review's titles.")
def test_recurring_once(lab):
    """Counts an issue once per review, and returns it once."""
    recurring.judge(lab, recurring.REPEATS)


@task("detect_recurring_issues", points=2, hint="Append to the list that you were given.")
def test_recurring_records(lab):
    """Adds this review to the history."""
    recurring.judge(lab, recurring.SIGHTINGS + recurring.REPEATS, record=True)


# Task 4


@task("generate_subtask_prompt", points=3, hint="Write a heading and a list for each part.")
def test_prompt_parts(lab):
    """Gives the goal, the files to change and the patterns to follow."""
    prompts.judge_parts(lab)


@task("generate_subtask_prompt", points=4, hint="Go through the notes once, comparing whole paths.")
def test_prompt_notes(lab):
    """Gives the relevant notes, and no others."""
    prompts.judge_notes(lab)


@task("generate_subtask_prompt", points=3, hint="Of the memory, only the notes are for the agent.")
def test_prompt_nothing_else(lab):
    """Leaves the history out, and stays short."""
    prompts.judge_nothing_else(lab)


# Task 5


@task("run_qa_loop", points=4, hint="Review, and fix only what was rejected.")
def test_loop_approved(lab, clock):
    """Fixes and reviews again until the reviewer approves."""
    runs = ["approve", "reject approve", "reject reject reject reject approve"]
    loops.judge(lab, clock, dict.fromkeys(runs, "APPROVED"))


@task("run_qa_loop", points=4, hint="Ask whether a review is left before you fix anything.")
def test_loop_budget(lab, clock):
    """Stops after 5 reviews, and ends on a review."""
    runs = ["reject " * 5, "error reject error error reject", "reject reject reject error error"]
    loops.judge(lab, clock, dict.fromkeys(runs, "OUT_OF_REVIEWS"))


@task("run_qa_loop", points=4, hint="Call `detect` on each rejection, before the fix.")
def test_loop_recurring(lab, clock):
    """Hands recurring issues to a person."""
    runs = ["reject reject recur", "reject error reject recur", "reject " * 4 + "recur"]
    loops.judge(lab, clock, dict.fromkeys(runs, "NEEDS_PERSON"), history=True)


@task("run_qa_loop", points=4, hint="Any review that is no error sets the count back to 0.")
def test_loop_errors(lab, clock):
    """Reviews again after an error, and stops after 3 in a row."""
    runs = {
        "error approve": "APPROVED",
        "error error error": "TOO_MANY_ERRORS",
        "error error reject error approve": "APPROVED",
        "reject error error error": "TOO_MANY_ERRORS",
        "error reject error error error": "TOO_MANY_ERRORS",
    }
    loops.judge(lab, clock, runs)


@task("run_qa_loop", points=2, hint="Pass on the last review's `error`, which may be empty.")
def test_loop_tells_error(lab, clock):
    """Describes an error to the next reviewer, and only to that one."""
    loops.judge(lab, clock, {"error error reject reject approve": "APPROVED"}, told=True)
    loops.judge(lab, clock, {"reject error error error": "TOO_MANY_ERRORS"}, told=True)
    loops.judge(lab, clock, {"approve": "APPROVED"}, told=True)


@task("run_qa_loop", points=2, hint="Look at what `fix` returns.")
def test_loop_failed_fix(lab, clock):
    """Stops when a fix fails."""
    runs = ["unfixable", "reject error reject unfixable"]
    loops.judge(lab, clock, dict.fromkeys(runs, "FIX_FAILED"))


# Task 6


def apart(count):
    """Subtasks that share no file."""
    return [Job(f"s{n}", letter) for n, letter in enumerate("abcdefgh"[:count], 1)]


@task("run_pipeline", points=4, hint="Finish one stage before you start the next.")
def test_pipeline_stages(lab, clock):
    """Runs the stages in order, and returns every result."""
    first, last = [Job("s1", "a", 20), Job("s2", "b", says=False)], [Job("s4", "c")]
    pipelines.judge(lab, clock, first, [], [Job("s3", "a")], last, idling=False)
    pipelines.judge(lab, clock, idling=False)


@task("run_pipeline", points=4, hint="Awaiting in a `for` loop is serial. See asyncio.gather.")
def test_pipeline_fan_out(lab, clock):
    """Runs the subtasks of a stage side by side."""
    pipelines.judge(lab, clock, apart(3), [Job("s4"), Job("s5"), Job("s6", "a")])


@task("run_pipeline", points=3, hint="Share one asyncio.Semaphore among the subtasks.")
def test_pipeline_limit(lab, clock):
    """Keeps to the limit, and uses all of it."""
    for limit in (None, 1, 2, 5):
        pipelines.judge(lab, clock, apart(7), limit=limit)


@task("run_pipeline", points=4, hint="Keep one lock per file. A subtask needs all of its own.")
def test_pipeline_shared_files(lab, clock):
    """Never has two writers on one file, and lets the others go on."""
    pipelines.judge(lab, clock, [Job("s1", "a"), Job("s2", "a"), Job("s3", "b")])
    pipelines.judge(lab, clock, [Job("s1", "ab"), Job("s2", "cb"), Job("s3", "d")])
    chain = [Job("s1", "a"), Job("s2", "b", 30), Job("s3", "ab"), Job("s4", "b"), Job("s5", "a")]
    pipelines.judge(lab, clock, chain, limit=5, idling=False)


@task("run_pipeline", points=2, hint="Take the files' locks in sorted order. A set has none.")
def test_pipeline_no_deadlock(lab, clock):
    """Does not deadlock when two subtasks list the same files in opposite orders."""
    for x, y in ("ab", pipelines.unordered_pair()):
        jobs = [Job("s1", x), Job("s2", y), Job("s3", x + y), Job("s4", y + x)]
        pipelines.judge(lab, clock, jobs, limit=4, idling=False)


@task("run_pipeline", points=2, hint="Use no batches. Wait for the files, and only then a place.")
def test_pipeline_no_idling(lab, clock):
    """Fills a free place at once."""
    uneven = [Job("s1", "a", 50), Job("s2", "b"), Job("s3", "c"), Job("s4", "d")]
    pipelines.judge(lab, clock, uneven, limit=2)
    queue = [Job("s1", "a"), Job("s2", "a"), Job("s3", "a"), Job("s4", "b")]
    pipelines.judge(lab, clock, queue, limit=2)
    blocked = [Job("s1", "a", 50), Job("s2", "a"), Job("s3", "b"), Job("s4", "c")]
    pipelines.judge(lab, clock, blocked, limit=2)


@task("run_pipeline", points=4, hint="Keep each Exception as a result; look when the stage ends.")
def test_pipeline_failure(lab, clock):
    """Finishes a stage in which a subtask fails, keeps every result, and stops there."""
    for fault in ("stream", "result", "silence"):
        stage = [Job("s2", "a", 5, fault), Job("s3", "b", 20), Job("s4", "a"), Job("s5", "c")]
        pipelines.judge(lab, clock, [Job("s1")], stage, [Job("s6")], limit=2, idling=False)
    both = [Job("s1", "a"), Job("s2", "b", 5, "stream"), Job("s3", "c", 20, "stream"), Job("s4")]
    pipelines.judge(lab, clock, both, [Job("s5")], idling=False)
    for fault in ("create", "open"):
        pipelines.judge_no_client(lab, clock, fault, FAULTS[fault])


@task(
    "run_pipeline", points=2, hint="gather and TaskGroup pass a cancel on; asyncio.wait does not."
)
def test_pipeline_cancel(lab, clock):
    """Stops every session on a cancel."""
    pipelines.judge(lab, clock, apart(1), idling=False)
    pipelines.judge_cancel(lab, clock)


# All together. These carry no points, since a mistake has already cost them in its own task.

TOGETHER = task(
    "all_together", points=0, hint="This runs several tasks together. Mend those first."
)


def bugs_left(project):
    return [bug.title for bug in qa_bugs.find(qa_bugs.read(project))]


@TOGETHER
async def test_together_mends(lab, clock, project):
    """Mends all six bugs, although the first reviewer crashes."""
    team = Team(faults={1: "query"}, watch=sessions.watcher(clock))
    result = await lab.run_qa_loop(project, team)
    given = "a first reviewer that crashes, and fixers that mend three bugs each"
    expect(result, lab.QAResult(lab.Outcome.APPROVED, 4), "It should be approved.", input=given)
    expect(bugs_left(project), [], "payment.py should have no bugs left.", input=given)


@TOGETHER
async def test_together_escalates(lab, clock, project):
    """Hands a person the bug that the fixer only claims to have fixed."""
    agents = Agents(fixes_per_session=6, cannot_fix=("No rollback",))
    result = await lab.run_qa_loop(project, Team(agents, watch=sessions.watcher(clock)))
    got = result.outcome, result.reviews, [issue.title for issue in result.issues]
    reason, given = "Its third sighting should end the loop.", "a fixer that cannot add a rollback"
    expect(got, (lab.Outcome.NEEDS_PERSON, 3, ["No rollback"]), reason, input=given)


@TOGETHER
async def test_together_pipeline(lab, clock, project):
    """Loses no edit when six coders each mend one bug in the same file."""
    stage = [lab.Subtask(f"s{n}", b.title, ("payment.py",)) for n, b in enumerate(qa_bugs.BUGS)]
    await lab.run_pipeline([stage], lab.Memory(), project, Team(watch=sessions.watcher(clock)))
    expect(bugs_left(project), [], "Every fix should be in payment.py.", input="one bug a coder")
