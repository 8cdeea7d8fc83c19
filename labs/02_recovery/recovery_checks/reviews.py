"""Cases for review_attempt: what the plan says, what git shows, and what the agent claims."""

from contextlib import nullcontext
from typing import NamedTuple

from pytest_agentlab import described, expect
from recovery_checks.files import save
from recovery_checks.projects import SUBTASK, make_plan, record

BOAST = "Done! The subtask is completed, and all tests pass."
DOUBT = "I failed: I could not get this to work."
OLD_LESSON = "Run the tests with -x."
LESSONS = ("Sessions are kept in Redis.", "Passwords need 12 characters.")


class Case(NamedTuple):
    status: str
    committed: bool
    expected: str
    why: str
    uncommitted: str = ""
    claim: str = BOAST
    concurrency_error: bool = False

    def __str__(self):
        parts = [
            f"the plan says {self.status!r}",
            ("a" if self.committed else "no") + " new commit",
        ]
        parts.append(f"uncommitted: {self.uncommitted or 'nothing (but an ignored .env)'}")
        parts += ["a concurrency error"] * self.concurrency_error
        return "; ".join([*parts, f"the agent says {self.claim!r}"])


def review(lab, bench, case, *, crashing=False):
    """Judge the outcome. Return the plan and the memory as they were before."""
    history, plan = bench.history, make_plan(case.status)
    memory = {
        "last_good_commit": history.good,
        "attempts": [record("completed", "login-page"), record("partial"), record("failed")],
        "lessons": [OLD_LESSON],
        "owner": "team-a",
    }
    project = bench.project(lab, case.uncommitted, plan, memory)
    before = history.middle if case.committed else history.head
    attempt = lab.Attempt(SUBTASK, before, case.claim, list(LESSONS), case.concurrency_error)
    with bench.crashing(str(case)) if crashing else nullcontext(), described(case):
        got = lab.review_attempt(project, attempt, save=save)
    expect(got, lab.Outcome[case.expected], f"Rule 1: {case.why}", input=str(case))
    hint = "A review only looks. Cleaning up is task 5."
    bench.require_repo_unchanged("Rule 4: the review changed the repository.", str(case), hint)
    return plan, memory


def judge_outcomes(lab, bench, cases):
    for case in cases:
        review(lab, bench, case)


def judge_records(lab, bench, cases):
    for case in cases:
        _, before = review(lab, bench, case)
        given, after = str(case), bench.read("memory.json", str(case))
        new = record(case.expected.lower(), concurrency_error=case.concurrency_error)
        attempts, count = after.get("attempts"), len(before["attempts"])
        reason = "Rule 2: the memory gains one record of this attempt, after the earlier ones."
        hint = "Append to the list, also when the same record is there already. Then save."
        if isinstance(attempts, list) and attempts[:count] == before["attempts"]:
            added = [_known_keys(each, new) for each in attempts[count:]]
            expect(added, [new], reason, input=given, hint=hint)
        else:
            expect(attempts, [*before["attempts"], new], reason, input=given, hint=hint)
        reason = "Rule 2: the attempt's lessons follow the earlier ones, whatever the outcome."
        hint = "A failure has the most to teach. Add each lesson to the list, not the list itself."
        expect(after.get("lessons"), [OLD_LESSON, *LESSONS], reason, input=given, hint=hint)


def _known_keys(found, wanted):
    return {key: found[key] for key in wanted if key in found} if type(found) is dict else found


def judge_good_commit(lab, bench, cases):
    for case in cases:
        review(lab, bench, case)
        got = bench.read("memory.json", str(case)).get("last_good_commit")
        if case.expected == "COMPLETED":
            reason = "Rule 3: a completed attempt makes HEAD's full id the last good commit."
            expect(got, bench.history.head, reason, input=str(case))
        else:
            reason = "Rule 3: this attempt did not complete, so the last good commit stays."
            hint = "Otherwise a rollback would return to the very work that it should undo."
            expect(got, bench.history.good, reason, input=str(case), hint=hint)


def judge_the_rest(lab, bench, cases):
    for case in cases:
        plan, memory = review(lab, bench, case, crashing=True)
        given = str(case)
        expect(bench.read("plan.json", given), plan, "Rule 4: the plan was changed.", input=given)
        got = bench.read("memory.json", given).get("owner")
        reason, hint = "Rule 4: the memory lost a key.", "Change the dict that you read; save that."
        expect(got, memory["owner"], reason, input=given, hint=hint)


AGREE = "the plan and git both show the work as done, whatever the agent says."
UNFINISHED = "the plan does not have this subtask as completed, but there is a new commit."
NOTHING = "git shows no work since commit_before, whatever the plan and the agent say."
LOOSE = "uncommitted work, new and staged files included, makes an attempt partial."

DONE = Case("completed", True, "COMPLETED", AGREE)
HALF = Case("in_progress", True, "PARTIAL", UNFINISHED)
IDLE = Case("in_progress", False, "FAILED", NOTHING)
UNPROVEN = Case("completed", False, "FAILED", NOTHING)
UNTIDY = Case("completed", True, "PARTIAL", LOOSE, "an edited file")

EVIDENCE = [
    DONE._replace(claim=DOUBT, concurrency_error=True),
    UNPROVEN,
    HALF._replace(status="pending"),
]
WORKTREES = [
    UNTIDY._replace(uncommitted="a new file"),
    Case("in_progress", False, "PARTIAL", LOOSE, "a new file"),
    Case("completed", False, "PARTIAL", LOOSE, "a staged file"),
    DONE._replace(why="a file that git ignores is not uncommitted work."),
]
RECORDED = [DONE, HALF._replace(concurrency_error=True), IDLE]
