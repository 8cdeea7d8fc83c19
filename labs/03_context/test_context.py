"""The checks of lab 3. README.md states their rules, and context_checks/ has the cases."""

import pytest
from context_checks import blocks, compactions, cutoffs, jitter, outcomes, runs
from context_checks.blocks import call, result, text

from pytest_agentlab import (
    ConnectionReset,
    Overloaded,
    PromptTooLong,
    Unauthorized,
    expect,
    require,
)

task = pytest.mark.task


# Task 1


@task("choose_recovery", points=3, hint="For a reply, only its stop_reason matters.")
def test_choose_replies(lab):
    """Continues a cut-off reply, and no other."""
    outcomes.judge_replies(lab)


@task("choose_recovery", points=3, hint="Look for rule 3's four phrases, in lower case.")
def test_choose_too_long(lab):
    """Compacts when the prompt is too long."""
    outcomes.judge(lab, outcomes.TOO_LONG)


@task("choose_recovery", points=3, hint="Compare your code with rule 5, phrase by phrase.")
def test_choose_throttled(lab):
    """Backs off when throttled, even if the error speaks of tokens."""
    outcomes.judge(lab, outcomes.THROTTLED)


@task("choose_recovery", points=2, hint="Look at status_code, and at the names in __mro__.")
def test_choose_unreachable(lab):
    """Backs off from connection errors and server errors."""
    outcomes.judge(lab, outcomes.UNREACHABLE)


@task("choose_recovery", points=2, hint="What no rule names is FAIL. status_code may be None.")
def test_choose_hopeless(lab):
    """Fails on a 401, and on anything unknown."""
    outcomes.judge(lab, outcomes.HOPELESS)


@task("choose_recovery", points=2, hint="Not every 429 is throttling. Keep the table's order.")
def test_choose_order(lab):
    """Lets the first rule that matches win."""
    outcomes.judge(lab, outcomes.ORDER)


# Task 2


@task("handle_max_tokens", points=4, hint="Keep what the model said, then ask it to go on.")
def test_cut_text(lab):
    """Keeps the partial text, and asks the model to go on."""
    cutoffs.judge_each(lab, cutoffs.TEXTS)


@task("handle_max_tokens", points=3, hint="Look at stop_reason first.")
def test_cut_whole(lab):
    """Passes a whole reply on as it is, tool calls and all."""
    for content, stop_reason in cutoffs.WHOLE:
        cutoffs.judge_whole(lab, content, stop_reason, lab.Counters(0, 2, 1))
    cutoffs.judge_each(lab, cutoffs.TEXTS[:1])


@task("handle_max_tokens", points=4, hint="Leave each call out, or answer it with an error.")
def test_cut_calls(lab):
    """Never leaves a cut-off tool call without a result."""
    cutoffs.judge_each(lab, cutoffs.CALLS)


@task("handle_max_tokens", points=2, hint="What is left of this reply without its tool calls?")
def test_cut_no_text(lab):
    """Adds no empty message when the cut-off reply has no text."""
    cutoffs.judge_each(lab, cutoffs.NO_TEXT)


@task("handle_max_tokens", points=4, hint="Compare the counter with BUDGET before you add to it.")
def test_cut_budget(lab):
    """Continues 3 times in a row, and no more."""
    cutoffs.judge_budget(lab, lab.Counters())
    cutoffs.judge_budget(lab, lab.Counters(compactions=3, backoffs=3))
    cutoffs.judge_spent(lab, cutoffs.CALLS[0], lab.Counters(continuations=3))
    cutoffs.judge_spent(lab, [], lab.Counters(continuations=3))


@task("handle_max_tokens", points=3, hint="The budget is for cut-off replies in a row.")
def test_cut_reset(lab):
    """Starts the count afresh after a whole reply."""
    for content, stop_reason in cutoffs.WHOLE:
        for used in (1, 3):
            cutoffs.judge_reset(lab, content, stop_reason, used)


# Task 3


@task("auto_compact", points=3, hint="The prompt is your request, the task, and the turns.")
async def test_compact_request(lab):
    """Asks for a summary of the four topics, and sends all of a short conversation."""
    for case in (compactions.TWO_BLOCKS, compactions.BARE, compactions.NEARLY_FULL):
        compactions.judge_topics(lab, case, await compactions.judge_prompt(lab, case))


@task("auto_compact", points=3, hint="Return messages[0] and one new user message.")
async def test_compact_result(lab):
    """Returns the task and the summary."""
    for case in (compactions.SHORT, compactions.LONG):
        _, context = await compactions.compact(lab, case)
        compactions.judge_summary(case, context)


@task("auto_compact", points=4, hint="Go back from the newest turn, for as long as they fit.")
async def test_compact_newest(lab):
    """Sends the task and the newest turns of a long conversation."""
    prompt = await compactions.judge_prompt(lab, compactions.LONG)
    compactions.judge_topics(lab, compactions.LONG, prompt)
    await compactions.judge_prompt(lab, compactions.MANY, compactions.GAP)


@task("auto_compact", points=3, hint="Measure the very text that you send.")
async def test_compact_limit(lab):
    """Never sends more than 80,000 characters."""
    await compactions.judge_brim(lab)
    await compactions.judge_prompt(lab, compactions.BIG_TASK)
    prompt, _ = await compactions.compact(lab, compactions.GIANT)
    compactions.judge_limit(compactions.GIANT, prompt)
    compactions.judge_task(compactions.GIANT, prompt)


@task("auto_compact", points=3, hint="A message that holds a tool_result cannot start a turn.")
async def test_compact_tool_turns(lab):
    """Never parts a tool call from its result."""
    await compactions.judge_prompt(lab, *compactions.BIG_CALLS)


@task("auto_compact", points=3, hint="json.dumps escapes non-ASCII text unless told not to.")
async def test_compact_chinese(lab):
    """Fits as much Chinese as English."""
    await compactions.judge_prompt(lab, compactions.CHINESE_SHORT, compactions.CHINESE_TURNS)


@task("auto_compact", points=4, hint="The summary is a model call too, and can fail like any.")
async def test_compact_fallback(lab):
    """Falls back on the newest turns and a notice when summarising fails."""
    await compactions.judge_fallback(lab, compactions.SHORT, ConnectionReset())
    await compactions.judge_fallback(lab, compactions.LONG, Overloaded())
    await compactions.judge_fallback(lab, compactions.BIG_CALLS[0], PromptTooLong())
    await compactions.judge_fallback(lab, compactions.BIG_CALLS[1], TimeoutError())
    await compactions.judge_fallback(lab, compactions.CHINESE_TURNS, ValueError("bad JSON"))
    await compactions.judge_fallback(lab, compactions.GAP, Overloaded())
    await compactions.judge_fallback(lab, compactions.BIG_TASK, Overloaded())
    await compactions.judge_fallback(lab, compactions.BARE, Overloaded())
    await compactions.judge_fallback(lab, compactions.GIANT, Overloaded(), turns=False)


@task("auto_compact", points=2, hint="A blank summary would wipe out all of the agent's work.")
async def test_compact_blank_or_cancelled(lab):
    """Takes a blank summary for a failure, but not a cancel."""
    for blank in ("", " \n"):
        await compactions.judge_fallback(lab, compactions.SHORT, blank)
    await compactions.judge_cancel(lab)


# Task 4


@task("backoff_delay", points=4, hint="Attempt 0 has a base of 2 ** 0.")
def test_backoff_growth(lab, clock):
    """Gives 1, 2, 4, 8 and 16 s, plus up to 1 s, and does not sleep."""
    jitter.draw(lab, 0, 1)
    require(not clock.sleeps, "It slept. Only return the delay: agent_loop does the waiting.")
    jitter.judge(lab, {0: 1, 1: 2, 2: 4, 3: 8, 4: 16})


@task("backoff_delay", points=4, hint="Cap the base first, then add the jitter.")
def test_backoff_cap(lab):
    """Stops growing at 30 s, and still spreads clients out there."""
    jitter.judge(lab, {5: 30, 6: 30, 20: 30, 200: 30})


@task("backoff_delay", points=2, hint="Which functions of `random` are uniform?")
def test_backoff_uniform(lab):
    """Makes every jitter from 0 to 1 s equally likely."""
    jitter.judge_evenness(lab, 2, 4)


# Task 5


@task("agent_loop", points=4, hint="Call the model, add its reply, run its tools, and repeat.")
def test_loop_normal(lab, clock):
    """Runs tools until the model answers."""
    runs.judge(lab, clock, "done", "tools done", "tools " * 48 + "done")


@task("agent_loop", points=4, hint="`handle` gives the messages; you collect the texts.")
def test_loop_continue(lab, clock):
    """Continues a cut-off reply, runs none of its tools, and joins the parts."""
    runs.judge(
        lab,
        clock,
        "cut done",
        "cut_call tools done",
        "cut cut_call cut done",
        "cut tools cut cut done",
        "cut busy cut long done",
        answer=True,
    )


@task("agent_loop", points=3, hint="`compact` returns the new context.")
def test_loop_compact(lab, clock):
    """Compacts an over-long context, and goes on with the result."""
    runs.judge(lab, clock, "tools long done", "tools long tools long long done")


@task("agent_loop", points=3, hint="Wait for delay(0), then delay(1), then delay(2).")
def test_loop_back_off(lab, clock):
    """Backs off, and sends the same context again."""
    runs.judge(lab, clock, "busy done", "tools busy busy busy done")


@task("agent_loop", points=4, hint="3 recoveries make 4 calls. Then give up, with no more ado.")
def test_loop_gives_up(lab, clock):
    """Gives up when a budget is spent or nothing can help, and says why."""
    spent = ["busy " * 4, "tools " + "long " * 4, "cut cut cut cut_call"]
    runs.judge(lab, clock, "401", "tools busy 401", "cut 401", *spent, "long long long done")


@task("agent_loop", points=3, hint="Keep one count for each path.")
def test_loop_own_budgets(lab, clock):
    """Gives each path its own budget, which no other path resets."""
    runs.judge(
        lab,
        clock,
        "busy busy busy long long long cut cut cut done",
        "cut long busy " * 3 + "done",
        "busy long cut " * 3 + "busy",
        "long cut busy " * 3 + "long",
        "cut busy long " * 3 + "cut",
    )


@task("agent_loop", points=3, hint="A whole reply resets every count.")
def test_loop_reset(lab, clock):
    """Starts every budget afresh after a whole reply."""
    for word in ("busy ", "long ", "cut "):
        runs.judge(lab, clock, f"{word * 3} tools {word * 3} done", f"{word} tools {word * 4}")


@task("agent_loop", points=3, hint="Add each outcome to the log before you do anything with it.")
def test_loop_log(lab, clock):
    """Keeps every reply and error in the log, and no error in the context."""
    ends = ("done", "401", "busy busy busy busy", "cut cut cut cut")
    runs.judge(lab, clock, *(f"busy cut long tools {end}" for end in ends), log=True)


@task("agent_loop", points=1, hint="Call `choose`, not choose_recovery or isinstance.")
def test_loop_obeys(lab, clock):
    """Takes the path that `choose` gives."""
    runs.judge(lab, clock, "odd_busy odd_long done", "odd_fail")


@task("agent_loop", points=2, hint="Guard only the model's call, with `except Exception`.")
def test_loop_lets_through(lab, clock):
    """Lets a cancel, and an exception that is not the model's, reach the caller."""
    runs.judge(lab, clock, "busy done")
    runs.judge_cancel(lab, clock, "a model call")
    runs.judge_cancel(lab, clock, "a back-off")
    runs.judge_broken(lab, clock, "run_tool", "tools done")
    runs.judge_broken(lab, clock, "compact", "long done")
    runs.judge_broken(lab, clock, "handle", "cut done")
    runs.judge_broken(lab, clock, "delay", "busy done")


# All together. These carry no points, since a mistake has already cost them in its own task.


@task("all_together", points=0, hint="This runs all five tasks together. Mend those first.")
@pytest.mark.parametrize("summary", ["The log is read.", Overloaded()], ids=["summary", "none"])
async def test_together(lab, script, summary):
    """Takes all three paths in one run, and sends only well-formed contexts."""
    steps = script(
        lab.Reply([text("Let me look."), call(1, path="build.log")], "tool_use"),
        PromptTooLong(),
        Overloaded(),
        lab.Reply([call(2, "write_file", path="fix.py")], "max_tokens"),
        lab.Reply([text("The cause is ")], "max_tokens"),
        lab.Reply([text("a typo.")], "end_turn"),
        Unauthorized(),
    )
    given, contexts = "a long tool result, a busy server and two cut-off replies", []

    async def model(messages):
        contexts.append(list(messages))
        return await steps.aio()

    async def run_tool(call):
        return result(call, "error " * 20_000)

    summarize = script(summary, name="summarize").aio
    outcome = await lab.agent_loop("Why does the build fail?", model, run_tool, summarize)
    for context in contexts:
        blocks.require_well_formed(blocks.read(context, given, "The context"), given)
    expect(outcome.answer, "The cause is a typo.", "The run should finish.", input=given)
    outcome = await lab.agent_loop("And now?", model, run_tool, summarize)
    expect(outcome.gave_up, lab.Recovery.FAIL, "A 401 should end the run.", input="a 401")
