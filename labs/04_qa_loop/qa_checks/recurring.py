"""Cases for detect_recurring_issues.

A case is the titles of each review, the last being the present one; the places in that review of
the issues that recur; and the rule that says so.
"""

from pytest_agentlab import Plain, expect, require

A, B, C = "No rollback", "Card number in the log", "Amount is not checked"

THIRD = "An issue is recurring at its third sighting, this review included."
BY_TITLE = "Ids are only places in one report, and the other fields vary. Go by the title."
SIGHTINGS = [
    ([[A]], [], THIRD),
    ([[A], [A]], [], THIRD),
    ([[A], [A], [A]], [0], THIRD),
    ([[A], [B], [C]], [], BY_TITLE),
    ([[A], [A], [A], [A]], [0], "It is still recurring after the third sighting."),
    ([[A], [B], [A], [], [A]], [0], "The sightings need not be in a row."),
    ([[A], [A], [A], [B]], [], "An issue that this review does not list has been fixed."),
    ([[A], [A], []], [], "An issue that this review does not list has been fixed."),
]

TITLES = [
    ([[A], [B], [C]], [], BY_TITLE),
    ([[A, B], [C, B, A], [B, C]], [0], BY_TITLE),
    ([[A, B, C], [A, B, C], [C, "No retry", A]], [0, 2], "Keep the order of this review."),
]

SAME = "These titles have the same words. Case, spacing and punctuation do not count."
DIFFERENT = "These titles do not have the same words in the same order."
SPELLINGS = [
    ([["No rollback"], ["NO ROLLBACK"], ["no Rollback"]], [0], SAME),
    ([["No rollback"], ["  No   rollback\n"], ["No\trollback "]], [0], SAME),
    ([["No rollback."], ["`No` rollback!"], ["No-rollback"]], [0], SAME),
    ([["charge(): no check"], ["charge - no check"], ["Charge, no check"]], [0], SAME),
    ([["没有回滚"], ["没有回滚。"], ["“没有回滚”"]], [0], SAME),
    ([["ÉCHEC du dépôt"], ["Échec du dépôt"], ["échec du dépôt"]], [0], SAME),
    ([["没有回滚"], ["日志里有卡号"], ["金额未检查"]], [], "Chinese characters are letters too."),
    ([["No rollback"], ["No rollback"], ["No roll back"]], [], DIFFERENT),
    ([["Test 1 fails"], ["Test 2 fails"], ["Test 3 fails"]], [], DIFFERENT),
    ([["No rollback"], ["No rollback in refund"], ["No rollback"]], [], DIFFERENT),
    ([["Refund before charge"], ["Refund before charge"], ["Charge before refund"]], [], DIFFERENT),
]

ONCE = "A review counts once, however often it lists the issue."
REPEATS = [
    ([[A, A, A]], [], ONCE),
    ([[A, A.upper()], [A]], [], ONCE),
    ([[A], [A, A]], [], ONCE),
    ([[A], [A], [B, A.upper(), A]], [1], "Return only the first of issues that are the same."),
]


def _issues(lab, titles, round):
    severity, detail = ("high", "low", "medium")[round % 3], f"as review {round} saw it"
    return [lab.Issue(f"issue-{n}", title, severity, detail) for n, title in enumerate(titles, 1)]


def judge(lab, cases, record=False):
    for titles, places, rule in cases:
        reviews = [_issues(lab, each, round) for round, each in enumerate(titles, 1)]
        *history, issues = map(list, reviews)
        given = f"earlier reviews {titles[:-1]}, and now {titles[-1]}"
        given += "; each review has its own ids, severities and details"
        got = lab.detect_recurring_issues(issues, history)
        fits = isinstance(got, list) and all(isinstance(issue, lab.Issue) for issue in got)
        require(fits, "The result must be a list of Issues.", input=given, got=got)
        wanted = [reviews[-1][place] for place in places]
        expect([i.title for i in got], [i.title for i in wanted], rule, input=given)
        expect(got, wanted, "Return this review's own issues, not earlier ones.", input=given)
        if record:
            require(
                history == reviews,
                "`history` must gain this review's issues, as one list, and keep the rest.",
                input=given,
                expected=f"lists of Issues with the titles {titles}",
                got=Plain(_titles(history)),
            )
            expect(issues, reviews[-1], "`issues` was changed. The fixer needs it.", input=given)


def _titles(item):
    if isinstance(item, list):
        return f"[{', '.join(map(_titles, item))}]"
    return repr(getattr(item, "title", item) if not isinstance(item, str) else item)
