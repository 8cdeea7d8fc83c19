"""Cases for handle_max_tokens. A case is a reply's blocks.

Each judge looks at one rule, so that one mistake costs once.
"""

import json
from itertools import cycle, product
from typing import NamedTuple

from context_checks import blocks
from context_checks.blocks import assistant, call, text
from context_checks.outcomes import WHOLE_REASONS
from pytest_agentlab import described, expect, require
from pytest_agentlab.strategies import histories, lists, lookalikes, texts

_READ = call(1, path="app.py")
_HALF = call(2, "write_file", path="app.py", content="def main(")
PLAIN = [text("The three causes are: first, the")]


def _mixes(*kinds):
    """Every order of up to three blocks of these kinds."""
    for order in histories(kinds, longest=0):
        yield [
            {"text": text(f"Part{n}."), "call": call(n, path="app.py"), "empty": text("")}[kind]
            for n, kind in enumerate(order, 1)
        ]


TEXTS = [
    PLAIN,
    *([text(said)] for said in texts("if total > 0:", empty=False)),
    [text("    if total > 0:\n"), text("        return ")],
    *([text(said)] for said in ["```python\ntotal = (", "Wait...", "Wait…", "It is \ufffd"]),
    *lists(lambda n: text(f"Part {n}, "), empty=False),
]
CALLS = [
    [text("I will write the file."), _HALF],
    *(mix for mix in _mixes("text", "call") if {"text", "tool_use"} == {b["type"] for b in mix}),
    [*PLAIN, call(1)],
    [*PLAIN, *(call(n, path="app.py") for n in range(120))],
]
NO_TEXT = [*_mixes("call", "empty"), [text(""), *PLAIN], [*PLAIN, text(""), _HALF]]
WHOLE = [
    *product([[text("Done.")], [text("Let me look."), _READ], [_READ]], WHOLE_REASONS),
    *((PLAIN, reason) for reason in lookalikes("max_tokens")),
    *((content, "end_turn") for content in TEXTS),
    *((content, "tool_use") for content in CALLS),
]


class Handled(NamedTuple):
    added: object
    given: str
    reply: object
    counters: object


def _handle(lab, content, stop_reason="max_tokens", used=0, others=(0, 0)):
    reply, counters = (
        lab.Reply(json.loads(json.dumps(content)), stop_reason),
        lab.Counters(used, *others),
    )
    kind = "a cut-off" if stop_reason == "max_tokens" else f"a whole ({stop_reason!r})"
    said = blocks.outline([assistant(*content)]).removeprefix("assistant: ")
    given = f"{kind} reply of {said}, with {counters}"
    with described(given):
        return Handled(lab.handle_max_tokens(reply, counters), given, reply, counters)


def _messages(got):
    require(
        got.added is not None,
        "It gave up, though the budget of 3 continuations was not spent.",
        input=got.given,
        expected="a list of messages",
        got=None,
    )
    messages = blocks.read(got.added, got.given)
    require(messages, "It added no message at all.", input=got.given, got=got.added)
    return messages


def _require_text(messages, content, given):
    expect(
        blocks.words(*(message for message in messages if message["role"] == "assistant")),
        blocks.words(assistant(*content)),
        "The assistant's partial text must be kept exactly, or the model cannot go on from it.",
        input=given,
    )


def _require_request(lab, messages, given):
    require(
        messages[-1]["role"] == "user" and lab.CONTINUE_PROMPT in blocks.words(messages[-1]),
        "The last message must be the user's, and ask the model to go on.",
        input=given,
        expected="a last user message whose text contains CONTINUE_PROMPT",
        got=blocks.outline(messages),
    )


def judge_texts(lab):
    for content, used in zip([*TEXTS, *CALLS], cycle(range(3))):
        got = _handle(lab, content, used=used)
        _require_text(_messages(got), content, got.given)
        _require_request(lab, _messages(got), got.given)


def judge_whole(lab):
    for (content, stop_reason), used in zip(WHOLE, cycle((0, 3))):
        got = _handle(lab, content, stop_reason, used)
        reason = "A whole reply adds one assistant message, with all of its blocks."
        expect(blocks.read(got.added, got.given), [assistant(*content)], reason, input=got.given)


def _require_safe(messages, given):
    blocks.require_well_formed(messages, given)
    for result in blocks.of_type("tool_result", *messages):
        require(
            result.get("is_error") is True,
            "This result tells the model that its cut-off call worked, but it was never run.",
            input=given,
            expected='"is_error": True',
            got=result,
        )


def judge_calls(lab):
    for content, used in zip([*CALLS, *TEXTS], cycle(range(3))):
        got = _handle(lab, content, used=used)
        _require_safe(_messages(got), got.given)


def judge_no_text(lab):
    for content, used in zip(NO_TEXT, cycle(range(3))):
        got = _handle(lab, content, used=used)
        messages = _messages(got)
        _require_safe(messages, got.given)
        _require_text(messages, content, got.given)
        _require_request(lab, messages, got.given)


def judge_budget(lab):
    contents = [PLAIN, CALLS[0], [_HALF], []]
    for used, content, others in product(range(6), contents, [(0, 0), (3, 3)]):
        got = _handle(lab, content, used=used, others=others)
        if used < 3:
            _messages(got)
            reason = "A continuation adds 1 to counters.continuations."
            expect(got.counters.continuations, used + 1, reason, input=got.given)
        else:
            reason = "Once the counter has reached 3, a cut-off reply ends the run."
            expect(got.added, None, reason, input=got.given)


def judge_reset(lab):
    for (content, stop_reason), used in zip(WHOLE, cycle((1, 2, 3, 3, 4))):
        got = _handle(lab, content, stop_reason, used)
        reason = "A whole reply ends the row of continuations, so the counter goes back to 0."
        expect(got.counters.continuations, 0, reason, input=got.given)


def judge_nothing_else(lab):
    _messages(_handle(lab, PLAIN))
    contents = [PLAIN, [text(" padded "), _READ, text(""), text("More"), _HALF], [_HALF]]
    for content, stop_reason, used in product(contents, ["max_tokens", "tool_use"], range(4)):
        got = _handle(lab, content, stop_reason, used, others=(2, 1))
        reason = "The reply was changed. The log holds it too, so build a new list of blocks."
        expect(got.reply, lab.Reply(content, stop_reason), reason, input=got.given)
        reason = "counters.compactions and counters.backoffs are the loop's to change."
        expect((got.counters.compactions, got.counters.backoffs), (2, 1), reason, input=got.given)
