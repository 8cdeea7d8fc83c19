"""Lab 1: classify a failure, back off, and decide how to recover.

Five functions are yours to write. README.md has the rules, with examples and hints.
"""

import asyncio
import random
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import TypedDict, TypeVar

T = TypeVar("T")


class ErrorType(Enum):
    CONCURRENCY = "concurrency"
    RATE_LIMIT = "rate_limit"
    AUTH = "auth"
    TRANSIENT = "transient"
    PERMANENT = "permanent"


@dataclass
class ErrorInfo:
    """What is known about one failure. Printing it leaves out the original message."""

    error_type: ErrorType
    original_message: str = field(repr=False)
    sanitized_message: str
    retryable: bool
    retry_delay: float = 0.0


def sanitize_error_message(message: str) -> str:
    """Return the message with its secrets redacted, so that it is safe to log.

    1. `sk-` and then 20 or more of ASCII letters, digits and `._-` becomes [REDACTED_API_KEY],
       unless an ASCII letter or digit stands right before it (`task-...`, `risk-...`).
    2. After `Bearer` (any case) and white space, a value becomes [REDACTED_TOKEN]. A value is
       8 or more of ASCII letters, digits and `._-+/=~`.
    3. So does a value assigned, with `=` or `:`, to a name that ends in `token`, `secret` or
       `key` (any case). Spaces may surround the sign, and the name and the value may be in
       single or double quotes.
    4. Every secret goes, whole, also where it touches Chinese or other non-ASCII text. The rest,
       including `Bearer`, the name and anything too short to be a secret, stays as it was.
    5. Redact first, then keep the first 500 characters. 100,000 characters, even one unbroken
       word, take under a second.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def classify_error(error: BaseException) -> ErrorType:
    """Return the kind of failure that `error` is.

    The text is `str(error)`, a space and the error's `code` attribute (unless missing or None),
    in lower case. The status is `error.status_code` if that is an integer (`HTTPStatus` is one)
    from 400 to 599. Otherwise every such number in the text counts, if no ASCII letter or digit
    touches it.

    The first rule that matches wins:

    1. PERMANENT: status 402, or "insufficient_quota", "exceeded your current quota",
       "credit balance", "insufficient balance" or "余额不足".
    2. PERMANENT: "prompt is too long", "context length" or "request too large".
    3. CONCURRENCY: status 400 and "concurren".
    4. RATE_LIMIT: status 429, or "rate limit", "rate_limit" or "throttling".
    5. AUTH: status 401, or "unauthorized" or "api key".
    6. TRANSIENT: status 408 or 500 to 599; or "overloaded" or "timed out"; or the error's class
       or a base has "Connection" or "Timeout" (case-sensitive) in its name.
    7. PERMANENT: anything else.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def build_error_info(error: BaseException, retry_delay: float = 0.0) -> ErrorInfo:
    """Describe a failure. Concurrency, rate-limit and transient errors are retryable."""
    error_type = classify_error(error)
    retryable = error_type in (ErrorType.CONCURRENCY, ErrorType.RATE_LIMIT, ErrorType.TRANSIENT)
    message = str(error)
    return ErrorInfo(error_type, message, sanitize_error_message(message), retryable, retry_delay)


@dataclass
class RetryConfig:
    max_retries: int = 5
    initial_delay: float = 2.0
    max_delay: float = 32.0
    backoff_factor: float = 2.0


class Attempt(TypedDict):
    attempt: int  # counted from 1
    success: bool
    error_type: str | None  # an ErrorType's value, such as "auth"; None on a success


class RetrySession:
    """The attempts made at one task, and the policy for the next one."""

    def __init__(self, task_id: str, config: RetryConfig | None = None) -> None:
        self.task_id = task_id
        self.config = config or RetryConfig()
        self.attempts: list[Attempt] = []
        self.attempt_count = 0
        self.consecutive_failures = 0

    def __repr__(self) -> str:
        outcomes = [attempt["error_type"] or "success" for attempt in self.attempts]
        return f"<RetrySession {self.task_id} after {outcomes}>"

    def record_attempt(self, success: bool, error_info: ErrorInfo | None = None) -> None:
        """Add an attempt to the history. A success resets `consecutive_failures`."""
        self.attempt_count += 1
        self.consecutive_failures = 0 if success else self.consecutive_failures + 1
        error_type = error_info.error_type.value if error_info and not success else None
        self.attempts.append(
            {"attempt": self.attempt_count, "success": success, "error_type": error_type}
        )

    def get_retry_delay(self) -> float:
        """Return the seconds to wait before the next attempt. Do not sleep or change the session.

        The base is `initial_delay * backoff_factor ** (consecutive_failures - 1)`, at most
        `max_delay`; zero failures are treated as one. The delay is the base times a fresh uniform
        random factor from 0.8 to 1.2. The jitter comes after the cap, so the defaults give about
        2, 4, 8, 16, 32, 32 s, and never over 38.4. It works after 100,000 failures.
        """
        # TODO: replace the next line with your code.
        raise NotImplementedError

    def should_retry(self, error_info: ErrorInfo) -> bool:
        """Return whether to try again. The failure has been recorded; do not change anything.

        False for AUTH and PERMANENT, whatever `retryable` says. False if not `retryable`. False
        once `consecutive_failures > max_retries`: N retries mean N + 1 attempts, and 0 means one
        attempt. Otherwise True.
        """
        # TODO: replace the next line with your code.
        raise NotImplementedError


async def run_with_retry(
    task_fn: Callable[[], Awaitable[T]],
    task_id: str,
    config: RetryConfig | None = None,
    verbose: bool = True,
) -> tuple[bool, T | None, RetrySession]:
    """Await `task_fn()` until it succeeds or the session says to stop.

    Returns (success, result, session); the result is None after a failure. It ignores
    `retry_delay`: lab 2 covers waits that the server asks for.
    """
    session = RetrySession(task_id, config)

    def say(text: str) -> None:
        if verbose:
            print(f"[{task_id}] attempt {session.attempt_count} {text}")

    while True:
        # Only the task's call is guarded: a bug in the policy must not pass for a failed attempt.
        try:
            result = await task_fn()
        except Exception as error:
            failure = error
        else:
            session.record_attempt(True)
            say("succeeded")
            return True, result, session

        # Outside the handler, so that a traceback from here does not show the raw error too.
        info = build_error_info(failure)
        session.record_attempt(False, info)
        say(f"failed ({info.error_type.value}): {info.sanitized_message}")
        if not session.should_retry(info):
            reason = "no retries are left" if info.retryable else "a retry cannot fix this error"
            say(f"was the last: {reason}")
            return False, None, session
        delay = session.get_retry_delay()
        say(f"will be retried in {delay:.2f} s")
        await asyncio.sleep(delay)


class RecoveryAction(Enum):
    ROLLBACK = "rollback"
    RETRY = "retry"
    SKIP = "skip"
    ESCALATE = "escalate"


@dataclass
class RecoveryDecision:
    action: RecoveryAction
    reason: str
    target: str | None = None


def decide_recovery(
    session: RetrySession,
    has_partial_commits: bool = False,
    is_skippable: bool = True,
    max_retries: int | None = None,
    last_good_commit: str | None = None,
) -> RecoveryDecision:
    """Return what to do next about the session's task. Do not change the session.

    The budget is `max_retries`, or the session's own if that is None. The first rule that
    matches wins:

    1. ROLLBACK: partial commits and 2 or more consecutive failures. The target is
       `last_good_commit`, even if that is None.
    2. ESCALATE: the last attempt failed with AUTH.
    3. RETRY: the last attempt, if any, did not fail with PERMANENT, and
       `consecutive_failures <= budget`.
    4. SKIP: the task is skippable.
    5. ESCALATE: anything else.

    `reason` is any non-blank text. Only a rollback has a target.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError
