"""Judging auto_compact, on the cases of conversations.py."""

import asyncio
import inspect
import json

from context_checks import blocks, conversations
from context_checks.conversations import CHINESE, SHORT, conversation
from pytest_agentlab import Overloaded, Plain, described, expect, fail, hang, require

LIMIT = 80_000
FULL = 71_000  # the limit, less the margin that the handout allows and 1,000 for doubt
MARKUP = 250  # more than any format spends on one block
SUMMARY = "The parser is mended, and its tests pass."


def _pieces(*messages):
    return [
        block.get("text") or block.get("content") or block["input"]["script"]
        for message in messages
        for block in message["content"]
    ]


def _size(turns, markup=0):
    return sum(len(piece) + markup for turn in turns for piece in _pieces(*turn))


async def _run(lab, case, step):
    """Run the answer, with a summariser that returns or raises `step`."""
    prompts, messages = [], json.loads(json.dumps(case.messages))

    async def summarize(prompt):
        prompts.append(prompt)
        if isinstance(step, Exception):
            raise step
        return step

    with described(_about(case, step)):
        context = lab.auto_compact(messages, summarize)
        context = await context if inspect.isawaitable(context) else context
    return prompts, messages, context


def _about(case, step):
    if isinstance(step, Exception):
        return f"{case.about}; summarize raises {type(step).__name__}"
    return case.about if step == SUMMARY else f"{case.about}; summarize gives {blocks.brief(step)}"


async def compact(lab, case, step=SUMMARY):
    """The prompt that the answer sends, and the context that it returns."""
    prompts, _, context = await _run(lab, case, step)
    require(prompts, "summarize was never awaited.", input=case.about)
    prompt = prompts[0]
    require(isinstance(prompt, str), "The prompt must be a string.", input=case.about, got=prompt)
    return prompt, context


async def judge_effects(lab, case):
    for step in (SUMMARY, "", Overloaded()):
        prompts, messages, _ = await _run(lab, case, step)
        given = _about(case, step)
        expect(len(prompts), 1, "summarize must be awaited exactly once.", input=given)
        reason = "`messages` was changed. Build a new list, and leave the caller's as it is."
        require(messages == case.messages, reason, input=given)


def judge_limit(case, prompt):
    require(
        len(prompt) <= LIMIT,
        f"The prompt has {len(prompt):,} characters, so the summary could fail for its length too.",
        input=case.about,
        expected="at most 80,000 characters",
        hint="Everything counts: your instructions, the task, and what stands between the turns."
        if len(prompt) < 1.05 * LIMIT
        else "",
    )


def _require_unescaped(case, prompt):
    sample = CHINESE[:3] if CHINESE[:3] in _pieces(case.task)[0] else "öß"
    escaped = json.dumps(sample)[1:-1]
    require(
        escaped not in prompt,
        "Non-ASCII text was sent as \\u escapes, which spend six characters on each.",
        input=case.about,
        expected=sample,
        got=Plain(escaped),
        hint="Look at the ensure_ascii parameter of json.dumps.",
    )


def judge_task(case, prompt):
    require(
        all(piece in prompt for piece in _pieces(case.task)),
        "The prompt lacks the task, or a part of it. A summary cannot say what is left to do.",
        input=case.about,
        expected="all of the first message's text in the prompt",
    )


def judge_topics(lab, case, prompt):
    for topic in lab.SUMMARY_TOPICS:
        require(
            topic.lower() in prompt.lower(),
            f"The prompt does not ask for {topic!r}, so the summary may leave that out.",
            input=case.about,
            expected="each of SUMMARY_TOPICS in the prompt, word for word",
        )


def turns_sent(case, prompt):
    """How many turns the prompt holds. They must be whole, the newest, and in order."""
    begun = [n for n in range(1, len(case.turns) + 1) if f"T{n:03}" in prompt]
    _require_newest(case, begun, "The prompt")
    places = {}
    for number, turn in enumerate(case.turns, 1):
        pieces = _pieces(*turn)
        found = [prompt.find(piece) for piece in pieces]
        if min(found) >= 0:
            places[number] = min(found)
        elif number in begun:
            cut = [piece for piece, at in zip(pieces, found, strict=True) if at < 0][0]
            kinds = {"c": "a tool call's arguments", "r": "a tool's result"}
            fail(
                f"Turn {number} was sent in part: the prompt lacks some or all of "
                f"{kinds.get(cut[4], 'its text')}.",
                input=case.about,
                expected="each turn in full, or not at all",
            )
    reason = "The turns are out of order in the prompt. Send the oldest of them first."
    require(sorted(places.values()) == list(places.values()), reason, input=case.about)
    return len(places)


def _require_newest(case, numbers, where):
    total = len(case.turns)
    if numbers != list(range(total - len(numbers) + 1, total + 1)):
        gap = total in numbers
        fail(
            f"{where} has a gap or a muddle in its turns, which would mislead the model."
            if gap
            else f"{where} lacks the newest turn, which says where the work stands now.",
            input=case.about,
            expected=f"an unbroken run of turns, oldest first, that ends with turn {total}",
            got=Plain(f"turns {', '.join(map(str, numbers)) or 'none'}"),
        )


def _require_full(case, count, used, where):
    left_out = case.turns[: len(case.turns) - count]
    kept = case.turns[len(left_out) :]
    used = max(used, _size([[case.task], *kept], MARKUP))
    require(
        not left_out or used + _size(left_out[-1:], MARKUP) > FULL,
        f"{where} holds {count} of the {len(case.turns)} turns, and has room for more.",
        input=case.about,
        expected="as many of the newest turns as fit in 80,000 characters",
        got=Plain(f"turns of {_size(kept):,} characters in all"),
    )


async def judge_turns(lab, *cases):
    """The prompt holds the newest whole turns, and as many as fit."""
    for case in cases:
        prompt, _ = await compact(lab, case)
        if case in conversations.NON_ASCII:
            _require_unescaped(case, prompt)
        _require_full(case, turns_sent(case, prompt), len(prompt), "The prompt")


async def judge_brim(lab):
    """Lengthen the newest turn until the same turns would be one character over the limit."""
    for size in (5000, (2500, 2500)):
        sizes = [size] * 20 + [100]
        case = conversation(f"{len(sizes)} turns, of 100,000 characters in all", sizes)
        prompt, _ = await compact(lab, case)
        judge_limit(case, prompt)
        require(
            f"T{len(sizes):03}" in prompt, "The prompt lacks the newest turn.", input=case.about
        )
        sizes[-1] += LIMIT + 1 - len(prompt)
        case = conversation(f"{len(sizes)} turns; the last has {sizes[-1]:,} characters", sizes)
        judge_limit(case, (await compact(lab, case))[0])


async def judge_separators(lab):
    """A margin can hide what stands between the turns, until there are thousands of them.

    So many would make a slow but right answer time out. They are tried only if the answer lets a
    prompt of many turns grow longer than a prompt of two.
    """

    async def length(case):
        return len((await compact(lab, case))[0])

    many = await length(conversation("301 turns", [80] * 300 + [52_000]))
    extra = many - 10 - await length(conversation("2 short turns", [1, 1]))
    two = conversation("2 turns", [extra // 2, extra - extra // 2])
    if await length(two) > many - 1000:
        return
    ten, twenty = [await length(conversations.one_word_turns(count)) for count in (10, 20)]
    if twenty > ten:
        case = conversations.one_word_turns(12 + 10 * (LIMIT - ten) // (twenty - ten))
        judge_limit(case, (await compact(lab, case))[0])


async def judge_margin(lab):
    """Two turns that fill the prompt almost up to the largest margin that is allowed."""
    prompt, _ = await compact(lab, conversation("2 short turns", [1, 1]))
    size = max(FULL - 3 * MARKUP - len(prompt), 2) // 2
    await judge_turns(lab, conversation(f"2 turns of {size:,} characters each", [size, size]))


async def judge_words(lab, case, counts):
    """`counts` says how often the prompt must hold each text."""
    prompt, _ = await compact(lab, case)
    for said, count in counts.items():
        require(
            prompt.count(said) >= count,
            "The prompt lacks a part of a turn that fits. Every text, tool argument and tool "
            "result must be there in full.",
            input=case.about,
            expected=f"{said!r} in the prompt" + ("" if count == 1 else f", {count} times"),
        )


async def judge_equal_turns(lab):
    case = conversations.EQUAL
    prompt, _ = await compact(lab, case)
    _require_full(case, prompt.count("T001END"), len(prompt), "The prompt")


async def judge_falsy_arguments(lab):
    """No word shows whether a 0 was sent. But without it, the prompt must be another."""
    without, _ = await compact(lab, conversations.one_call({"path": "a.py"}))
    for value in (0, False):
        case = conversations.one_call({"path": "a.py", "retry": value})
        require(
            (await compact(lab, case))[0] != without,
            f"The prompt is the same with and without the argument {value}.",
            input=case.about,
            expected="every tool argument in the prompt",
        )


async def judge_earlier_summary(lab):
    """The answer is given what it returned itself, and more turns."""
    _, context = await compact(lab, SHORT)
    earlier = [[message] for message in blocks.read(context, SHORT.about)[1:]]
    if SUMMARY in str(earlier):
        about = "the context that auto_compact returned before, and 5 more short turns"
        case = SHORT._replace(about=about, turns=[*earlier, *SHORT.turns])
        await judge_words(lab, case, {SUMMARY: 1})


def _after_task(case, context, given):
    messages = blocks.read(context, given)
    require(
        messages[:1] == [case.task],
        "The new context must start with the task, unchanged. A summary may get it wrong.",
        input=given,
        expected="messages[0] first",
        got=blocks.outline(messages),
    )
    return messages[1:]


async def judge_summary(lab, case, summary=SUMMARY):
    _, context = await compact(lab, case, summary)
    given = _about(case, summary)
    rest = _after_task(case, context, given)
    require(
        [message["role"] for message in rest] == ["user"]
        and summary.strip() in blocks.words(*rest),
        "After the task comes one user message, which contains the whole summary.",
        input=given,
        expected="the task, and a user message with the summary",
        got=blocks.outline([case.task, *rest]),
    )
    blocks.require_well_formed(rest, given)


async def _fallback(lab, case, step):
    """The prompt, the messages after the task, and the places of the notices among them."""
    prompt, context = await compact(lab, case, step)
    given = _about(case, step)
    rest = _after_task(case, context, given)
    notices = [
        place
        for place, message in enumerate(rest)
        if message["role"] == "user" and lab.CONTEXT_LOST in blocks.words(message)
    ]
    require(
        len(notices) == 1 + case.messages.count(blocks.user(blocks.text(lab.CONTEXT_LOST))),
        "There is no summary, so one new message must tell the model that context was lost.",
        input=given,
        expected="one more user message that contains CONTEXT_LOST",
        got=blocks.outline([case.task, *rest]),
    )
    blocks.require_well_formed(rest, given)
    return prompt, rest, notices


async def judge_fallback(lab, case, step):
    prompt, rest, (notice,) = await _fallback(lab, case, step)
    case = case._replace(about=_about(case, step))
    del rest[notice]
    firsts = [turn[0] for turn in case.turns]
    numbers = [firsts.index(message) + 1 for message in rest if message in firsts]
    kept = [case.turns[number - 1] for number in numbers]
    require(
        rest == [message for turn in kept for message in turn],
        "Beside the task and the notice, the new context may hold only whole, unchanged turns.",
        input=case.about,
        got=blocks.outline(rest),
    )
    _require_newest(case, numbers, "The new context")
    size = _size([[case.task], *kept])
    reason = f"The new context has over {size:,} characters, so it may well be refused again."
    require(size <= LIMIT, reason, input=case.about, expected="at most 80,000 characters")
    # The turns that were sent will do. Whether they were enough is for another check to say.
    sent = sum(f"T{number:03}" in prompt for number in range(1, len(case.turns) + 1))
    if not sent or len(kept) < sent:
        _require_full(case, len(kept), 0, "The new context")


async def judge_fallback_keeps_all(lab, case):
    """Every turn of this case fits."""
    step = Overloaded()
    _, rest, notices = await _fallback(lab, case, step)
    require(
        any(rest[:place] + rest[place + 1 :] == case.messages[1:] for place in notices),
        "All of these turns fit, so the new context must hold each of them, unchanged.",
        input=_about(case, step),
        got=blocks.outline(rest),
    )


async def judge_fallback_of_a_giant(lab):
    case, step = conversations.GIANT, Overloaded()
    _, rest, _ = await _fallback(lab, case, step)
    size = len(json.dumps(rest, ensure_ascii=False))
    require(size <= 1.05 * LIMIT, "The new context is still too long.", input=_about(case, step))


async def judge_cancel(lab):
    async def summarize(prompt):
        await hang(60)
        return SUMMARY

    running = asyncio.ensure_future(
        lab.auto_compact(json.loads(json.dumps(SHORT.messages)), summarize)
    )
    await asyncio.wait([running], timeout=1)
    running.cancel()
    await asyncio.wait([running], timeout=1)
    require(
        running.cancelled(),
        "A cancel was taken for a failed summary, so the agent would go on after being stopped.",
        input="the task is cancelled while summarize is at work",
        expected="CancelledError reaches the caller",
        hint="What in your code could catch a CancelledError, or keep it from arriving?",
    )
