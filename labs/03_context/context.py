"""Lab 3: continue a cut-off reply, compact a long context, and back off.

Five functions are yours to write. README.md has the rules, with examples and hints.

A list of messages is well formed, and so fit to send to a model, if:

- every tool call has its result in the very next message, which is the user's;
- every tool result answers a call in the message just before it;
- in a message, the tool results come before any text;
- no message is empty: each has at least one block, and no text block holds "".
"""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, TypedDict

BUDGET = 3
MAX_PROMPT_CHARS = 80_000
CONTINUE_PROMPT = (
    "Your reply was cut off. Go on from exactly where it stopped, with no recap or apology."
    " No tool call in it was run: make any that you need again, in smaller pieces."
)
SUMMARY_TOPICS = (
    "the task and its success criteria",
    "the current state and the files touched",
    "decisions made and approaches that failed",
    "next steps",
)
CONTEXT_LOST = "Earlier context was lost. Check the state of your work before you go on."

# A block is one of:
#   {"type": "text", "text": "..."}
#   {"type": "tool_use", "id": "call_1", "name": "read_file", "input": {"path": "app.py"}}
#   {"type": "tool_result", "tool_use_id": "call_1", "content": "...", "is_error": False}
Block = dict[str, Any]


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: list[Block]


def text_message(role: Literal["user", "assistant"], text: str) -> Message:
    return {"role": role, "content": [{"type": "text", "text": text}]}


@dataclass(frozen=True)
class Reply:
    """What the model said. It is cut off if `stop_reason` is "max_tokens", and whole otherwise."""

    content: list[Block]
    stop_reason: str

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def tool_calls(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]


class Recovery(Enum):
    NORMAL = "normal"
    CONTINUE = "continue"
    COMPACT = "compact"
    BACK_OFF = "back_off"
    FAIL = "fail"


@dataclass
class Counters:
    """How often each path has been taken since the last whole reply."""

    continuations: int = 0
    compactions: int = 0
    backoffs: int = 0


@dataclass
class RunResult:
    """A finished run has an `answer`. One that gave up has `gave_up` and a `reason` instead."""

    log: list[Reply | Exception]
    answer: str | None = None
    gave_up: Recovery | None = None
    reason: str = ""


Model = Callable[[list[Message]], Awaitable[Reply]]
RunTool = Callable[[Block], Awaitable[Block]]
Summarize = Callable[[str], Awaitable[str]]


def choose_recovery(outcome: Reply | Exception) -> Recovery:
    """Return the cheapest path that can cure the outcome of a model call.

    An error's text is `str(outcome)` in lower case. Its status is its `status_code` attribute,
    which may be missing or None. The first rule that matches wins:

    1. CONTINUE: a reply whose `stop_reason` is "max_tokens".
    2. NORMAL: any other reply.
    3. COMPACT: "prompt is too long", "input is too long", "context length", "request too large".
    4. FAIL: "exceeded your current quota", "insufficient balance", "余额不足".
    5. BACK_OFF: status 429 or 500 to 599; or "rate limit", "throttling", "too many tokens",
       "overloaded"; or the error's class or a base has "Connection" or "Timeout" in its name.
    6. FAIL: anything else.

    README.md also lists newer signals, which are not graded.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def handle_max_tokens(reply: Reply, counters: Counters) -> list[Message] | None:
    """Return the messages that this reply adds to the context, or None to give up.

    Every reply passes through here. Do not change the reply, or the other two counters.

    1. A whole reply sets `counters.continuations` to 0, and adds one assistant message with
       the reply's content, tool calls and all.
    2. A cut-off reply gives None if `counters.continuations` is BUDGET or more.
    3. Otherwise it adds 1 to that counter. Its text is kept, exactly, as the assistant's, and
       the last message is the user's and contains CONTINUE_PROMPT.
    4. No tool call of a cut-off reply will be run. Leave each one out, or answer it with a
       result whose "is_error" is True. The messages must be well formed (see the top of this
       file), also when the cut-off reply has no text, an empty text block or no blocks at all.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


async def auto_compact(messages: list[Message], summarize: Summarize) -> list[Message]:
    """Return a new context in place of `messages`. Do not change that list; it is well formed.

    `messages[0]` is the task, and the rest are turns. A turn is one message, except that a
    message with tool calls and the message with their results make one turn together.

    1. Await `summarize(prompt)` once. The prompt contains each of SUMMARY_TOPICS word for word,
       the task, and the newest whole turns, oldest first and with no gaps.
    2. The whole prompt is at most MAX_PROMPT_CHARS long, with your instructions and separators.
       Send as many turns as fit; a safety margin of up to 8,000 characters is fine.
    3. The format is yours, but every text, tool argument and tool result of those turns is there
       in full, and non-ASCII text stays as it is, not escaped.
    4. Return two messages: the task, unchanged, and a user message that contains the summary.
    5. If `summarize` raises an Exception or returns blank text, return a well-formed context of
       the task, the newest whole turns (those you sent, or as many as fit in MAX_PROMPT_CHARS with
       just the task), all unchanged, and one new user message that contains CONTEXT_LOST. Let a
       cancel through.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


def backoff_delay(attempt: int) -> float:
    """Return the seconds to wait; do not sleep. The first wait is attempt 0.

    The delay is `min(2 ** attempt, 30)` plus a fresh uniform random jitter from 0 to 1.
    """
    # TODO: replace the next line with your code.
    raise NotImplementedError


async def agent_loop(
    task: str,
    model: Model,
    run_tool: RunTool,
    summarize: Summarize,
    *,
    choose: Callable[[Reply | Exception], Recovery] | None = None,
    handle: Callable[[Reply, Counters], list[Message] | None] | None = None,
    compact: Callable[[list[Message], Summarize], Awaitable[list[Message]]] | None = None,
    delay: Callable[[int], float] | None = None,
) -> RunResult:
    """Run the agent until it answers or must give up.

    Reach tasks 1 to 4 only through `choose`, `handle`, `compact` and `delay`. The context starts
    as one user message that holds just `task`. Await `model(context)`, add its reply or its
    Exception to the log, and take the path that `choose` gives:

    - NORMAL: add what `handle` returns to the context. If the reply has no tool calls, the run
      is finished. Otherwise await `run_tool(call)` once for each, and add one user message that
      holds just the result blocks, in the order of the calls.
    - CONTINUE: add what `handle` returns, or give up if that is None. Run no tool.
    - COMPACT: the context becomes `await compact(context, summarize)`.
    - BACK_OFF: `await asyncio.sleep(delay(n))`, where n counts the back-offs made since the last
      whole reply: 0, 1, 2.
    - FAIL: give up.

    1. Each path has its own budget: when COMPACT or BACK_OFF is chosen after BUDGET uses of it,
       give up at once. `handle` keeps CONTINUE's budget, in the Counters that you pass it.
    2. A whole reply resets all three counts. Nothing else resets any, not even a cut-off reply.
    3. The log holds every reply and error, in order. An error never enters the context.
    4. `answer` is the last reply's text, after the texts of the cut-off replies since the whole
       reply before it, joined with nothing between them.
    5. On giving up, `answer` is None, `gave_up` is the path chosen last, and `reason` is any
       non-blank text.
    6. Catch only what `model` raises. Any other exception, and a cancel, goes to the caller.
    """
    # Looked up on each call, so that a notebook uses the cell that you ran last.
    choose = choose or choose_recovery
    handle = handle or handle_max_tokens
    compact = compact or auto_compact
    delay = delay or backoff_delay
    # TODO: replace the next line with your code.
    raise NotImplementedError
