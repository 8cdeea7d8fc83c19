"""Waits for the command in a way that no cancel can interrupt."""

BREAKS = {"run_command": 1}


async def run_command(argv, *, cwd, log_dir, timeout):
    with tempfile.NamedTemporaryFile(dir=log_dir, delete=False) as log:
        process = subprocess.Popen(argv, cwd=cwd, stdout=log, stderr=log, start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        process.wait(timeout)
    timed_out = process.returncode is None
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
    data = Path(log.name).read_bytes()
    tail = b"".join(data.splitlines(keepends=True)[-MAX_LINES:])[-MAX_BYTES:]
    return CommandResult(
        tail.decode(errors="replace"), Path(log.name), process.wait(), timed_out, tail != data
    )
