"""Watch an agent fail three times in a temporary repository: without this lab's code, then with it.

Run it with `python labs/05_workspace/demo.py`.
"""

import asyncio
import os
import subprocess
import tempfile
import traceback
from contextlib import chdir, suppress
from pathlib import Path

from workspace_checks import processes

from pytest_agentlab import Stop
from pytest_agentlab.learning.demos import YourCode
from pytest_agentlab.sim.git import GitMissing, temporary_repo

YOURS = YourCode(__file__)
TESTS = ["/bin/sh", "-c", "sleep 5 & echo $! > ../server.pid; echo '3 of 40 tests passed'; wait"]
FILES = {"app.py": "working code", "notes.md": "an outline"}


class Registry:
    """Publishes whatever arrives, and loses its first reply."""

    def __init__(self, lost):
        self.lost, self.releases = lost, []

    async def publish(self, key):
        self.releases.append(key)
        if len(self.releases) == 1:
            raise self.lost("connection reset")
        return "published"

    async def lookup(self, key):
        return "published" if key in self.releases else None


def edit_and_fail(repo):
    repo.write("app.py", "half an edit")
    repo.write("notes.md", "your afternoon's work")  # the user, in another window
    raise TimeoutError


def report(repo, registry):
    print(f"  The publish loses its reply.  Releases published: {len(registry.releases)}")
    pid_file = repo.path.parent / "server.pid"
    pids = [int(word) for word in pid_file.read_text().split()] if pid_file.exists() else []
    alive = processes.survivor(pids)
    processes.kill(pids)
    print(
        f"  The tests time out.           Their server: {'still running' if alive else 'stopped'}"
    )
    app, notes = (file.read_text() if file.exists() else "gone" for file in map(Path, FILES))
    print(f"  The agent undoes its edit.    app.py: {app}; notes.md: {notes}")


async def naive_agent(repo):
    registry = Registry(ConnectionError)
    for attempt in range(3):
        with suppress(ConnectionError):
            await registry.publish(f"attempt {attempt}")
            break
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(TESTS, cwd=repo, stdout=subprocess.DEVNULL, timeout=0.2)
    try:
        edit_and_fail(repo)
    except TimeoutError:
        repo.git("reset", "--hard")
    report(repo, registry)


async def your_agent(repo):
    lab = YOURS.load()
    registry, folder, before = Registry(lab.ReplyLost), repo.path.parent, lab.Snapshot(repo.head())

    async def test(key):
        await lab.run_command(TESTS, cwd=repo.path, log_dir=folder, timeout=0.2)
        claimed.add("app.py")
        edit_and_fail(repo)

    def plan(error):
        if not isinstance(error, TimeoutError):
            raise error
        after = lab.Snapshot(repo.head(), tuple(claimed))
        return lab.plan_recovery(lab.Failure("timeout", outside_effect=True), before, after)

    steps = [
        lab.Effect("publish", registry.publish, lookup=registry.lookup),
        lab.Effect("test", test, idempotent=True),
    ]
    path = folder / "checkpoint.json"
    with suppress(TimeoutError), lab.guard_workspace(repo.path, lambda changes: True) as claimed:
        await lab.run_task("release", steps, path, changed_files=lambda: [*claimed], plan=plan)
    report(repo, registry)
    print(f"\nIts checkpoint tells the next run where it stopped:\n  {path.read_text()}")


def watch(agent):
    with (
        tempfile.TemporaryDirectory() as folder,
        temporary_repo(Path(folder, "project")) as repo,
        chdir(repo),
        processes.shielded(),
    ):
        repo.commit("Start", FILES)
        asyncio.run(asyncio.wait_for(agent(repo), timeout=20))


def main():
    if os.name != "posix":
        raise SystemExit("This demo needs process groups: use Linux, macOS or WSL.")
    print("An agent that retries, kills and resets:\n")
    try:
        watch(naive_agent)
    except GitMissing as error:
        raise SystemExit(f"This demo cannot run: {error}.") from None
    print("\nIt published twice, left a process behind, and erased what you wrote in notes.md.")
    print(f"\nThe same failures, with your {YOURS.name}:\n")
    try:
        watch(your_agent)
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"{name} is still to do. Write the five tasks, then run this again.")
    except (Exception, Stop) as error:
        print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
        print("`pytest labs/05_workspace` will say where.")


if __name__ == "__main__":
    main()
