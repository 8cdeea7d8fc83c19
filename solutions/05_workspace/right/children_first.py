"""Starts the command in a thread, copies its pipe in another, and kills its children first."""

import shutil

import psutil


async def run_command(argv, *, cwd, log_dir, timeout):
    descriptor, name = tempfile.mkstemp(dir=log_dir)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
    process = await asyncio.to_thread(subprocess.Popen, argv, cwd=cwd, **options)

    def copy():
        with process.stdout, open(descriptor, "wb") as log:
            shutil.copyfileobj(process.stdout, log)

    copying = asyncio.create_task(asyncio.to_thread(copy))
    try:
        in_time, _ = await asyncio.wait(
            [asyncio.create_task(asyncio.to_thread(process.wait))], timeout=timeout
        )
    finally:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
            await asyncio.sleep(0.02)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        await copying
    data = Path(name).read_bytes()
    tail = b"".join(data.splitlines(keepends=True)[-MAX_LINES:])[-MAX_BYTES:]
    output = tail.decode(errors="replace")
    return CommandResult(output, Path(name), process.wait(), not in_time, tail != data)
