"""The five tasks together: an agent commits and runs the tests, in a real repository."""

import asyncio
import json

from pytest_agentlab import described, expect, fail, require
from workspace_checks import processes

GIVEN = "a commit whose reply is lost; a cancel while the tests hang; then a second run"
_TESTS = f'sleep 30 & echo $! > "$1/draft"; mv "$1/draft" "$1/pid" {processes.AWAIT_GO} wait'


class Release:
    def __init__(self, lab, repo, folder):
        self.lab, self.repo, self.folder = lab, repo, folder
        self.before = lab.Snapshot(repo.commit("Start", {"app.py": "old\n", "notes.md": "old\n"}))
        self.command = _TESTS

    async def commit(self, key):
        self.repo.commit(key, {"VERSION": "2\n"})
        raise self.lab.ReplyLost("the tool's reply was lost")

    async def find_commit(self, key):
        return self.repo.git("log", "--format=%H", "--fixed-strings", "--grep", key) or None

    async def test(self, key):
        argv = ["/bin/sh", "-c", self.command, "sh", str(self.folder)]
        await self.lab.run_command(argv, cwd=self.repo.path, log_dir=self.folder, timeout=30)
        return "passed"

    def plan(self, error):
        cause = "cancelled" if isinstance(error, asyncio.CancelledError) else "unknown"
        after = self.lab.Snapshot(self.repo.head())
        return self.lab.plan_recovery(self.lab.Failure(cause), self.before, after)

    async def run(self):
        lab = self.lab
        steps = [
            lab.Effect("commit", self.commit, lookup=self.find_commit),
            lab.Effect("test", self.test, idempotent=True),
        ]
        path = self.folder / "release.json"
        with described(GIVEN), lab.guard_workspace(self.repo.path, lambda changes: True):
            return await lab.run_task("release-7", steps, path, changed_files=list, plan=self.plan)


async def judge(lab, repo, folder):
    release = Release(lab, repo, folder)
    call, pids = asyncio.ensure_future(release.run()), []
    try:
        running = await processes.appears(folder / "pid", call)
        (folder / "go").touch()
        if (folder / "pid").exists():
            pids.append(int((folder / "pid").read_text()))
        reason = "No cancel can reach the tests, since the event loop is blocked while they run."
        require(not (folder / "gave up").exists(), reason, input=GIVEN)
        if not running:
            fail("The run ended before the cancel.", input=GIVEN, got=call.result())
        await processes.settled()
        call.cancel()
        stopped = await processes.ends(call) and call.cancelled()
        require(stopped, "The cancel should end the run, with CancelledError.", input=GIVEN)
        require(not processes.survivor(pids), "The tests are still running.", input=GIVEN)
    finally:
        processes.kill(pids)
    fields = json.loads((folder / "release.json").read_bytes())
    got = fields["step"], fields["resume_action"]
    expect(got, (1, "handoff"), "The checkpoint should hand off at step 1.", input=GIVEN)
    release.command = "true"
    expect((await release.run()).resume_action, "done", "The second run should end.", input=GIVEN)
    commits = repo.git("log", "--format=%s").split("\n")
    expect(commits, ["release-7:0", "Start"], "The commit should happen once.", input=GIVEN)
