"""Cases for generate_subtask_prompt. The format is the answer's own, so only content is judged."""

from pytest_agentlab import require

PATTERNS = ("Raise PaymentError, never a bare Exception", "Keep amounts in whole cents")
# The goal, the files, the patterns, and the numbers of the relevant notes.
SUBTASKS = [
    ("Refuse a refund above what was paid", ("payment.py", "ledger.py"), PATTERNS, [0, 1, 2, 3]),
    ("Cover the refund path with tests", ("test_payment.py",), ("One assert a test",), [2, 4]),
    ("Explain how a charge is made", (), (), [2]),
]
NOTES = [
    ("The gateway answers twice after a time-out", ("payment.py",)),
    ("Both modules read the balance at start-up", ("ledger.py", "payment.py")),
    ("Python 3.11 is the oldest version in use", ()),
    ("Exports round half to even", ("export.py", "ledger.py")),
    ("The fake clock must be reset between cases", ("test_payment.py",)),
    ("Icons are drawn at 24 pixels", ("ui.py",)),
    ("The old client is frozen", ("legacy/payment.py",)),
]
HISTORY = [
    "Session 1 said: I tried three ways to rewrite payment.py",
    "Session 2 said: none of that worked, so I started again",
]


def prompts(lab, notes=NOTES):
    """Each subtask, its prompt, and its relevant notes. One memory serves all, as in a pipeline."""
    memory = lab.Memory([lab.Note(*note) for note in notes], list(HISTORY))
    for goal, files, patterns, relevant in SUBTASKS:
        subtask = lab.Subtask("s1", goal, files, patterns)
        prompt = lab.generate_subtask_prompt(subtask, memory)
        require(isinstance(prompt, str), "The result must be a string.", got=prompt)
        _require_in(prompt, subtask, "goal", goal)
        unchanged = memory == lab.Memory([lab.Note(*note) for note in notes], HISTORY)
        reason = "`memory` was changed, and the next subtask needs it too."
        require(unchanged, reason, input=_given(subtask))
        yield subtask, prompt, [notes[n][0] for n in relevant if n < len(notes)]


def _given(subtask):
    return f"a subtask to {subtask.goal.lower()}, with the files {subtask.files}"


def _require_in(prompt, subtask, kind, text):
    reason = f"The prompt lacks a {kind}. A fresh agent knows only what its prompt says."
    require(text in prompt, reason, input=_given(subtask), expected=repr(text), got=prompt)


def judge_parts(lab):
    for notes in ([], NOTES):
        for subtask, prompt, _ in prompts(lab, notes):
            for name in subtask.files:
                _require_in(prompt, subtask, "file to change", name)
            for pattern in subtask.patterns:
                _require_in(prompt, subtask, "pattern to follow", pattern)


def judge_notes(lab):
    for subtask, prompt, relevant in prompts(lab):
        for text, files in NOTES:
            wanted = int(text in relevant)
            about = f"about {', '.join(files)}" if files else "with no files"
            require(
                prompt.count(text) == wanted,
                f"The note {about} is {'relevant' if wanted else 'not relevant'}, "
                f"and is in the prompt {prompt.count(text)} times.",
                input=_given(subtask),
                expected=f"{text!r} {'once' if wanted else 'left out'}",
                got=prompt,
            )


def judge_nothing_else(lab):
    for subtask, prompt, relevant in prompts(lab):
        require(
            not any(piece in prompt for line in HISTORY for piece in (line[:14], line[-20:])),
            "The prompt holds history. It fills the window, and passes old mistakes on.",
            input=_given(subtask),
            expected="nothing from memory.history",
            got=prompt,
        )
        needed = sum(map(len, [subtask.goal, *subtask.files, *subtask.patterns, *relevant]))
        require(
            len(prompt) - needed <= 1200,  # with room for bullets, and for saying the goal twice
            f"The prompt has {len(prompt) - needed:,} characters beside what the agent needs.",
            input=_given(subtask),
            expected="at most 1,000",
        )
