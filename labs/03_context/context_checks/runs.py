"""Runs of agent_loop, against a scripted model and stand-ins for the other four tasks.

A run is written as what the model does on each call, such as "busy tools cut done". Its last
word is the last call that a right answer makes.
"""

import asyncio
import copy
import inspect
from dataclasses import dataclass, field
from itertools import groupby

from context_checks import blocks
from context_checks.blocks import assistant, call, result, text, user
from pytest_agentlab import (
    ConnectionReset,
    Overloaded,
    Plain,
    PromptTooLong,
    RateLimited,
    StreamCut,
    Unauthorized,
    expect,
    fail,
    require,
)

TASK = "Mend the parser."
DELAYS = [7.5, 13.25, 41.0]  # far from backoff_delay's own
# Each word's path, and its name in a message.
WORDS = {
    "done": ("NORMAL", "a final reply"),
    "tools": ("NORMAL", "a reply with tool calls"),
    "cut": ("CONTINUE", "a cut-off reply"),
    "cut_call": ("CONTINUE", "a cut-off tool call"),
    "long": ("COMPACT", "prompt too long"),
    "busy": ("BACK_OFF", "a busy server"),
    "401": ("FAIL", "a 401"),
    "odd_busy": ("BACK_OFF", "a ValueError that `choose` backs off from"),
    "odd_long": ("COMPACT", "a 529 that `choose` compacts for"),
    "odd_fail": ("FAIL", "a connection error that `choose` fails on"),
}
_ERRORS = {
    "long": [PromptTooLong],
    "busy": [StreamCut, Overloaded, RateLimited, ConnectionReset],
    "401": [Unauthorized],
    "odd_busy": [ValueError],
    "odd_long": [Overloaded],
    "odd_fail": [ConnectionReset],
}


class _Overrun(BaseException):
    """Ends a run that should have ended by itself."""


@dataclass
class Step:
    """One call of the model, and what the loop did between it and the next."""

    word: str
    outcome: object
    context: object
    time: float
    tools: list = field(default_factory=list)
    compacted: list = field(default_factory=list)


class Run:
    def __init__(self, lab, clock, words):
        self.lab, self.clock, self.words = lab, clock, words.split()
        self.given = "the model gives " + ", ".join(_describe(self.words))
        self.steps, self.hang = [], 0
        clock.reset()

    def __repr__(self):
        return "script"

    def _outcome(self, word, n):
        if word in _ERRORS:
            return _ERRORS[word][(n - 1) % len(_ERRORS[word])]()
        calls = [call(f"{n}{letter}", path=f"{letter}.py") for letter in "ba"[: 1 + n % 2]]
        content = [text(f"Part {n}. ")] + (calls if word in ("tools", "cut_call") else [])
        # Some gateways say end_turn although the reply has tool calls.
        whole = "tool_use" if word == "tools" and n % 5 else "end_turn"
        stop_reason = "max_tokens" if word.startswith("cut") else whole
        return self.lab.Reply(content, stop_reason)

    async def model(self, messages):
        n = len(self.steps) + 1
        word = self.words[n - 1] if n <= len(self.words) else None
        outcome = word and self._outcome(word, n)
        self.steps.append(Step(word, outcome, copy.deepcopy(messages), self.clock.elapsed))
        self.clock.timeline.record("call", WORDS[word][1] if word else "one call too many")
        if not word:
            raise _Overrun
        if self.hang:
            await asyncio.wait([asyncio.Future()], timeout=self.hang)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def run_tool(self, call):
        self.clock.timeline.record("tool", call["id"])
        self.steps[-1].tools.append(call["id"])
        return _result(call)

    async def summarize(self, prompt):
        return f"Summary after call {len(self.steps)}."

    def choose(self, outcome):
        known = (WORDS[s.word][0] for s in self.steps if s.word and s.outcome is outcome)
        return self.lab.Recovery[next(known, "FAIL")]

    def handle(self, reply, counters):
        cut = reply.stop_reason == "max_tokens"
        if cut and counters.continuations >= 3:
            return None
        counters.continuations = counters.continuations + 1 if cut else 0
        return _added(reply)

    async def compact(self, messages, summarize):
        self.clock.timeline.record("compact")
        if self.steps:
            self.steps[-1].compacted.append(copy.deepcopy(messages))
        return [user(text(TASK)), user(text(await summarize("Sum up.")))]

    def delay(self, attempt):
        return DELAYS[attempt] if attempt in range(3) else 100.0 + attempt

    async def play(self):
        parts = {name: getattr(self, name) for name in ("choose", "handle", "compact", "delay")}
        try:
            outcome = self.lab.agent_loop(TASK, self.model, self.run_tool, self.summarize, **parts)
            return await outcome if inspect.isawaitable(outcome) else outcome
        except _Overrun:
            return None


def _describe(words):
    for word, same in groupby(words):
        count = len(list(same))
        yield WORDS[word][1] + f" ({count} times)" * (count > 1)


def _result(to):
    return result(to, f"The text of {to['input']['path']}")


def _added(reply):
    if reply.stop_reason == "max_tokens":
        return [assistant(text(reply.text)), user(text("Go on."))]
    return [assistant(*reply.content)]


def _streak(run, index):
    """The steps before this one, back to the last whole reply."""
    start = max((i + 1 for i in range(index) if run.words[i] == "tools"), default=0)
    return run.steps[start:index]


def _used(run, index):
    path = WORDS[run.words[index]][0]
    return sum(WORDS[step.word][0] == path for step in _streak(run, index))


def _judge_length(run):
    made, wanted = len(run.steps), len(run.words)
    require(made, "The model was never called.", input=run.given)
    if made == wanted:
        return
    index = min(made, wanted) - 1
    path, hint = WORDS[run.words[index]][0], ""
    if path == "NORMAL":
        reason = "A whole reply finishes the run if it has no tool calls, and only then."
        hint = "Go by reply.tool_calls, not by stop_reason. Any limit on rounds must be 50 or more."
    elif path == "FAIL":
        reason = f"`choose` said FAIL after call {index + 1}, but the loop went on."
    else:
        did = "gave up" if made < wanted else "went on"
        reason = (
            f"The loop {did} after call {index + 1}, with {_used(run, index)} of {path}'s 3 used."
        )
        hint = "Each path has its own count. A whole reply resets them, and nothing else does."
    expected, got = f"{wanted} calls of the model", Plain(f"{made} calls")
    fail(reason, input=run.given, expected=expected, got=got, hint=hint)


def _judge_step(run, index):
    """What happened between one call and the next, or the end of the run."""
    step, given, after = run.steps[index], run.given, f"After call {index + 1}"
    following = run.steps[index + 1] if index + 1 < len(run.steps) else None
    path = WORDS[step.word][0] if following else "over"
    calls = step.outcome.tool_calls if path == "NORMAL" else []
    rule = "each call of a whole reply is run once, and no call of a cut-off reply is run"
    ran = sorted(step.tools)
    expect(
        ran, sorted(c["id"] for c in calls), f"{after}, the wrong tools ran: {rule}.", input=given
    )

    wait = DELAYS[_used(run, index)] if path == "BACK_OFF" else 0
    waited = (following.time if following else run.clock.elapsed) - step.time
    require(
        abs(waited - wait) < 0.001,
        f"{after}, the loop waited {waited:g} s.",
        input=given,
        expected=f"delay({_used(run, index)}), which is {wait:g} s here" if wait else "no wait",
        hint="Wait only before a retry. n starts at 0, and again after each whole reply.",
    )

    context = blocks.read(step.context, given, "The context")
    expect(
        len(step.compacted),
        int(path == "COMPACT"),
        f"{after}, `compact` was called the wrong number of times.",
        input=given,
        hint="Compact once for each COMPACT, and not when you are giving up.",
    )
    if path == "COMPACT":
        handed = blocks.read(step.compacted[0], given, "What `compact` was given")
        _require_context(run, handed, context, f"{after}, `compact` must get the context as it is.")
        context = [user(text(TASK)), user(text(f"Summary after call {index + 1}."))]
        rule = "the context must be what `compact` returned"
    elif path == "BACK_OFF":
        rule = "the context must stay as it was: a failed reply belongs only in the log"
    elif following:
        context += _added(step.outcome) + [user(*map(_result, calls))] * bool(calls)
        rule = "the context must gain what `handle` returned"
        rule += ", and one user message with the results in order" * bool(calls)
    if following:
        sent = blocks.read(following.context, given, "The context")
        _require_context(run, sent, context, f"{after}, {rule}.")


def _require_context(run, got, expected, reason):
    if got != expected:
        shown = blocks.outline(got), blocks.outline(expected)
        got, expected = (got, repr(expected)) if shown[0] == shown[1] else shown
        fail(reason, input=run.given, expected=expected, got=got)


def judge(lab, clock, *runs, log=False, answer=False):
    """The log and the answer's text are judged only on request: each has a check of its own."""
    for words in runs:
        run = Run(lab, clock, words)
        outcome, given = asyncio.run(run.play()), run.given
        _judge_length(run)
        first = blocks.read(run.steps[0].context, given, "The context")
        _require_context(run, first, [user(text(TASK))], "The context starts as just the task.")
        for index in range(len(run.steps)):
            _judge_step(run, index)
        reason = "agent_loop must return a RunResult."
        require(isinstance(outcome, lab.RunResult), reason, input=given, got=outcome)
        last = run.steps[-1]
        if last.word != "done":
            reason = "On giving up, `gave_up` is the path that was chosen last."
            expect(outcome.gave_up, lab.Recovery[WORDS[last.word][0]], reason, input=given)
            expect(outcome.answer, None, "A run that gave up has no answer.", input=given)
            said = isinstance(outcome.reason, str) and outcome.reason.strip()
            require(said, "Giving up must say why, in `reason`.", input=given, got=outcome.reason)
        else:
            expect(outcome.gave_up, None, "This run finished, so `gave_up` is None.", input=given)
            earlier = [s for s in _streak(run, len(run.steps) - 1) if s.word.startswith("cut")]
            if answer or not earlier:
                whole = "".join(step.outcome.text for step in [*earlier, last])
                reason = "The answer is the last reply, after the cut-off parts that it continues."
                expect(outcome.answer, whole, reason, input=given)
        if log:
            require(
                isinstance(outcome.log, list) and outcome.log == [s.outcome for s in run.steps],
                "The log must hold every reply and every error, in order, and nothing else.",
                input=given,
                expected=f"the {len(run.steps)} outcomes of the model's calls, as they are",
                got=outcome.log,
            )


def judge_cancel(lab, clock, during):
    run = Run(lab, clock, "busy done")
    run.hang = 60 * (during == "a model call")

    async def stops():
        running = asyncio.ensure_future(run.play())
        await asyncio.wait([running], timeout=1)
        running.cancel()
        clock.timeline.record("cancel")
        await asyncio.wait([running], timeout=1)
        if running.done() and not running.cancelled():
            running.result()
        return running.cancelled() and clock.elapsed < 2

    require(
        asyncio.run(stops()),
        f"A cancel during {during} did not stop the loop at once.",
        input=f"a busy server, and a cancel 1 s into {during}",
        expected="CancelledError reaches the caller after 1 s",
        hint="Catch Exception, not BaseException. Wait with asyncio.sleep: time.sleep blocks all.",
    )


def judge_broken(lab, clock, name, words):
    """One of the functions that the loop is passed raises, in place of doing its work."""
    run, raised = Run(lab, clock, words), None

    def broken(*args, **kwargs):
        raise ConnectionError(f"{name} has a bug")

    async def broken_later(*args, **kwargs):
        broken()

    setattr(run, name, broken_later if inspect.iscoroutinefunction(getattr(run, name)) else broken)
    try:
        asyncio.run(run.play())
    except* ConnectionError as group:
        raised = group
    require(
        raised,
        f"An exception from `{name}` was swallowed, or taken for a failure of the model.",
        input=f"`{name}` raises ConnectionError",
        expected="the exception reaches the caller",
        hint="Put only the model's call inside the `try`.",
    )
