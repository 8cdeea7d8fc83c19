"""Watch an agent's bad night: without this lab's code, and then with yours.

Run it with `python labs/02_recovery/demo.py`. Time is virtual, and the files are thrown away.
"""

import asyncio
import contextlib
import json
import tempfile
import traceback
from pathlib import Path

from pytest_agentlab import Clock, Stop
from pytest_agentlab.learning.demos import YourCode
from pytest_agentlab.sim.crash import Crashes
from pytest_agentlab.sim.git import GitMissing, temporary_repo

YOURS = YourCode(__file__)
HEADERS = {"Retry-After": "Thu, 15 Jan 2026 12:10:00 GMT"}
PLAN = {"subtasks": {"login": {"status": "in_progress", "started_at": None, "completed_at": None}}}

# Each scene is played with `recovery=None` for the naive agent, and then with your module.


def rate_limit(recovery, folder):
    with Clock() as clock:
        if recovery:
            wait = recovery.parse_retry_after(HEADERS)
            asyncio.run(
                recovery.wait_for_resume(folder, recovery.PauseKind.RATE_LIMIT, "429", wait)
            )
        else:
            asyncio.run(asyncio.sleep(2))
    return f"Asked to wait 600 s, it came back after {clock.elapsed:g} s."


def crash(recovery, folder):
    path = folder / "plan.json"
    path.write_text("{}")
    with Crashes(folder) as crashes:
        if recovery:
            recovery.write_json_atomic(path, PLAN)
        else:
            path.write_text(json.dumps(PLAN))
    for each in crashes:
        left = each.files.get("plan.json", b"")
        try:
            json.loads(left)
        except ValueError:
            return (
                f"Killed {each.where}, it left {len(left)} bytes of its plan, and cannot restart."
            )
    return "Wherever it was killed, it left a whole plan."


def false_claim(recovery, folder):
    with temporary_repo(folder / "repo") as repo:
        good = repo.commit("Start", {"app.py": "print('hello')"})
        repo.commit("Add login", {"app.py": "def login(:"})
        if recovery:
            project = recovery.Project(repo.path, folder / "plan.json", folder / "memory.json")
            memory = {"last_good_commit": good, "attempts": [], "lessons": []}
            project.plan.write_text(json.dumps(PLAN))
            project.memory.write_text(json.dumps(memory))
            outcome = recovery.review_attempt(project, recovery.Attempt("login", good, "Done!"))
            if outcome is not recovery.Outcome.COMPLETED:
                decision = recovery.RecoveryDecision(recovery.RecoveryAction.ROLLBACK, "unfinished")
                recovery.execute_recovery(project, "login", decision)
        code = (repo / "app.py").read_text()
    return f'The model said "Done!" halfway. The next attempt starts from `{code}`.'


def outage(recovery, _):
    calls = []
    failures = (ConnectionError, recovery.CircuitOpen) if recovery else ConnectionError

    async def service():
        calls.append(1)
        await asyncio.sleep(1)
        raise ConnectionError

    async def worker(number, breaker):
        await asyncio.sleep(number / 2)
        for _ in range(30):
            try:
                await (breaker.call(service) if breaker else service())
            except failures:
                await asyncio.sleep(10)

    async def crowd():
        breaker = recovery and recovery.CircuitBreaker()
        await asyncio.gather(*(worker(number, breaker) for number in range(20)))

    with Clock():
        asyncio.run(crowd())
    return f"In a five-minute outage, its 20 workers made {len(calls)} calls to the dead service."


def play(scene, recovery):
    # The code runs in the throw-away folder, so that a stray git command cannot reach your work.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        try:
            return scene(recovery, Path(folder))
        except NotImplementedError as error:
            name = traceback.extract_tb(error.__traceback__)[-1].name
            return f"{'CircuitBreaker' if scene is outage else name} is still to do."
        except GitMissing as error:
            return f"Left out: {error}."
        except (Exception, Stop) as error:
            return f"{type(error).__name__}: {error} (`pytest labs/02_recovery` will say where)"


def show(title, recovery):
    print(f"{title}\n")
    for scene in (rate_limit, crash, false_claim, outage):
        print(f"[{scene.__name__.replace('_', ' ')}] {play(scene, recovery)}")


def main():
    show("An agent that hopes for the best:", None)
    try:
        recovery = YOURS.load()
    except Exception as error:
        print(f"\n{YOURS.name} failed with {type(error).__name__}: {error}")
    else:
        show(f"\nThe same night, with your {YOURS.name}:", recovery)


if __name__ == "__main__":
    main()
