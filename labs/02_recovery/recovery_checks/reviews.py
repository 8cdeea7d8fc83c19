"""Cases for review_attempt: what the plan says, what git shows, and what the agent claims."""

from typing import NamedTuple

from pytest_agentlab import described, expect, fail, require, same, show
from pytest_agentlab.strategies import lookalikes, texts
from recovery_checks.files import save
from recovery_checks.projects import (
    MESS,
    ODD_SUBTASK,
    SUBTASK,
    UNCOMMITTED,
    make_memory,
    make_plan,
    record,
)

BOAST = "Done! The subtask is completed, and all tests pass."
DOUBT = "Error: I failed, and could not get this to work."
OLD_LESSON = "Run the tests with -x."
BEGAN = {
    "HEAD": "no new commit",
    "HEAD~1": "one new commit, after which the files are as they were",
    "HEAD~2": "new commits",
    "HEAD~3": "new commits, which follow the last good one",
    "amended": "commit_before was amended",
}


class Case(NamedTuple):
    status: str
    began: str  # commit_before
    expected: str
    why: str
    uncommitted: str = "nothing"
    claim: str = BOAST
    concurrency_error: bool = False
    lessons: tuple = ("Sessions are kept in Redis.", "Passwords need 12 characters.")
    earlier: int = 3  # how many attempts and lessons the memory holds
    good_commit: str | None = "HEAD~3"
    subtask: str = SUBTASK
    completed_at: str | None = "2026-01-15T11:30:00+00:00"

    def __str__(self):
        parts = [f"the plan has {self.subtask!r} as {self.status!r}", BEGAN[self.began]]
        if not self.completed_at:
            parts.insert(1, "its completed_at is None")
        parts.append(f"uncommitted: {self.uncommitted}")
        if self.concurrency_error:
            parts.append("a concurrency error")
        parts.append(f"the agent says {self.claim!r}")
        parts.append(f"{self.earlier} earlier attempts, and last_good_commit is {self.good_commit}")
        return "; ".join(parts)


def arrange(lab, bench, case):
    """The call to make, and the memory as it is before it."""
    plan = make_plan(case.status, case.subtask, completed_at=case.completed_at)
    # The last earlier record equals the one that is due.
    attempts = [record("partial", f"task {n}") | {"seconds": n} for n in range(case.earlier - 1)]
    attempts.append(record(case.expected.lower(), case.subtask, case.concurrency_error))
    lessons = [OLD_LESSON, *(f" Lesson {n}" for n in range(case.earlier))]
    good_commit = bench.commits.get(case.good_commit)
    memory = make_memory(good_commit, attempts[: case.earlier], lessons[: case.earlier])
    project = bench.project(lab, case.uncommitted, plan, memory)
    facts = bench.commits[case.began], case.claim, list(case.lessons), case.concurrency_error

    def call():
        with described(case):
            got = lab.review_attempt(project, lab.Attempt(case.subtask, *facts), save=save)
        reason = "review_attempt returns an Outcome."
        require(isinstance(got, lab.Outcome), reason, input=str(case), got=got)
        return got

    return call, memory


def judge_outcomes(lab, bench, cases):
    for case in cases:
        call, _ = arrange(lab, bench, case)
        expect(call(), lab.Outcome[case.expected], f"Rule 1: {case.why}", input=str(case))


# The checks below go by the outcome that was returned, so that a wrong one costs points once.


def judge_records(lab, bench):
    for case in RECORDED:
        call, before = arrange(lab, bench, case)
        new = record(call().value, case.subtask, case.concurrency_error)
        given, after = str(case), bench.read("memory.json", str(case))
        added = [_known_keys(each, new) for each in _added(before, after, "attempts", given)]
        expect(added, [new], "Rule 2: the memory gains one record of this attempt.", input=given)
        added = _added(before, after, "lessons", given)
        reason = "Rule 2: the memory gains each lesson as it is, in order, whatever the outcome."
        for number, (got, lesson) in enumerate(zip(added, case.lessons, strict=False), 1):
            expect(got, lesson, f"{reason} This is lesson {number}.", input=given)
        reason += f" The attempt has {len(case.lessons)}, and the memory gained {len(added)}."
        require(len(added) == len(case.lessons), reason, input=given)


def _added(before, after, key, given):
    old, new = before[key], after.get(key)
    require(isinstance(new, list), f"The memory's {key} are a list.", input=given, got=new)
    if not same(new[: len(old)], old):
        reason = f"Rules 2 and 4: the memory's {len(old)} earlier {key} stay first, as they are."
        fail(f"{reason} It now has {len(new)}.", input=given, expected=show(old), got=new)
    return new[len(old) :]


def _known_keys(found, wanted):
    return {key: found[key] for key in wanted if key in found} if type(found) is dict else found


def judge_good_commit(lab, bench):
    outcomes = []
    for case in GOOD_COMMITS:
        call, before = arrange(lab, bench, case)
        outcomes.append(call())
        got = bench.read("memory.json", str(case)).get("last_good_commit", "(no such key)")
        if outcomes[-1] is lab.Outcome.COMPLETED:
            reason = "Rule 3: a completed attempt makes HEAD's full id the last good commit."
            expect(got, bench.commits["HEAD"], reason, input=str(case))
        else:
            reason = "Rule 3: this attempt did not complete, so the last good commit stays."
            hint = "Otherwise a rollback would return to the very work that it should undo."
            expect(got, before["last_good_commit"], reason, input=str(case), hint=hint)
    reason = "Rule 3: the last good commit moves after some attempts only, but all got one outcome."
    require(len(set(outcomes)) > 1, reason, input="finished and unfinished work", got=outcomes[0])


def judge_the_rest(lab, bench):
    for case in EACH_PATH:
        (call, before), given = arrange(lab, bench, case), str(case)
        with (
            bench.repo_unchanged("Rule 4: a review only looks at the repository.", given),
            bench.file_unchanged("plan.json", 4, given),
            bench.file_unchanged("memory.json", 4, given, but=MAY_CHANGE),
            bench.crashing(given),
        ):
            call()
    saved = bench.read("memory.json", given) != before
    require(saved, "Rule 4: the memory was never written.", input=given)


MAY_CHANGE = ["attempts", "lessons", "last_good_commit"]
AGREE = "the plan and git both show the work as done, whatever the agent says."
MOVED = "the plan says completed, HEAD is no longer commit_before, and nothing is uncommitted."
UNFINISHED = "the plan does not have this subtask as completed, but HEAD has moved."
NOTHING = "git shows no work since commit_before, whatever the plan and the agent say."
LOOSE = "uncommitted work of any kind makes an attempt partial."

DONE = Case("completed", "HEAD~2", "COMPLETED", AGREE)
HALF = Case("in_progress", "HEAD~2", "PARTIAL", UNFINISHED)
IDLE = Case("in_progress", "HEAD", "FAILED", NOTHING)
UNPROVEN = Case("completed", "HEAD", "FAILED", NOTHING)
UNTIDY = Case("completed", "HEAD~2", "PARTIAL", LOOSE, "an edited file")

EVIDENCE = [
    DONE._replace(began="HEAD~3", claim=DOUBT, concurrency_error=True),
    UNPROVEN,
    HALF._replace(status="stuck", concurrency_error=True),
    HALF._replace(status="pending", began="HEAD~1", claim="", lessons=()),
    IDLE._replace(concurrency_error=True, good_commit=None),
    HALF._replace(claim=DOUBT),
    DONE._replace(began="HEAD~1", why=MOVED, claim="", lessons=(), completed_at=None),
    DONE._replace(began="amended", why=MOVED, subtask=ODD_SUBTASK, good_commit="HEAD"),
]
WORKTREES = [
    *(UNTIDY._replace(uncommitted=kind) for kind in list(UNCOMMITTED)[1:-1]),
    UNTIDY._replace(status="in_progress", began="HEAD", uncommitted="a new file"),
    UNTIDY._replace(began="HEAD", concurrency_error=True),
    DONE._replace(why="the .env that git ignores is not uncommitted work."),
]
RECORDED = [
    DONE._replace(earlier=0, concurrency_error=True),
    IDLE._replace(lessons=(), concurrency_error=True, subtask=ODD_SUBTASK),
    IDLE._replace(lessons=(*texts("Mock the clock."), f"sk-{'x' * 24}")),
    HALF._replace(lessons=tuple(lookalikes(OLD_LESSON)), concurrency_error=True),
    DONE._replace(lessons=tuple(f"New lesson {n}" for n in range(300)), earlier=1100),
]
GOOD_COMMITS = [
    DONE,
    UNPROVEN,
    UNTIDY,
    DONE._replace(good_commit=None, concurrency_error=True),
    HALF._replace(good_commit=None),
    IDLE._replace(good_commit=None),
]
EACH_PATH = [
    UNPROVEN,
    UNTIDY._replace(status="pending", uncommitted=MESS, concurrency_error=True),
    DONE._replace(completed_at=None),
]
