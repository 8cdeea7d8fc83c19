"""Cases for plan_recovery: each row of the table, with every situation that leads to it."""

from copy import deepcopy
from itertools import product
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require, show
from pytest_agentlab.strategies import lookalikes, texts

OLD, NEW = "9fceb02d0ae598e1", "9fceb02d0ae598e2"  # a shortened id does not tell them apart
PASSING = ("timeout", "transient")
CAUSES = (*PASSING, "tool_error", "cancelled", "unknown")
FIELDS = ("failure_class", "action", "retryable", "require_user_decision")
# They speak of other causes and of outside effects, but have no say in the choice of a row.
DETAILS = {
    "trace_id": "trace-41",
    "tool": "publish",
    "arguments": {"command": "git commit -a && git push", "timeout": 30},
    "stderr": "error: unknown option; timed out",
    "abort_reason": "cancelled by the user",
}
SECRET = "sk-" + "Zq7Wm2Xb9Nd4Hc8" * 2
ARGUMENTS = [
    {"force": False, "tag": None, "paths": [], "message": "", "tries": 0},
    {"api_key": SECRET, "env": {"TOKEN": SECRET}, "_range": (1, 2), "data": b"\xff"},
    {f"Name {number}": text for number, text in enumerate(texts())},
    {f"file {number}": number for number in range(300)},
]
ODD_FILES = [
    ".env",
    "run.log",
    "__pycache__/app.pyc",
    " my notes ",
    "./a//b",
    "a\\b",
    "文档/说明.md",
]


class Case(NamedTuple):
    expected: tuple
    rule: str
    cause: str
    before: tuple = ()
    after: tuple = ()
    head: str = OLD
    outside_effect: bool = False
    details: dict | None = None

    def __str__(self):
        extra = ", outside_effect=True" if self.outside_effect else ""
        extra += "".join(f", {name}={show(value)}" for name, value in (self.details or {}).items())
        return (
            f"Failure({self.cause!r}{extra})\n"
            f"before: Snapshot({OLD!r}, {show(self.before)})\n"
            f"after:  Snapshot({self.head!r}, {show(self.after)})"
        )

    def plan(self, lab):
        details = deepcopy(self.details or {})
        with described(self):
            plan = lab.plan_recovery(
                lab.Failure(self.cause, self.outside_effect, **details),
                lab.Snapshot(OLD, self.before),
                lab.Snapshot(self.head, self.after),
            )
            reason = "plan_recovery should return a RecoveryPlan."
            require(isinstance(plan, lab.RecoveryPlan), reason, got=plan)
        return plan


def row(expected, rule, causes, before=((),), after=((), ("app.py",)), left=None):
    """`left` is what else the failure may have left: pairs of a HEAD and an outside effect."""
    left = left or list(product((OLD, NEW), (False, True)))
    return [
        Case(expected, rule, cause, old, new, *more)
        for old, new, more, cause in product(before, after, left, causes)
    ]


_MANY = tuple(f"src/模块 {number}.py" for number in range(300))
DIRTY = row(
    ("user_control", "stop", False, True),
    "Row 1: files were changed before the agent started, whatever happened next.",
    CAUSES,
    before=[("notes.md",)],
    after=[("notes.md",), ("notes.md", "app.py"), ("app.py",), ()],
)
DIRTY += [DIRTY[0]._replace(before=(name,), after=()) for name in ODD_FILES]
HANDED_OFF = row(
    ("user_control", "handoff", False, True),
    "Row 2: after a cancel or an unknown failure, the next move is the user's.",
    ("cancelled", "unknown"),
)
RESUMED = row(
    ("recoverable", "resume", False, False),
    "Row 3: a tool's error is news for the agent, whatever has changed.",
    ("tool_error",),
)
_BEYOND_UNDO = ("partial_side_effect", "handoff", True, True)
COMMITTED = row(
    _BEYOND_UNDO,
    "Row 4: HEAD has moved, so a commit happened, whatever `git status` says.",
    PASSING,
    left=[(NEW, False), (NEW, True)],
)
PUBLISHED = row(
    _BEYOND_UNDO,
    "Row 4: an outside effect happened, and no rollback can undo it.",
    PASSING,
    left=[(OLD, True)],
)
HALF_EDITED = row(
    ("partial_side_effect", "rollback", True, True),
    "Row 5: the agent left files half edited, and nothing else happened.",
    PASSING,
    after=[("app.py",), ("app.py", "test_app.py"), _MANY, *((name,) for name in ODD_FILES)],
    left=[(OLD, False)],
)
UNCHANGED = row(
    ("retryable", "retry", True, False),
    "Row 6: the cause may pass, and nothing changed.",
    PASSING,
    after=[()],
    left=[(OLD, False)],
)
ROWS = [DIRTY, HANDED_OFF, RESUMED, COMMITTED, PUBLISHED, HALF_EDITED, UNCHANGED]

FILES = [
    *(case for cases in ROWS for case in (cases[0], cases[-1])),
    DIRTY[0]._replace(before=("z.md", "notes.md"), after=("notes.md", "app.py")),
    DIRTY[0]._replace(before=_MANY[:200], after=_MANY[100:]),
    DIRTY[0]._replace(before=("a.py", "a.py"), after=("b.py", "b.py")),
    *(
        case._replace(after=after)
        for case in (DIRTY[0], HANDED_OFF[0], RESUMED[0], COMMITTED[0], HALF_EDITED[0])
        for after in [
            _MANY,
            ("a.py", "a.py"),
            ("app.py", "src/app.py", *lookalikes("app.py"), *ODD_FILES),
        ]
    ),
]
WITH_DETAILS = [
    cases[0]._replace(details=details)
    for details in [
        DETAILS,
        *({name: value} for name, value in DETAILS.items()),
        *({"arguments": arguments} for arguments in ARGUMENTS),
        *(
            dict.fromkeys(("trace_id", "tool", "stderr", "abort_reason"), text)
            for text in texts(f"\x1b[31mBearer {SECRET}")
            if text
        ),
    ]
    for cases in ROWS
]


def _row_of(lab, case):
    plan = case.plan(lab)
    return tuple(getattr(plan, name) for name in FIELDS)


def judge(lab, cases, unlike=None):
    """`unlike` is a case of another row. It need only differ, so that a wrong row costs once."""
    for details in (None, DETAILS):
        for case in cases:
            case = case._replace(details=details)
            expect(_row_of(lab, case), case.expected, case.rule, input=str(case))
    if unlike and (got := _row_of(lab, unlike)) == cases[0].expected:
        expect(got, unlike.expected, unlike.rule, input=str(unlike))


def _with_evidence(lab, cases):
    """All plans are made first, so that a later call which changes an earlier plan is noticed."""
    found = [(case, case.plan(lab).evidence) for case in cases]
    for case, evidence in found:
        if not isinstance(evidence, dict):
            fail("The evidence is a dict.", input=str(case), got=evidence)
    reason = "Two plans share one evidence dict, so a later call changes an earlier plan."
    own = len({id(evidence) for _, evidence in found}) == len(found)
    require(own, reason, input="several calls in a row")
    return found


def judge_files(lab):
    for case, evidence in _with_evidence(lab, FILES):
        files, wanted = evidence.get("changed_files"), sorted({*case.before, *case.after})
        reason = 'evidence["changed_files"] is a list of every file in either snapshot, each once.'
        if type(files) is list:
            files = sorted(files, key=str)
            reason += f" There are {len(wanted)}, and yours has {len(files)}."
        expect(files, wanted, reason, input=str(case))


def judge_details(lab):
    for case, evidence in _with_evidence(lab, WITH_DETAILS):
        for name, value in case.details.items():
            got = evidence.get(name)
            reason = f'evidence["{name}"] should be the failure\'s {name}, unchanged.'
            if isinstance(got, str) and isinstance(value, str) and len(got) != len(value):
                reason += f" It has {len(value):,} characters, and yours {len(got):,}."
            expect(got, value, reason, input=str(case))
