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
    # BEGIN SOLUTION
    report = project / REPORT
    report.unlink(missing_ok=True)
    prompt = REVIEW_PROMPT
    if previous_error:
        prompt += f"\n\nThe last review could not be used. {previous_error}"
    try:
        async with create_client("qa_reviewer", project, REVIEWER_TOOLS) as client:
            await ask(client, prompt)
    except Exception as error:
        return Review(Verdict.ERROR, error=f"The session failed: {error!r}")
    try:
        return _review(json.loads(report.read_text(encoding="utf-8")))
    except (OSError, ValueError) as error:
        return Review(Verdict.ERROR, error=f"{REPORT} is missing or malformed: {error}")
    # END SOLUTION


# BEGIN SOLUTION
def _review(report: object) -> Review:
    match report:
        case {"status": "approved", "issues": []}:
            return Review(Verdict.APPROVED)
        case {"status": "rejected", "issues": [first, *others]}:
            return Review(Verdict.REJECTED, [_issue(entry) for entry in [first, *others]])
    raise ValueError("it must approve with no issues, or reject with at least one")


def _issue(entry: object) -> Issue:
    match entry:
        case {"id": str(id), "title": str(title), "severity": str(level), "detail": str(detail)}:
            return Issue(id, title, level, detail)
    raise ValueError("each issue needs an id, a title, a severity and a detail, all as text")


# END SOLUTION
async def run_qa_fixer(issues: list[Issue], project: Path, create_client: CreateClient) -> bool:
    """Have the issues fixed. Return True, or False if the session failed.

    Run one "qa_fixer" session with EDITING_TOOLS. The prompt contains every issue's title,
    severity and detail, in any format.
    """
    # BEGIN SOLUTION
    lines = [f"- [{issue.severity}] {issue.title}: {issue.detail}" for issue in issues]
    prompt = "Fix these issues in payment.py, the most severe first.\n" + "\n".join(lines)
    try:
        async with create_client("qa_fixer", project, EDITING_TOOLS) as client:
            await ask(client, prompt)
    except Exception:
        return False
    return True
    # END SOLUTION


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

    # BEGIN SOLUTION
    def words(issue: Issue) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", issue.title.lower()))

    earlier = [{words(issue) for issue in review} for review in history]
    history.append(list(issues))
    recurring: dict[tuple[str, ...], Issue] = {}
    for issue in issues:
        sightings = 1 + sum(words(issue) in review for review in earlier)
        if sightings >= MAX_SIGHTINGS:
            recurring.setdefault(words(issue), issue)
    return list(recurring.values())
    # END SOLUTION


def generate_subtask_prompt(subtask: Subtask, memory: Memory) -> str:
    """Return all that a fresh agent needs for this subtask, and nothing else.

    1. It contains the goal, each of the files and each of the patterns, as they are.
    2. It contains the text of each relevant note, once. A note is relevant if one of its files
       is exactly one of the subtask's, or if it has no files.
    3. It contains no other note, and nothing from `memory.history`. Your own text may total
       1,000 characters, plus 50 for each file, pattern and relevant note. Do not change `memory`.
    """
    # BEGIN SOLUTION
    files = set(subtask.files)
    notes = [note.text for note in memory.notes if not note.files or files & set(note.files)]

    def section(heading: str, lines: Sequence[str]) -> str:
        return f"\n\n{heading}:" + "".join(f"\n- {line}" for line in lines or ["(none given)"])

    return (
        f"Goal: {subtask.goal}"
        + section("What earlier work taught", notes)
        + section("Files to change", subtask.files)
        + section("Patterns to follow", subtask.patterns)
    )
    # END SOLUTION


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
    # BEGIN SOLUTION
    history: list[list[Issue]] = []
    reviews, errors, previous_error = 0, 0, ""
    while True:
        last = await review(project, create_client, previous_error)
        reviews += 1
        errors = errors + 1 if last.verdict is Verdict.ERROR else 0
        previous_error = last.error
        rejected = last.verdict is Verdict.REJECTED
        if last.verdict is Verdict.APPROVED:
            return QAResult(Outcome.APPROVED, reviews)
        if errors == MAX_ERRORS:
            return QAResult(Outcome.TOO_MANY_ERRORS, reviews)
        if rejected and (recurring := detect(last.issues, history)):
            return QAResult(Outcome.NEEDS_PERSON, reviews, recurring)
        # This comes before the fix: no review would be left to check it.
        if reviews == MAX_REVIEWS:
            return QAResult(Outcome.OUT_OF_REVIEWS, reviews, last.issues)
        if rejected and not await fix(last.issues, project, create_client):
            return QAResult(Outcome.FIX_FAILED, reviews, last.issues)
    # END SOLUTION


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
    # BEGIN SOLUTION
    places = asyncio.Semaphore(limit)
    locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(subtask: Subtask) -> str | Exception:
        prompt = make_prompt(subtask, memory)
        async with AsyncExitStack() as held:
            # Each lock once, or the subtask would wait for itself. Always in the same order, or
            # two subtasks could each hold what the other needs.
            for name in sorted(set(subtask.files)):
                await held.enter_async_context(locks[name])
            try:
                async with places, create_client("coder", project, EDITING_TOOLS) as client:
                    return await ask(client, prompt)
            except Exception as error:
                return error

    results: dict[str, str | Exception] = {}
    for stage in stages:
        ends = await asyncio.gather(*map(run, stage))
        results.update(zip((subtask.id for subtask in stage), ends, strict=True))
        if any(isinstance(end, Exception) for end in ends):
            break
    return results
    # END SOLUTION
