"""Tries each place to cut, measures the fallback afresh, and matches on the path."""

import copy
import secrets


def handle_max_tokens(reply, counters):
    if reply.stop_reason != "max_tokens":
        counters.continuations = 0
        return [Message(role="assistant", content=copy.deepcopy(reply.content))]
    if counters.continuations >= BUDGET:
        return None
    counters.continuations += 1
    texts = [{"role": "assistant", "content": [b]} for b in reply.content if b.get("text")]
    return texts + [text_message("user", CONTINUE_PROMPT)]


def longest_tail(messages, fits):
    starts = [
        i
        for i in range(1, len(messages))
        if "tool_result" not in {block["type"] for block in messages[i]["content"]}
    ]
    return next((messages[i:] for i in starts if fits(messages[i:])), [])


async def auto_compact(messages, summarize):
    task = copy.deepcopy(messages[0])

    def prompt(tail):
        return f"Cover: {', '.join(SUMMARY_TOPICS)}.\nTask: {task}\nTurns: {tail}"

    tail = longest_tail(messages, lambda tail: len(prompt(tail)) <= MAX_PROMPT_CHARS)
    try:
        summary = await asyncio.wait_for(summarize(prompt=prompt(tail)), timeout=300)
    except Exception:
        summary = None
    if summary and not summary.isspace():
        return [task, text_message("user", f"<summary>{summary}</summary>")]
    tail = longest_tail(messages, lambda tail: len(str([task, *tail])) < MAX_PROMPT_CHARS)
    return [task, *tail, text_message("user", CONTEXT_LOST)]


def backoff_delay(attempt):
    return min(2.0**attempt, 30.0) + secrets.randbelow(10**6) / 10**6


async def agent_loop(
    task, model, run_tool, summarize, *, choose=None, handle=None, compact=None, delay=None
):
    choose, handle = choose or choose_recovery, handle or handle_max_tokens
    compact, delay = compact or auto_compact, delay or backoff_delay
    run, context, counters, text = RunResult([]), [text_message("user", task)], Counters(), ""
    while run.answer is None and run.gave_up is None:
        try:
            run.log.append(await model(context))
        except Exception as error:
            run.log.append(error)
        outcome = run.log[-1]
        match path := choose(outcome):
            case Recovery.NORMAL if not outcome.tool_calls:
                run.answer = text + outcome.text
            case Recovery.NORMAL:
                context += handle(outcome, counters)
                async with asyncio.TaskGroup() as group:
                    tools = [group.create_task(run_tool(call)) for call in outcome.tool_calls]
                context += [{"role": "user", "content": [tool.result() for tool in tools]}]
                counters.compactions, counters.backoffs, text = 0, 0, ""
            case Recovery.CONTINUE if added := handle(outcome, counters):
                context += added
                text += outcome.text
            case Recovery.COMPACT if counters.compactions < BUDGET:
                counters.compactions += 1
                context[:] = await compact(context, summarize)
            case Recovery.BACK_OFF if counters.backoffs < BUDGET:
                counters.backoffs += 1
                await asyncio.sleep(delay(counters.backoffs - 1))
            case _:
                run.gave_up, run.reason = path, path.value
    return run
