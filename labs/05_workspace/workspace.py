"""Lab 5: stop in a safe place.

Five functions are yours to write. README.md has the rules, with examples and hints.
"""

import asyncio
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

# Task 1: the recovery boundary

Cause = Literal["timeout", "transient", "tool_error", "cancelled", "unknown"]
FailureClass = Literal["retryable", "recoverable", "partial_side_effect", "user_control"]
Action = Literal["stop", "handoff", "retry", "rollback", "resume"]


@dataclass(frozen=True)
class Failure:
    """What went wrong. A detail that is not known is empty."""

    cause: Cause
    outside_effect: bool = False  # something happened that git cannot undo, such as a publish
    trace_id: str = ""
    tool: str = ""
    arguments: dict[str, object] = field(default_factory=dict)
    stderr: str = ""
    abort_reason: str = ""


@dataclass(frozen=True)
class Snapshot:
    """A repository at one moment."""

    head: str  # the commit that is checked out
    changed_files: tuple[str, ...] = ()  # what `git status` lists


@dataclass(frozen=True)
class RecoveryPlan:
    failure_class: FailureClass
    action: Action
    retryable: bool
    require_user_decision: bool
    evidence: dict[str, object]


def plan_recovery(failure: Failure, before: Snapshot, after: Snapshot) -> RecoveryPlan:
    """Plan what follows a failure, from the repository before the agent started and now.

    The first row that matches wins. The last two columns are retryable and require_user_decision.

    1. files were changed before the start     user_control         stop      False  True
    2. "cancelled" or "unknown"                user_control         handoff   False  True
    3. "tool_error"                            recoverable          resume    False  False
    What is left is a "timeout" or "transient" failure:
    4. a commit or an outside effect happened  partial_side_effect  handoff   True   True
    5. files are changed now                   partial_side_effect  rollback  True   True
    6. nothing changed                         retryable            retry     True   False

    Every plan has evidence. "changed_files" is a list of every file in either snapshot, each once,
    in any order. Each of the failure's trace_id, tool, arguments, stderr and abort_reason that is
    not empty is there too, unchanged, under its own name.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# Task 2: the workspace boundary


class GitError(Exception):
    """A git command failed, so the state of the repository is not known."""


class DirtyWorkspace(Exception):
    """The user has work here that is not committed."""

    def __init__(self, files: set[str]) -> None:
        super().__init__(f"Commit or stash your changes first: {', '.join(sorted(files))}")
        self.files = set(files)


@dataclass(frozen=True)
class Changes:
    """The changed files of a repository, by who changed them."""

    agent: set[str]
    user: set[str]


@contextmanager
def guard_workspace(repo: Path, confirm: Callable[[Changes], bool]) -> Iterator[set[str]]:
    """Let an agent work in `repo` inside a `with` block, and never lose the user's work.

    `repo` is the top folder of a repository with a commit. It is not the working directory.

    1. A change is a file that `git status` reports: edited, deleted or new, staged or not. It is
       named by its own path from `repo`, with `/`, exactly as it is spelled, whatever characters
       it has. A new folder counts as its files, a rename as both its names. Ignored files are not
       changes.
    2. If there are changes at the start, raise DirtyWorkspace with all of them, and touch nothing.
    3. Otherwise yield a new, empty set. The agent adds each path to it before touching that file.
       A change is the agent's if its path is in the set, and the user's if not. A claimed file
       that was never changed is not a change.
    4. If the block raises an Exception and some changes are the agent's, call confirm(Changes(...))
       once, and roll back if it returns True. The exception goes on to the caller in every case.
       If the block ends well, or is cancelled or interrupted, ask nothing and undo nothing.
    5. A rollback makes each of the agent's changes as it is in HEAD, on disk and in the index;
       a file that HEAD lacks is deleted. HEAD is the latest commit, even one made in the block.
       The user's changes (and what they have staged), ignored files and commits stay as they are.
    6. If git cannot tell you the changes, or cannot roll back, raise GitError instead.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# Task 3: the time boundary

MAX_LINES = 2000
MAX_BYTES = 50 * 1024


@dataclass(frozen=True)
class CommandResult:
    output: str
    log_path: Path
    exit_code: int | None
    timed_out: bool
    truncated: bool


async def run_command(
    argv: Sequence[str], *, cwd: Path, log_dir: Path, timeout: float
) -> CommandResult:
    """Run a command so that nothing it starts outlives the call.

    1. Run `argv` in `cwd`, with no shell in between, and without blocking the event loop.
    2. All that it writes to stdout and stderr goes, byte for byte and in the order written, to a
       file in `log_dir` (which exists). Each call has a file of its own: `log_path`.
    3. The call ends when the command's own process exits, `timeout` seconds after the start, or on
       a cancel. In all three cases, first kill every process of the command that is left, also
       one that ignores SIGTERM or whose parent has gone. Take under a second over it.
       With timeout=0, the time is up at once.
    4. After a cancel, let CancelledError go on to the caller. Otherwise return the result:
       `timed_out`, and the process's `exit_code`, which after a time-out is anything but 0.
    5. `output` is the end of the log, after a time-out too: its last MAX_LINES lines, and of those
       the last MAX_BYTES bytes, decoded as UTF-8 with errors="replace". A line ends at a line
       feed, and the last counts with or without one. `truncated` says if anything was left out.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# Task 4: the retry and idempotency boundaries

MAX_SENDS = 3
RETRY_DELAY = 1.0


class NotSent(Exception):
    """The request never arrived, so it certainly did nothing."""


class ReplyLost(Exception):
    """No reply came. The request may have been carried out, or not."""


class NeedsPerson(Exception):
    """Only a person can find out whether the effect happened."""


@dataclass(frozen=True)
class Effect:
    """Something to do: a publish, a commit, a command, a model's reply to stream."""

    name: str
    # `await send(key)` does it, and returns a receipt: any string, even an empty one.
    send: Callable[[str], Awaitable[str]]
    # Whether a second send with the same key is harmless.
    idempotent: bool = False
    # `await lookup(key)` returns the receipt if it has happened, and None if it has not.
    lookup: Callable[[str], Awaitable[str | None]] | None = None


async def run_once(effect: Effect, key: str, *, in_doubt: bool = False) -> str:
    """Make an effect happen at most once, and return its receipt.

    1. Pass `key`, unchanged, to every send and lookup. Return a receipt as soon as you have one.
    2. The effect is in doubt after a send raises ReplyLost, and from the start if `in_doubt`. Only
       a lookup that answers ends the doubt. One that raises NotSent or ReplyLost does not.
    3. While it is in doubt, send only if it is idempotent. If it is not, use its lookup, if it has
       one: after the last send too. With both, use either.
    4. Keep sending while that is safe, up to MAX_SENDS sends in all. Wait RETRY_DELAY seconds
       between two sends, without blocking the event loop, and not before the first.
    5. When you cannot go on, raise NeedsPerson if it is still in doubt, and NotSent if not.
    6. Any other exception from a send or a lookup, and a cancel, goes on to the caller at once.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


# Task 5: a task that survives its process


@dataclass(frozen=True)
class Checkpoint:
    """Where a task stands. Its file holds one JSON object with these six keys."""

    task_id: str
    step: int  # how many steps are finished, which is also the index of the next
    changed_files: list[str]
    last_event: str
    failure_class: FailureClass | None
    resume_action: Action | Literal["continue", "done"]


async def run_task(
    task_id: str,
    steps: Sequence[Effect],
    path: Path,
    *,
    changed_files: Callable[[], list[str]],
    plan: Callable[[BaseException], RecoveryPlan],
    once: Callable[..., Awaitable[str]] = run_once,
) -> Checkpoint:
    """Run the steps in order, keeping a checkpoint at `path`, and return the last checkpoint.

    Use the `once`, `plan` and `changed_files` that you are given: the checks pass scripted ones.

    1. Run the step at `index` (from 0) with `await once(step, f"{task_id}:{index}", in_doubt=...)`.
       The same Effect may be in `steps` more than once.
    2. If there is no file at `path`, save a checkpoint before the first step. Save one after each
       step. Each has a fresh changed_files(), any non-blank last_event, a failure_class of None,
       and the resume_action "continue", or "done" if no step is left.
    3. If there is a file, resume at its `step`, whatever its resume_action, even "done". The step
       that you resume at may have happened already, so in_doubt is True for it, and False for all
       others. If the file is not JSON, or is another task's, raise ValueError; run and change
       nothing.
    4. If a step raises an Exception or is cancelled, save a checkpoint at that step, as in rule 2
       but with the failure_class and action of plan(error). Then let the error go on to the caller.
    5. A cancel reaches the running step at once, and the step has ended before run_task does.
    6. The process may die at any moment. The file at `path` is then a whole checkpoint, the old or
       the new, or is not there yet. Whatever else is left behind does not hinder the next run.
       The folder of `path` exists, and may be on a different file system from every other folder.
    """

    # TODO: replace the next line with your code.
    raise NotImplementedError
