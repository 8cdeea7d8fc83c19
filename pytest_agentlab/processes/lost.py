"""Losing a worker: the limits that are not a check's own, and what the learner is told."""

from typing import Literal

# Seconds of budget: for one top-level statement, an import, a picture, and drawing examples.
STATEMENT, IMPORT, PICTURE, DRAWING = 2.0, 10.0, 10.0, 60.0
Cause = Literal["time", "memory", "output", "forged", "died"]


class Lost(Exception):
    """The worker hung, died or went over a limit, and has been ended."""

    def __init__(self, message: str, cause: Cause, line: int | None) -> None:
        super().__init__(message)
        self.cause, self.line = cause, line
        self.statement: int | None = None  # the top-level statement that was loading, at `line`


def timed_out(seconds: float) -> str:
    return f"Your code timed out: it was still stuck here after {seconds:g} s."


def exited(code: int) -> str:
    return f"Your code ended its process with exit code {code}, as os._exit() does."
