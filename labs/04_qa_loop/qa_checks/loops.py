"""Runs of run_qa_loop, against stand-ins for tasks 1 to 3.

A run is written as what happens in each round, such as "reject error approve". Its last word is
the last review that a right answer makes. Each check tries one row of the handout's table after
every history that can lead to it, and judges only that round, so that one mistake costs once.
"""

from pathlib import Path

from pytest_agentlab import Plain, described, expect, require
from pytest_agentlab.strategies import histories, texts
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
_EVERY = (" ".join([*words, ""]) for words in histories(["reject", "error"], up_to=4, longest=0))
# Every start of a run after which there must be another review.
STARTS = [start for start in _EVERY if "error " * 3 not in start]
BEFORE_THE_LAST = [start for start in STARTS if len(start.split()) == 4]
EARLIER = [start for start in STARTS if start not in BEFORE_THE_LAST]
TWO_ERRORS = [start for start in STARTS if start.endswith("error error ")]


class _Overrun(BaseException):
    """Ends a run that should have ended by itself."""


def create_client(agent_type, project, tools):
    raise RuntimeError("The loop starts no session itself. Call `review` and `fix`.")


class Run:
    """With `alike`, all the rejections are equal, and so are all the errors."""

    def __init__(self, lab, clock, words, error="The report is missing.", alike=False, count=4):
        self.lab, self.clock, self.words = lab, clock, words.split()
        self.error, self.alike, self.count = error, alike, count
        self.given = "the reviews give " + ", ".join(WORDS[word] for word in self.words)
        if alike and len(self.words) > len(set(self.words)):
            self.given += "; reviews of one kind are equal"
        self.project = Path.cwd()
        self.reviews, self.told, self.passed_on, self.histories = [], [], [], []
        self.fixes, self.detections = [], []  # each starts with the number of its review
        parts = {"review": self.review, "fix": self.fix, "detect": self.detect}
        try:
            with described(self.given):
                started = lab.run_qa_loop(self.project, create_client, **parts)
                self.result = sessions.run(clock, started)
        except _Overrun:
            self.result = None
        require(self.told, "`review` was never called.", input=self.given)

    def __repr__(self):
        return "script"

    def issues(self, n):
        """The same titles in every review, so that only `detect` can say which of them recur."""
        if self.words[n - 1] in ("approve", "error"):
            return []
        kinds = [("Unguarded write", "low"), ("No rollback", "critical"), ("No check", "medium")]
        detail = "" if self.alike else f"review {n}"
        return [self.lab.Issue("issue", *kinds[k % 3], detail) for k in range(self.count)]

    def recurring(self, n):
        return self.issues(n)[:0:-1] or self.issues(n)

    def error_of(self, n):
        if n < 1 or self.words[n - 1] != "error":
            return ""
        return self.error if self.alike else f"Report {n} is missing."

    async def review(self, project, create_client, previous_error=""):
        self.told.append(previous_error)
        self.passed_on.append((project, create_client))
        n = len(self.told)
        if n > len(self.words):
            self.clock.timeline.record("review", "one too many")
            raise _Overrun
        verdict = {"approve": "approved", "error": "error"}.get(self.words[n - 1], "rejected")
        self.clock.timeline.record("review", verdict)
        review = self.lab.Review(self.lab.Verdict(verdict), self.issues(n), self.error_of(n))
        self.reviews.append(review)
        return review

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
        self.histories.append(history)
        history.append(list(issues))
        return self.recurring(n) if self.words[n - 1] == "recur" else []


def _runs(lab, clock, starts, rest):
    """Each start, followed by `rest`, with the number of the first round after the start.

    A run that ends within its start is left out, if another gets further: that mistake is about
    another row of the table.
    """
    reached = False
    for start in starts:
        repeats = len(set(start.split())) == 1
        for options in [{}, {"alike": True, "count": 1}] if repeats else [{}]:
            run, n = Run(lab, clock, start + rest, **options), len(start.split()) + 1
            if len(run.told) >= n:
                reached = True
                yield run, n
    if not reached:
        run = Run(lab, clock, starts[0] + rest)
        _require_another_review(run, len(run.told))


def _require_another_review(run, n):
    require(
        len(run.told) > n,
        f"The loop ended at review {n}, though no rule ends it there.",
        input=run.given,
        expected="another review",
        got=run.result,
    )


def _judge_fix(run, n, wanted, rule):
    fixes = [issues for number, issues in run.fixes if number == n]
    expected, got = f"{'one' if wanted else 'no'} fix after review {n}", Plain(str(len(fixes)))
    require(len(fixes) == wanted, rule, input=run.given, expected=expected, got=got)


def judge_ending(lab, clock, starts, word, outcome):
    for run, n in _runs(lab, clock, starts, word):
        got, given, rule = run.result, run.given, RULES[outcome]
        if word == "unfixable":
            _judge_fix(run, n, 1, f"Review {n} is a rejection, so one fix must follow it.")
        else:
            _judge_fix(run, n, 0, f"{rule} So no fix follows review {n}.")
        expected = f"no review after review {n}"
        require(len(run.told) == n, rule, input=given, expected=expected, got=Plain("another"))
        require(isinstance(got, lab.QAResult), "It must return a QAResult.", input=given, got=got)
        expect(got.outcome, lab.Outcome[outcome], rule, input=given)


def judge_going_on(lab, clock, starts, word):
    for run, n in _runs(lab, clock, starts, f"{word} approve"):
        _require_another_review(run, n)
        if word == "error":
            _judge_fix(run, n, 0, f"Review {n} is an error, so there is nothing to fix.")
        else:
            _judge_fix(run, n, 1, f"Review {n} is a rejection, so one fix must follow it.")


def judge_handed_on(lab, clock):
    """What `fix` and `detect` are given."""
    runs = [Run(lab, clock, "reject reject approve", count=count) for count in (4, 120)]
    runs += [run for run, _ in _runs(lab, clock, BEFORE_THE_LAST, "reject")]
    require(runs[0].fixes, "`fix` was never called.", input=runs[0].given)
    for run in runs:
        reason = "`review` and `fix` must be passed `project` and `create_client` as they are."
        passed = all(each == (run.project, create_client) for each in run.passed_on)
        require(passed, reason, input=run.given)
        for n, issues in run.fixes:
            expect(
                issues, run.issues(n), f"`fix` gets all the issues of review {n}.", input=run.given
            )
        _judge_history(run)


def _judge_history(run):
    rejections = [n for n in range(1, len(run.reviews) + 1) if run.issues(n)]
    reason = "`detect` must be called once for each rejection. These are the reviews' numbers."
    expect([n for n, *_ in run.detections], rejections, reason, input=run.given)
    for n, issues, history in run.detections:
        reason = f"`detect` gets all the issues of review {n}."
        expect(issues, run.issues(n), reason, input=run.given)
        earlier = [run.issues(m) for m in rejections if m < n]
        require(
            history == earlier,
            f"At review {n}, the history must hold this run's earlier rejections and no more.",
            input=run.given,
            expected=f"a history of length {len(earlier)}",
            got=Plain(f"a history of length {len(history)}"),
            hint="Make one empty list before the loop, and leave it to `detect` to add to it.",
        )
    same = all(history is run.histories[0] for history in run.histories)
    require(same, "`detect` must get one and the same list on every call.", input=run.given)


def judge_told(lab, clock):
    runs = [
        Run(lab, clock, "error approve", error, True) for error in texts("No file", empty=False)
    ]
    runs += [run for run, _ in _runs(lab, clock, BEFORE_THE_LAST, "approve")]
    for run in runs:
        for n, told in enumerate(run.told, 1):
            reason = f"Review {n} must be told the error of the review just before it, as it is."
            expect(told, run.error_of(n - 1), reason, input=run.given)


def judge_result(lab, clock):
    """`reviews` and `issues`, however the loop ends."""
    endings = ["approve", "recur", "unfixable", "error error error"]
    endings += ["reject reject reject", "error reject error"]
    runs = [Run(lab, clock, f"reject reject {ending}") for ending in endings]
    runs += [Run(lab, clock, f"error reject {ending}", count=120) for ending in endings[:5]]
    runs += [Run(lab, clock, ending) for ending in endings[:4]]
    runs = [run for run in runs if isinstance(run.result, lab.QAResult)]
    require(runs, "It must return a QAResult.", input="any reviews")
    for run in runs:
        got, n = run.result, len(run.reviews)
        expect(got.reviews, n, "`reviews` counts every review, errors too.", input=run.given)
        if got.outcome is lab.Outcome.NEEDS_PERSON:
            reason = "The person gets just the issues that `detect` returned."
            expect(got.issues, run.recurring(n), reason, input=run.given)
        else:
            expect(got.issues, run.issues(n), "`issues` are the last review's.", input=run.given)
