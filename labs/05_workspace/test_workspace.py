"""The checks of lab 5. README.md states their rules; the cases are in workspace_checks/."""

from functools import partial

import pytest
from workspace_checks import commands, effects, plans, processes, release, repos, tasks

from pytest_agentlab.sim.git import GitMissing, temporary_repo

task = pytest.mark.task


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    try:
        path = tmp_path_factory.mktemp("repos") / "original"
        with temporary_repo(path) as repo, pytest.MonkeyPatch.context() as patch:
            # In other languages, git's messages may be in an encoding that an answer cannot read.
            patch.setenv("LANGUAGE", "en")
            yield repos.Repos(repo)
    except GitMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def folder(tmp_path):
    """Where commands run, for checks that start real processes."""
    if not processes.POSSIBLE:
        pytest.skip("run_command needs process groups: use Linux, macOS or WSL")
    with processes.shielded():
        yield tmp_path


# A marker's hint is shown for any failure that has none of its own, so it names no cause.

# Task 1

plan = partial(task, "plan_recovery", hint="Which row is the first to match this input?")


@plan(points=3)
def test_plan_passing_failures(lab):
    """Retries if nothing changed, and rolls back files that are half edited."""
    plans.judge(lab, plans.UNCHANGED + plans.HALF_EDITED)


@plan(points=4)
def test_plan_side_effects(lab):
    """Hands off after a commit or an outside effect, even if the tree is clean."""
    plans.judge(lab, plans.COMMITTED + plans.PUBLISHED, unlike=plans.RESUMED[0])


@plan(points=4)
def test_plan_other_causes(lab):
    """Hands off a cancel or an unknown failure, and resumes after a tool's error."""
    plans.judge(lab, plans.HANDED_OFF + plans.RESUMED)


@plan(points=3)
def test_plan_dirty_start(lab):
    """Stops if files were changed before the start."""
    plans.judge(lab, plans.DIRTY, unlike=plans.HALF_EDITED[0])


@plan(points=3, hint="Compare your list with the two snapshots.")
def test_plan_files(lab):
    """Lists every changed file as evidence."""
    plans.judge_files(lab)


@plan(points=3, hint="Follow this detail from the failure to the evidence.")
def test_plan_details(lab):
    """Keeps the trace, tool, arguments, stderr and abort reason as evidence."""
    plans.judge_details(lab)


# Task 2

guard = partial(task, "guard_workspace", timeout=30)


@guard(points=3, hint="What does git print in this state? Try it in a scratch repository.")
def test_guard_dirty_start(lab, copies):
    """Starts in a clean tree, and refuses a dirty one."""
    repos.judge(lab, copies, repos.CLEAN)
    repos.judge_dirty(lab, copies, repos.DIRTY)


@guard(points=4, hint="Run your git commands by hand, and `git status` after each.")
def test_guard_rollback(lab, copies):
    """Rolls back the agent's edits, new files and deletions, staged or not."""
    repos.judge(lab, copies, repos.ROLLBACKS)


@guard(points=4, hint="Whose change is this, by rule 3? Which of your commands reach it?")
def test_guard_users_work(lab, copies):
    """Leaves the user's work, ignored files and commits alone."""
    repos.judge(lab, copies, repos.USERS_WORK)


@guard(points=3, hint="Follow each name from what git prints to what you pass back to git.")
def test_guard_names(lab, copies, record_property):
    """Copes with renames, new folders, and spaces, Chinese and brackets in names."""
    if not repos.UTF_8:
        record_property("note", repos.UNTRIED)
    repos.judge_dirty(lab, copies, repos.DIRTY_NAMES)
    repos.judge(lab, copies, repos.ODD_NAMES)


@guard(points=3, hint="Rule 4: a rollback needs an Exception, the agent's changes, and a yes.")
def test_guard_asks_first(lab, copies):
    """Undoes nothing without a yes, or after a cancel."""
    repos.judge_no_rollback(lab, copies)


@guard(points=3, hint="Which of your git commands fails here, and what happens next?")
def test_guard_git_fails(lab, copies):
    """Raises GitError when git fails."""
    repos.judge_git_failures(lab, copies)


# Task 3

command = partial(task, "run_command", real_time=True, timeout=20)
leftovers = "Which processes does your code signal when the call ends this way, and when?"


@command(points=3, hint="Compare the result with rules 1, 2 and 4.")
async def test_command_result(lab, folder):
    """Returns the output, the exit code and a log of its own."""
    await commands.judge_results(lab, folder)


@command(points=2, hint="Compare the start and the end of your output with rule 5.")
async def test_command_lines(lab, folder):
    """Keeps the last 2,000 lines, and all of the log."""
    await commands.judge_tails(lab, folder, commands.MANY_LINES)
    await commands.judge_tail_after_time_out(lab, folder)


@command(points=2, hint="Compare the start and the end of your output with rule 5.")
async def test_command_bytes(lab, folder):
    """Keeps the last 50 KB, and all of the log."""
    await commands.judge_tails(lab, folder, commands.MANY_BYTES)


@command(points=3, hint=leftovers)
async def test_command_leftovers(lab, folder):
    """Returns when the command exits, and kills what it left behind."""
    await commands.judge_leftovers(lab, folder)


@command(points=3, hint=leftovers)
async def test_command_time_out(lab, folder):
    """Kills the whole tree at the time-out, and returns the output so far."""
    await commands.judge_time_out(lab, folder)


@command(points=2, hint="When is the deadline, and what does your code do then?")
async def test_command_chatty(lab, folder):
    """Keeps the deadline: for a command that prints and ignores SIGTERM, and for timeout=0."""
    await commands.judge_chatty(lab, folder)


@command(points=3, hint="Follow a CancelledError through your code.")
async def test_command_cancel(lab, folder):
    """Kills the whole tree on a cancel, and passes the cancel on."""
    await commands.judge_cancel(lab, folder)


@command(points=2, hint="List everything that your code waits for, and for how long.")
async def test_command_clean_up(lab, folder):
    """Lets other tasks run all the while, and takes under a second to end the command."""
    await commands.judge_clean_up(lab, folder)


# Task 4


@task("run_once", points=3, hint="Follow the timeline through rules 1, 4 and 5.")
async def test_once_not_sent(lab, clock):
    """Sends again after NotSent, up to 3 sends in all."""
    await effects.judge(lab, clock, effects.NEVER_LOST)


@task("run_once", points=3, hint="After each line of the timeline, is the effect in doubt?")
async def test_once_asks_a_person(lab, clock):
    """Asks a person when a reply is lost and there is no way out."""
    await effects.judge(lab, clock, effects.NO_WAY_OUT)


@task("run_once", points=3, hint="After each line of the timeline, is another send safe?")
async def test_once_idempotent(lab, clock):
    """Sends an idempotent effect again, with the same key."""
    await effects.judge(lab, clock, effects.IDEMPOTENT)


@task("run_once", points=4, hint="A lookup can find a receipt, find nothing, or fail.")
async def test_once_lookup(lab, clock):
    """Looks up an effect whose reply was lost, before sending it again."""
    await effects.judge(lab, clock, effects.LOOKUPS)


@task("run_once", points=3, hint="in_doubt=True is like a reply that was lost before the call.")
async def test_once_in_doubt(lab, clock):
    """Takes the same care when the effect is in doubt from the start."""
    await effects.judge(lab, clock, effects.FROM_THE_START)


@task("run_once", points=2, hint="Compare the waits in the timeline with rule 4.")
async def test_once_waits(lab, clock):
    """Waits 1 s between two sends."""
    await effects.judge_waits(lab, clock)


@task("run_once", points=2, hint="What does your code do with this exception?")
async def test_once_lets_go(lab, clock):
    """Lets other errors and a cancel through at once."""
    await effects.judge_other_errors(lab, clock)
    await effects.judge_cancels(lab, clock)


# Task 5

durable = partial(task, "run_task", timeout=10)


@durable(points=4, hint="Compare each call and checkpoint with rules 1 and 2.")
async def test_task_checkpoints(lab, clock, tmp_path):
    """Runs the steps in order, with a checkpoint before the first and after each."""
    await tasks.judge_fresh(lab, clock, tmp_path)


@durable(points=3, hint="What does rule 3 say about this checkpoint?")
async def test_task_resumes(lab, clock, tmp_path):
    """Resumes at the checkpoint's step, which is in doubt."""
    await tasks.judge_resumes(lab, clock, tmp_path)


@durable(points=2, hint="What does rule 3 say about this file?")
async def test_task_refuses(lab, clock, tmp_path):
    """Refuses a file that is damaged, or another task's."""
    await tasks.judge_refusals(lab, clock, tmp_path)


@durable(points=3, hint="Follow the error through your code, and compare with rule 4.")
async def test_task_failure(lab, clock, tmp_path):
    """Records the plan when a step fails, and passes the error on."""
    await tasks.judge_failures(lab, clock, tmp_path)


@durable(points=3, hint="Follow the cancel through your code, and compare with rules 4 and 5.")
async def test_task_cancel(lab, clock, tmp_path):
    """Passes a cancel to the retry sleep, the stream or the command, and records it."""
    await tasks.judge_cancels(lab, clock, tmp_path)


@durable(points=2, hint="What is on the disk after each line that saves?")
async def test_task_whole_checkpoint(lab, clock, tmp_path):
    """Leaves a whole checkpoint, wherever the process dies."""
    await tasks.judge_whole_files(lab, clock, tmp_path)


@durable(points=3, hint="What does the next run find, and what does it make of it?")
async def test_task_crash(lab, clock, tmp_path):
    """Finishes after a crash at any point, without repeating an effect."""
    await tasks.judge_restarts(lab, clock, tmp_path)


# All together. This carries no points, since a mistake has already cost them in its own task.


@task("release", points=0, real_time=True, timeout=15, hint="Mend tasks 1 to 5 first.")
async def test_release(lab, git_repo, folder):
    """Commits once despite a lost reply, stops at a cancel, and resumes."""
    await release.judge(lab, git_repo, folder)
