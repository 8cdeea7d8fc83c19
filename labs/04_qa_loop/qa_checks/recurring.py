"""Cases for detect_recurring_issues.

A case is the titles of each review, the last being the present one; the places in that review of
the issues that recur; and the rule that says so.
"""

from pytest_agentlab import Plain, described, expect, fail, require
from pytest_agentlab.strategies import histories, texts
from qa_checks.wording import brief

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
    ([[A], [B], [A], [B], [A]], [0], "The sightings need not be in a row."),
    ([[A], [A], *[[B]] * 120, [A]], [0], "Every earlier review counts, however old it is."),
    *(
        ([*earlier, [A]], [0] if earlier.count([A]) >= 2 else [], THIRD)
        for earlier in histories([[A], [B], []], up_to=3, longest=0)
    ),
]

MANY = [f"Test {n} fails" for n in range(120)]
TITLES = [
    ([[A], [B], [C]], [], BY_TITLE),
    ([[A, B], [C, B, A], [B, C]], [0], BY_TITLE),
    ([[A, B, C], [A, B, C], [C, "No retry", A]], [0, 2], "Keep the order of this review."),
    ([[C, B, A], [A, B, C], [B, A, C]], [0, 1, 2], "Keep the order of this review."),
    ([MANY, MANY[::-1], MANY], range(len(MANY)), "Each of these issues is in all three reviews."),
]

SAME = "These titles have the same words. Case, spacing and punctuation do not count."
DIFFERENT = "These titles do not have the same words in the same order."
_SAME = [
    *(("No rollback", other) for other in ("NO ROLLBACK", "  No   rollback\n", "No\trollback ")),
    *(("No rollback", other) for other in ("No rollback.", "`No` rollback!", "No-rollback")),
    *(("No rollback", f"No{mark}rollback") for mark in "\n/.,:+&'\"—’，、\xa0\u3000\U0001f600"),
    ("No rollback", "No!#$%()*;<=>?@[\\]^`{|}~rollback"),
    ("charge(): no check", "Charge, no check"),
    ("[high] No check in v1.2", "high no check in v1 2"),
    ("没有回滚", "“没有回滚”。"),
    ("ÉCHEC du dépôt", "échec du dépôt"),
    ("НЕТ ОТКАТА", "нет отката!"),
    ("ΛΆΘΗ", "λάθη"),
    ("404", "(404)"),
    *((text, f"{text}!") for text in texts("No rollback", empty=False)),
]
_DIFFERENT = [
    *(("No rollback", other) for other in ("No roll back", "Norollback", "No rollbacks")),
    *(("No rollback", other) for other in ("No rollback in refund", "Rollback", "No no rollback")),
    *(("No rollback", other) for other in ("No rollback (refund)", "The no rollback")),
    ("Refund before charge", "Charge before refund"),
    ("Test 1 fails", "Test 2 fails"),
    ("Test 1 fails", "Test 01 fails"),
    ("Bad utf8", "Bad utf 8"),
    ("Plan a fails", "Plan b fails"),
    ("It can't refund", "It cant refund"),
    ("没有回滚", "金额未检查"),
    ("没有回滚", "没有 回滚"),
    ("Нет отката", "Нет проверки"),
    *((f"Test {one} fails", f"Test {other} fails") for one, other in ("αβ", "あア", "가나", "١٢")),
    tuple(f"{'in charge ' * 50}{word}{' in refund' * 50}" for word in ("fee", "tax")),
    ("Bad résumé", "Bad resume"),
    ("Bad résumé", "Bad rèsumè"),
    *zip(texts("in charge", empty=False), texts("in refund", empty=False), strict=True),
]


def _either_way(pairs):
    """Three reviews, with the second title of the pair in the last one, and then in the first."""
    for one, other in pairs:
        yield from ([[one], [one], [other]], [[other], [one], [one]])


SPELLINGS = [
    *((titles, [0], SAME) for titles in _either_way(_SAME)),
    *((titles, [], DIFFERENT) for titles in _either_way(_DIFFERENT)),
]

ONCE = "A review counts once, however often it lists the issue."
FIRST = "Return only the first of issues that are the same."
REPEATS = [
    ([[A, A, A]], [], ONCE),
    ([[A, A.upper()], [A]], [], ONCE),
    ([[A], [A, A]], [], ONCE),
    ([[A, A, A], [B], [A]], [], ONCE),
    ([[A], [A], [B, A.upper(), A]], [1], FIRST),
    ([[A, B], [A, B], [A, B, f"{A}!", B, A]], [0, 1], FIRST),
]


def _issues(lab, titles, round):
    """The ids count down and the severities vary, so that no sort gives the review's order."""
    levels, detail = ("high", "low", "critical", "medium"), f"as review {round} saw it"
    return [
        lab.Issue(f"issue-{len(titles) - n}", title, levels[(round + n) % 4], detail)
        for n, title in enumerate(titles)
    ]


def _detect(lab, titles, alike=False):
    """With `alike`, reviews that have the same titles are equal in every other field too."""
    reviews = [_issues(lab, each, 0 if alike else round) for round, each in enumerate(titles, 1)]
    *history, issues = map(list, reviews)
    given = f"earlier reviews {brief(titles[:-1])}, and now {brief(titles[-1])}; "
    given += "the other fields are equal" if alike else "the other fields vary"
    with described(given):
        got = lab.detect_recurring_issues(issues, history)
    fits = isinstance(got, list) and all(isinstance(issue, lab.Issue) for issue in got)
    require(fits, "The result must be a list of Issues.", input=given, got=got)
    return got, given, reviews, history, issues


def judge(lab, cases, alike=False):
    for titles, places, rule in cases:
        got, given, reviews, _, _ = _detect(lab, titles, alike)
        wanted = [reviews[-1][place] for place in places]
        expect([i.title for i in got], [i.title for i in wanted], rule, input=given)
        expect(got, wanted, "Return this review's own issues, not earlier ones.", input=given)


def judge_record(lab, cases):
    for titles, _, _ in cases:
        for alike in (False, True):
            _, given, reviews, history, issues = _detect(lab, titles, alike)
            if history != reviews:
                reason = "`history` must gain this review's issues, as one list, and keep the rest."
                expected = f"lists of Issues with the titles {brief(titles)}"
                fail(reason, input=given, expected=expected, got=Plain(_titles(history)))
            require(issues == reviews[-1], "`issues` was changed. The fixer needs it.", input=given)


def _titles(item):
    if isinstance(item, list):
        return f"[{', '.join(map(_titles, item))}]"
    return repr(getattr(item, "title", item) if not isinstance(item, str) else item)
