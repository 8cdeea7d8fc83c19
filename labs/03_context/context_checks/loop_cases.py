"""The runs of agent_loop that each check plays. runs.py says how a run is written."""

from itertools import permutations

from context_checks.blocks import brief, call, text
from context_checks.outcomes import WHOLE_REASONS
from context_checks.runs import Run
from pytest_agentlab import ConnectionReset, Overloaded
from pytest_agentlab.strategies import errors, histories, texts

RECOVERIES = ("busy", "long", "cut")
FOURTH = {"busy": "busy", "long": "long", "cut": "spent"}  # the call that ends each budget
VERY_LONG = "tools " * 105 + "done"


def plain(lab, *runs):
    return [Run(lab, words) for words in runs]


def mixes(lab):
    """Every order of up to two events, each event between two of a kind, and a final reply."""
    every = histories([*RECOVERIES, "tools"], up_to=2, longest=0)
    every += [[word, other, word] for word in ("busy", "cut") for other in (*RECOVERIES, "tools")]
    return plain(lab, *(" ".join([*events, "done"]) for events in every))


def tasks(lab):
    for task in texts("Mend the parser.", empty=False):
        yield Run(lab, "done", f"the task is {brief(task)}", task=task)


def tool_replies(lab):
    """Whole replies that have tool calls, each with what is special about it."""
    outputs = [
        call(n, output=output) for n, output in enumerate(texts("12 passed", longest=90_000))
    ]
    kinds = {
        "has no text": [call(1)],
        "has text after its call": [call(1), text("Reading.")],
        "makes one call twice, under two ids": [call(2, path="a"), call(1, path="a")],
        "has a first call that takes longest": [call(3, seconds=3), call(1, seconds=1), call(2)],
        "has a call whose result is an error": [call(1, fails=True), call(2)],
        "has only a call whose result is an error": [call(1, fails=True)],
        "has a result with one more key": [call(1, extra={"cache_control": {}}), call(2)],
        "has results that are empty, padded or long": outputs,
        "has 105 calls": [call(n) for n in range(105)],
    }
    for about, content in kinds.items():
        yield f"the reply with tools {about}", lab.Reply(content, "tool_use")
    # Some gateways say end_turn although the reply has tool calls.
    for reason in ("end_turn", "stop_sequence"):
        yield f"the reply with tools stops with {reason!r}", lab.Reply([call(1)], reason)


def tool_rounds(lab):
    yield from plain(lab, "done", "tools done", VERY_LONG)
    for about, reply in tool_replies(lab):
        yield Run(lab, "tools done", about, tools=reply)
    same = lab.Reply([call(1)], "tool_use")
    yield Run(lab, "tools " * 5 + "done", "the replies with tools are equal", tools=same)
    for reason in WHOLE_REASONS:
        final = lab.Reply([text("Done.")], reason)
        yield Run(lab, "done", f"it stops with {reason!r}", done=final)


def cut_offs(lab):
    yield from plain(lab, "cut done", "cut_call tools done", "tools cut cut_call cut done")
    for content in ([], [call(1)], [text("Again.")]):
        reply = lab.Reply(content, "max_tokens")
        yield Run(lab, "cut cut cut done", f"each cut-off reply holds {content}", cut=reply)


def answers(lab):
    yield from mixes(lab)
    yield from plain(lab, "cut_call cut_call done", "cut tools cut done", "cut cut cut done")
    for said in texts("It is a typo."):
        content = [text(said)] if said else []
        cut, done = lab.Reply(content, "max_tokens"), lab.Reply(content, "end_turn")
        words = "done" if said.strip() else "tools done"
        yield Run(lab, words, f"the final reply says {brief(said)}", done=done)
        yield Run(lab, "cut cut done", f"each says {brief(said)}", cut=cut, done=done)
    split = lab.Reply([text("It is "), text("a typo.")], "end_turn")
    yield Run(lab, "cut done", "the final reply has two text blocks", done=split)
    silent = lab.Reply([call(1)], "tool_use")
    yield Run(lab, "cut tools done", "the reply with tools has no text", tools=silent)


def compactions(lab):
    yield from plain(lab, "long done", "tools long tools long long done", "cut busy long done")
    yield from plain(lab, "long " * 4, "busy " * 4)
    yield Run(lab, "long long long done", "each compaction gives the same", summary="No news.")


def back_offs(lab):
    yield from plain(lab, "busy done", "tools busy busy busy done", "busy " * 4, "401")
    yield from plain(lab, "long " * 4, "cut spent")
    yield Run(lab, "busy busy busy done", "`delay` gives 0, 0.01, 4000", delays=(0, 0.01, 4000))
    yield from mixes(lab)


def endings(lab):
    yield from plain(lab, "done", "401", "tools busy 401", "cut 401", "long 401", "spent")
    for word in RECOVERIES:
        yield from plain(lab, *(f"{word} " * 3 + last for last in (FOURTH[word], "401", "done")))
    silent = ValueError()
    yield Run(lab, "401", "the error has no text", **{"401": silent})
    yield Run(lab, "busy " * 4, "the error has no text", busy=silent)
    yield Run(lab, "long " * 4, "the error has no text", long=silent)
    yield Run(lab, "cut spent", "the last has no text", spent=lab.Reply([], "max_tokens"))


def own_budgets(lab):
    """Each path is used up, with each other path taken early or late in between."""
    for word, other in permutations(RECOVERIES, 2):
        for place in (1, 3):
            before = f"{word} " * place + f"{other} " + f"{word} " * (3 - place)
            yield Run(lab, before + FOURTH[word])
    for order in permutations(RECOVERIES):
        yield Run(lab, "".join(f"{word} " * 3 for word in order) + "done")


def resets(lab):
    for word in RECOVERIES:
        yield from plain(lab, f"{word} {word} {word} tools " * 12 + "done")
        yield from plain(lab, f"{word} tools {word} {word} {word} {FOURTH[word]}")
    words = "busy long cut " * 3 + "tools " + "cut long busy " * 3 + "done"
    yield Run(lab, words)
    for about, reply in tool_replies(lab):
        if len(reply.content) == 1:
            yield Run(lab, words, about, tools=reply)


def logged(lab):
    ends = ("done", "401", "busy " * 4, "long " * 4, "cut cut cut spent")
    yield from plain(lab, *(f"busy cut_call long tools {end}" for end in ends), VERY_LONG)
    group = ExceptionGroup("Two requests failed.", errors()[:2])
    yield Run(lab, "busy done", "the error is an ExceptionGroup", busy=group)
    same = {"busy": Overloaded(), "cut": lab.Reply([], "max_tokens")}
    yield Run(lab, "busy busy cut cut done", "both errors are equal, and both parts", **same)


def surprises(lab):
    """Outcomes whose path only `choose` can tell."""
    for error in [*errors(), Overloaded(), ConnectionReset()]:
        about = f"each error is a {type(error).__name__}"
        for words in ("busy done", "long done", "401"):
            yield Run(lab, words, about, **{words.split()[0]: error})
    reply = lab.Reply([text("It is")], "end_turn")
    yield Run(lab, "cut done", "the first stops with 'end_turn', but `choose` continues", cut=reply)
    reply = lab.Reply([text("Done.")], "max_tokens")
    yield Run(lab, "done", "it stops with 'max_tokens', but `choose` says NORMAL", done=reply)
