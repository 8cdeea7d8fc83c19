"""Cases for run_command: small shell scripts, which report their progress in files."""

import asyncio
import tempfile
import time
from contextlib import AsyncExitStack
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
_STUBBORN = "trap '' TERM; sleep 30 & note $! 'a child that ignores SIGTERM'\n"
_PIPE = "If you read a pipe: it stays open for as long as any of the command's processes lives."
_SURVIVORS = {
    "a child of the command": "When the call ends this way, does a signal reach the whole group?",
    "a grandchild whose parent has gone": "It is nobody's child now, but it is still in the group.",
    "a child that ignores SIGTERM": "No process can ignore SIGKILL.",
}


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

    async def end(self, moment, after=0.0):
        if not await processes.ends(self.call, after):
            reason = f"run_command was still waiting, well over a second after {moment}."
            pids = self.pids()
            pid, hint = processes.survivor(pids), ""
            if pid:
                reason += f" Still running: {pids[pid]}."
                hint = "" if pid == next(iter(pids)) else f"Kill first, then wait. {_PIPE}"
            fail(reason, input=self.given, hint=hint)

    async def cancel(self):
        """Cancel the call once the script is ready."""
        if not await processes.appears(self.folder / "ready", self.call):
            reason = "run_command returned while the command was still running."
            fail(reason, input=self.given, got=self.call.result())
        await processes.settled()
        self.call.cancel()

    async def result(self, moment="the command had nothing more to do", after=0.0):
        await self.end(moment, after)
        result = self.call.result()
        reason = "run_command should return a CommandResult."
        require(isinstance(result, self.lab.CommandResult), reason, input=self.given, got=result)
        return result

    def require_all_dead(self, moment):
        pids = self.pids()
        pid = processes.survivor(pids)
        reason = f"After {moment}, {pids.get(pid)} is still running."
        require(pid is None, reason, input=self.given, hint=_SURVIVORS.get(pids.get(pid), ""))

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

    def require_log(self, result, written):
        log, hint = self.log(result), ""
        if log != written and len(log) < 1000 and sorted(log) == sorted(written):
            hint = "Two pipes lose the order. Send both streams to the same place."
        reason = "The log should hold all that the command wrote, byte for byte and in order."
        _require_same(log, written, reason, self.given, hint)

    def require_output(self, result, written, kept=None):
        kept = written if kept is None else kept
        self.require_log(result, written)
        wanted = kept.decode(errors="replace")
        reason = "output should be " + ("the whole log." if kept == written else "the log's end.")
        _require_same(result.output, wanted, reason, self.given, _tail_hint(result.output, wanted))
        reason = "truncated says whether anything was left out of output."
        expect(result.truncated, kept != written, reason, input=self.given)


def _tail_hint(got, wanted):
    """The cause that this wrong output points to, if there is one."""
    if not isinstance(got, str) or got == wanted or len(wanted) < 1000:
        return ""
    if not wanted.isascii() and "\f" not in wanted and abs(len(got) - len(wanted)) > 100:
        return "The limit is on the log's own bytes. Cut them first, and decode last."
    if "\f" in wanted and wanted.endswith(got):
        return "A line ends at \\n. str.splitlines also splits at form feeds and other characters."
    if wanted.endswith("\n") and wanted.count("\n") == LINES and got == wanted.partition("\n")[2]:
        return "One line is missing. What split() gives after a final line break is not a line."
    return ""


def _require_same(got, wanted, reason, given, hint):
    if type(got) is type(wanted) and got != wanted and max(len(got), len(wanted)) > 100:
        outline = repr(_outline(wanted))
        fail(reason, input=given, expected=outline, got=_outline(got), hint=hint)
    expect(got, wanted, reason, input=given, hint=hint)


def _outline(text):
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    ends = " ... ".join(part.decode(errors="ignore") for part in (data[:18], data[-18:]))
    unit = "bytes" if isinstance(text, bytes) else "characters"
    lines = len(data.removesuffix(b"\n").split(b"\n"))
    return f"{len(text):,} {unit} in {lines:,} line(s): {ends}"


_ARGUMENTS = ("a b; $HOME", "", " padded\n", "*", "~", "'\"\\", "-n", "-n")
# What the command does, its script, its exit code and what it writes.
_RESULTS = [
    ("prints hello", "echo hello", 0, b"hello\n"),
    (
        "writes to stdout and stderr in turn, and exits with 3",
        "echo one; echo two >&2; echo three; printf ' four ' >&2; exit 3",
        3,
        b"one\ntwo\nthree\n four ",
    ),
    ("prints nothing, and exits with 124", "exit 124", 124, b""),
    (
        "prints a byte order mark, Chinese, colours, a NUL and a byte that is not UTF-8",
        r"printf '\357\273\277\345\245\275 \033[31m\000\377\n\n'; exit 137",
        137,
        "\ufeff好 ".encode() + b"\x1b[31m\x00\xff\n\n",
    ),
    (
        f"prints its arguments {_ARGUMENTS}, and whether it runs in cwd",
        """shift; printf '[%s]' "$@"; [ . -ef "$here" ] && echo "in cwd" || echo elsewhere""",
        0,
        "".join(f"[{each}]" for each in _ARGUMENTS).encode() + b"in cwd\n",
    ),
    (
        "prints a character in two writes, closes its output, and exits with 255 a little later",
        r"printf '\n \345'; sleep 0.02; printf '\245\275'; exec >&- 2>&-; sleep 0.05; exit 255",
        255,
        "\n 好".encode(),
    ),
]


async def judge_results(lab, root):
    logs = []
    for given, script, code, written in _RESULTS:
        async with Command(lab, root, f"a command that {given}", script, *_ARGUMENTS) as command:
            result = await command.result()
            command.require_output(result, written)
            command.require_exit(result, code)
            logs.append((result, written))
    given = "a command that prints \\r\\n, and that something else kills, as when memory runs out"
    async with Command(lab, root, given, r"printf 'a\r\nb\r'; kill -9 $$") as command:
        result = await command.result()
        command.require_exit(result, 137 if result.exit_code == 137 else -9)  # as a shell puts it
        command.require_log(result, b"a\r\nb\r")
    given = "several calls with the same log_dir and argv; the last two run at the same time"
    first, second = (Command(lab, root, given, "echo same") for _ in range(2))
    second.argv = first.argv
    for together in ([first], [first, second]):
        async with AsyncExitStack() as stack:
            for command in together:
                await stack.enter_async_context(command)
            logs += [(await command.result(), b"same\n") for command in together]
    reason = "Two calls have the same log_path. Each needs a file of its own."
    hint = "tempfile.mkstemp makes a name that no other call can get."
    unique = len({str(result.log_path) for result, _ in logs}) == len(logs)
    require(unique, reason, input=given, hint=hint)
    for result, written in logs:
        expect(first.log(result), written, "Another call has changed a log.", input=given)


def _numbered(count, width=0):
    return b"".join(b"%*d\n" % (width, number) for number in range(1, count + 1))


# What is left out, and what is kept.
_SHORT = _numbered(LINES)
MANY_LINES = [
    ("2,001 short lines", b"first\n", _SHORT),
    ("exactly 2,000 lines", b"", _SHORT),
    ("exactly 2,000 lines, the last with no line break", b"", _SHORT[:-1]),
    ("2,001 lines, the last with no line break", b"first\n", _SHORT[:-1]),
    ("2,000 lines with form feeds in them", b"", "a\fb\vc\x1cd\x85e\u2028f\n".encode() * LINES),
    ("2,001 empty lines", b"\n", b"\n" * LINES),
    ("a line of 6 MB, and 2,000 short lines", b"x" * 6_000_000 + b"\n", _SHORT),
]
_WIDE = _numbered(3000, 96)
MANY_BYTES = [
    ("one line, a byte over 50 KB", b"<", b">" + b"x" * (BYTES - 1)),
    ("exactly 50 KB", b"", _numbered(BYTES // 100, 99)),
    ("3,000 lines of 97 bytes", _WIDE[:-BYTES], _WIDE[-BYTES:]),
    ("30,000 Chinese characters", "好".encode() * 12934, "好".encode() * 17066 + b"!\n"),
    ("60,000 bytes that are not UTF-8", b"\xff" * (60_000 - BYTES), b"\xff" * BYTES),
    ("30,000 bytes that are not UTF-8", b"", b"\xff" * 30_000),
]


async def judge_tails(lab, root, cases):
    source = root / "to print"
    for given, dropped, kept in cases:
        source.write_bytes(dropped + kept)
        given = f"a command that prints {given}"
        async with Command(lab, root, given, 'exec cat "$2"', str(source)) as command:
            result = await command.result()
            command.require_output(result, dropped + kept, kept)
            command.require_exit(result, 0)


async def judge_tail_after_time_out(lab, root):
    """This passes over a wrong time-out, which costs points in another check."""
    _, dropped, kept = MANY_LINES[0]
    (root / "to print").write_bytes(dropped + kept)
    script = f'cat "$1/../to print"; : > "$1/ready"; {_HANG}'
    given = "a command that prints 2,001 lines and hangs; timeout=0.1"
    async with Command(lab, root, given, script, timeout=0.1) as command:
        if await processes.ends(command.call, after=0.1) and (command.ready_after() or 1) < 0.05:
            result = await command.result()
            if command.log(result) == dropped + kept:
                command.require_output(result, dropped + kept, kept)


async def judge_leftovers(lab, root):
    for code in (0, 5):
        given = f"a command that starts three processes in the background, and exits with {code}"
        async with Command(lab, root, given, f"{_FAMILY}{_READY}exit {code}") as command:
            result = await command.result("the command had exited")
            command.require_all_dead("run_command has returned")
            command.require_exit(result, code)
            command.require_log(result, SO_FAR)


async def _judge_in_time(lab, root):
    async with Command(lab, root, "a command that exits at once", "exit 0") as command:
        command.require_exit(await command.result(), 0)


async def judge_time_out(lab, root):
    await _judge_in_time(lab, root)
    given = "a command that starts three processes, prints a little, and hangs"
    command, result = await _time_out(lab, root, given, _FAMILY + _READY + _HANG)
    command.require_output(result, SO_FAR)


async def judge_chatty(lab, root):
    await _judge_in_time(lab, root)
    given = "a command that ignores SIGTERM, and prints a line every 20 ms"
    loop = 'n=0; while [ $((n += 1)) -lt 1000 ]; do echo; echo >> "$1/printed"; sleep 0.02; done'
    await _time_out(lab, root, given, f"trap '' TERM; {_READY} {loop}")
    given = "a command that hangs; timeout=0"
    async with Command(lab, root, given, _HANG, timeout=0) as command:
        result = await command.result("the time-out")
        expect(result.timed_out, True, "A time-out of 0 s is over at once.", input=given)


async def _time_out(lab, root, given, script):
    """A run counts only if the script was ready early and did not stall. If not, it gets longer."""
    for timeout in (0.1, 0.4, 1.6, 6.4):
        case = f"{given}; timeout={timeout}"
        began = time.monotonic()
        async with Command(lab, root, case, script, timeout=timeout) as command:
            result = await command.result("the time-out", after=timeout)
            reason = "The command ran out of time, so timed_out is True."
            expect(result.timed_out, True, reason, input=case)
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
    await _judge_alongside(lab, root)
    given = "a command that starts three processes and hangs; then the call is cancelled"
    async with Command(lab, root, given, _FAMILY + _READY + _HANG) as command:
        await command.cancel()
        await command.end("the cancel")
        if not command.call.cancelled():
            reason = "run_command swallowed the cancel, so its caller would carry on."
            hint = "Clean up in `finally`, or end your `except` with `raise`."
            got = command.call.result()
            fail(reason, input=given, expected="CancelledError", got=got, hint=hint)
        command.require_all_dead("the cancel")
        for _ in range(100):  # a thread of the answer's may still be writing
            if any(
                path.is_file() and path.read_bytes() == SO_FAR for path in command.logs.rglob("*")
            ):
                return
            await asyncio.sleep(0.01)
        fail("No file in log_dir holds what the command wrote before the cancel.", input=given)


async def _judge_alongside(lab, root):
    given = "a command that waits for a file, which another asyncio task is about to make"
    async with Command(lab, root, given, f': > "$1/ready" {processes.AWAIT_GO}') as command:
        alongside = await processes.appears(command.folder / "ready", command.call)
        (command.folder / "go").touch()
        await command.result()
        require((command.folder / "ready").exists(), "The command was not run.", input=given)
        reason = "No other task could run while the command did, so no cancel could reach it."
        hint = "subprocess.run and Popen.wait block the event loop. Await the process."
        alongside = alongside and not (command.folder / "gave up").exists()
        require(alongside, reason, input=given, hint=hint)


async def judge_clean_up(lab, root):
    """A busy machine may spoil a run, so a complaint counts only if every run has one."""
    await _judge_alongside(lab, root)
    for ending in ("exits", "times out", "is cancelled"):
        given = f"a command that ignores SIGTERM, as does its child, and that {ending}"
        for _ in range(5):
            if not (complaint := await _watch_clean_up(lab, root, given, ending)):
                break
        else:
            fail(complaint[0], input=given, hint=complaint[1], show_return=False)


async def _watch_clean_up(lab, root, given, ending):
    """What was wrong with how the call ended, and a hint; or None."""
    script = _STUBBORN + _READY + ("" if ending == "exits" else _HANG)
    timeout = 0.05 if ending == "times out" else LONG
    async with Command(lab, root, given, script, timeout=timeout) as command:
        if ending == "is cancelled":
            await command.cancel()
        with processes.Watcher() as watcher:
            if ending != "is cancelled":
                await processes.appears(command.folder / "ready", command.call)
            # The answer's timers are on this loop too, so a busy machine delays both alike.
            in_time, _ = await asyncio.wait([command.call], timeout=1.15)
            if not await processes.ends(command.call):
                return None  # it never ends, which costs points in another check
    if watcher.longest_block * processes.TICK > 0.06:
        reason = "Rule 1: no other task could run while your code waited for the processes to end."
        return reason, "time.sleep and Popen.wait block the event loop. Await asyncio.sleep."
    if not in_time:
        return "Rule 3: your code took over a second to end the command.", ""
    return None
