"""Cases for execute_recovery. A history has a letter for each attempt, as LETTERS explains."""

from itertools import cycle, groupby
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require, show
from pytest_agentlab.strategies import lookalikes, texts
from recovery_checks.files import save
from recovery_checks.projects import (
    MESS,
    ODD_SUBTASK,
    SUBTASK,
    make_memory,
    make_plan,
    record,
)

# The words for an attempt, its outcome, and its concurrency_error. Capitals are other subtasks.
LETTERS = {
    "f": ("failed", "failed", False),
    "p": ("partial", "partial", False),
    "s": ("completed", "completed", False),
    "t": ("completed, with concurrency_error", "completed", True),
    "c": ("concurrency error", "failed", True),
    "h": ("concurrency error (partial)", "partial", True),
    "F": ("failed in a subtask with a similar name", "failed", False),
    "C": ("concurrency error in a subtask with a similar name", "failed", True),
}
ACTIONS = ("RETRY", "SKIP", "ESCALATE", "ROLLBACK")
LOST = "0123456789" * 4  # the id of no commit
OLD_REASON = "an earlier reason"


class Case(NamedTuple):
    action: str
    history: str
    expected: str
    rule: str
    uncommitted: str = "nothing"
    good_commit: str | None = "HEAD"  # or another of the bench's commits, LOST or None
    status: str = "in_progress"
    was_stuck: bool = False
    reason: str = "the login test fails"
    subtask: str = SUBTASK

    def __str__(self):
        runs = [f"{len(list(run))} × {LETTERS[letter][0]}" for letter, run in groupby(self.history)]
        text = f"{self.action} for {self.subtask!r}, after these attempts: {', '.join(runs)}"
        text += f"; its status is {self.status!r}"
        if self.was_stuck:
            text += f", and its stuck_reason is {OLD_REASON!r}"
        good = "a commit that was amended" if self.good_commit == "amended" else self.good_commit
        return f"{text}; uncommitted: {self.uncommitted}; last_good_commit is {good}"


def arrange(lab, bench, case, *, repo_matters=True):
    """The call to make."""
    fields = {"stuck_reason": OLD_REASON} if case.was_stuck else {}
    plan = make_plan(case.status, case.subtask, **fields)
    others, attempts = cycle(lookalikes(case.subtask)), []
    for letter in case.history:
        _, outcome, concurrency_error = LETTERS[letter]
        subtask = next(others) if letter.isupper() else case.subtask
        attempts.append(record(outcome, subtask, concurrency_error))
    good_commit = bench.commits.get(case.good_commit, case.good_commit)
    memory = make_memory(good_commit, attempts, ["Sessions are kept in Redis."])
    project = bench.project(lab, case.uncommitted, plan, memory, repo_matters=repo_matters)
    decision = lab.RecoveryDecision(lab.RecoveryAction[case.action], case.reason)

    def call():
        with described(case):
            return lab.execute_recovery(project, case.subtask, decision, save=save)

    return call


def judge_statuses(lab, bench, cases):
    for case in cases:
        call = arrange(lab, bench, case, repo_matters=False)
        expect(call(), case.expected, case.rule, input=str(case))


def judge_without_git(lab, bench, cases):
    for case in cases:
        call = arrange(lab, bench, case)
        with bench.repo_unchanged(f"{case.rule} Leave git alone.", str(case)):
            expect(call(), case.expected, case.rule, input=str(case))


def judge_fields(lab, bench):
    """This goes by the status that was returned, so that a wrong one costs points once."""
    for case in FIELDS:
        status, given = arrange(lab, bench, case, repo_matters=False)(), str(case)
        reason = 'execute_recovery returns "pending" or "stuck".'
        require(status in ("pending", "stuck"), reason, input=given, got=status)
        subtasks = bench.read("plan.json", given).get("subtasks")
        subtask = subtasks.get(case.subtask) if isinstance(subtasks, dict) else None
        require(isinstance(subtask, dict), "The plan has lost the subtask.", input=given)
        reason = "The plan on disk must give the subtask the status that you return."
        expect(subtask.get("status"), status, reason, input=given)
        if status == "pending":
            for key in ("started_at", "completed_at"):
                reason = f"Rule 4: a pending subtask's {key} is set to None."
                expect(subtask.get(key, "(no such key)"), None, reason, input=given)
        else:
            got = subtask.get("stuck_reason")
            require(
                isinstance(got, str) and case.reason in got,
                "Rule 4: stuck_reason must contain all of this decision's reason, as it is.",
                input=given,
                expected=f"a text with {show(case.reason)}",
                got=got,
            )


def judge_rollbacks(lab, bench):
    for case in ROLLBACKS:
        arrange(lab, bench, case)()
        bench.require_rolled_back(case.good_commit, str(case))
    judge_without_git(lab, bench, NOWHERE)


def judge_git_failures(lab, bench):
    for history in ("pp", "fffff"):
        case = Case("ROLLBACK", history, "", "", good_commit=LOST)
        call, given = arrange(lab, bench, case), f"{case}, which git cannot find"
        plan = bench.read("plan.json", given)
        try:
            got = call()
        except NotImplementedError:
            raise
        except Exception:
            reason = "Rule 2: git failed, but the plan was changed all the same."
            holds = bench.read("plan.json", given) == plan
            require(holds, reason, input=given, hint="Run git before you save the plan.")
        else:
            reason = "Rule 2: git cannot go back to this commit, and the caller was not told."
            fail(reason, input=given, expected="an exception", got=got)


def judge_the_rest(lab, bench):
    fields = ("status", "started_at", "completed_at", "stuck_reason")
    may_change = [f"subtasks/{SUBTASK}/{name}" for name in fields]
    for case in EACH_PATH:
        call, given = arrange(lab, bench, case), str(case)
        plan = bench.read("plan.json", given)
        with (
            bench.file_unchanged("memory.json", 5, given),
            bench.file_unchanged("plan.json", 5, given, but=may_change),
            bench.crashing(given),
        ):
            call()
        bench.require_other_refs_unchanged(given)
    require(bench.read("plan.json", given) != plan, "Rule 5: the plan was never written.")
    for case in (*EACH_PATH[:4], Case("ROLLBACK", "ccccc", "stuck", WORN_OUT)):
        case = case._replace(uncommitted=MESS, good_commit="HEAD~3")
        call = arrange(lab, bench, case)
        with bench.repo_unchanged("Rule 5: this case calls for no rollback.", str(case)):
            call()


AGAIN = "Rule 3: with fewer than 5 failed attempts of its own, the subtask is tried again."
GIVE_UP = "Rule 3: SKIP and ESCALATE leave the subtask stuck."
SPENT = "Rule 3: at 5 failed attempts, partial ones included and in a row or not, it is stuck."
RESET = "Rule 1: after a concurrency error, the subtask is reset, whatever the action."
SPARE = "Rule 1: with fewer than 5 concurrency errors of its own, the subtask is reset."
WORN_OUT = "Rule 1: at 5 concurrency errors, in a row or not, the subtask is stuck."
LAST = "Rule 1 is about this subtask's last attempt, and no other."
NO_COMMIT = "Rule 2: with no last good commit there is nowhere to go back to, so it is stuck."

BASICS = [
    Case(action, history, "pending" if action == "RETRY" else "stuck", rule, **more)
    for history, more in [
        ("f", {}),
        ("fp", {"good_commit": None, "subtask": ODD_SUBTASK, "status": "completed"}),
        ("p", {"status": "stuck", "was_stuck": True}),
    ]
    for action, rule in [("RETRY", AGAIN), ("SKIP", GIVE_UP), ("ESCALATE", GIVE_UP)]
]

CONCURRENCY = [
    *(
        Case(action, last, "pending", RESET, MESS, "HEAD~3")
        for action, last in zip(ACTIONS, "chch", strict=True)
    ),
    Case("ROLLBACK", "pc", "pending", RESET, good_commit=None),
    Case("ROLLBACK", "c", "pending", RESET, good_commit=LOST),
    Case("SKIP", "cF", "pending", LAST),
    Case("SKIP", "cf", "stuck", LAST),
    Case("SKIP", "fC", "stuck", LAST),
]


def _budgets(action, counted, others, within, spent):
    """Attempts that count, up to the limit and past it, among attempts that do not."""
    four = counted * 2
    below = [four, *(four[:2] + other * 15 + four[2:] for other in others)]
    at_the_limit = [letter * 5 for letter in counted] + [four + counted]
    at_the_limit += [f"{four[:2]}{others}{four[1:]}FC", four[0] + "F" * 300 + four]
    at_the_limit.append(four[0] + "s" * 300 + four)
    yield from (Case(action, history, "pending", within) for history in below)
    yield from (Case(action, history, "stuck", spent) for history in at_the_limit)


BUDGETS = [
    *_budgets("RETRY", "fp", "FCstch", AGAIN, SPENT),
    *_budgets("RETRY", "ch", "FCstfp", SPARE, WORN_OUT),
    Case("SKIP", "ffffcccc", "pending", SPARE),
    Case("ESCALATE", "ccccc", "stuck", WORN_OUT),
    Case("ROLLBACK", "pFsctppp", "pending", AGAIN),
    Case("ROLLBACK", "pfscppf", "stuck", SPENT),
]

ROLLBACKS = [
    Case("ROLLBACK", "cp", "pending", AGAIN, MESS, "HEAD~3"),
    Case("ROLLBACK", "f", "pending", AGAIN, "a new file"),
    Case("ROLLBACK", "p", "pending", AGAIN, "an edited file"),
    Case("ROLLBACK", "ppppf", "stuck", SPENT, good_commit="HEAD~1", status="completed"),
    Case("ROLLBACK", "pppppp", "stuck", SPENT, good_commit="amended", status="stuck"),
]
NOWHERE = [Case("ROLLBACK", "pp", "stuck", NO_COMMIT, MESS, None)]

# One case for each way to become pending or stuck.
EACH_PATH = [
    *BASICS[:3],
    Case("RETRY", "fffff", "stuck", SPENT),
    Case("SKIP", "c", "pending", RESET),
    Case("RETRY", "ccccc", "stuck", WORN_OUT),
    Case("ROLLBACK", "p", "stuck", NO_COMMIT, good_commit=None),
    Case("ROLLBACK", "p", "pending", AGAIN, "an edited file", "HEAD~3"),
]
FIELDS = [
    *BASICS[:2],
    *(case._replace(status=case.expected, was_stuck=True) for case in EACH_PATH[:-1]),
    *(
        Case("ROLLBACK", history, "", "", status="stuck", was_stuck=True)
        for history in ("p", "ppppp")
    ),
    *(case._replace(status="completed", subtask=ODD_SUBTASK) for case in BASICS[:2]),
    *(BASICS[1]._replace(reason=text) for text in texts(f"sk-{'x' * 24} was refused")[3:]),
]
