"""Cases for execute_recovery. A history has a letter for each attempt, as LETTERS explains."""

from contextlib import nullcontext
from itertools import groupby
from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require
from recovery_checks.files import save
from recovery_checks.projects import SUBTASK, make_plan, record

LETTERS = {
    "f": ("failed", record("failed")),
    "p": ("partial", record("partial")),
    "s": ("completed", record("completed")),
    "S": ("completed, with concurrency_error", record("completed", concurrency_error=True)),
    "c": ("concurrency error", record("failed", concurrency_error=True)),
    "h": ("concurrency error (partial)", record("partial", concurrency_error=True)),
    "F": ("failed in another subtask", record("failed", "login-page")),
    "C": ("concurrency error in another subtask", record("failed", "logout", True)),
}
REASON = "the login test fails"
MESS = "a new folder and an edited file"
LOST = "0123456789" * 4  # the id of no commit


class Case(NamedTuple):
    action: str
    history: str
    expected: str
    rule: str
    hint: str = ""
    uncommitted: str = MESS
    good_commit: str | None = "HEAD~2"  # or "HEAD", LOST or None

    @property
    def rolls_back(self):
        last = self.history.rstrip("FC")[-1]
        return self.action == "ROLLBACK" and last in "fp" and self.good_commit is not None

    def __str__(self):
        runs = [f"{len(list(run))} × {LETTERS[letter][0]}" for letter, run in groupby(self.history)]
        text = f"{self.action}, after these attempts: {', '.join(runs)}"
        if self.action == "ROLLBACK":
            text += f"; uncommitted: {self.uncommitted or 'nothing'}"
            text += f"; the last good commit is {self.good_commit}"
        return text


def arrange(lab, bench, case):
    """The call to make, and the plan and the memory as they are before it."""
    plan = make_plan("completed" if case.history.endswith("p") else "in_progress")
    commits = {"HEAD~2": bench.history.good, "HEAD": bench.history.head}
    memory = {
        "last_good_commit": commits.get(case.good_commit, case.good_commit),
        "attempts": [LETTERS[letter][1] for letter in case.history],
        "lessons": ["Sessions are kept in Redis."],
    }
    project = bench.project(lab, case.uncommitted, plan, memory)
    decision = lab.RecoveryDecision(lab.RecoveryAction[case.action], REASON)
    return lambda: lab.execute_recovery(project, SUBTASK, decision, save=save), plan, memory


def carry_out(lab, bench, case, *, crashing=False):
    call, plan, memory = arrange(lab, bench, case)
    given = str(case)
    with bench.crashing(given) if crashing else nullcontext(), described(case):
        got = call()
    expect(got, case.expected, case.rule, input=given, hint=case.hint)
    if case.rolls_back:
        bench.require_rolled_back(memory["last_good_commit"], given)
    else:
        reason = "The repository was changed, but this case calls for no rollback."
        bench.require_repo_unchanged(reason, given, "Only rule 2 touches git.")
    return plan, memory


def judge(lab, bench, cases):
    for case in cases:
        carry_out(lab, bench, case)
        subtask, given = _subtask(bench.read("plan.json", str(case)), str(case)), str(case)
        reason = "The plan on disk must give the subtask the status that you return."
        expect(subtask.get("status"), case.expected, reason, input=given, hint="Did you save it?")
        if case.expected == "pending":
            for key in ("started_at", "completed_at"):
                reason = f"Rule 4: a pending subtask's {key} is None."
                expect(subtask.get(key), None, reason, input=given, hint="It starts afresh.")
        else:
            got, reason = subtask.get("stuck_reason"), "Rule 4: stuck_reason must say why."
            holds, expected = isinstance(got, str) and REASON in got, f"a text with {REASON!r}"
            require(holds, reason, input=given, expected=expected, got=got)


def _subtask(plan, given):
    subtasks = plan.get("subtasks")
    found = subtasks.get(SUBTASK) if isinstance(subtasks, dict) else None
    require(isinstance(found, dict), "The plan has lost the subtask.", input=given, got=plan)
    return found


def judge_the_rest(lab, bench, cases):
    for case in cases:
        plan, memory = carry_out(lab, bench, case, crashing=True)
        given = str(case)
        reason = "Rule 5: the memory was changed."
        hint = "If a reset erases the attempts, no budget ever runs out."
        after = bench.read("memory.json", given)
        for key in memory:
            expect(after.get(key), memory[key], reason, input=given, hint=hint)
        after, goal = bench.read("plan.json", given), plan["subtasks"][SUBTASK]["goal"]
        reason, hint = "Rule 5: the plan lost something.", "Update the subtask's dict in place."
        expect(_subtask(after, given).get("goal"), goal, reason, input=given, hint=hint)
        del after["subtasks"][SUBTASK], plan["subtasks"][SUBTASK]
        expect(after, plan, "Rule 5: the rest of the plan was changed.", input=given, hint=hint)


def judge_git_failure(lab, bench):
    case = Case("ROLLBACK", "pp", "", "", good_commit=LOST)
    call, plan, _ = arrange(lab, bench, case)
    given, hint = f"{case}, which git cannot find", "Run git first, and let its error out."
    try:
        got = call()
    except NotImplementedError:
        raise
    except Exception:
        reason = "Rule 2: git failed, but the plan was changed all the same."
        require(bench.read("plan.json", given) == plan, reason, input=given, hint=hint)
    else:
        reason = "Rule 2: git failed, and the caller was not told."
        fail(reason, input=given, expected="an exception", got=got, hint=hint)


AGAIN = "Rule 3: with fewer than 5 failed attempts, the subtask is tried again."
GIVE_UP = "Rule 3: SKIP and ESCALATE leave the subtask stuck."
SPENT = "Rule 3: at 5 failed attempts, the subtask is stuck."
BASICS = [
    Case("RETRY", "f", "pending", AGAIN),
    Case("SKIP", "f", "stuck", GIVE_UP),
    Case("RETRY", "fp", "pending", AGAIN),
    Case("ESCALATE", "p", "stuck", GIVE_UP),
]

NOWHERE = "Rule 2: with no last good commit there is nowhere to go back to."
ROLLBACKS = [
    Case("ROLLBACK", "pp", "stuck", NOWHERE, good_commit=None),
    Case("ROLLBACK", "cpppp", "pending", AGAIN),
    Case("ROLLBACK", "p", "pending", AGAIN, good_commit="HEAD"),
    Case("ROLLBACK", "ppppf", "stuck", SPENT, uncommitted=""),
]

OWN = "Count only this subtask's attempts."
BUDGETS = [
    Case("RETRY", "ffff", "pending", AGAIN),
    Case(
        "RETRY", "fffff", "stuck", SPENT, "The memory already holds the attempt that just failed."
    ),
    Case("RETRY", "fffffff", "stuck", SPENT),
    Case("RETRY", "ppfpp", "stuck", SPENT, "A partial attempt did not complete either."),
    Case("RETRY", "FFFffFff", "pending", AGAIN, OWN),
    Case("RETRY", "ffFfffF", "stuck", SPENT, OWN),
    Case("RETRY", "sffff", "pending", AGAIN, "A completed attempt is not a failed one."),
    Case("RETRY", "ffsfff", "stuck", SPENT, "Failed attempts count whether in a row or not."),
]

RESET = "Rule 1: after a concurrency error, the subtask is reset, whatever the action."
WORN_OUT = "Rule 1: at 5 concurrency errors, the subtask is stuck."
APART = "Concurrency errors and failed attempts have a budget each."
LAST = "Rule 1 is about this subtask's last attempt, and no other."
CONCURRENCY = [
    *(Case(action, "c", "pending", RESET) for action in ("SKIP", "ESCALATE", "RETRY")),
    Case("ROLLBACK", "ph", "pending", RESET),
    Case("RETRY", "cccc", "pending", RESET),
    Case("RETRY", "Scccc", "pending", RESET, "An attempt that completed is of neither kind."),
    Case("RETRY", "ccccc", "stuck", WORN_OUT),
    Case("ROLLBACK", "chfcchc", "stuck", WORN_OUT, "They count whether in a row or not."),
    Case("SKIP", "ffffcccc", "pending", RESET, APART),
    Case("RETRY", "fffffc", "pending", RESET, APART),
    Case("RETRY", "ccccffff", "pending", AGAIN, APART),
    Case("RETRY", "CCCCc", "pending", RESET, OWN),
    Case("SKIP", "cF", "pending", RESET, LAST),
    Case("SKIP", "cf", "stuck", GIVE_UP, LAST),
    Case("SKIP", "fC", "stuck", GIVE_UP, LAST),
]

EACH_PATH = [*BASICS[:2], CONCURRENCY[0], ROLLBACKS[1]]
