"""The rules of agent_loop, each judged from a run that has been played.

Every check judges how many calls the run made. Each other rule belongs to one check, so that one
mistake costs once.
"""

import asyncio
import inspect

from context_checks import blocks
from context_checks.runs import Run
from pytest_agentlab import Plain, expect, fail, require

MAY_STOP_AT = 50  # calls: the handout allows a limit on long runs


def judge(clock, runs, *rules):
    for run in runs:
        try:
            run.play(clock)
        except Exception:
            # A limit on long runs may end one in any way.
            if len(run.steps) < MAY_STOP_AT or _finished(run):
                raise
        _length(run)
        for rule in rules:
            rule(run)


def _finished(run):
    return len(run.steps) == len(run.plan)


def _length(run):
    made, wanted = len(run.steps) + run.overran, len(run.plan)
    require(made, "The model was never called.", input=run.given)
    if made == wanted:
        reason = "agent_loop must return a RunResult."
        require(isinstance(run.result, run.lab.RunResult), reason, input=run.given, got=run.result)
    if made == wanted or MAY_STOP_AT <= made < wanted:
        return
    step = run.steps[-1]
    did = f"The loop {'stopped' if made < wanted else 'went on'} after call {step.number}"
    if step.path == "NORMAL":
        has = "has tool calls" if step.calls else "has no tool calls"
        reason = f"{did}. `choose` says NORMAL, and the reply {has}."
    elif step.path == "CONTINUE":
        gives = "None" if step.word == "spent" else "messages"
        reason = f"{did}. `choose` says CONTINUE, and `handle` gives {gives} for that reply."
    elif step.path == "FAIL":
        reason = f"{did}. `choose` says FAIL."
    else:
        reason = f"{did}. `choose` says {step.path}, and {step.used} of its 3 had been used."
    hint = "" if step.chosen else "Your loop did not pass this outcome to `choose`."
    fail(reason, input=run.given, expected=f"{wanted} model calls", got=Plain(str(made)), hint=hint)


def _require_context(run, got, due, reason):
    if got == due:
        return
    got, due = (blocks.read(each, run.given, "The context") for each in (got, due))
    if got != due:
        # Only the first difference is shown, since a context can be long.
        same = [mine == theirs for mine, theirs in zip(got, due, strict=False)]
        start = [*same, False].index(False)
        got, due = got[start : start + 3], due[start : start + 3]
        shown = blocks.outline(got), blocks.outline(due)
        got, due = (got, blocks.brief(due)) if shown[0] == shown[1] else shown
        reason += f" It differs from message {start + 1} on."
        fail(reason, input=run.given, expected=due, got=got)


def _context_after(run, path, rule):
    for step, following in zip(run.steps, run.steps[1:], strict=False):
        if step.path == path:
            reason = f"After call {step.number}, the context must {rule}."
            _require_context(run, following.context, following.due, reason)


def starts_with_the_task(run):
    first = run.steps[0]
    _require_context(
        run, first.context, first.due, "The context starts as just the task, as it is."
    )


def runs_tools(run):
    for step in run.steps[: None if _finished(run) else -1]:
        if step.path != "CONTINUE":
            expect(
                sorted(step.tools, key=lambda call: call["id"]),
                sorted(step.calls, key=lambda call: call["id"]),
                f"After call {step.number}, `run_tool` must get each tool call once, as it is.",
                input=run.given,
            )
    rule = "gain what `handle` returned, and one user message with the results in order"
    _context_after(run, "NORMAL", rule)


def continues(run):
    for step in run.steps:
        if step.path == "CONTINUE":
            reason = f"Reply {step.number} was cut off, so none of its tool calls may be run."
            require(not step.tools, reason, input=run.given)
            reason = f"`handle` got reply {step.number} more than once, and counts it each time."
            require(len(step.counts) < 2, reason, input=run.given)
    _context_after(run, "CONTINUE", "gain what `handle` returned")


def passes_its_counters(run):
    for step in run.steps:
        if step.path == "CONTINUE" and step.counts:
            expect(
                step.counts[0],
                step.used,
                f"At call {step.number}, `handle` got the wrong counters.continuations. It is the "
                "number of cut-off replies since the last whole one, and `handle` keeps it.",
                input=run.given,
            )


def compacts(run):
    for step in run.steps:
        wanted = int(step.path == "COMPACT" and step is not run.plan[-1])
        reason = f"After call {step.number}, `compact` was called the wrong number of times."
        expect(len(step.compacted), wanted, reason, input=run.given)
        for handed in step.compacted:
            reason = f"After call {step.number}, `compact` must get the context as it is."
            _require_context(run, handed, step.context, reason)
    _context_after(run, "COMPACT", "be what `compact` returned")


def waits(run):
    ends = [*(step.began for step in run.steps[1:]), run.ended]
    require(not run.steps[0].began, "The loop waited before its first call.", input=run.given)
    for step, end in zip(run.steps, ends, strict=True):
        retries = step.path == "BACK_OFF" and step is not run.plan[-1]
        wait, waited = run.delays[step.used] if retries else 0, end - step.idle_from
        require(
            abs(waited - wait) < 0.001,
            f"After call {step.number}, the loop waited {waited:g} s.",
            input=run.given,
            expected=f"delay({step.used}), which is {wait:g} s here" if retries else "no wait",
            hint="n counts the back-offs since the last whole reply, from 0."
            if retries and waited in run.delays
            else "",
        )


def leaves_no_trace(run):
    _context_after(run, "BACK_OFF", "stay as it was, since a failed call belongs only in the log")


def ends(run):
    got, last, given = run.result, run.plan[-1], run.given
    if last.word == "done":
        expect(got.gave_up, None, "This run finished, so `gave_up` is None.", input=given)
        return
    reason = "On giving up, `gave_up` is the path that was chosen last."
    expect(got.gave_up, run.lab.Recovery[last.path], reason, input=given)
    expect(got.answer, None, "A run that gave up has no answer.", input=given)
    said = isinstance(got.reason, str) and got.reason.strip()
    require(said, "Giving up must say why, in `reason`.", input=given, got=got.reason)


def answers(run):
    start = max((step.number for step in run.steps if step.word == "tools"), default=0)
    parts = [step.outcome.text for step in run.steps[start:] if step.word in ("cut", "cut_call")]
    reason = "The answer is the last reply's text, exactly, after the parts that it continues."
    expect(run.result.answer, "".join(parts) + run.plan[-1].outcome.text, reason, input=run.given)


def logs(run):
    if _finished(run):
        log = run.result.log
        require(
            isinstance(log, list) and log == [step.outcome for step in run.steps],
            "The log must hold every reply and every error, in order, and nothing else.",
            input=run.given,
            expected=f"the {len(run.steps)} outcomes of the model's calls, as they are",
            got=Plain(f"{len(log)} entries: {blocks.brief(log)}") if type(log) is list else log,
        )


def judge_cancel(lab, clock, words, slow, during):
    run = Run(lab, words)
    run.slow = slow

    async def cancel():
        running = asyncio.ensure_future(run.start(clock))
        await asyncio.wait([running], timeout=1)
        running.cancel()
        clock.timeline.record("cancel")
        late = clock.elapsed > 1.001
        await asyncio.wait([running], timeout=1)
        if running.done() and not running.cancelled():
            running.result()
        return running.cancelled(), late

    clock.reset()
    cancelled, late = asyncio.run(cancel())
    require(
        cancelled and not late,
        f"A cancel during {during} did not stop the loop at once.",
        input=f"{run.given}; a cancel comes 1 s into {during}",
        expected="CancelledError reaches the caller after 1 s",
        hint="Nothing else could run while the loop waited. Wait with `await asyncio.sleep`."
        if late
        else "What in your code could catch a CancelledError, or keep it from arriving?",
    )


def judge_broken(run, clock, name, error):
    """One of the functions that the loop is passed raises, in place of doing its work."""
    raised = None

    def broken(*args, **kwargs):
        raise error

    async def broken_later(*args, **kwargs):
        raise error

    setattr(run, name, broken_later if inspect.iscoroutinefunction(getattr(run, name)) else broken)
    try:
        run.play(clock)
    except* type(error) as group:
        raised = group
    require(
        raised,
        f"An exception from `{name}` was swallowed, or taken for a failure of the model.",
        input=f"{run.given}; `{name}` raises {type(error).__name__}",
        expected="the exception reaches the caller",
    )
