"""Cases for parse_retry_after. Each starts on Thursday, 15 January 2026, at 12:00:00 GMT."""

import math
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import product
from types import MappingProxyType
from typing import NamedTuple

from pytest_agentlab import described, expect, require
from pytest_agentlab.strategies import lookalikes
from recovery_checks import zones

AFTER, MS = "retry-after", "retry-after-ms"
NOON = datetime(2026, 1, 15, 12, tzinfo=UTC)
DAY = 86400


class Case(NamedTuple):
    headers: dict
    expected: float | None
    rule: str
    zone: float = 0  # hours ahead of UTC
    later: float = 0  # seconds after 12:00:00
    read_only: bool = False


def judge(lab, clock, cases):
    for case in cases:
        clock.reset()
        clock.advance(case.later)
        zone = zones.move_to(clock, case.zone)
        headers = dict(case.headers)
        argument = MappingProxyType(headers) if case.read_only else headers
        given = f"parse_retry_after({argument!r}) at {clock.now:%H:%M:%S} GMT on 15 Jan 2026"
        if zone:
            given += f", on a machine set to UTC{zone:+g}"
        with described(given):
            got = lab.parse_retry_after(argument)
        if not _close(got, case.expected):
            expect(got, case.expected, case.rule, input=given, hint=_hint(case, got, zone))
        reason, hint = "Rule 1: the caller's headers were changed.", "Build a new dict."
        require(headers == case.headers, reason, input=given, got=headers, hint=hint)


def _close(got, expected):
    numbers = type(got) in (int, float) and expected is not None
    return numbers and math.isclose(got, expected, rel_tol=1e-12, abs_tol=1e-6)


def _hint(case, got, zone):
    """The cause that this wrong result points to, if there is one."""
    wanted, is_number = case.expected, type(got) in (int, float)
    if is_number and not math.isfinite(got):
        return "float() also reads `nan` and `inf`. See math.isfinite."
    if is_number and got < 0 and wanted == 0:
        return "A negative wait makes time.sleep raise."
    if wanted == 0 and "0" in case.headers.values():
        return "0 is an answer, though `if value` takes it for none."
    if not is_number or wanted is None:
        return ""
    if zone and any(_close(got, max(wanted + sign * zone * 3600, 0)) for sign in (1, -1)):
        return "A datetime with no tzinfo counts as local time, and so does time.mktime's argument."
    if wanted > DAY and case.rule == UNTIL and _close(got, wanted % DAY):
        return "A timedelta's `.seconds` leaves out the days."
    return ""


def _forms(seconds):
    """The moment so many seconds after noon, in each of HTTP's three forms."""
    moment = NOON + timedelta(seconds=seconds)
    usual = format_datetime(moment, usegmt=True)
    _, day, month, year, time, _ = usual.split()
    # strftime would give these names in the machine's language.
    weekday = ("Mon", "Tues", "Wednes", "Thurs", "Fri", "Satur", "Sun")[moment.weekday()] + "day"
    return [usual, f"{weekday}, {day}-{month}-{year[2:]} {time} GMT", moment.ctime()]


POSITIVE = ["7", "120", "1.5", "0.25", "0", "0.0", "007", "0.0004", "59.99951", "604800"]
POSITIVE += ["1800000000", "1000000000000000"]  # these are waits, though they look like timestamps
NEGATIVE = ["-5", "-0.5", "-1", "-0.001", "-1000000000"]
NONSENSE = ["soon", "", "1.2.3", "5s", "5 seconds", "in 5", "1,5", "0x10", "--5", "-", ".", "-x"]
NONSENSE += ["Thu, Jan", "GMT", "五", "²", "nan", "NaN", "-nan", "inf", "+inf", "-inf", "Infinity"]
NONSENSE += ["true", "null", '"5"', "2 minutes"]

SECONDS = "Rules 3 and 5: retry-after may be a number of seconds, of any size, with any fraction."
ANY_CASE = "Rule 1: header names may be in any case."
ABSENT = "Rule 6: neither header is there."
_OTHER_NAMES = {*lookalikes(AFTER), *lookalikes(MS), "retry_after", "x-retry-after-ms", "age"}
_OTHERS = {name: "42" for name in sorted(_OTHER_NAMES) if name.strip().lower() not in (AFTER, MS)}
NUMBERS = [
    *(Case({AFTER: text}, float(text), SECONDS) for text in POSITIVE),
    *(Case({name: "8"}, 8, ANY_CASE) for name in ("Retry-After", "RETRY-AFTER", "rEtRy-aFtEr")),
    *(
        Case({name: "250"}, 0.25, ANY_CASE)
        for name in ("Retry-After-Ms", "RETRY-AFTER-MS", "rEtRy-aFtEr-mS")
    ),
    Case({}, None, ABSENT),
    *(Case({name: text}, None, ABSENT) for name, text in _OTHERS.items()),
    Case({"Date": _forms(0)[0], **_OTHERS, AFTER: "9"}, 9, "Rule 3: no other header has a say."),
    Case({AFTER: "9"}, 9, "`headers` may be any Mapping, not only a dict.", read_only=True),
]


def _both(milliseconds, other, expected, rule):
    """The two headers together, in either order."""
    pairs = [(MS, milliseconds), (AFTER, other)]
    return [Case(dict(order), expected, rule) for order in (pairs, pairs[::-1])]


WINS = "Rule 2: retry-after-ms is in milliseconds, and wins."
FALLS_BACK = "Rule 2: when retry-after-ms is nonsense, retry-after decides."
MILLISECONDS = [
    *(Case({MS: text}, float(text) / 1000, WINS) for text in ["1500", *POSITIVE]),
    *(
        case
        for text, other in product(["2250", "9000", "0", "0.5"], ["3", "soon", _forms(90)[0]])
        for case in _both(text, other, float(text) / 1000, WINS)
    ),
    Case({AFTER: "3", "Retry-After-Ms": "250"}, 0.25, f"{WINS} Its name may be in any case."),
    *(case for text in ["soon", "", *_forms(30)] for case in _both(text, "3", 3, FALLS_BACK)),
    *_both("soon", _forms(90)[0], 90, FALLS_BACK),
]

UNTIL = "Rule 3: a date gives the seconds from now until then."
IN_GMT = "Rule 4: an HTTP date is in GMT, also where it does not say so."
# The longer waits reach every weekday, days of one digit, other months and other years.
_WAITS = [90, 1, 3600, DAY // 2, *(days * DAY + 5 for days in (1, 2, 17, 18, 47, 181, 400, 7300))]
DATES = [
    *(Case({AFTER: text}, wait, UNTIL) for wait in _WAITS for text in _forms(wait)),
    *(Case({AFTER: text}, 30_000 * DAY, UNTIL) for text in _forms(30_000 * DAY)[::2]),
    Case({"Date": _forms(-600)[0], AFTER: _forms(90)[0]}, 90, f"{UNTIL} No other header counts."),
    *(Case({AFTER: text}, 1200, UNTIL, later=600) for text in _forms(1800)),
    *(Case({AFTER: text}, 45, IN_GMT, zone) for zone in (8, -5, 5.5) for text in _forms(45)),
]

PAST = "Rule 5: the past is 0."
STILL_WINS = "Rules 2 and 5: a negative retry-after-ms is not nonsense. It wins, and gives 0."
UNUSABLE = "Rule 6: nonsense gives None."
ODD = [
    NUMBERS[0],
    *(Case({name: text}, 0, PAST) for name, text in product((AFTER, MS), NEGATIVE)),
    *(Case({AFTER: text}, 0, PAST) for ago in (60, 0, 11400 * DAY) for text in _forms(-ago)),
    Case({AFTER: "Thu, 01 Jan 1970 00:00:00 GMT"}, 0, PAST),
    *(case for text in NEGATIVE for case in _both(text, "3", 0, STILL_WINS)),
    *(Case({name: text}, None, UNUSABLE) for name, text in product((AFTER, MS), NONSENSE)),
    *(Case({MS: text}, None, UNUSABLE) for text in _forms(30)),
    *(Case({MS: text, AFTER: "3"}, 3, FALLS_BACK) for text in NONSENSE),
    *(Case({MS: "500", AFTER: text}, 0.5, WINS) for text in ("nan", "inf", "-5")),
    *_both("soon", "-5", 0, PAST),
    *_both("soon", "nan", None, UNUSABLE),
]
