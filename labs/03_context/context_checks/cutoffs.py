"""Cases for handle_max_tokens. A case is a reply's blocks."""

import copy

from context_checks import blocks
from context_checks.blocks import assistant, call, text
from pytest_agentlab import expect, require

_READ = call(1, path="app.py")
_HALF = call(2, "write_file", path="app.py", content="def main(")

TEXTS = [
    [text("The three causes are: first, the")],
    [text("    if total > 0:\n        return ")],
    [text("第一步，"), text("读取配置")],
    [text("A long report. " * 2000 + "And")],
]
CALLS = [
    [text("I will write the file."), _HALF],
    [text("First I read it."), _READ, text(" Then I write it."), _HALF],
]
NO_TEXT = [[_HALF], [_READ, _HALF], []]
WHOLE = [
    ([text("Done.")], "end_turn"),
    ([text("Let me look."), _READ], "tool_use"),
    ([_READ, text("And then:"), _HALF], "tool_use"),
    ([text("Step 1")], "stop_sequence"),
]


def _handle(lab, content, stop_reason, counters):
    reply = lab.Reply(copy.deepcopy(content), stop_reason)
    kind = "a cut-off" if stop_reason == "max_tokens" else f"a whole ({stop_reason})"
    said = blocks.outline([assistant(*content)]).removeprefix("assistant: ")
    given = f"{kind} reply of {said}, with continuations={counters.continuations}"
    added = lab.handle_max_tokens(reply, counters)
    reason = "The reply was changed. The log holds it too, so build a new list of blocks."
    expect(reply.content, content, reason, input=given)
    return added, given


def judge_whole(lab, content, stop_reason, counters):
    others = counters.compactions, counters.backoffs
    added, given = _handle(lab, content, stop_reason, counters)
    reason = "counters.compactions and counters.backoffs are the loop's to change."
    expect((counters.compactions, counters.backoffs), others, reason, input=given)
    reason = "A whole reply adds one assistant message, with all of its blocks."
    expect(blocks.read(added, given), [assistant(*content)], reason, input=given)
    return given


def judge_cut(lab, content, counters):
    before = copy.copy(counters)
    added, given = _handle(lab, content, "max_tokens", counters)
    require(
        added is not None,
        f"It gave up after {before.continuations} continuations in a row; 3 are allowed.",
        input=given,
        expected="the partial text, and a request to go on",
        got=None,
    )
    messages = blocks.read(added, given)
    expect(
        blocks.words(*(message for message in messages if message["role"] == "assistant")),
        blocks.words(assistant(*content)),
        "The assistant's partial text must be kept exactly, or the model cannot go on from it.",
        input=given,
    )
    last = messages[-1:]
    require(
        last and last[0]["role"] == "user" and lab.CONTINUE_PROMPT in blocks.words(*last),
        "The last message must be the user's, and ask the model to go on.",
        input=given,
        expected="a last user message whose text contains CONTINUE_PROMPT",
        got=blocks.outline(messages),
    )
    blocks.require_well_formed(messages, given)
    for result in blocks.of_type("tool_result", *messages):
        require(
            result.get("is_error") is True,
            "This result tells the model that its cut-off call worked, but it was never run.",
            input=given,
            expected='"is_error": True',
            got=result,
        )
    before.continuations += 1
    reason = "A continuation adds 1 to counters.continuations, and to no other counter."
    expect(counters, before, reason, input=given)


def judge_each(lab, cases):
    for content in cases:
        judge_cut(lab, content, lab.Counters())


def judge_spent(lab, content, counters):
    added, given = _handle(lab, content, "max_tokens", counters)
    require(
        added is None,
        "After 3 continuations in a row, the next cut-off reply ends it.",
        input=given,
        expected="None",
        got=added,
    )


def judge_budget(lab, counters):
    """Three cut-off replies in a row go on, and the fourth does not."""
    for content in TEXTS[:3]:
        judge_cut(lab, content, counters)
    judge_spent(lab, TEXTS[0], counters)


def judge_reset(lab, content, stop_reason, used):
    counters = lab.Counters(continuations=used)
    given = judge_whole(lab, content, stop_reason, counters)
    reason = "A whole reply ends the row of continuations, so the counter goes back to 0."
    expect(counters.continuations, 0, reason, input=given)
    judge_budget(lab, counters)
