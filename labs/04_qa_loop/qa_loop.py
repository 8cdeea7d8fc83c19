"""Lab 4: arrange agents in a loop, in a pipeline, and side by side.

Six functions are yours to write. README.md has the rules, with examples and hints.

A session is one prompt, sent with `ask` to a fresh client from `create_client(agent_type,
project, tools)`. It fails if making the client, opening it or `ask` raises an Exception. Do not
retry it, or limit its time. Always close a client that you opened. A cancel is no failure: let
CancelledError through.
"""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Protocol

MAX_REVIEWS = 5
MAX_ERRORS = 3
MAX_SIGHTINGS = 3
REVIEWER_TOOLS = ("Read", "Grep", "Glob", "Write")  # Write is for the report
EDITING_TOOLS = ("Read", "Grep", "Glob", "Write", "Edit")
REPORT = "qa_report.json"
REVIEW_PROMPT = """Review payment.py for bugs. Change no code. Write qa_report.json, either as
{"status": "approved", "issues": []}
or, with one entry for each bug and a severity of critical, high, medium or low, as
{"status": "rejected", "issues": [{"id": "", "title": "", "severity": "", "detail": ""}]}"""


class Client(Protocol):
    """As much of claude-agent-sdk's ClaudeSDKClient as this lab needs, once it is open."""

    async def query(self, prompt: str) -> None: ...

    def receive_response(self) -> AsyncIterator[Any]: ...


CreateClient = Callable[[str, Path, Sequence[str]], AbstractAsyncContextManager[Client]]


class AgentError(Exception):
    """The agent reported an error, or stopped without a result."""


async def ask(client: Client, prompt: str) -> str:
    """Send the prompt to an open client, wait until the agent is done, and return its last word."""
    await client.query(prompt)
    last = None
    async for message in client.receive_response():
        last = message
    text = getattr(last, "result", None) or ""
    if getattr(last, "is_error", True):
        raise AgentError(text or "The agent stopped without a result.")
    return text


@dataclass(frozen=True)
class Issue:
    id: str
    title: str
    severity: str
    detail: str


class Verdict(Enum):
    APPROVED = "approved"
    REJECTED = "rejected"
    ERROR = "error"


@dataclass
class Review:
    """Only a rejection has `issues`, and only an error has `error`."""

    verdict: Verdict
    issues: list[Issue] = field(default_factory=list)
    error: str = ""


class Outcome(Enum):
    APPROVED = "approved"
    NEEDS_PERSON = "needs_person"
    TOO_MANY_ERRORS = "too_many_errors"
    OUT_OF_REVIEWS = "out_of_reviews"
    FIX_FAILED = "fix_failed"


@dataclass
class QAResult:
    outcome: Outcome
    reviews: int
    issues: list[Issue] = field(default_factory=list)


@dataclass(frozen=True)
class Subtask:
    id: str
    goal: str
    files: tuple[str, ...] = ()  # the files that it changes
    patterns: tuple[str, ...] = ()  # the conventions that it must follow


@dataclass(frozen=True)
class Note:
    """A lesson from earlier work, about these files. With no files, it is about all of them."""

    text: str
    files: tuple[str, ...] = ()


@dataclass
class Memory:
    notes: list[Note] = field(default_factory=list)
    history: list[str] = field(default_factory=list)  # everything said in earlier sessions


class Reviewer(Protocol):
    async def __call__(
        self, project: Path, create_client: CreateClient, previous_error: str = ""
    ) -> Review: ...


Fixer = Callable[[list[Issue], Path, CreateClient], Coroutine[Any, Any, bool]]
Detector = Callable[[list[Issue], list[list[Issue]]], list[Issue]]


async def run_qa_reviewer(
    project: Path, create_client: CreateClient, previous_error: str = ""
) -> Review:
    """Have the project reviewed, and return what the report says.

    1. First delete any old `project / REPORT`.
    2. Run one "qa_reviewer" session with REVIEWER_TOOLS. The prompt contains REVIEW_PROMPT, and
       all of `previous_error` if there is one.
    3. Then read the report. APPROVED: "status" is "approved" and "issues" is an empty list.
       REJECTED, with the issues in order: "status" is "rejected" and "issues" is a list of one
       or more objects, each with a string "id", "title", "severity" and "detail". Ignore any
       other keys.
    4. ERROR, with no issues and any non-blank `error`: the session failed, whatever it wrote;
       or the report is missing, is not JSON in UTF-8, or is anything else than rule 3 says.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


async def run_qa_fixer(issues: list[Issue], project: Path, create_client: CreateClient) -> bool:
    """Have the issues fixed. Return True, or False if the session failed.

    Run one "qa_fixer" session with EDITING_TOOLS. The prompt contains every issue's title,
    severity and detail, in any format.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def detect_recurring_issues(issues: list[Issue], history: list[list[Issue]]) -> list[Issue]:
    """Return those of this review's `issues` that keep coming back.

    `history` has one list of issues for each earlier review.

    1. Two issues are the same if their titles have the same words in the same order, ignoring
       case. A word is a run of letters and digits, in any script.
    2. An issue is recurring if MAX_SIGHTINGS or more reviews hold it, this one included. A review
       counts once however often it lists the issue, and the reviews need not be in a row.
    3. Return them in the order of `issues`, with only the first of any that are the same.
    4. Also append this review's issues to `history`, all of them as one list, even an empty one.
       Change nothing else.
    """

    # TODO: replace the next line with your code.
    raise NotImplementedError


def generate_subtask_prompt(subtask: Subtask, memory: Memory) -> str:
    """Return all that a fresh agent needs for this subtask, and nothing else.

    1. It contains the goal, each of the files and each of the patterns, as they are.
    2. It contains the text of each relevant note, once. A note is relevant if one of its files
       is exactly one of the subtask's, or if it has no files.
    3. It contains no other note, and nothing from `memory.history`. Your own text may total
       1,000 characters, plus 50 for each file, pattern and relevant note. Do not change `memory`.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


async def run_qa_loop(
    project: Path,
    create_client: CreateClient,
    *,
    review: Reviewer | None = None,
    fix: Fixer | None = None,
    detect: Detector | None = None,
) -> QAResult:
    """Review and fix in turn, for at most MAX_REVIEWS reviews. Errors count as reviews.

    Reach tasks 1 to 3 only through `review`, `fix` and `detect`. `previous_error` is the `error`
    of the review just before, so "" unless that was an ERROR. Call `detect` once for each
    rejection, with one history list that starts empty and that only `detect` adds to.

    After each review, the first rule that matches wins:

    1. It approved: APPROVED.
    2. It is the MAX_ERRORS-th error in a row: TOO_MANY_ERRORS.
    3. It rejected, and `detect` returns issues: NEEDS_PERSON.
    4. It was the last review allowed: OUT_OF_REVIEWS.
    5. It is an error: review again, with no fix.
    6. Await `fix` with all its issues. If that gives False: FIX_FAILED. Otherwise review again.

    `reviews` is the number of reviews made. `issues` are those that `detect` returned for
    NEEDS_PERSON, and otherwise those of the last review.
    """
    # Looked up on each call, so that a notebook uses the cell that you ran last.
    review = review or run_qa_reviewer
    fix = fix or run_qa_fixer
    detect = detect or detect_recurring_issues
    # TODO: replace the next line with your code.
    raise NotImplementedError


async def run_pipeline(
    stages: list[list[Subtask]],
    memory: Memory,
    project: Path,
    create_client: CreateClient,
    limit: int = 3,
    *,
    make_prompt: Callable[[Subtask, Memory], str] | None = None,
) -> dict[str, str | Exception]:
    """Run the stages in order, and the subtasks of each stage side by side.

    1. Each subtask is one "coder" session with EDITING_TOOLS, whose prompt is
       `make_prompt(subtask, memory)`.
    2. Return, by subtask id, the text that `ask` returned or the Exception that failed the session.
    3. A stage starts when all of the one before have ended. After a failure, the rest of that
       stage still runs, but later stages do not, and their subtasks are not in the result.
    4. At most `limit` clients are open at once. Two subtasks that share a file never run at once,
       and never deadlock.
    5. Otherwise a subtask starts as soon as a place is free: it does not wait for a whole batch,
       and one that is waiting for a file takes up no place. Subtasks that are linked by a chain
       of shared files may run one at a time, in any order.
    6. A cancel stops every session, and no new one starts.
    """
    # Looked up on each call, so that a notebook uses the cell that you ran last.
    make_prompt = make_prompt or generate_subtask_prompt
    # TODO: replace the next line with your code.
    raise NotImplementedError
