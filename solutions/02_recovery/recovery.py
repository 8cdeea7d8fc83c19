"""Lab 2: pause, resume and roll back.

Five functions and one class are yours to write. README.md has the rules, with examples and hints.
"""

import asyncio
import json
import math
import os
import re
import subprocess
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from enum import Enum
from pathlib import Path
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Save = Callable[[Path, Any], None]

POLL_SECONDS = 30
MAX_RESET_SECONDS = 7200
MAX_FAILED_ATTEMPTS = 5
MAX_CONCURRENCY_ERRORS = 5


class PauseKind(Enum):
    """Why the agent waits. The value is the name of the pause file."""

    RATE_LIMIT = "RATE_LIMIT_PAUSE"
    AUTH = "AUTH_PAUSE"


@dataclass(frozen=True)
class Project:
    """A git repository, and two JSON files that exist outside it. README.md shows both."""

    repo: Path
    plan: Path
    memory: Path


@dataclass(frozen=True)
class Attempt:
    """One run of the agent on one subtask."""

    subtask_id: str
    commit_before: str  # the full id of HEAD when the run began
    claim: str  # the agent's last message
    lessons: list[str] = field(default_factory=list)
    concurrency_error: bool = False  # the run's tool calls and results did not pair up


class Outcome(Enum):
    COMPLETED = "completed"
    PARTIAL = "partial"
    FAILED = "failed"


class RecoveryAction(Enum):
    ROLLBACK = "rollback"
    RETRY = "retry"
    SKIP = "skip"
    ESCALATE = "escalate"


@dataclass(frozen=True)
class RecoveryDecision:
    action: RecoveryAction
    reason: str


class CircuitOpen(Exception):
    """The circuit breaker refused a call without making it."""


def redact(text: str) -> str:
    """The text without its API keys and Bearer values. Lab 1 builds a thorough version."""
    return re.sub(r"\bsk-[\w.-]{20,}|(?<=Bearer )\S{8,}", "[REDACTED]", text, flags=re.ASCII)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def git(repo: Path, *arguments: str) -> str:
    """Run git in `repo`, and return its output less the last line break. A failure raises."""
    done = subprocess.run(
        ["git", *arguments], cwd=repo, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"git {' '.join(arguments)} failed: {done.stderr.strip()}")
    return done.stdout.removesuffix("\n")


# BEGIN SOLUTION
def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None  # float() also reads "nan" and "inf"


def _seconds_until(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    # A date without a zone would be taken for local time.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()


# END SOLUTION
def parse_retry_after(headers: Mapping[str, str]) -> float | None:
    """Task 1. The seconds that the server asks us to wait, or None if it does not say.

    1. Header names may be in any case. Leave `headers` as it is.
    2. `retry-after-ms` is a number of milliseconds. It wins, unless it is missing or nonsense.
    3. `retry-after` is a number of seconds or an HTTP date. Numbers may have a fraction.
    4. A date is in GMT, in any of HTTP's three forms, whatever this machine's time zone is.
    5. The past is 0: a date gone by, or a negative number. There is no upper limit.
    6. Anything else is nonsense, NaN and the infinities too. With no usable header, return None.
    """
    # BEGIN SOLUTION
    values = {name.lower(): value for name, value in headers.items()}
    text = values.get("retry-after", "")
    if (milliseconds := _number(values.get("retry-after-ms", ""))) is not None:
        seconds: float | None = milliseconds / 1000
    elif (seconds := _number(text)) is None:
        seconds = _seconds_until(text)
    return None if seconds is None else max(seconds, 0.0)
    # END SOLUTION


def write_json_atomic(path: Path, data: Any) -> None:
    """Task 2. Make `path` hold `data` as JSON in UTF-8. Its folder exists.

    1. A crash at any point leaves the old content (no file, if there was none) or the new, whole.
    2. The folder may be on a different file system from every other folder.
    3. Unless it crashes, a call leaves no other file behind. It never harms the folder's others.
    4. If `data` cannot be written as JSON, the error comes out, and the old content stays.
    5. What a crash left behind does not get in the way of the next call.
    """
    # BEGIN SOLUTION
    # A rename is atomic only within one file system, so the new file is made beside the old.
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("w", encoding="utf-8") as file:
            json.dump(data, file, indent=2)
            file.flush()
            os.fsync(file.fileno())  # so that a power cut is safe too
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    # END SOLUTION


async def wait_for_resume(
    folder: Path,
    kind: PauseKind,
    error: str,
    reset_in: float | None = None,
    timeout: float = 86_400,
    *,
    save: Save = write_json_atomic,
) -> bool:
    """Task 3. Pause until the agent may go on (True), or give up (False).

    1. A rate limit whose `reset_in` is over 7,200 s gives up at once.
    2. Otherwise delete a `RESUME` file that is already in `folder`, and write the pause file,
       named `kind.value`: a JSON object of `paused_at`, `reset_at` (ISO 8601 with a UTC offset;
       with no `reset_in`, `reset_at` is None) and `error` (redacted).
    3. Look for `RESUME` every 30 s, without blocking the event loop. If it is there, return True.
    4. A rate limit with a `reset_in` also returns True after that many seconds.
    5. Any other pause returns False after `timeout` seconds, unless a last look finds `RESUME`.
       An auth pause never ends because of `reset_in`.
    6. Under rules 4 and 5, never return early, and at most 1 s late.
    7. However the pause ends, remove its own pause file and `RESUME`, and nothing else. A cancel
       ends it at once, and comes out as CancelledError.
    """
    # BEGIN SOLUTION
    if kind is PauseKind.AUTH:
        reset_in = None  # no amount of waiting mends a key
    if reset_in is not None and reset_in > MAX_RESET_SECONDS:
        return False
    pause, resume = folder / kind.value, folder / "RESUME"
    now = datetime.now(UTC)
    reset_at = None if reset_in is None else (now + timedelta(seconds=reset_in)).isoformat()
    deadline = time.monotonic() + (timeout if reset_in is None else reset_in)
    resume.unlink(missing_ok=True)  # it answered an earlier pause
    try:
        save(pause, {"paused_at": now.isoformat(), "reset_at": reset_at, "error": redact(error)})
        while not resume.exists():
            left = deadline - time.monotonic()
            if left <= 0:
                return reset_in is not None
            await asyncio.sleep(min(POLL_SECONDS, left))
        return True
    finally:
        for file in (pause, resume):
            file.unlink(missing_ok=True)
    # END SOLUTION


def review_attempt(
    project: Project, attempt: Attempt, *, save: Save = write_json_atomic
) -> Outcome:
    """Task 4. Find out what an attempt really did, and remember it.

    1. The outcome never depends on `claim` or `concurrency_error`. It is
       COMPLETED if the plan has the subtask as "completed", HEAD is no longer `commit_before`,
       and nothing is uncommitted (staged and new files count, ignored ones do not); otherwise
       PARTIAL if HEAD has moved or anything is uncommitted; otherwise FAILED.
    2. Append {"subtask": ..., "outcome": its value, "concurrency_error": ...} to the memory's
       "attempts", and the attempt's lessons to its "lessons", whatever the outcome.
    3. Only COMPLETED makes HEAD's full id the memory's "last_good_commit".
    4. Change nothing else, in the memory, the plan or the repository. Write with `save`.
    """
    # BEGIN SOLUTION
    status = read_json(project.plan)["subtasks"][attempt.subtask_id]["status"]
    head = git(project.repo, "rev-parse", "HEAD")
    committed = head != attempt.commit_before
    uncommitted = git(project.repo, "status", "--porcelain")
    memory = read_json(project.memory)
    if status == "completed" and committed and not uncommitted:
        outcome = Outcome.COMPLETED
        memory["last_good_commit"] = head
    elif committed or uncommitted:
        outcome = Outcome.PARTIAL
    else:
        outcome = Outcome.FAILED
    record = {
        "subtask": attempt.subtask_id,
        "outcome": outcome.value,
        "concurrency_error": attempt.concurrency_error,
    }
    memory["attempts"].append(record)
    memory["lessons"].extend(attempt.lessons)
    save(project.memory, memory)
    return outcome
    # END SOLUTION


def execute_recovery(
    project: Project, subtask_id: str, decision: RecoveryDecision, *, save: Save = write_json_atomic
) -> Literal["pending", "stuck"]:
    """Task 5. Carry out a decision, and return the status that it gives the subtask in the plan.

    Count all of this subtask's attempts in the memory; the one that went wrong is its last. A
    "failed" or "partial" one is a concurrency error if its "concurrency_error" is true, and a
    failed attempt if not. A "completed" one counts as nothing, and resets nothing.

    1. If the last is a concurrency error, ignore the action and leave git alone: "pending", or
       "stuck" once there are 5 concurrency errors.
    2. Otherwise ROLLBACK moves the branch back to the memory's last good commit, and discards all
       uncommitted work, new files and folders too, but no ignored file. If there is no such
       commit (None), leave git alone: "stuck". If git fails, raise and leave the plan as it was.
    3. SKIP and ESCALATE give "stuck". RETRY and ROLLBACK give "pending", or "stuck" once there are
       5 failed attempts (a rollback still happens).
    4. "pending" sets the subtask's "started_at" and "completed_at" to None. "stuck" sets its
       "stuck_reason" to a text that contains the decision's reason.
    5. Change nothing else, in the plan, the memory or the repository. Write with `save`.
    """
    # BEGIN SOLUTION
    memory = read_json(project.memory)
    setbacks = [
        record["concurrency_error"]
        for record in memory["attempts"]
        if record["subtask"] == subtask_id and record["outcome"] != Outcome.COMPLETED.value
    ]
    if setbacks[-1]:
        again = setbacks.count(True) < MAX_CONCURRENCY_ERRORS
    elif decision.action is RecoveryAction.ROLLBACK and memory["last_good_commit"]:
        # Git comes first: after a crash, a pending subtask must not start on broken code.
        git(project.repo, "reset", "--hard", memory["last_good_commit"])
        git(project.repo, "clean", "--force", "-d")
        again = setbacks.count(False) < MAX_FAILED_ATTEMPTS
    elif decision.action is RecoveryAction.RETRY:
        again = setbacks.count(False) < MAX_FAILED_ATTEMPTS
    else:
        again = False
    plan = read_json(project.plan)
    subtask = plan["subtasks"][subtask_id]
    if again:
        subtask.update(status="pending", started_at=None, completed_at=None)
    else:
        subtask.update(status="stuck", stuck_reason=decision.reason)
    save(project.plan, plan)
    return "pending" if again else "stuck"
    # END SOLUTION


class CircuitBreaker:
    """Task 6. Stops calls to a service that keeps failing. Many asyncio tasks may share one."""

    def __init__(self, threshold: int = 3, cooldown: float = 60.0) -> None:
        self.threshold = threshold
        self.cooldown = cooldown
        # BEGIN SOLUTION: add the state that `call` needs
        self._failures = 0
        self._open_until: float | None = None
        self._probing = False
        # END SOLUTION

    async def call(self, function: Callable[[], Awaitable[T]]) -> T:
        """Await `function()` once, and pass on its result or its error; or refuse the call.

        1. It starts closed: calls go through, side by side.
        2. `threshold` failures in a row open it. Any Exception is a failure; any result a success.
        3. While it is open, raise CircuitOpen at once. A refused call changes nothing.
        4. `cooldown` seconds after it opened, the next call goes through as the probe. All others
           are refused for as long as the probe runs.
        5. A probe that succeeds closes it, with no failures counted. One that fails opens it for
           another `cooldown`, from the moment of that failure.
        6. A cancelled call is neither success nor failure. If it was the probe, the next call is.
        """
        # BEGIN SOLUTION
        is_probe = False
        if self._open_until is not None:
            if self._probing or time.monotonic() < self._open_until:
                raise CircuitOpen(f"the last {self._failures} calls failed")
            # No await stands between the test and this line, so no other task can get in.
            is_probe = self._probing = True
        try:
            result = await function()
        except Exception:
            self._failures += 1
            if self._failures >= self.threshold:
                self._open_until = time.monotonic() + self.cooldown
            raise
        finally:
            if is_probe:
                self._probing = False
        self._failures, self._open_until = 0, None
        return result
        # END SOLUTION
