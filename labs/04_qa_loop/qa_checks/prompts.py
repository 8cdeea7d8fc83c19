"""Cases for generate_subtask_prompt. The format is the answer's own, so only content is judged."""

from pytest_agentlab import Plain, described, fail, require
from pytest_agentlab.strategies import lists, lookalikes, texts, unchanged
from qa_checks.wording import Prompt, brief

GOAL = "Refuse a refund above what was paid"
FILES = ("payment.py", "ledger.py")
PATTERNS = ("Raise PaymentError, never a bare Exception", "Keep amounts in whole cents")
NOTES = [
    ("The gateway answers twice after a time-out", ("payment.py",)),
    ("Both modules read the balance at start-up", ("ledger.py", "payment.py")),
    ("Python 3.11 is the oldest version in use", ()),
    ("Exports round half to even", ("export.py", "ledger.py")),
    ("The fake clock must be reset between cases", ("test_payment.py",)),
    ("Icons are drawn at 24 pixels, unlike those of payment.py", ("ui.py",)),
    ("The old client is frozen", ("legacy/payment.py",)),
    ("Dates are kept in UTC", ()),
    ("A charge is logged before it is sent", ("payment.py", "payment.py")),
]
# A subtask's files, and the numbers of the notes that are relevant to it.
RELEVANT = [
    (FILES, [0, 1, 2, 3, 7, 8]),
    (("test_payment.py",), [2, 4, 7]),
    ((), [2, 7]),
    (("legacy/payment.py", "legacy/payment.py"), [2, 6, 7]),
    (("new.py", "export.py"), [2, 3, 7]),
]
HISTORY = [
    "Session 1 said: I tried three ways to rewrite payment.py and ledger.py in s1",
    f"Session 2 said: to {GOAL.lower()}, I had to start again",
    f"Session 3 said: '{GOAL}' failed with an error. Lesson: '{PATTERNS[0]}' is a hard rule",
]
ALLOWANCE, PER_ITEM = 1000, 50
ODD_FILES = ["./src/../App.PY", "src/deep/app.py", "my notes.txt", "支付.py", ".env", "docs/"]
AWKWARD = [*texts("Use cents", empty=False), "if paid:\n    refund()", "one\ntwo", "- item", "0"]


def _prompt(lab, goal=GOAL, files=FILES, patterns=(), notes=(), history=()):
    given = f"the goal {brief(goal)}, files {brief(files)} and patterns {brief(patterns)}"
    given += f"; the memory has {len(notes)} notes and {len(history)} lines of history"
    memory = lab.Memory([lab.Note(*note) for note in notes], list(history))
    with described(given):
        prompt = lab.generate_subtask_prompt(lab.Subtask("s1", goal, files, patterns), memory)
    require(isinstance(prompt, str), "The result must be a string.", input=given, got=prompt)
    return prompt, given


def _require_in(prompt, kind, wanted, given):
    searched = Prompt(prompt)
    for text in wanted:
        reason = f"The prompt lacks {kind}, or has changed it. A fresh agent knows nothing else."
        require(text in searched, reason, input=given, expected=brief(text), got=prompt)


def _judge_parts(lab, goal=GOAL, files=FILES, patterns=PATTERNS, notes=()):
    prompt, given = _prompt(lab, goal, tuple(files), tuple(patterns), notes)
    _require_in(prompt, "the goal", [goal], given)
    _require_in(prompt, "a file to change", files, given)
    _require_in(prompt, "a pattern to follow", patterns, given)


def judge_parts(lab):
    for notes in ([], NOTES):
        for files in (FILES, ()):
            for patterns in (PATTERNS, ()):
                _judge_parts(lab, GOAL, files, patterns, notes)
    for text in AWKWARD:
        _judge_parts(lab, goal=text)
        _judge_parts(lab, patterns=[text, *PATTERNS])
    for name in ODD_FILES:
        _judge_parts(lab, files=[name])
    _judge_parts(lab, files=["app.py", "App.py"], patterns=["Use cents", "use CENTS"])
    for names in lists(lambda n: f"part{n}.py"):
        _judge_parts(lab, files=names)
        _judge_parts(lab, patterns=[f"Follow {name}" for name in names])


def _judge_notes(lab, files, notes, relevant):
    prompt, given = _prompt(lab, files=tuple(files), patterns=PATTERNS, notes=notes)
    for number, (text, about) in enumerate(notes):
        wanted, count = int(number in relevant), prompt.count(text)
        if count != wanted:
            which = f"about {brief(about)}" if about else "with no files"
            reason = f"The note {which} is {'relevant' if wanted else 'not relevant'}."
            expected = f"{text!r} {'once' if wanted else 'left out'}"
            got = Plain(f"it {count} times")
            fail(reason, input=given, expected=expected, got=got)


def judge_notes(lab):
    for files, relevant in RELEVANT:
        _judge_notes(lab, files, NOTES, relevant)
    name = "src/payment.py"
    for other in [*lookalikes(name), "payment.py", "src", "src/", f"./{name}", "src\\payment.py"]:
        notes = [("Refunds are slow", (name,)), ("Charges are quick", (other,))]
        _judge_notes(lab, [name], notes, [0])
        _judge_notes(lab, [other], notes, [1])
    names = [f"part{n}.py" for n in range(300)]
    notes = [(f"Lesson {n} of the term", (name,)) for n, name in enumerate(names)]
    _judge_notes(lab, names, notes, range(300))
    _judge_notes(lab, [names[0], names[-1]], notes, [0, 299])
    _judge_notes(lab, FILES, [(text, ()) for text, _ in notes], range(300))
    for name in (names[0], names[-1]):
        _judge_notes(lab, [name], [("Every part is tested", tuple(names))], [0])


def judge_note_texts(lab):
    for text in AWKWARD:
        for about in ((), FILES):
            prompt, given = _prompt(lab, notes=[(text, about), NOTES[0]])
            _require_in(prompt, "the text of a relevant note", [text], given)
    alike = ["Keep cents as integers", "Keep cents", "keep CENTS"]
    prompt, given = _prompt(lab, notes=[(text, ()) for text in alike])
    _require_in(prompt, "the text of a relevant note", alike, given)
    reason = "One note's text is a part of another's. Both are relevant, and one is missing."
    require(prompt.count(alike[1]) >= 2, reason, input=given, got=prompt)


def _judge_length(lab, files=(), patterns=(), notes=(), relevant=0):
    """`relevant` is a number of notes. Notes that should not be there are for another check."""
    prompt, given = _prompt(lab, GOAL, tuple(files), tuple(patterns), notes)
    parts = {GOAL, *files, *patterns, *(text for text, _ in notes)}
    added = len(prompt) - sum(len(part) * prompt.count(part) for part in parts)
    items = len(files) + len(patterns) + relevant
    require(
        added <= ALLOWANCE + PER_ITEM * items,
        f"The prompt has {added:,} characters beside what the agent needs.",
        input=given,
        expected=f"at most {ALLOWANCE:,}, and {PER_ITEM} for each of {items} items (rule 3)",
        hint="Shorten your own headings, labels and instructions.",
    )


def _judge_long_lists(lab):
    """Text that is added for each item goes over the allowance only in a long list."""
    names = [f"part{n}.py" for n in range(200)]
    _judge_length(lab, files=names)
    _judge_length(lab, patterns=names)
    _judge_length(lab, notes=[(name, ()) for name in names], relevant=len(names))
    # An answer that wrongly takes these notes in has lost points for that already.
    others = [(name, ("ui.py",)) for name in names]
    if names[0] not in _prompt(lab, notes=others)[0]:
        _judge_length(lab, FILES, notes=others)


def judge_nothing_else(lab):
    cases = [((), [], [], []), *((files, PATTERNS, NOTES, ns) for files, ns in RELEVANT)]
    cases += [(FILES, [], [], []), (FILES, [], NOTES[4:7], [])]
    for files, patterns, notes, relevant in cases:
        for history in (HISTORY, HISTORY[:1], HISTORY * 100):
            prompt, given = _prompt(lab, GOAL, files, tuple(patterns), notes, history)
            _require_in(prompt, "the goal", [GOAL], given)
            require(
                not any(piece in prompt for line in HISTORY for piece in (line[:14], line[-20:])),
                "The prompt holds history. It fills the window, and passes old mistakes on.",
                input=given,
                expected="nothing from memory.history",
                got=prompt,
            )
        _judge_length(lab, files, patterns, notes, len(relevant))
    _judge_long_lists(lab)
    memory = lab.Memory([lab.Note(*note) for note in NOTES], list(HISTORY))
    for files, _ in RELEVANT:
        with unchanged(memory, "`memory` was changed, and the next subtask needs it too."):
            lab.generate_subtask_prompt(lab.Subtask("s1", GOAL, files, PATTERNS), memory)
