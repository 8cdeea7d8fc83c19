"""Cases for run_command: small shell scripts, which report their progress in files."""

import asyncio
import tempfile
import time
from pathlib import Path

import pytest

from pytest_agentlab import described, expect, fail, require
from workspace_checks import processes

LINES, BYTES = 2000, 50 * 1024
LONG = 60  # a time-out that is not meant to be reached

# A script gets its own folder as $1. It lists its processes there, and says when it is ready.
_BEGIN = 'note() { echo "$1 $2" >> "$here/pids"; }; here=$1; note $$ "the command itself"\n'
_FAMILY = """
sleep 30 & note $! "a child of the command"
(sleep 30 & note $! "a grandchild whose parent has gone")
trap '' TERM; sleep 30 & note $! "a child that ignores SIGTERM"; trap - TERM
"""
_READY = 'printf "so far\\nno line break"; : > "$here/ready"\n'
# A shell that waited would exit, or not, by the order in which it and its children were killed.
_HANG = "exec sleep 30"
SO_FAR = b"so far\nno line break"
_GROUP = (
    "process.kill() reaches one process, SIGTERM can be ignored, and os.getpgid fails once the "
    "command has gone. Start it in a new session, and send SIGKILL to the group with its pid."
)


class Command:
    """One call of run_command. Leaving its `async with` block ends whatever is left of it."""

    def __init__(self, lab, root, given, script, *arguments, timeout=LONG):
        self.lab, self.given, self.timeout = lab, given, timeout
        self.folder = Path(tempfile.mkdtemp(prefix="my work ", dir=root))
        self.logs = root / "logs"
        self.logs.mkdir(exist_ok=True)
        self.argv = ["/bin/sh", "-c", _BEGIN + script, "sh", str(self.folder), *arguments]

    async def __aenter__(self):
        (self.folder / "start").touch()
        self.call = asyncio.ensure_future(self._run())
        return self

    async def _run(self):
        with described(self.given):
            return await self.lab.run_command(
                list(self.argv), cwd=self.folder, log_dir=self.logs, timeout=self.timeout
            )

    async def __aexit__(self, *_):
        for _ in range(2):  # the command may note another process while it is being killed
            processes.kill(self.pids())
        if not self.call.done():
            await asyncio.wait([self.call], timeout=0.1)
            self.call.cancel()

    def pids(self):
        file = self.folder / "pids"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return {int(pid): role for pid, role in (line.split(" ", 1) for line in lines)}

    def ready_after(self):
        """Seconds from the call until the script was ready, or None if it never was."""
        start, ready = self.folder / "start", self.folder / "ready"
        return ready.stat().st_mtime - start.stat().st_mtime if ready.exists() else None

    def silent_for(self):
        """Seconds since a script that keeps printing last did so; 0 for any other script."""
        now, printed = self.folder / "now", self.folder / "printed"
        now.touch()
        return now.stat().st_mtime - printed.stat().st_mtime if printed.exists() else 0

    async def end(self, moment, hint="", after=0.0):
        reason = f"run_command was still waiting, well over a second after {moment}."
        require(await processes.ends(self.call, after), reason, input=self.given, hint=hint)

    async def result(self, moment="the command had nothing more to do", hint="", after=0.0):
        await self.end(moment, hint, after)
        result = self.call.result()
        reason = "run_command should return a CommandResult."
        require(isinstance(result, self.lab.CommandResult), reason, input=self.given, got=result)
        return result

    def require_all_dead(self, moment):
        pids = self.pids()
        pid = processes.survivor(pids)
        reason = f"After {moment}, {pids.get(pid)} is still running."
        hint = _GROUP if pid != next(iter(pids), None) else ""  # or it killed nothing at all
        require(pid is None, reason, input=self.given, hint=hint)

    def require_exit(self, result, code):
        reason = "The command ended within its time, so timed_out is False."
        expect(result.timed_out, False, reason, input=self.given)
        expect(result.exit_code, code, "exit_code is the command's own.", input=self.given)

    def log(self, result):
        path = result.log_path
        holds = isinstance(path, Path) and path.is_file()
        holds = holds and path.resolve().is_relative_to(self.logs.resolve())
        require(holds, "log_path is the Path of a file in log_dir.", input=self.given, got=path)
        return path.read_bytes()

    def require_output(self, result, written, kept=None, hint=""):
        kept = written if kept is None else kept
        reason = "The log should hold all that the command wrote, byte for byte and in order."
        _require_same(self.log(result), written, reason, self.given, hint)
        reason = "output should be " + ("the whole log." if kept == written else "the log's end.")
        _require_same(result.output, kept.decode(errors="replace"), reason, self.given, hint)
        reason = "truncated says whether anything was left out of output."
        expect(result.truncated, kept != written, reason, input=self.given, hint=hint)


def _require_same(got, wanted, reason, given, hint):
    if type(got) is type(wanted) and got != wanted and max(len(got), len(wanted)) > 100:
        outline = repr(_outline(wanted))
        fail(reason, input=given, expected=outline, got=_outline(got), hint=hint)
    expect(got, wanted, reason, input=given, hint=hint)


def _outline(text):
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    ends = " ... ".join(part.decode(errors="ignore") for part in (data[:18], data[-18:]))
    return f"{len(data):,} bytes in {len(data.splitlines()):,} line(s): {ends}"


async def judge_plain(lab, root):
    async with Command(lab, root, "a command that prints hello", "echo hello") as command:
        result = await command.result()
        command.require_exit(result, 0)
        command.require_output(result, b"hello\n")
    return command, result


async def judge_results(lab, root):
    first, earlier = await judge_plain(lab, root)
    async with first:
        results = [earlier, await first.result()]
    for given, script, code, written, hint in [
        (
            "a command that writes to stdout and stderr in turn, and exits with 3",
            "echo one; echo two >&2; echo three; printf ' four ' >&2; exit 3",
            3,
            b"one\ntwo\nthree\n four ",
            "Two pipes lose the order. Send both streams to the same place.",
        ),
        ("a command that prints nothing, and exits with 124", "exit 124", 124, b"", ""),
        (
            "a command that prints Chinese, and a byte that is not UTF-8",
            r"printf '\345\245\275 \377\n'",
            0,
            "好 ".encode() + b"\xff\n",
            "Keep the log as bytes, and decode only the output.",
        ),
        (
            "a command that prints its argument 'a b; $HOME', and whether it runs in cwd",
            'echo "$2"; [ . -ef "$here" ] && echo "in cwd" || echo elsewhere',
            0,
            b"a b; $HOME\nin cwd\n",
            "Pass argv on as it is, with cwd.",
        ),
    ]:
        async with Command(lab, root, given, script, "a b; $HOME") as command:
            result = await command.result()
            command.require_output(result, written, hint=hint)
            command.require_exit(result, code)
            results.append(result)
    given = "a command that something else kills, as happens when memory runs out"
    async with Command(lab, root, given, "kill -9 $$") as command:
        result = await command.result()
        command.require_exit(result, 137 if result.exit_code == 137 else -9)  # as a shell puts it
    given = "several calls with the same log_dir, the first two with the same argv"
    reason = "Two calls have the same log_path. Each needs a file of its own."
    hint = "Neither the command nor the time makes a name unique. tempfile.mkstemp does."
    unique = len({str(each.log_path) for each in results}) == len(results)
    require(unique, reason, input=given, hint=hint)
    expect(first.log(earlier), b"hello\n", "A later call has changed the first log.", input=given)


def _numbered(count, width=0):
    return b"".join(b"%*d\n" % (width, number) for number in range(1, count + 1))


_COUNTING = "Keep the last lines. What split() gives after a final line break is not one."
_ENDINGS = "A line ends at \\n. str.splitlines also splits at form feeds and other characters."
_IN_BYTES = "Cut the bytes, not the characters: 好 takes three."
# What is left out, and what is kept.
MANY_LINES = [
    ("2,001 short lines", b"first\n", _numbered(LINES), _COUNTING),
    ("exactly 2,000 lines", b"", _numbered(LINES), _COUNTING),
    ("2,001 lines, the last with no line break", b"first\n", _numbered(LINES)[:-1], _COUNTING),
    ("2,000 lines with form feeds in them", b"", b"page\fbreak\n" * LINES, _ENDINGS),
    ("3,000 empty lines", b"\n" * 1000, b"\n" * LINES, _COUNTING),
    ("120 KB, which ends in 2,000 short lines", _numbered(1100, 99), _numbered(LINES), ""),
]
_WIDE = _numbered(3000, 99)
MANY_BYTES = [
    ("one line, a byte over 50 KB", b"<", b">" + b"x" * (BYTES - 1), ""),
    ("exactly 50 KB", b"", _numbered(BYTES // 100, 99), ""),
    ("30,000 Chinese characters", "好".encode() * 12934, "好".encode() * 17066 + b"!\n", _IN_BYTES),
    ("3,000 lines of 100 bytes", _WIDE[:-BYTES], _WIDE[-BYTES:], "Both limits apply."),
]


async def judge_tails(lab, root, cases):
    for given, dropped, kept, hint in cases:
        source = root / "to print"
        source.write_bytes(dropped + kept)
        given = f"a command that prints {given}"
        async with Command(lab, root, given, 'exec cat "$2"', str(source)) as command:
            result = await command.result(hint="A pipe that nobody reads fills up, and blocks.")
            command.require_output(result, dropped + kept, kept, hint)
            command.require_exit(result, 0)


async def judge_leftovers(lab, root):
    hint = "What it left behind holds the pipe open. Wait for the process, not for a pipe."
    for code in (0, 5):
        given = f"a command that starts three processes in the background, and exits with {code}"
        async with Command(lab, root, given, f"{_FAMILY}{_READY}exit {code}") as command:
            result = await command.result("the command had exited", hint)
            command.require_exit(result, code)
            command.require_output(result, SO_FAR)
            command.require_all_dead("run_command has returned")


async def judge_time_out(lab, root):
    await judge_plain(lab, root)
    given = "a command that starts three processes, prints a little, and hangs"
    command, result = await _time_out(lab, root, given, _FAMILY + _READY + _HANG)
    command.require_output(result, SO_FAR, hint="Keep what was printed before the time-out.")


async def judge_chatty(lab, root):
    await judge_plain(lab, root)
    given = "a command that ignores SIGTERM, and prints a line every 20 ms"
    loop = 'n=0; while [ $((n += 1)) -lt 1000 ]; do echo; echo >> "$1/printed"; sleep 0.02; done'
    hint = "The time-out counts from the start, not from the last line. SIGTERM can be ignored."
    await _time_out(lab, root, given, f"trap '' TERM; {_READY} {loop}", hint)


async def _time_out(lab, root, given, script, hint=""):
    """A run counts only if the script was ready early and did not stall. If not, it gets longer."""
    hint = hint or f"Kill first, then wait: a process that lives on holds the pipe. {_GROUP}"
    for timeout in (0.1, 0.4, 1.6, 6.4):
        case = f"{given}; timeout={timeout}"
        began = time.monotonic()
        async with Command(lab, root, case, script, timeout=timeout) as command:
            result = await command.result("the time-out", hint, after=timeout)
            reason = "The command ran out of time, so timed_out is True."
            expect(result.timed_out, True, reason, input=case, hint=hint)
            reason = "run_command gave up before the command's time was over."
            require(time.monotonic() - began > 0.9 * timeout, reason, input=case)
            reason = "After a time-out, exit_code must not say that all went well."
            require(result.exit_code != 0, reason, input=case, got=result.exit_code)
            ready = command.ready_after()
            if ready is not None and max(ready, command.silent_for()) < timeout / 2:
                command.require_all_dead("the time-out")
                return command, result
    pytest.skip("this machine is too busy to start a shell in 3 s")


async def judge_cancel(lab, root):
    given = "a command that waits for a file, which another asyncio task is about to make"
    async with Command(lab, root, given, _READY + processes.AWAIT_GO) as command:
        alongside = await processes.appears(command.folder / "ready", command.call)
        (command.folder / "go").touch()
        command.require_output(await command.result(), SO_FAR)
        reason = "No other task could run while the command did, so no cancel could reach it."
        hint = "subprocess.run and Popen.wait block the event loop. Await the process."
        alongside = alongside and not (command.folder / "gave up").exists()
        require(alongside, reason, input=given, hint=hint)

    given = "a command that starts three processes and hangs; then the call is cancelled"
    async with Command(lab, root, given, _FAMILY + _READY + _HANG) as command:
        if not await processes.appears(command.folder / "ready", command.call):
            reason = "run_command returned while the command was still running."
            fail(reason, input=given, got=command.call.result())
        await processes.settled()
        command.call.cancel()
        await command.end("the cancel", f"Kill first, then wait. {_GROUP}")
        if not command.call.cancelled():
            reason = "run_command swallowed the cancel, so its caller would carry on."
            hint = "Clean up in `finally`, or end your `except` with `raise`."
            got = command.call.result()
            fail(reason, input=given, expected="CancelledError", got=got, hint=hint)
        command.require_all_dead("the cancel")
