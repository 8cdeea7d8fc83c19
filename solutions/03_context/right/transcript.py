"""Answers cut-off calls with errors, and summarises a plain transcript, with a margin."""

import re


def choose_recovery(outcome):
    if not isinstance(outcome, Exception):
        return {"max_tokens": Recovery.CONTINUE}.get(outcome.stop_reason, Recovery.NORMAL)
    status = getattr(outcome, "status_code", 0) or 0
    for pattern, path in [
        (
            "(prompt|input) is too long|context[ _](length|window)|request too large",
            Recovery.COMPACT,
        ),
        ("exceeded your current quota|insufficient.(balance|quota)|余额不足", Recovery.FAIL),
        ("rate.limit|throttl|too many (tokens|requests)|overloaded|timed out", Recovery.BACK_OFF),
    ]:
        if re.search(pattern, str(outcome), re.IGNORECASE):
            return path
    network = any(re.search("Connect|Timeout", c.__name__) for c in type(outcome).mro())
    return Recovery.BACK_OFF if network or status in (408, 429) or status >= 500 else Recovery.FAIL


def handle_max_tokens(reply, counters):
    kept = [block for block in reply.content if block.get("text") != ""]
    said = [{"role": "assistant", "content": kept}] if kept else []
    if reply.stop_reason != "max_tokens":
        counters.continuations = 0
        return said
    counters.continuations += 1
    if counters.continuations > BUDGET:
        return None
    content = [
        {"type": "tool_result", "tool_use_id": c["id"], "content": "Not run.", "is_error": True}
        for c in reply.tool_calls
    ]
    content.append({"type": "text", "text": f"[system] {CONTINUE_PROMPT}"})
    return said + [{"role": "user", "content": content}]


def transcript(messages):
    lines = []
    for message in messages:
        for block in message["content"]:
            body = block.get("text", block.get("content"))
            if body is None:
                body = f"{block['name']}{block['input']}"
            lines.append(f"{message['role']}: {body}")
    return "\n".join(lines)


async def auto_compact(messages, summarize):
    turns = []
    for message in messages[1:]:
        if turns and any(b["type"] == "tool_use" for b in turns[-1][-1]["content"]):
            turns[-1].append(message)
        else:
            turns.append([message])
    room = MAX_PROMPT_CHARS - 8000 - len(transcript(messages[:1]))
    turns = [turn for turn in turns if len(json.dumps(turn, ensure_ascii=False)) <= room]
    sizes = [len(json.dumps(turn, ensure_ascii=False)) for turn in turns]
    while sum(sizes) > room:
        del sizes[0], turns[0]
    recent = sum(turns, [])
    topics = "\n".join(f"- {topic.capitalize()}" for topic in SUMMARY_TOPICS)
    try:
        summary = await summarize(f"{transcript(messages[:1] + recent)}\n\nSum up:\n{topics}")
        if not summary.strip():
            raise ValueError("no summary")
    except Exception:
        return [messages[0], text_message("user", f"[{CONTEXT_LOST}]"), *recent]
    return [messages[0], text_message("user", summary.strip())]


def backoff_delay(attempt):
    base = 30 if attempt >= 5 else 1 << attempt
    return round(random.SystemRandom().uniform(base, base + 1), 3)


async def agent_loop(
    task,
    model,
    run_tool,
    summarize,
    *,
    choose=choose_recovery,
    handle=handle_max_tokens,
    compact=auto_compact,
    delay=backoff_delay,
):
    messages, log, parts = [{"role": "user", "content": [{"type": "text", "text": task}]}], [], []
    counters, used = Counters(), {}
    for _ in range(50):
        try:
            reply = await model(messages=messages[:])
        except Exception as error:
            log.append(error)
            path = choose(outcome=error)
            used[path] = used.get(path, 0) + 1
            if path is Recovery.FAIL or used[path] > BUDGET:
                return RunResult(log, None, path, repr(error))
            if path is Recovery.COMPACT:
                messages = await compact(messages=messages, summarize=summarize)
            else:
                await asyncio.sleep(delay(attempt=used[path] - 1))
            continue
        log.append(reply)
        added = handle(reply=reply, counters=counters)
        if added is None:
            return RunResult(log, None, Recovery.CONTINUE, "cut off")
        messages.extend(added)
        parts.append(reply.text)
        if choose(reply) is Recovery.CONTINUE:
            continue
        if not reply.tool_calls:
            return RunResult(log, "".join(parts), reason="finished")
        results = await asyncio.gather(*map(run_tool, reply.tool_calls))
        messages.append({"role": "user", "content": list(results)})
        used, parts = {}, []
    return RunResult(log, None, Recovery.FAIL, "too many rounds")
