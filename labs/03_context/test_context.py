"""The checks of lab 3. README.md states their rules, and context_checks/ has the cases."""

import pytest
from context_checks import (
    blocks,
    compactions,
    conversations,
    cutoffs,
    jitter,
    loop_cases,
    loop_rules,
    newer,
    outcomes,
)
from context_checks.blocks import call, result, text
from context_checks.runs import Run

from pytest_agentlab import ConnectionReset, Overloaded, PromptTooLong, Unauthorized, expect
from pytest_agentlab.strategies import errors, texts

task = pytest.mark.task


# Task 1


@task("choose_recovery", points=3, hint="For a reply, only rules 1 and 2 matter.")
def test_choose_replies(lab):
    """Continues a cut-off reply, and no other."""
    outcomes.judge_replies(lab)


@task("choose_recovery", points=3, hint="Go down the table with this error.")
def test_choose_too_long(lab):
    """Compacts when the prompt is too long."""
    outcomes.judge(lab, outcomes.TOO_LONG)


@task("choose_recovery", points=2, hint="Go down the table with this error.")
def test_choose_throttled(lab):
    """Backs off when throttled, even if the error speaks of tokens."""
    outcomes.judge(lab, outcomes.THROTTLED)


@task("choose_recovery", points=2, hint="Go down the table with this error.")
def test_choose_unreachable(lab):
    """Backs off from connection errors and server errors."""
    outcomes.judge(lab, outcomes.UNREACHABLE)


@task("choose_recovery", points=2, hint="Go down the table with this error.")
def test_choose_hopeless(lab):
    """Fails on a 401, and on anything unknown."""
    outcomes.judge(lab, outcomes.HOPELESS)


@task("choose_recovery", points=2, hint="Which rules match this error, and which comes first?")
def test_choose_order(lab):
    """Lets the first rule that matches win."""
    outcomes.judge(lab, outcomes.ORDER)


@task("choose_recovery", points=1, hint="Go down the table with this error.")
def test_choose_whole_text(lab, record_property):
    """Finds a phrase anywhere in an error's text."""
    outcomes.judge(lab, outcomes.anywhere_in_the_text())
    newer.note_choices(lab, record_property)


# Task 2


@task("handle_max_tokens", points=4, hint="Compare your messages with rule 3.")
def test_cut_text(lab):
    """Keeps the partial text, and asks the model to go on."""
    cutoffs.judge_texts(lab)


@task("handle_max_tokens", points=3, hint="Compare your messages with rule 1.")
def test_cut_whole(lab):
    """Passes a whole reply on as it is, tool calls and all."""
    cutoffs.judge_whole(lab)


@task("handle_max_tokens", points=4, hint="Compare your messages with rule 4.")
def test_cut_calls(lab):
    """Leaves out each cut-off tool call, or answers it with an error."""
    cutoffs.judge_calls(lab)


@task("handle_max_tokens", points=2, hint="What is left of this reply without its tool calls?")
def test_cut_no_text(lab):
    """Adds nothing empty when the cut-off reply has no text, or an empty block."""
    cutoffs.judge_no_text(lab)


@task("handle_max_tokens", points=3, hint="Follow the counter through rules 2 and 3.")
def test_cut_budget(lab):
    """Continues 3 times in a row, and no more."""
    cutoffs.judge_budget(lab)


@task("handle_max_tokens", points=2, hint="The budget is for cut-off replies in a row.")
def test_cut_reset(lab):
    """Starts the count afresh after a whole reply."""
    cutoffs.judge_reset(lab)


@task("handle_max_tokens", points=2, hint="Only counters.continuations is yours to change.")
def test_cut_nothing_else(lab):
    """Changes neither the reply nor the other two counters."""
    cutoffs.judge_nothing_else(lab)


# Task 3


@task("auto_compact", points=3, hint="Compare your prompt with rule 1.")
async def test_compact_request(lab):
    """Asks for a summary of the four topics, and always sends the whole task."""
    for case in conversations.TASKS:
        prompt, _ = await compactions.compact(lab, case)
        compactions.judge_topics(lab, case, prompt)
        compactions.judge_task(case, prompt)


@task("auto_compact", points=3, hint="Compare your result with rule 4.")
async def test_compact_result(lab):
    """Returns the task and the summary."""
    for case in conversations.TASKS:
        await compactions.judge_summary(lab, case)
    for summary in [*texts("Done.", empty=False, longest=90_000), "0", "None", "Error: see a.log"]:
        await compactions.judge_summary(lab, conversations.SHORT, summary)


@task("auto_compact", points=3, hint="Which turns fit, going back from the newest?")
async def test_compact_newest(lab):
    """Sends as many of the newest turns as fit, in order."""
    await compactions.judge_turns(lab, *conversations.OF_TEXT)
    await compactions.judge_margin(lab)
    await compactions.judge_equal_turns(lab)
    await compactions.judge_earlier_summary(lab)
    await compactions.judge_words(lab, conversations.OLD_GIANT, {"T002END": 1, "T003": 1})


@task("auto_compact", points=3, hint="Measure the very text that you send.", timeout=5)
async def test_compact_limit(lab):
    """Never sends more than 80,000 characters."""
    await compactions.judge_brim(lab)
    for case in conversations.OVERFLOWING:
        prompt, _ = await compactions.compact(lab, case)
        compactions.judge_limit(case, prompt)
    await compactions.judge_separators(lab)


@task("auto_compact", points=3, hint="A tool call and its result are one turn. See also rule 3.")
async def test_compact_whole_turns(lab):
    """Sends each turn in full, and never parts a tool call from its result."""
    await compactions.judge_turns(lab, *conversations.WITH_TOOLS)
    words = dict.fromkeys(conversations.VARIED_WORDS, 1)
    await compactions.judge_words(lab, conversations.VARIED, words)
    repeats = {"I am trying again": 3, "still two failures": 2, lab.CONTEXT_LOST: 2, "TASKEND": 2}
    await compactions.judge_words(lab, conversations.repeating(lab), repeats)
    await compactions.judge_falsy_arguments(lab)


@task("auto_compact", points=2, hint="The limit is on len(prompt), in which 配 counts as 1.")
async def test_compact_chinese(lab):
    """Fits as much Chinese as English."""
    await compactions.judge_turns(lab, *conversations.NON_ASCII)


@task("auto_compact", points=4, hint="Compare your result with rule 5.")
async def test_compact_fallback(lab):
    """Falls back on the newest turns and a notice when summarising fails."""
    group = ExceptionGroup("Two requests failed.", errors()[:2])
    for error in [ConnectionReset(), PromptTooLong(), Unauthorized(), group, *errors()]:
        await compactions.judge_fallback(lab, conversations.SHORT, error)
    for case in conversations.FALLING_BACK:
        await compactions.judge_fallback(lab, case, Overloaded())
    for case in (conversations.VARIED, conversations.repeating(lab), conversations.TINY):
        await compactions.judge_fallback_keeps_all(lab, case)
    await compactions.judge_fallback_of_a_giant(lab)


@task("auto_compact", points=2, hint="What does rule 5 count as a failure, and what not?")
async def test_compact_blank_or_cancelled(lab):
    """Takes a blank summary for a failure, but not a cancel."""
    for blank in ("", " ", "\r\n\t", "\N{IDEOGRAPHIC SPACE}"):
        await compactions.judge_fallback(lab, conversations.SHORT, blank)
    await compactions.judge_fallback(lab, conversations.LONG, "")
    await compactions.judge_cancel(lab)


@task("auto_compact", points=2, hint="This holds whether the summary works or fails.")
async def test_compact_nothing_else(lab):
    """Asks for a summary once, and does not change the caller's messages."""
    for case in conversations.TASKS:
        await compactions.judge_effects(lab, case)


# Task 4


@task("backoff_delay", points=3, hint="Work rules 1 and 2 out by hand for this attempt.")
def test_backoff_growth(lab, clock):
    """Gives 1, 2, 4, 8 and 16 s, plus up to 1 s, and does not sleep."""
    jitter.judge_bases(lab, clock, jitter.GROWING)


@task("backoff_delay", points=3, hint="Work rules 1 and 2 out by hand for this attempt.")
def test_backoff_cap(lab, clock):
    """Stops growing at 30 s."""
    jitter.judge_bases(lab, clock, jitter.CAPPED)


@task("backoff_delay", points=4, hint="Rule 2 asks for a fresh, uniform jitter on every call.")
def test_backoff_uniform(lab):
    """Makes every jitter from 0 to 1 s equally likely, also at the cap."""
    jitter.judge_spread(lab)
    for attempt in (0, 2, 4, 5):
        jitter.judge_evenness(lab, attempt)


# Task 5


@task("agent_loop", points=4, hint="Compare your loop with the table's row for NORMAL.")
def test_loop_normal(lab, clock):
    """Runs tools until the model answers."""
    loop_rules.judge(clock, loop_cases.tool_rounds(lab), loop_rules.runs_tools)


@task("agent_loop", points=1, hint="The first message holds just `task`.")
def test_loop_task(lab, clock):
    """Starts from the task, as it is."""
    loop_rules.judge(clock, loop_cases.tasks(lab), loop_rules.starts_with_the_task)


@task("agent_loop", points=3, hint="Compare your loop with the table's row for CONTINUE.")
def test_loop_continue(lab, clock):
    """Continues a cut-off reply, and runs none of its tools."""
    loop_rules.judge(clock, loop_cases.cut_offs(lab), loop_rules.continues)


@task("agent_loop", points=3, hint="Compare your loop with the table's row for COMPACT.")
def test_loop_compact(lab, clock):
    """Compacts an over-long context, and goes on with the result."""
    loop_rules.judge(clock, loop_cases.compactions(lab), loop_rules.compacts)


@task("agent_loop", points=3, hint="Compare your loop with the table's row for BACK_OFF.")
def test_loop_back_off(lab, clock):
    """Backs off, sends the same context again, and waits at no other time."""
    loop_rules.judge(clock, loop_cases.back_offs(lab), loop_rules.waits, loop_rules.leaves_no_trace)


@task("agent_loop", points=3, hint="Compare your result with rules 1 and 5.")
def test_loop_gives_up(lab, clock):
    """Gives up when a budget is spent or nothing can help, and says why."""
    loop_rules.judge(clock, loop_cases.endings(lab), loop_rules.ends)


@task("agent_loop", points=3, hint="Follow each path's count through this run.")
def test_loop_own_budgets(lab, clock):
    """Gives each path its own budget, which no other path resets."""
    loop_rules.judge(clock, loop_cases.own_budgets(lab), loop_rules.passes_its_counters)


@task("agent_loop", points=3, hint="Follow each path's count through this run.")
def test_loop_reset(lab, clock):
    """Starts every budget afresh after a whole reply."""
    loop_rules.judge(clock, loop_cases.resets(lab))


@task("agent_loop", points=2, hint="Compare your result with rule 4.")
def test_loop_answer(lab, clock):
    """Answers with the last reply, joined to the parts that it continues."""
    loop_rules.judge(clock, loop_cases.answers(lab), loop_rules.answers)


@task("agent_loop", points=2, hint="Compare your result with rule 3.")
def test_loop_log(lab, clock):
    """Keeps every reply and error in the log."""
    loop_rules.judge(clock, loop_cases.logged(lab), loop_rules.logs)


@task("agent_loop", points=1, hint="Only `choose` can say which path this outcome takes.")
def test_loop_obeys(lab, clock, record_property):
    """Takes the path that `choose` gives."""
    loop_rules.judge(clock, loop_cases.surprises(lab))
    newer.note_loop(lab, clock, record_property)


@task("agent_loop", points=2, hint="Which lines does your `try` guard, and what does it catch?")
def test_loop_lets_through(lab, clock):
    """Lets a cancel, and an exception that is not the model's, reach the caller."""
    loop_rules.judge(clock, loop_cases.plain(lab, "busy done"))
    loop_rules.judge_cancel(lab, clock, "done", "model", "a model call")
    loop_rules.judge_cancel(lab, clock, "busy done", None, "a back-off")
    loop_rules.judge_cancel(lab, clock, "tools done", "run_tool", "a tool call")
    loop_rules.judge_cancel(lab, clock, "long done", "compact", "a compaction")
    for name, words in [
        ("run_tool", "tools done"),
        ("compact", "long done"),
        ("handle", "cut done"),
        ("handle", "tools done"),
        ("delay", "busy done"),
        ("choose", "busy done"),
        ("choose", "cut done"),
    ]:
        others = errors() if name in ("run_tool", "compact") else []
        for error in [ConnectionError("It failed."), *others]:
            loop_rules.judge_broken(Run(lab, words), clock, name, error)
    two = lab.Reply([call(1), call(2)], "tool_use")
    run = Run(lab, "tools done", "the reply has two calls", tools=two)
    loop_rules.judge_broken(run, clock, "run_tool", ConnectionError("It failed."))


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
