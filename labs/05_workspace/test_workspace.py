"""The checks of lab 5. README.md states their rules; the cases are in workspace_checks/."""

import os
from functools import partial

import pytest
from workspace_checks import commands, effects, plans, processes, release, repos, tasks

from pytest_agentlab.sim.git import GitMissing, temporary_repo

task = pytest.mark.task


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    try:
        with temporary_repo(tmp_path_factory.mktemp("repos") / "original") as repo:
            yield repos.Repos(repo)
    except GitMissing as error:
        pytest.skip(str(error))


@pytest.fixture
def folder(tmp_path):
    """Where commands run, for checks that start real processes."""
    if os.name != "posix":
        pytest.skip("run_command needs process groups: use Linux, macOS or WSL")
    with processes.shielded():
        yield tmp_path


# Task 1


@task("plan_recovery", points=3, hint="Write one `if` for each row, in order.")
def test_plan_passing_failures(lab):
    """Retries if nothing changed, and rolls back files that are half edited."""
    plans.judge(lab, plans.UNCHANGED + plans.HALF_EDITED)


@task("plan_recovery", points=4, hint="Compare the two heads, and look at outside_effect.")
def test_plan_side_effects(lab):
    """Hands off after a commit or an outside effect, even if the tree is clean."""
    plans.judge(lab, plans.COMMITTED + plans.PUBLISHED + plans.UNCHANGED)


@task("plan_recovery", points=4, hint="Rows 2 and 3 look at the cause alone.")
def test_plan_other_causes(lab):
    """Hands off a cancel or an unknown failure, and resumes after a tool's error."""
    plans.judge(lab, plans.HANDED_OFF + plans.RESUMED)


@task("plan_recovery", points=3, hint="Row 1 looks at `before` alone, and comes first.")
def test_plan_dirty_start(lab):
    """Stops if files were changed before the start."""
    plans.judge(lab, plans.DIRTY + plans.HALF_EDITED)


@task("plan_recovery", points=3, hint="Join the files of both snapshots, for every row.")
def test_plan_files(lab):
    """Lists every changed file as evidence."""
    plans.judge_files(lab)


@task("plan_recovery", points=3, hint="Copy all five details, for every row.")
def test_plan_details(lab):
    """Keeps the trace, tool, arguments, stderr and abort reason as evidence."""
    plans.judge_details(lab)


# Task 2

guard = partial(task, "guard_workspace", timeout=10)


@guard(points=3, hint="Ask git for the changes before you yield. Run it with cwd=repo.")
def test_guard_dirty_start(lab, copies):
    """Starts in a clean tree, and refuses a dirty one."""
    repos.judge(lab, copies, repos.CLEAN)
    repos.judge_dirty(lab, copies, repos.DIRTY)


@guard(points=4, hint="Unstage the agent's paths, then restore or delete each.")
def test_guard_rollback(lab, copies):
    """Rolls back the agent's edits, new files and deletions, staged or not."""
    repos.judge(lab, copies, repos.ROLLBACKS)


@guard(points=4, hint="Roll back only the paths that are both changed and claimed.")
def test_guard_users_work(lab, copies):
    """Leaves the user's work, ignored files and commits alone."""
    repos.judge(lab, copies, repos.USERS_WORK)


@guard(points=3, hint="See rule 1, and the second hint.")
def test_guard_names(lab, copies):
    """Copes with renames, new folders, and spaces, Chinese and brackets in names."""
    repos.judge_dirty(lab, copies, repos.DIRTY_NAMES)
    repos.judge(lab, copies, repos.ODD_NAMES)


@guard(points=3, hint="Rule 4: a rollback needs an Exception, the agent's changes, and a yes.")
def test_guard_asks_first(lab, copies):
    """Undoes nothing without a yes, or after a cancel."""
    repos.judge(lab, copies, repos.NO_ROLLBACK)


@guard(points=3, hint="Check the exit code of every git command.")
def test_guard_git_fails(lab, copies):
    """Raises GitError when git fails."""
    repos.judge_git_failures(lab, copies)


# Task 3

command = partial(task, "run_command", real_time=True, timeout=15)


@command(points=3, hint="Send stdout and stderr to one new file in log_dir.")
async def test_command_result(lab, folder):
    """Returns the output, the exit code and a log of its own."""
    await commands.judge_results(lab, folder)


@command(points=2, hint="Keep the end: that is where a command says what went wrong.")
async def test_command_lines(lab, folder):
    """Keeps the last 2,000 lines, and all of the log."""
    await commands.judge_tails(lab, folder, commands.MANY_LINES)


@command(points=2, hint="Keep the last MAX_BYTES bytes, and decode after cutting.")
async def test_command_bytes(lab, folder):
    """Keeps the last 50 KB, and all of the log."""
    await commands.judge_tails(lab, folder, commands.MANY_BYTES)


@command(points=3, hint="Kill the process group however the call ends.")
async def test_command_leftovers(lab, folder):
    """Returns when the command exits, and kills what it left behind."""
    await commands.judge_leftovers(lab, folder)


@command(points=4, hint="Give the command a process group of its own, and kill all of it.")
async def test_command_time_out(lab, folder):
    """Kills the whole tree at the time-out, and returns the output so far."""
    await commands.judge_time_out(lab, folder)


@command(points=2, hint="One deadline covers the whole command.")
async def test_command_chatty(lab, folder):
    """Times out a command that keeps printing and ignores SIGTERM."""
    await commands.judge_chatty(lab, folder)


@command(points=4, hint="A `finally` runs on a cancel too.")
async def test_command_cancel(lab, folder):
    """Lets other tasks run; on a cancel, kills the whole tree and passes the cancel on."""
    await commands.judge_cancel(lab, folder)


# Task 4


@task("run_once", points=3, hint="After NotSent, another send is always as safe as the last.")
async def test_once_not_sent(lab, clock):
    """Sends again after NotSent, up to 3 sends in all."""
    await effects.judge(lab, clock, effects.NEVER_LOST)


@task("run_once", points=3, hint="With no key to rely on and nobody to ask, stop.")
async def test_once_asks_a_person(lab, clock):
    """Asks a person when a reply is lost and there is no way out."""
    await effects.judge(lab, clock, effects.NO_WAY_OUT)


@task("run_once", points=3, hint="The same key makes another send harmless.")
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


@task("run_once", points=2, hint="Await asyncio.sleep(RETRY_DELAY) before all sends but the first.")
async def test_once_waits(lab, clock):
    """Waits 1 s between two sends."""
    await effects.judge(lab, clock, effects.WAITS, waits=True)


@task("run_once", points=2, hint="Catch only NotSent and ReplyLost.")
async def test_once_lets_go(lab, clock):
    """Lets other errors and a cancel through at once."""
    await effects.judge(lab, clock, effects.OTHER_ERRORS)
    await effects.judge_cancels(lab, clock)


# Task 5

durable = partial(task, "run_task", timeout=10)


@durable(points=4, hint="Save before the first step, and after each. `step` counts finished steps.")
async def test_task_checkpoints(lab, clock, tmp_path):
    """Runs the steps in order, with a checkpoint before the first and after each."""
    await tasks.judge_fresh(lab, clock, tmp_path)


@durable(points=3, hint="Load the checkpoint, and go on from its step.")
async def test_task_resumes(lab, clock, tmp_path):
    """Resumes at the checkpoint's step, which is in doubt."""
    await tasks.judge_resumes(lab, clock, tmp_path)


@durable(points=2, hint="Starting from the top would repeat every effect.")
async def test_task_refuses(lab, clock, tmp_path):
    """Refuses a file that is damaged, or another task's."""
    await tasks.judge_refusals(lab, clock, tmp_path)


@durable(points=3, hint="Save the plan at the failed step's own index, then raise.")
async def test_task_failure(lab, clock, tmp_path):
    """Records the plan when a step fails, and passes the error on."""
    await tasks.judge_failures(lab, clock, tmp_path)


@durable(points=3, hint="`except Exception` does not catch CancelledError.")
async def test_task_cancel(lab, clock, tmp_path):
    """Passes a cancel to the retry sleep, the stream or the command, and records it."""
    await tasks.judge_cancels(lab, clock, tmp_path)


@durable(points=2, hint="Write another file beside `path`, and move it over with os.replace.")
async def test_task_whole_checkpoint(lab, clock, tmp_path):
    """Leaves a whole checkpoint, wherever the process dies."""
    await tasks.judge_whole_files(lab, clock, tmp_path)


@durable(points=3, hint="The next run must cope with whatever this one leaves in the folder.")
async def test_task_crash(lab, clock, tmp_path):
    """Finishes after a crash at any point, without repeating an effect."""
    await tasks.judge_restarts(lab, clock, tmp_path)


# All together. This carries no points, since a mistake has already cost them in its own task.


@task("release", points=0, real_time=True, timeout=15, hint="Mend tasks 1 to 5 first.")
async def test_release(lab, git_repo, folder):
    """Commits once despite a lost reply, stops at a cancel, and resumes."""
    await release.judge(lab, git_repo, folder)
