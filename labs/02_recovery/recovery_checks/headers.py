"""Cases for parse_retry_after. Each starts on Thursday, 15 January 2026, at 12:00:00 GMT."""

import math
from typing import NamedTuple

from pytest_agentlab import expect, require


class Case(NamedTuple):
    headers: dict
    expected: float | None
    rule: str
    hint: str = ""
    zone: float = 0  # hours ahead of UTC
    later: float = 0  # seconds after 12:00:00


def judge(lab, clock, cases):
    for case in cases:
        clock.reset()
        clock.advance(case.later)
        clock.utc_offset = case.zone
        given = f"parse_retry_after({case.headers}) at {clock.now:%H:%M:%S} GMT on 15 Jan 2026"
        given += f", on a machine set to UTC{case.zone:+g}" * bool(case.zone)
        headers = dict(case.headers)
        got = lab.parse_retry_after(headers)
        numbers = type(got) in (int, float) and case.expected is not None
        if not (numbers and math.isclose(got, case.expected, abs_tol=1e-6)):
            expect(got, case.expected, case.rule, input=given, hint=case.hint)
        reason, hint = "Rule 1: the caller's headers were changed.", "Build a new dict."
        require(headers == case.headers, reason, input=given, got=headers, hint=hint)


def after(values, rule, hint="", **more):
    """A case for each value of retry-after, with its result."""
    return [Case({"retry-after": text}, wait, rule, hint, **more) for text, wait in values.items()]


SECONDS = "Rule 3: retry-after may be a number of seconds, with or without a fraction."
ANY_CASE = "Rule 1: header names may be in any case."
NUMBERS = [
    *after({"7": 7, "120": 120, "1.5": 1.5, "0.25": 0.25}, SECONDS, "Use float, not int."),
    *after({"0": 0}, SECONDS, "0 is an answer. Test with `is None`, not with `if value`."),
    *after(
        {"604800": 604800},
        "Rule 5: there is no upper limit.",
        "Whether a wait is too long is for task 3 to say.",
    ),
    Case({"Retry-After": "8"}, 8, ANY_CASE),
    Case({"Date": "Thu, 15 Jan 2026 12:00:00 GMT", "RETRY-after": "9"}, 9, ANY_CASE),
    Case({}, None, "Rule 6: the server did not say how long to wait."),
    Case({"content-length": "42", "age": "3"}, None, "Rule 6: neither header is there."),
]

WINS = "Rule 2: retry-after-ms is in milliseconds, and wins."
FALLS_BACK = "Rule 2: when retry-after-ms is nonsense, retry-after decides."
NOT_A_NUMBER = "Only a finite number counts here. float() also reads `nan` and `inf`."
MILLISECONDS = [
    Case({"retry-after-ms": "1500"}, 1.5, WINS),
    Case({"retry-after-ms": "62.5"}, 0.0625, WINS, "Milliseconds may have a fraction too."),
    Case({"retry-after": "3", "retry-after-ms": "2250"}, 2.25, WINS),
    Case({"retry-after-ms": "9000", "retry-after": "3"}, 9, WINS),
    Case({"retry-after-ms": "500", "retry-after": "soon"}, 0.5, WINS),
    Case({"retry-after-ms": "0", "retry-after": "3"}, 0, WINS, "0 is a number, but it is falsy."),
    Case({"Retry-After": "3", "Retry-After-MS": "250"}, 0.25, ANY_CASE),
    *(
        Case({"retry-after-ms": text, "retry-after": "3"}, 3, FALLS_BACK, NOT_A_NUMBER)
        for text in ("soon", "", "nan", "inf", "Thu, 15 Jan 2026 12:00:30 GMT")
    ),
]

FORMS = {
    "Thu, 15 Jan 2026 12:01:30 GMT": 90,
    "Thursday, 15-Jan-26 12:00:45 GMT": 45,
    "Thu Jan 15 12:00:20 2026": 20,
}
UNTIL = "Rule 3: a date gives the seconds from now until then."
IN_GMT = "Rule 4: an HTTP date is in GMT, also where it does not say so."
LOCAL = "A datetime with no tzinfo counts as local time, and so does the argument of time.mktime."
DATES = [
    *after(FORMS, UNTIL, "parsedate_to_datetime reads all three forms."),
    *after({"Thu, 15 Jan 2026 12:30:00 GMT": 1200}, UNTIL, later=600),
    *after({"Sat, 17 Jan 2026 12:00:05 GMT": 172805}, UNTIL, "`.seconds` leaves out the days."),
    *after(FORMS, IN_GMT, LOCAL, zone=8),
    *after(FORMS, IN_GMT, LOCAL, zone=-5),
]

PAST = "Rule 5: the past is 0."
NEGATIVE = "A negative wait makes time.sleep raise."
NONSENSE = "Rule 6: nonsense gives None."
ODD = [
    *NUMBERS[:1],
    *after({"Thu, 15 Jan 2026 11:59:00 GMT": 0, "-5": 0, "-0.5": 0}, PAST, NEGATIVE),
    *after({"Sun, 06 Nov 1994 08:49:37 GMT": 0, "Thu, 15 Jan 2026 12:00:00 GMT": 0}, PAST),
    Case({"retry-after-ms": "-200"}, 0, PAST, NEGATIVE),
    *after(dict.fromkeys(["soon", "", "1.2.3", "Thu, Jan"]), NONSENSE),
    *after(
        dict.fromkeys(["nan", "NaN", "inf", "-inf", "Infinity"]),
        NONSENSE,
        "float() reads these without complaint. See math.isfinite.",
    ),
    *(Case({"retry-after-ms": text}, None, NONSENSE) for text in ("soon", "nan", "inf", *FORMS)),
]
