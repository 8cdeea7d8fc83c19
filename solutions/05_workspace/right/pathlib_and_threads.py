"""pathlib throughout; Popen awaited in a thread; git diff in place of git status; much printing."""

from collections import deque


def plan_recovery(failure, before, after):
    match failure.cause, bool(before.changed_files):
        case _, True:
            kind, action = "user_control", "stop"
        case "tool_error", _:
            kind, action = "recoverable", "resume"
        case (("timeout" | "transient"), _) if failure.outside_effect or before.head != after.head:
            kind, action = "partial_side_effect", "handoff"
        case (("timeout" | "transient"), _) if after.changed_files:
            kind, action = "partial_side_effect", "rollback"
        case (("timeout" | "transient"), _):
            kind, action = "retryable", "retry"
        case _:
            kind, action = "user_control", "handoff"
    files = sorted(set(before.changed_files) | set(after.changed_files), reverse=True)
    print(kind, action)
    return RecoveryPlan(
        failure_class=kind,
        action=action,
        retryable=kind in ("retryable", "partial_side_effect"),
        require_user_decision=action not in ("retry", "resume"),
        evidence={**vars(failure), "changed_files": files, "head": after.head},
    )


class Guard:
    def __init__(self, repo, confirm):
        self.repo, self.confirm, self.claimed = repo, confirm, set()

    def git(self, *arguments):
        environment = os.environ | {"GIT_LITERAL_PATHSPECS": "1"}
        done = subprocess.run(
            ["git", *arguments], cwd=self.repo, env=environment, capture_output=True
        )
        if done.returncode != 0:
            raise GitError(done.stderr)
        return set(done.stdout.decode().split("\0")) - {""}

    def changes(self):
        diff = "diff", "--name-only", "--no-renames", "-z"
        new = self.git("ls-files", "--others", "--exclude-standard", "-z")
        return new | self.git(*diff) | self.git(*diff, "--cached")

    def __enter__(self):
        if files := self.changes():
            raise DirtyWorkspace(files)
        return self.claimed

    def __exit__(self, kind, error, traceback):
        if isinstance(error, Exception):
            files = self.changes()
            mine = frozenset(files & self.claimed)
            if mine and self.confirm(Changes(mine, frozenset(files - mine))):
                self.git("reset", "-q", "HEAD", "--", *mine)
                self.git("clean", "-fq", "--", *mine)
                if left := self.changes() & mine:
                    self.git("checkout", "--", *left)


def guard_workspace(repo, confirm):
    return Guard(repo, confirm)


async def run_command(argv, *, cwd, log_dir, timeout):
    path = Path(tempfile.mkdtemp(dir=log_dir)) / "output.log"
    with path.open("ab") as log:
        process = subprocess.Popen(
            argv, cwd=cwd, stdout=log, stderr=subprocess.STDOUT, start_new_session=True
        )
    try:
        await asyncio.to_thread(process.wait, timeout)
        timed_out = False
    except subprocess.TimeoutExpired:
        timed_out = True
    finally:
        with suppress(OSError):
            os.kill(-process.pid, signal.SIGKILL)
    code = await asyncio.to_thread(process.wait)
    with path.open("rb") as log:
        tail = b"".join(deque(log, MAX_LINES))[-MAX_BYTES:]
    cut = len(tail) != path.stat().st_size
    return CommandResult(str(tail, "utf-8", "replace"), path, code, timed_out, cut)


async def run_once(effect, key, *, in_doubt=False):
    """Looks before every send, and tries a failed lookup twice more."""
    for left in range(MAX_SENDS, -1, -1):
        for _ in range(3 if effect.lookup else 0):
            try:
                found = await effect.lookup(key)
            except (NotSent, ReplyLost):
                await asyncio.sleep(0.2)
                continue
            if isinstance(found, str):
                return found
            in_doubt = False
            break
        if not left or (in_doubt and not effect.idempotent):
            break
        await asyncio.sleep(RETRY_DELAY if left < MAX_SENDS else 0)
        try:
            return await effect.send(key)
        except ReplyLost:
            in_doubt = True
        except NotSent as error:
            print(error)
    if in_doubt:
        raise NeedsPerson
    raise NotSent


async def run_task(task_id, steps, path, *, changed_files, plan, once=run_once):
    def store(checkpoint):
        draft = path.with_suffix(".new")
        with draft.open("w", encoding="utf-8") as file:
            json.dump(asdict(checkpoint), file)
        draft.replace(path)
        return checkpoint

    async def record(step, event, kind=None, action="continue"):
        action = "done" if step == len(steps) else action
        checkpoint = Checkpoint(task_id, step, list(changed_files()), event, kind, action)
        return await asyncio.to_thread(store, checkpoint)

    doubted = None
    if path.is_file():
        last = Checkpoint(**json.loads(path.read_text("utf-8")))
        if last.task_id != task_id:
            raise ValueError(last.task_id)
        doubted = last.step
    else:
        last = await record(0, "started")
    while (index := last.step) < len(steps):
        running = asyncio.create_task(
            once(effect=steps[index], key=f"{task_id}:{index}", in_doubt=index == doubted)
        )
        try:
            await running
        except (asyncio.CancelledError, Exception) as error:
            todo = plan(error)
            await record(index, repr(error), todo.failure_class, todo.action)
            raise error
        last = await record(index + 1, steps[index].name)
    return last
