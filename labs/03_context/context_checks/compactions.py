"""Cases for auto_compact.

The prompt's format is the answer's own. So every text in a case is plain words, which no format
escapes, and has a head and a tail found nowhere else, which show how much of it was sent.
"""

import asyncio
import copy
import inspect
import json
from typing import NamedTuple

from context_checks import blocks
from context_checks.blocks import assistant, call, result, text, user
from pytest_agentlab import Plain, expect, fail, require

LIMIT = 80_000
FULL = 70_000  # the margin that the handout allows, and some more
MARKUP = 250  # more than any format spends on one block
SUMMARY = "\n".join(f"Point {n}: the parser is mended and test {n} passes" for n in range(1, 61))
ENGLISH, CHINESE = "the parser reads one line ", "解析器每次读取一行配置"


class Case(NamedTuple):
    about: str
    task: dict
    turns: list  # each is a list of messages

    @property
    def messages(self):
        return [self.task, *(message for turn in self.turns for message in turn)]


def _piece(name, length, filler):
    return f"{name}BEGIN {(filler * (length // len(filler) + 1))[:length]} {name}END"


def conversation(about, sizes, filler=ENGLISH, task=200):
    """A number is a turn of text. A tuple is a tool turn: argument and result sizes, in pairs."""
    turns = []
    for number, size in enumerate(sizes, 1):
        name = f"T{number:03}"
        if isinstance(size, int):
            speaker = assistant if number % 2 else user
            turns.append([speaker(text(_piece(name, size, filler)))])
            continue
        calls, results = [], []
        for index, (argument, output) in enumerate(zip(size[::2], size[1::2], strict=True)):
            script = _piece(f"{name}c{index}", argument, filler)
            calls.append(call(f"{number}_{index}", "run", script=script))
            results.append(result(calls[-1], _piece(f"{name}r{index}", output, filler)))
        said = [text(_piece(f"{name}s", 10, filler))] * (number % 2)
        remark = [text(_piece(f"{name}u", 10, filler))] * (len(calls) > 1)
        turns.append([assistant(*said, *calls), user(*remark, *results)])
    return Case(about, user(text(_piece("TASK", task, filler))), turns)


SHORT = conversation("a task and 5 short turns", [80, 60, (30, 90), (20, 50, 20, 70), 40])
TWO_BLOCKS = SHORT._replace(
    about="a task of two text blocks, and 5 short turns",
    task=user(*SHORT.task["content"], text(_piece("CRITERIA", 60, ENGLISH))),
)
BARE = conversation("a task and no turns", [])
LONG = conversation("40 turns of about 3,000 characters", [3000, 3000, (100, 2900), 3000] * 10)
MANY = conversation("120 turns of 900 characters", [900] * 120)
NEARLY_FULL = conversation("6 turns of 11,000 characters, which all fit", [11_000] * 6)
BIG_TASK = conversation("a task of 30,000 characters, and 20 turns", [4000] * 20, task=30_000)
GAP = conversation(
    "4 short turns, one of 50,000 characters, and 5 of 8,000", [200] * 4 + [50_000] + [8000] * 5
)
BIG_CALLS = [
    conversation("14 turns, each a long tool call and a short result", [(9000, 20)] * 14),
    conversation("9 turns, each two long tool calls and results", [(7000, 20, 7000, 20)] * 9),
    conversation("14 turns, each a short tool call and a long result", [(20, 9000)] * 14),
]
CHINESE_TURNS = conversation(
    "40 turns of about 3,000 Chinese characters", [3000, (1500, 1500)] * 20, CHINESE
)
CHINESE_SHORT = conversation("a task and 2 turns in Chinese", [50, (20, 40)], CHINESE)
GIANT = conversation("3 turns; the newest has 200,000 characters", [90, 90, (20, 200_000)])


def _pieces(*messages):
    return [
        block.get("text") or block.get("content") or block["input"]["script"]
        for message in messages
        for block in message["content"]
    ]


def _size(turns, markup=0):
    return sum(len(piece) + markup for turn in turns for piece in _pieces(*turn))


async def compact(lab, case, step=SUMMARY):
    """Run the answer, with a summariser that returns or raises `step`. Gives prompt and result."""
    prompts, messages = [], copy.deepcopy(case.messages)

    async def summarize(prompt):
        prompts.append(prompt)
        if isinstance(step, Exception):
            raise step
        return step

    context = lab.auto_compact(messages, summarize)
    context = await context if inspect.isawaitable(context) else context
    given = case.about
    expect(len(prompts), 1, "summarize must be awaited exactly once.", input=given)
    prompt = prompts[0]
    require(isinstance(prompt, str), "The prompt must be one string.", input=given, got=prompt)
    reason = "`messages` was changed. Build a new list, and leave the caller's as it is."
    require(messages == case.messages, reason, input=given)
    return prompt, context


def judge_limit(case, prompt):
    require(
        len(prompt) <= LIMIT,
        f"The prompt has {len(prompt):,} characters, so the summary could fail for its length too.",
        input=case.about,
        expected="at most 80,000 characters",
        hint="Everything counts: your instructions, the task, and what stands between the turns.",
    )


def judge_task(case, prompt):
    pieces = _pieces(case.task)
    require(
        pieces[0].isascii() or json.dumps(CHINESE[:3])[1:-1] not in prompt,
        "Chinese text was sent as \\u escapes, which spend six characters of the budget on each.",
        input=case.about,
        expected=CHINESE[:3],
        got=Plain(json.dumps(CHINESE[:3])[1:-1]),
        hint="Look at the ensure_ascii parameter of json.dumps.",
    )
    require(
        all(piece in prompt for piece in pieces),
        "The prompt lacks the task, or a part of it. A summary cannot say what is left to do.",
        input=case.about,
        expected="all of the first message's text in the prompt",
        hint="The task is the oldest message, and the one that must never be dropped.",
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
                hint="Never slice the text. A tool call and its result are one turn.",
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
            got=Plain(f"turns {', '.join(map(str, numbers))}"),
            hint="Go back from the newest turn, and stop at the first one that does not fit.",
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
        hint="Count characters, not turns, bytes or \\u escapes.",
    )


async def judge_prompt(lab, *cases):
    for case in cases:
        prompt, _ = await compact(lab, case)
        judge_limit(case, prompt)
        judge_task(case, prompt)
        _require_full(case, turns_sent(case, prompt), len(prompt), "The prompt")
    return prompt


async def judge_brim(lab):
    """Lengthen the newest turn until the same turns would be one character over the limit."""
    sizes = [5000] * 20
    prompt = await judge_prompt(lab, conversation("20 turns of 5,000 characters", sizes))
    sizes[-1] += LIMIT + 1 - len(prompt)
    about = f"19 turns of 5,000 characters, and a last one of {sizes[-1]:,}"
    await judge_prompt(lab, conversation(about, sizes))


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


def judge_summary(case, context):
    rest = _after_task(case, context, case.about)
    require(
        [message["role"] for message in rest] == ["user"] and SUMMARY in blocks.words(*rest),
        "After the task comes one user message, which contains the whole summary.",
        input=case.about,
        expected=f"user: the task | user: {SUMMARY[:24] + '...'!r}",
        got=blocks.outline([case.task, *rest]),
    )
    blocks.require_well_formed(rest, case.about)


async def judge_fallback(lab, case, step, turns=True):
    prompt, context = await compact(lab, case, step)
    fate = f"returns {step!r}" if isinstance(step, str) else f"raises {type(step).__name__}"
    case = case._replace(about=f"{case.about}; summarize {fate}")
    rest = _after_task(case, context, case.about)
    notices = [m for m in rest if m["role"] == "user" and lab.CONTEXT_LOST in blocks.words(m)]
    require(
        len(notices) == 1,
        "There is no summary, so the model must be told, once, that context was lost.",
        input=case.about,
        expected="one user message that contains CONTEXT_LOST",
        got=blocks.outline([case.task, *rest]),
    )
    blocks.require_well_formed(rest, case.about)
    rest.remove(notices[0])
    if not turns:
        size = len(json.dumps(rest, ensure_ascii=False))
        return require(size <= 2 * LIMIT, "The new context is still too long.", input=case.about)
    firsts = [turn[0] for turn in case.turns]
    numbers = [firsts.index(message) + 1 for message in rest if message in firsts]
    _require_newest(case, numbers, "The new context")
    kept = [case.turns[number - 1] for number in numbers]
    require(
        rest == [message for turn in kept for message in turn],
        "Beside the task and the notice, the new context may hold only whole, unchanged turns.",
        input=case.about,
        got=blocks.outline(rest),
    )
    size = _size([[case.task], *kept])
    reason = f"The new context has over {size:,} characters, so it may well be refused again."
    require(size <= LIMIT, reason, input=case.about, expected="at most 80,000 characters")
    sent = sum(_pieces(*turn)[0] in prompt for turn in case.turns)
    _require_full(case, len(kept), len(prompt) * (len(kept) >= sent), "The new context")
    return None


async def judge_cancel(lab):
    async def summarize(prompt):
        await asyncio.wait([asyncio.Future()], timeout=60)
        return SUMMARY

    running = asyncio.ensure_future(lab.auto_compact(copy.deepcopy(SHORT.messages), summarize))
    await asyncio.wait([running], timeout=1)
    running.cancel()
    await asyncio.wait([running], timeout=1)
    require(
        running.cancelled(),
        "A cancel was taken for a failed summary, so the agent would go on after being stopped.",
        input="the task is cancelled while summarize is at work",
        expected="CancelledError reaches the caller",
        hint="Catch Exception. A bare `except` also catches CancelledError.",
    )
