"""Plain os calls; a pipe pumped into the log; SIGTERM first; a rollback one file at a time."""

import uuid

TABLE = {
    "dirty": ("user_control", "stop", False, True),
    "person": ("user_control", "handoff", False, True),
    "tool": ("recoverable", "resume", False, False),
    "effect": ("partial_side_effect", "handoff", True, True),
    "edits": ("partial_side_effect", "rollback", True, True),
    "nothing": ("retryable", "retry", True, False),
}


def plan_recovery(failure, before, after):
    facts = {
        "dirty": len(before.changed_files) > 0,
        "person": failure.cause not in {"timeout", "transient", "tool_error"},
        "tool": failure.cause == "tool_error",
        "effect": failure.outside_effect or before.head != after.head,
        "edits": len(after.changed_files) > 0,
        "nothing": True,
    }
    evidence = {name: value for name, value in asdict(failure).items() if value}
    evidence["changed_files"] = list(dict.fromkeys(after.changed_files + before.changed_files))
    return RecoveryPlan(*TABLE[next(name for name in facts if facts[name])], evidence)


def git(repo, *arguments):
    try:
        return subprocess.check_output(["git", "-C", str(repo), *arguments], encoding="utf-8")
    except subprocess.CalledProcessError as error:
        raise GitError(str(error)) from error


def status(repo):
    entries, files = iter(git(repo, "status", "--porcelain", "-z", "-uall").split("\0")), set()
    for entry in filter(None, entries):
        files.add(entry[3:])
        if "R" in entry[:2]:
            files.add(next(entries))
    return files


@contextmanager
def guard_workspace(repo, confirm):
    if status(repo):
        raise DirtyWorkspace(status(repo))
    mine = set()
    try:
        yield mine
    except BaseException as error:
        files = status(repo) if isinstance(error, Exception) else set()
        if files & mine and confirm(Changes(user=files - mine, agent=files & mine)):
            in_head = git(repo, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
            for name in sorted(files & mine):
                if name in in_head:
                    git(repo, "checkout", "HEAD", "--", f":(literal){name}")
                else:
                    git(repo, "update-index", "--force-remove", "--", name)
                    with suppress(FileNotFoundError):
                        os.remove(os.path.join(repo, name))
                    with suppress(OSError):
                        os.rmdir(os.path.dirname(os.path.join(repo, name)))
        raise


async def run_command(argv, *, cwd, log_dir, timeout):
    name, loop = os.path.join(log_dir, f"{uuid.uuid4()}.log"), asyncio.get_running_loop()
    process = await asyncio.create_subprocess_exec(
        *argv, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
    )

    async def pump():
        with open(name, "wb") as log:
            while chunk := await process.stdout.read(4096):
                log.write(chunk)

    pumping, deadline = asyncio.create_task(pump()), loop.time() + timeout
    try:
        while process.returncode is None and loop.time() < deadline:
            await asyncio.sleep(0.005)
        timed_out = process.returncode is None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            await asyncio.sleep(0.3)
            os.killpg(process.pid, signal.SIGKILL)
        await pumping
        await process.wait()
    with open(name, "rb") as log:
        everything = log.read()
    kept = b"".join(everything.splitlines(keepends=True)[-MAX_LINES:])[-MAX_BYTES:]
    code = None if timed_out else process.returncode
    return CommandResult(
        kept.decode("utf-8", "replace"), Path(name), code, timed_out, kept != everything
    )


async def run_once(effect, key, *, in_doubt=False):
    """Prefers the key to the lookup, and waits after every failure."""
    for number in range(MAX_SENDS + 1):
        if in_doubt and not effect.idempotent:
            if effect.lookup is None:
                break
            try:
                receipt = await effect.lookup(key)
            except (NotSent, ReplyLost):
                break
            if receipt is not None:
                return receipt
            in_doubt = False
        if number < MAX_SENDS:
            try:
                return await effect.send(key)
            except (NotSent, ReplyLost) as error:
                in_doubt = in_doubt or isinstance(error, ReplyLost)
            await asyncio.sleep(RETRY_DELAY)
    raise (NeedsPerson if in_doubt else NotSent)(effect.name)


async def run_task(task_id, steps, path, *, changed_files, plan, once=run_once):
    def write(step, kind=None, action=None):
        action = action or ("done" if step >= len(steps) else "continue")
        record = Checkpoint(task_id, step, changed_files(), f"at step {step}", kind, action)
        descriptor, name = tempfile.mkstemp(dir=os.path.dirname(path))
        os.write(descriptor, json.dumps(vars(record), ensure_ascii=False, indent=2).encode())
        os.close(descriptor)
        os.replace(name, path)
        return record

    try:
        with open(path, encoding="utf-8") as file:
            old = json.load(file)
    except FileNotFoundError:
        old = None
    if old and old["task_id"] != task_id:
        raise ValueError("not this task's checkpoint")
    step, doubt = (old["step"], True) if old else (0, False)
    while step < len(steps):
        write(step)
        try:
            await once(steps[step], f"{task_id}:{step}", in_doubt=doubt)
        except BaseException as error:
            verdict = plan(error)
            write(step, verdict.failure_class, verdict.action)
            raise
        step, doubt = step + 1, False
    return write(step)
