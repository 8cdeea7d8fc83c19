"""Runs of run_qa_loop, against stand-ins for tasks 1 to 3.

A run is written as what happens in each round, such as "reject error approve". Its last word is
the last review that a right answer makes.
"""

from pathlib import Path

from pytest_agentlab import Plain, expect, require
from qa_checks import sessions

WORDS = {
    "approve": "an approval",
    "reject": "a rejection",
    "error": "an error",
    "recur": "a rejection with a recurring issue",
    "unfixable": "a rejection whose fix fails",
}
RULES = {
    "APPROVED": "An approval ends the loop, also at the last review.",
    "TOO_MANY_ERRORS": "The third error in a row ends the loop, also at the last review.",
    "NEEDS_PERSON": "A recurring issue goes to a person, also at the last review.",
    "OUT_OF_REVIEWS": "The fifth review is the last, and errors count among the five.",
    "FIX_FAILED": "A failed fix ends the loop.",
}


class _Overrun(BaseException):
    """Ends a run that should have ended by itself."""


def create_client(agent_type, project, tools):
    raise RuntimeError("The loop starts no session itself. Call `review` and `fix`.")


class Run:
    def __init__(self, lab, clock, words):
        self.lab, self.clock, self.words = lab, clock, words.split()
        self.given = "the reviews give " + ", ".join(WORDS[word] for word in self.words)
        self.project = Path.cwd()
        self.reviews, self.told, self.passed_on = [], [], []
        self.fixes, self.detections = [], []  # each starts with the number of its review

    def __repr__(self):
        return "script"

    def issues(self, n):
        """The same titles in every review, so that only `detect` can say which of them recur."""
        if self.words[n - 1] in ("approve", "error"):
            return []
        levels = {"No rollback": "critical", "Unguarded file write": "low"}
        return [self.lab.Issue(f"issue-{n}", *pair, "") for pair in levels.items()]

    async def review(self, project, create_client, previous_error=""):
        self.told.append(previous_error)
        self.passed_on.append((project, create_client))
        n = len(self.told)
        if n > len(self.words):
            self.clock.timeline.record("review", "one too many")
            raise _Overrun
        word = self.words[n - 1]
        verdict = {"approve": "approved", "error": "error"}.get(word, "rejected")
        self.clock.timeline.record("review", verdict)
        error = f"report {n} is missing" * (word == "error")
        self.reviews.append(self.lab.Review(self.lab.Verdict(verdict), self.issues(n), error))
        return self.reviews[-1]

    async def fix(self, issues, project, create_client):
        n = len(self.reviews)
        self.fixes.append((n, list(issues)))
        self.passed_on.append((project, create_client))
        works = self.words[n - 1] != "unfixable"
        self.clock.timeline.record("fix", "done" if works else "fails")
        return works

    def detect(self, issues, history):
        n = len(self.reviews)
        if issues:  # recording a review that has no issues does no harm
            self.detections.append((n, list(issues), [list(each) for each in history if each]))
        history.append(list(issues))
        return list(issues[1:]) if self.words[n - 1] == "recur" else []

    def play(self):
        parts = {"review": self.review, "fix": self.fix, "detect": self.detect}
        try:
            return sessions.run(
                self.clock, self.lab.run_qa_loop(self.project, create_client, **parts)
            )
        except _Overrun:
            return None


def _judge_fixes(run, outcome):
    fixed = [n for n, _ in run.fixes]
    for n, word in enumerate(run.words[: len(run.reviews)], 1):
        if word in ("approve", "error"):
            wanted, rule = 0, f"Review {n} is {WORDS[word]}, so there is nothing to fix."
        elif word == "recur":
            wanted, rule = 0, "A recurring issue goes to a person, not to the fixer once more."
        elif n == len(run.words) and outcome == "OUT_OF_REVIEWS":
            wanted, rule = 0, "Nobody would review a fix made after the last review."
        else:
            wanted, rule = 1, f"Review {n} is a rejection, so one fix must follow it."
        got = Plain(f"{fixed.count(n) or 'none'} after it")
        expected = f"{'one' if wanted else 'no'} fix after review {n}"
        stopped_early = wanted and n == len(run.told) < len(run.words) and n not in fixed
        holds = fixed.count(n) == wanted or stopped_early
        require(holds, rule, input=run.given, expected=expected, got=got)
    for n, issues in run.fixes:
        expect(issues, run.issues(n), f"`fix` gets all the issues of review {n}.", input=run.given)


def _judge_history(run):
    rejections = [n for n in range(1, len(run.words) + 1) if run.issues(n)]
    reason = "`detect` must be called once for each rejection. These are the reviews' numbers."
    expect([n for n, *_ in run.detections], rejections, reason, input=run.given)
    for n, issues, history in run.detections:
        reason = f"`detect` gets all the issues of review {n}."
        expect(issues, run.issues(n), reason, input=run.given)
        earlier = [run.issues(m) for m in rejections if m < n]
        require(
            history == earlier,
            f"At review {n}, the history must hold the earlier rejections and no more.",
            input=run.given,
            expected=f"a history of length {len(earlier)}",
            got=Plain(f"a history of length {len(history)}"),
            hint="Make one empty list before the loop, and leave it to `detect` to add to it.",
        )


def _judge_told(run):
    for n, told in enumerate(run.told, 1):
        error = f"report {n - 1} is missing" if n > 1 and run.words[n - 2] == "error" else ""
        require(
            isinstance(told, str) and error in told if error else not told,
            f"Review {n} must be told the error of the review just before it, and no older one.",
            input=run.given,
            expected=f"previous_error={error!r}",
            got=told,
        )


def judge(lab, clock, runs, told=False, history=False):
    """`runs` maps each run to its outcome. The last two rules have checks of their own."""
    for words, outcome in runs.items():
        run = Run(lab, clock, words)
        got, given, last = run.play(), run.given, len(run.words)
        made = len(run.told)
        require(made, "`review` was never called.", input=given)
        _judge_fixes(run, outcome)
        skipped = made < last and run.issues(made) and made not in dict(run.fixes)
        reason = f"Review {made} is a rejection, but `fix` was not called and the loop ended."
        require(
            not skipped, reason, input=given, hint="Ask only `detect` what recurs, then call `fix`."
        )
        require(
            made == last,
            RULES[outcome] if made > last else f"No rule ends the loop at review {made}.",
            input=given,
            expected=f"{last} review{'s' * (last > 1)}",
            got=Plain(str(made)),
            hint="Count errors only in a row." * (made < last),
        )
        reason = "`review` and `fix` must be passed `project` and `create_client` as they are."
        require(all(p == (run.project, create_client) for p in run.passed_on), reason, input=given)
        require(isinstance(got, lab.QAResult), "It must return a QAResult.", input=given, got=got)
        expect(got.outcome, lab.Outcome[outcome], RULES[outcome], input=given)
        expect(got.reviews, last, "`reviews` counts every review, errors too.", input=given)
        if outcome == "NEEDS_PERSON":
            reason = "The person gets just the issues that `detect` returned."
            expect(got.issues, run.issues(last)[1:], reason, input=given)
        else:
            expect(got.issues, run.issues(last), "`issues` are the last review's.", input=given)
        if told:
            _judge_told(run)
        if history:
            _judge_history(run)
