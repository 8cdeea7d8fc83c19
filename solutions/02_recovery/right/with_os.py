"""Uses os and tempfile, runs git by itself, looks for RESUME more often, and says more."""

import calendar
import contextlib
import email.utils
import tempfile


def parse_retry_after(headers):
    lowered = {name.lower(): text.strip() for name, text in headers.items()}
    for name, unit in [("retry-after-ms", 0.001), ("retry-after", 1)]:
        with contextlib.suppress(KeyError, ValueError):
            if abs(number := float(lowered[name])) < math.inf:
                return number * unit if number > 0 else 0
    fields = email.utils.parsedate(lowered.get("retry-after", ""))
    return fields and max(0, calendar.timegm(fields) - int(time.time()))


def write_json_atomic(path, data):
    descriptor, name = tempfile.mkstemp(dir=os.path.dirname(path))
    try:
        with os.fdopen(descriptor, "w") as file:
            json.dump(data, file, sort_keys=True)
        os.replace(name, path)
    except BaseException:
        os.remove(name)
        raise


async def wait_for_resume(folder, kind, error, reset_in=None, timeout=86_400, *, save=None):
    resets = kind.name == "RATE_LIMIT" and reset_in is not None
    if resets and reset_in > MAX_RESET_SECONDS:
        return False
    pause, resume = os.path.join(folder, kind.value), os.path.join(folder, "RESUME")

    def tidy():
        for name in filter(os.path.exists, [pause, resume]):
            os.remove(name)

    def stamp(later):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + later))

    tidy()
    with open(pause, "w") as file:
        reset_at = stamp(reset_in) if resets else None
        json.dump({"paused_at": stamp(0), "reset_at": reset_at, "error": redact(error)}, file)
    try:
        async with asyncio.timeout(reset_in if resets else timeout):
            while not os.path.exists(resume):
                await asyncio.sleep(5)
        return True
    except TimeoutError:
        return resets or os.path.exists(resume)
    finally:
        tidy()


def run_git(project, command):
    return subprocess.check_output(["git", "-C", project.repo, *command.split()], text=True).strip()


def review_attempt(project, attempt, *, save=None):
    moved = run_git(project, f"rev-list --count {attempt.commit_before}..HEAD") != "0"
    looks = "diff", "diff --cached", "ls-files -o --exclude-standard"
    dirty = any(run_git(project, look) for look in looks)
    done = read_json(project.plan)["subtasks"][attempt.subtask_id]["status"] == "completed"
    name = (
        "completed" if done and moved and not dirty else "partial" if moved or dirty else "failed"
    )
    memory = read_json(project.memory)
    record = dict(subtask=attempt.subtask_id, outcome=name, claim=attempt.claim)
    memory["attempts"] += [record | {"concurrency_error": attempt.concurrency_error}]
    memory["lessons"] += [each for each in attempt.lessons if each not in memory["lessons"]]
    if name == "completed":
        memory["last_good_commit"] = run_git(project, "log -1 --format=%H")
    write_json_atomic(project.memory, memory)
    return Outcome(name)


def execute_recovery(project, subtask_id, decision, *, save=None):
    plan, memory = read_json(project.plan), read_json(project.memory)
    subtask, errors, failures = plan["subtasks"][subtask_id], 0, 0
    for record in memory["attempts"]:
        if record["subtask"] == subtask_id and record["outcome"] in ("failed", "partial"):
            direct = record["concurrency_error"]
            errors, failures = errors + direct, failures + (not direct)
    why = None
    if direct:
        why = "5 concurrency errors" if errors >= 5 else None
    elif decision.action.name in ("SKIP", "ESCALATE"):
        why = decision.action.value
    elif decision.action.name == "ROLLBACK" and memory["last_good_commit"] is None:
        why = "no commit to go back to"
    else:
        if decision.action.name == "ROLLBACK":
            run_git(project, "add --all")
            run_git(project, f"reset --hard {memory['last_good_commit']}")
        why = "5 failed attempts" if failures >= 5 else None
    subtask["started_at"] = subtask["completed_at"] = None
    subtask["status"] = "stuck" if why else "pending"
    subtask["stuck_reason"] = why and f"{why}: {decision.reason}"
    write_json_atomic(project.plan, plan)
    return subtask["status"]
