"""Cases for plan_recovery: each row of the table, with every situation that leads to it."""

from itertools import product
from typing import NamedTuple

from pytest_agentlab import described, expect, require

OLD, NEW = "9fceb02", "e83c516"
PASSING = ("timeout", "transient")
CAUSES = (*PASSING, "tool_error", "cancelled", "unknown")
FIELDS = ("failure_class", "action", "retryable", "require_user_decision")
DETAILS = {
    "trace_id": "trace-41",
    "tool": "bash",
    "arguments": {"command": "make release", "timeout": 30},
    "stderr": "  warning: 磁盘 is slow\n" * 300,
    "abort_reason": "stopped after 30 s",
}


class Case(NamedTuple):
    expected: tuple
    rule: str
    cause: str
    before: tuple = ()
    after: tuple = ()
    head: str = OLD
    outside_effect: bool = False
    details: tuple = ()

    def __str__(self):
        extra = ", outside_effect=True" * self.outside_effect
        extra += "".join(f", {name}=..." for name in self.details)
        return (
            f"Failure({self.cause!r}{extra})\n"
            f"before: Snapshot({OLD!r}, {self.before})\n"
            f"after:  Snapshot({self.head!r}, {self.after})"
        )

    def plan(self, lab):
        details = {name: DETAILS[name] for name in self.details}
        if "arguments" in details:
            details["arguments"] = dict(details["arguments"])
        with described(self):
            plan = lab.plan_recovery(
                lab.Failure(self.cause, self.outside_effect, **details),
                lab.Snapshot(OLD, self.before),
                lab.Snapshot(self.head, self.after),
            )
        reason = "plan_recovery should return a RecoveryPlan."
        require(isinstance(plan, lab.RecoveryPlan), reason, input=str(self), got=plan)
        return plan


def row(expected, rule, causes, before=((),), after=((), ("app.py",)), left=None):
    """`left` is what else the failure may have left: pairs of a HEAD and an outside effect."""
    left = left or list(product((OLD, NEW), (False, True)))
    return [
        Case(expected, rule, cause, old, new, *more)
        for old, new, more, cause in product(before, after, left, causes)
    ]


DIRTY = row(
    ("user_control", "stop", False, True),
    "Row 1: files were changed before the agent started, whatever happened next.",
    CAUSES,
    before=[("notes.md",)],
    after=[("notes.md",), ("notes.md", "app.py"), ()],
)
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
    after=[("app.py",), ("app.py", "test_app.py")],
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

_MANY = tuple(f"src/模块 {number}.py" for number in range(120))
FILES = [
    *(case for cases in ROWS for case in (cases[0], cases[-1])),
    DIRTY[0]._replace(before=("z.md", "notes.md"), after=("notes.md", "app.py")),
    HALF_EDITED[0]._replace(after=_MANY),
]
WITH_DETAILS = [
    cases[0]._replace(details=details)
    for details in (tuple(DETAILS), *((name,) for name in DETAILS))
    for cases in ROWS
]


def judge(lab, cases):
    for case in cases:
        for details in ((), tuple(DETAILS)):
            case = case._replace(details=details)
            plan = case.plan(lab)
            got = tuple(getattr(plan, name) for name in FIELDS)
            expect(got, case.expected, case.rule, input=str(case))


def _evidence(lab, case):
    evidence = case.plan(lab).evidence
    require(isinstance(evidence, dict), "The evidence is a dict.", input=str(case), got=evidence)
    return evidence


def judge_files(lab):
    for case in FILES:
        files = _evidence(lab, case).get("changed_files")
        if type(files) is list:
            files = sorted(files, key=str)
        reason = 'evidence["changed_files"] is a list of every file in either snapshot, each once.'
        if type(files) is list:
            reason += f" Yours has {len(files)}."
        expect(files, sorted({*case.before, *case.after}), reason, input=str(case))


def judge_details(lab):
    for case in WITH_DETAILS:
        evidence = _evidence(lab, case)
        for name in case.details:
            reason = f'evidence["{name}"] should be the failure\'s {name}, unchanged.'
            if name == "stderr" and isinstance(text := evidence.get(name), str):
                reason += f" It has {len(DETAILS[name]):,} characters, and yours {len(text):,}."
            expect(evidence.get(name), DETAILS[name], reason, input=str(case))
