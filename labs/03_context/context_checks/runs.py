"""Plays agent_loop against a scripted model, and scripted stand-ins for the other four tasks.

A run is written as what the model does on each call, such as "busy tools cut done". Its last
word is the last call that a right answer makes.
"""

import asyncio
import copy
import inspect
from dataclasses import dataclass, field
from itertools import groupby

from context_checks.blocks import assistant, call, result, text, user
from pytest_agentlab import (
    ConnectionReset,
    Overloaded,
    PromptTooLong,
    RateLimited,
    StreamCut,
    Unauthorized,
    described,
    hang,
)

TASK = "Mend the parser."
DELAYS = (7.5, 13.25, 41.0)  # far from backoff_delay's own
# Each word's path, and its name in a message.
WORDS = {
    "done": ("NORMAL", "a final reply"),
    "tools": ("NORMAL", "a reply with tool calls"),
    "cut": ("CONTINUE", "a cut-off reply"),
    "cut_call": ("CONTINUE", "a cut-off tool call"),
    "spent": ("CONTINUE", "a cut-off reply for which `handle` gives None"),
    "long": ("COMPACT", "prompt too long"),
    "busy": ("BACK_OFF", "a busy server"),
    "401": ("FAIL", "an error that `choose` fails on"),
}
_ERRORS = {
    "long": [PromptTooLong],
    "busy": [StreamCut, Overloaded, lambda: RateLimited(retry_after=90), ConnectionReset],
    "401": [Unauthorized],
}


class _Overrun(BaseException):
    """Ends a run that should have ended by itself."""


@dataclass
class Step:
    """One call of the model, and what the loop did between it and the next."""

    number: int
    word: str
    outcome: object
    used: int  # how often its path has been taken since the last whole reply
    summary: str  # what `summarize` gives after it
    context: object = None  # what the model was sent
    due: object = None  # what it should have been sent, given the context of the call before
    chosen: bool = False  # whether `choose` was asked about it
    began: float = 0
    idle_from: float = 0  # when the call, and any tool or compaction after it, had ended
    tools: list = field(default_factory=list)
    compacted: list = field(default_factory=list)
    counts: list = field(default_factory=list)  # the `continuations` that `handle` was given

    @property
    def path(self):
        return WORDS[self.word][0]

    @property
    def calls(self):
        """The tool calls that must be run."""
        return self.outcome.tool_calls if self.word == "tools" else []

    @property
    def handled(self):
        """What the scripted `handle` returns. No loop could make these messages by itself."""
        if self.path == "CONTINUE":
            return [assistant(text(f"Handled {self.number}")), user(text("Go on"))]
        return [assistant(text(f"Handled {self.number}"), *copy.deepcopy(self.calls))]

    @property
    def compaction(self):
        return [user(text("Compacted")), user(text(self.summary))]


class Run:
    """`outcomes` gives some words a reply or an error of their own, in place of the usual one."""

    def __init__(self, lab, words, about="", *, task=TASK, delays=DELAYS, summary="", **outcomes):
        self.lab, self.task, self.delays = lab, task, delays
        self.given = "the model gives " + ", ".join(_describe(words.split()))
        if about:
            self.given += f"; {about}"
        self.plan, self.steps, paths = [], [], []
        for number, word in enumerate(words.split(), 1):
            outcome = outcomes[word] if word in outcomes else self._usual(word, number)
            used = paths.count(WORDS[word][0])
            step = Step(number, word, outcome, used, summary or f"Summary after call {number}")
            self.plan.append(step)
            paths = [] if word == "tools" else [*paths, step.path]
        self.overran, self.result, self.slow = False, None, None

    def __repr__(self):
        return "script"

    def _usual(self, word, number):
        if word in _ERRORS:
            return _ERRORS[word][(number - 1) % len(_ERRORS[word])]()
        content = [text(f"Part{number}.")]
        if word in ("tools", "cut_call"):
            content.append(call(number, path="app.py"))
        stop_reason = {"done": "end_turn", "tools": "tool_use"}.get(word, "max_tokens")
        return self.lab.Reply(content, stop_reason)

    def _due(self):
        if not self.steps:
            return [user(text(self.task))]
        last = self.steps[-1]
        if last.path == "COMPACT":
            return last.compaction
        if last.path in ("BACK_OFF", "FAIL") or not isinstance(last.context, list):
            return last.context
        results = [user(*map(tool_result, last.calls))] if last.calls else []
        return [*last.context, *last.handled, *results]

    async def _work(self, name, seconds=0):
        if name == self.slow or seconds:
            await hang(60 if name == self.slow else seconds)
        if self.steps:
            self.steps[-1].idle_from = self.clock.elapsed

    async def model(self, messages):
        if len(self.steps) == len(self.plan):
            self.clock.timeline.record("call", "one call too many")
            self.overran = True
            raise _Overrun
        step = self.plan[len(self.steps)]
        step.due, step.began = self._due(), self.clock.elapsed
        # Copying a long context on every call is slow, and an equal one is at hand.
        step.context = step.due if messages == step.due else copy.deepcopy(messages)
        self.steps.append(step)
        self.clock.timeline.record("call", WORDS[step.word][1])
        await self._work("model")
        if isinstance(step.outcome, BaseException):
            raise step.outcome
        return step.outcome

    async def run_tool(self, call):
        self.clock.timeline.record("tool", call["id"])
        self.steps[-1].tools.append(copy.deepcopy(call))
        await self._work("run_tool", call["input"].get("seconds", 0))
        return tool_result(call)

    async def summarize(self, prompt):
        return self.steps[-1].summary if self.steps else "Nothing is done yet."

    def choose(self, outcome):
        for step in reversed(self.steps):
            if step.outcome == outcome:
                step.chosen = True
                return self.lab.Recovery[step.path]
        return self.lab.Recovery.FAIL

    def handle(self, reply, counters):
        step = self.steps[-1]
        step.counts.append(counters.continuations)
        counters.continuations = step.used + 1 if step.path == "CONTINUE" else 0
        return None if step.word == "spent" else step.handled

    async def compact(self, messages, summarize):
        self.clock.timeline.record("compact")
        if self.steps:
            self.steps[-1].compacted.append(copy.deepcopy(messages))
        await self._work("compact")
        return [user(text("Compacted")), user(text(await summarize("Sum up.")))]

    def delay(self, attempt):
        return self.delays[attempt] if attempt in range(3) else 100.0 + attempt

    async def start(self, clock):
        self.clock = clock
        parts = {name: getattr(self, name) for name in ("choose", "handle", "compact", "delay")}
        try:
            got = self.lab.agent_loop(self.task, self.model, self.run_tool, self.summarize, **parts)
            self.result = await got if inspect.isawaitable(got) else got
        except _Overrun:
            pass
        self.ended = clock.elapsed

    def play(self, clock):
        clock.reset()
        with described(self.given):
            asyncio.run(self.start(clock))


def _describe(words):
    for word, same in groupby(words):
        count = len(list(same))
        yield WORDS[word][1] if count == 1 else f"{WORDS[word][1]} ({count} times)"


def tool_result(to):
    """A call's arguments may say what its result is."""
    arguments = to["input"]
    block = result(to, arguments.get("output", f"The result of {to['id']}"))
    return {**block, "is_error": arguments.get("fails", False), **arguments.get("extra", {})}
