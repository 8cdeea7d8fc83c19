"""The checks of lab 4. README.md states their rules, and qa_checks/ has the cases."""

from itertools import cycle

import pytest
import qa_bugs
from qa_agents import FAULTS, Agents, Team
from qa_checks import (
    fixes,
    loops,
    pipeline_cases,
    pipeline_rules,
    prompts,
    recurring,
    reports,
    reviews,
    sessions,
)

from pytest_agentlab import expect
from pytest_agentlab.strategies import errors

task = pytest.mark.task


@pytest.fixture
def project(tmp_path):
    return qa_bugs.new_project(tmp_path / "project")


# Task 1


@task("run_qa_reviewer", points=3, hint="Compare your session with rule 2.")
def test_review_payment(lab, clock, project):
    """Has a fresh reviewer read payment.py, and returns its findings."""
    reviews.judge_real_reviews(lab, clock, project)


@task("run_qa_reviewer", points=2, hint="Rule 3 says all that a valid report needs.")
def test_review_valid(lab, clock, project):
    """Returns what any valid report says, as it is."""
    reviews.judge_reports(lab, clock, project, reports.VALID)
    reviews.judge_last_words(lab, clock, project)


@task("run_qa_reviewer", points=3, hint="What does rule 1 do, and when?")
def test_review_old_report(lab, clock, project):
    """Never takes last round's report for this round's."""
    reviews.judge_old_report(lab, clock, project)


@task("run_qa_reviewer", points=3, hint="Accept the two shapes of rule 3, and nothing else.")
def test_review_malformed(lab, clock, project):
    """Gives ERROR for a report that is missing or malformed."""
    reviews.judge_reports(lab, clock, project, reports.PLAIN)
    why = "A malformed report says nothing about the code: it neither approves nor rejects."
    reviews.judge_reports(lab, clock, project, reports.MALFORMED, why)
    (project / reviews.REPORT).unlink(missing_ok=True)
    reviews.judge_missing_report(lab, clock, project)


@task("run_qa_reviewer", points=2, hint="Look at the status and the issues together.")
def test_review_contradiction(lab, clock, project):
    """Gives ERROR for a report that approves with issues, or rejects with none."""
    why = "This report contradicts itself, so neither half of it can be trusted."
    reviews.judge_reports(lab, clock, project, reports.CONTRADICTIONS, why)
    reviews.judge_reports(lab, clock, project, reports.PLAIN)


@task("run_qa_reviewer", points=3, hint="At which steps can a session fail, and with what?")
def test_review_failed_session(lab, clock, project):
    """Gives ERROR when the session fails, and still closes the client."""
    reviews.judge_failed_reviews(lab, clock, project)
    reviews.judge_reports(lab, clock, project, reports.PLAIN)


@task("run_qa_reviewer", points=2, hint="Compare your prompt with rule 2.")
def test_review_previous_error(lab, clock, project):
    """Tells the reviewer what went wrong last time."""
    reviews.judge_previous_error(lab, clock, project)


@task("run_qa_reviewer", points=2, hint="See the rules that hold for every session.")
def test_review_cancel(lab, clock, project):
    """Closes the client on a cancel, and lets the cancel through."""
    reviews.judge_reports(lab, clock, project, reports.PLAIN)
    reviews.judge_cancels(clock, lambda team: lab.run_qa_reviewer(project, team))


# Task 2


@task("run_qa_fixer", points=3, hint="Compare your session with rule 1.")
def test_fix_payment(lab, clock, project):
    """Has a fresh fixer, with editing tools, mend payment.py."""
    fixes.judge_real_fixes(lab, clock, project)


@task("run_qa_fixer", points=3, hint="Compare your prompt with rule 2.")
def test_fix_prompt(lab, clock, project):
    """Tells the fixer every issue, with its severity and detail."""
    fixes.judge_prompt(lab, clock, project)


@task("run_qa_fixer", points=3, hint="At which steps can a session fail, and with what?")
def test_fix_failed_session(lab, clock, project):
    """Gives False when the session fails, and only then. Still closes the client."""
    fixes.judge_success(lab, clock, project)
    fixes.judge_failures(lab, clock, project)


@task("run_qa_fixer", points=1, hint="See the rules that hold for every session.")
def test_fix_cancel(lab, clock, project):
    """Closes the client on a cancel, and lets the cancel through."""
    issues = reviews.issues_of(lab, qa_bugs.BUGS[:1])
    fixes.fix(lab, clock, project, Team(), issues, "one issue")
    reviews.judge_cancels(clock, lambda team: lab.run_qa_fixer(issues, project, team))


# Task 3


@task("detect_recurring_issues", points=4, hint="Count by hand the reviews that hold this issue.")
def test_recurring_third(lab):
    """Reports an issue from its third sighting on."""
    recurring.judge(lab, recurring.SIGHTINGS)
    recurring.judge(lab, recurring.SIGHTINGS, alike=True)


@task("detect_recurring_issues", points=3, hint="Compare your result with rules 1 and 3.")
def test_recurring_titles(lab):
    """Knows an issue by its title, wherever it stands in the report."""
    recurring.judge(lab, recurring.TITLES)


@task("detect_recurring_issues", points=3, hint="Which words does your code find in these titles?")
def test_recurring_spelling(lab):
    """Ignores case, spacing and punctuation, but not the words."""
    recurring.judge(lab, recurring.SPELLINGS)


@task("detect_recurring_issues", points=3, hint="Compare your result with rules 2 and 3.")
def test_recurring_once(lab):
    """Counts an issue once per review, and returns it once."""
    recurring.judge(lab, recurring.REPEATS)


@task("detect_recurring_issues", points=2, hint="Rule 4 holds for every review.")
def test_recurring_records(lab):
    """Adds this review to the history, and changes nothing else."""
    cases = recurring.SIGHTINGS + recurring.TITLES + recurring.REPEATS + recurring.SPELLINGS[:9]
    recurring.judge_record(lab, cases)


# Task 4


@task("generate_subtask_prompt", points=3, hint="Compare your prompt with rule 1.")
def test_prompt_parts(lab):
    """Gives the goal, the files to change and the patterns to follow, as they are."""
    prompts.judge_parts(lab)


@task("generate_subtask_prompt", points=3, hint="Rule 2 says which notes are relevant.")
def test_prompt_notes(lab):
    """Gives the relevant notes, and no others."""
    prompts.judge_notes(lab)


@task("generate_subtask_prompt", points=1, hint="Compare your prompt with rule 2.")
def test_prompt_note_texts(lab):
    """Gives the whole text of each note."""
    prompts.judge_note_texts(lab)


@task("generate_subtask_prompt", points=3, hint="Of the memory, only the notes are for the agent.")
def test_prompt_nothing_else(lab):
    """Leaves the history out, stays short, and does not change the memory."""
    prompts.judge_nothing_else(lab)


# Task 5

ROWS = "Go down the table for each of these reviews. The first row that matches wins."


@task("run_qa_loop", points=3, hint=ROWS)
def test_loop_approved(lab, clock):
    """Fixes and reviews again until the reviewer approves."""
    loops.judge_going_on(lab, clock, loops.EARLIER, "reject")
    loops.judge_ending(lab, clock, loops.STARTS, "approve", "APPROVED")


@task("run_qa_loop", points=3, hint=ROWS)
def test_loop_budget(lab, clock):
    """Stops after 5 reviews, and ends on a review."""
    loops.judge_ending(lab, clock, loops.BEFORE_THE_LAST, "reject", "OUT_OF_REVIEWS")
    starts = [start for start in loops.BEFORE_THE_LAST if start.count("error") < 2]
    starts += ["error error reject reject ", "error error reject error "]
    loops.judge_ending(lab, clock, starts, "error", "OUT_OF_REVIEWS")


@task("run_qa_loop", points=3, hint=ROWS)
def test_loop_recurring(lab, clock):
    """Hands recurring issues to a person."""
    loops.judge_ending(lab, clock, loops.STARTS, "recur", "NEEDS_PERSON")


@task("run_qa_loop", points=3, hint=ROWS)
def test_loop_errors(lab, clock):
    """Reviews again after an error, and stops after 3 in a row."""
    starts = [start for start in loops.EARLIER if start not in loops.TWO_ERRORS]
    loops.judge_going_on(lab, clock, starts, "error")
    loops.judge_ending(lab, clock, loops.TWO_ERRORS, "error", "TOO_MANY_ERRORS")


@task("run_qa_loop", points=2, hint=ROWS)
def test_loop_failed_fix(lab, clock):
    """Stops when a fix fails."""
    loops.judge_ending(lab, clock, loops.EARLIER, "unfixable", "FIX_FAILED")


@task("run_qa_loop", points=2, hint="The list above the table says what each function gets.")
def test_loop_hands_on(lab, clock):
    """Gives `fix` and `detect` all the issues, and `detect` one history."""
    loops.judge_handed_on(lab, clock)


@task("run_qa_loop", points=2, hint="What was the `error` of the review just before?")
def test_loop_tells_error(lab, clock):
    """Describes an error to the next reviewer, and only to that one."""
    loops.judge_told(lab, clock)


@task("run_qa_loop", points=2, hint="The lines below the table say what the result holds.")
def test_loop_result(lab, clock):
    """Returns the number of reviews, and the right issues."""
    loops.judge_result(lab, clock)


# Task 6


def pipeline(points, hint):
    """An answer may poll for a free place, which takes CPU time."""
    return task("run_pipeline", points=points, hint=hint, timeout=4)


@pipeline(3, "Compare the timeline with rule 3.")
def test_pipeline_stages(lab, clock):
    """Runs the stages in order."""
    pipeline_rules.judge(pipeline_cases.stages(lab, clock), pipeline_rules.stage_by_stage)


@pipeline(1, "Compare your session with rule 1.")
def test_pipeline_sessions(lab, clock):
    """Gives each subtask a coder of its own, with the prompt from make_prompt."""
    rules = pipeline_rules.one_session_each, pipeline_rules.right_sessions
    pipeline_rules.judge(pipeline_cases.prompts(lab, clock), *rules)


@pipeline(2, "Compare your result with rule 2.")
def test_pipeline_results(lab, clock):
    """Returns every subtask's text as it is, under its id."""
    pipeline_rules.judge(pipeline_cases.results(lab, clock), pipeline_rules.results)


@pipeline(3, "These subtasks share no file. What makes one of them wait?")
def test_pipeline_fan_out(lab, clock):
    """Runs the subtasks of a stage side by side."""
    pipeline_rules.judge(pipeline_cases.fan_outs(lab, clock), pipeline_rules.no_idling)


@pipeline(3, "When does a subtask take one of the `limit` places, and when does it give it back?")
def test_pipeline_limit(lab, clock):
    """Keeps to the limit, and uses all of it."""
    rules = pipeline_rules.keeps_the_limit, pipeline_rules.no_idling
    pipeline_rules.judge(pipeline_cases.limits(lab, clock), *rules)


@pipeline(3, "A subtask needs all of its files, for the whole of its session.")
def test_pipeline_shared_files(lab, clock):
    """Never has two writers on one file."""
    rules = pipeline_rules.one_writer, pipeline_rules.keeps_the_limit
    pipeline_rules.judge(pipeline_cases.shared_files(lab, clock), *rules)


@pipeline(2, "What is each subtask waiting for, and who holds that?")
def test_pipeline_no_deadlock(lab, clock):
    """Does not deadlock, however the subtasks list their files."""
    pipeline_rules.judge(pipeline_cases.deadlocks(lab, clock))


@pipeline(2, "Compare the timeline with rule 5.")
def test_pipeline_no_idling(lab, clock):
    """Fills a free place at once."""
    pipeline_rules.judge(pipeline_cases.queues(lab, clock), pipeline_rules.no_idling)


@pipeline(4, "Compare the run with rules 2 and 3.")
def test_pipeline_failure(lab, clock):
    """Finishes a stage in which a subtask fails, keeps every result, and stops there."""
    rules = pipeline_rules.results, pipeline_rules.one_session_each, pipeline_rules.keeps_the_limit
    pipeline_rules.judge(pipeline_cases.failures(lab, clock), *rules)
    for fault, error in zip(cycle(["create", "open", "query"]), errors()):
        pipeline_rules.judge_early_failure(lab, clock, fault, FAULTS[fault], error)


@pipeline(2, "Does the cancel reach every session, and every subtask that is waiting?")
def test_pipeline_cancel(lab, clock):
    """Stops every session on a cancel, and starts no new one."""
    pipeline_rules.judge_cancel(lab, clock)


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
