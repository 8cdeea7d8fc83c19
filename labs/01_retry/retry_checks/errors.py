"""Cases for classify_error: each is an error and the name of its ErrorType."""

import itertools
from typing import NamedTuple

from hypothesis import strategies as st

from pytest_agentlab import APIError
from retry_checks import exceptions, real_errors
from retry_checks.effects import KEY
from retry_checks.exceptions import Case, WrappedError, error, named, plain, rule

EXAMPLES = [
    *rule(
        "Rule 3: status 400 and 'concurren'.", CONCURRENCY=["400 concurrent tool calls exceeded"]
    ),
    *rule("Rule 4: status 429, or 'rate limit'.", RATE_LIMIT=["429 rate limit exceeded"]),
    *rule("Rule 5: status 401, or 'unauthorized'.", AUTH=["401 unauthorized access"]),
    *rule(
        "Rule 6: the class has 'Connection' in its name.",
        TRANSIENT=[error("connection refused", cls=ConnectionError)],
    ),
    *rule("Rule 7: anything else is permanent.", PERMANENT=[plain("unknown error")]),
]


class Sign(NamedTuple):
    """Something that the table looks for, and its row there."""

    row: int
    expected: str
    status: int | None = None
    phrase: str = ""

    def __str__(self):
        parts = [f"status {self.status}" if self.status else "", self.phrase and repr(self.phrase)]
        return " and ".join(filter(None, parts))

    @property
    def text(self):
        return f"{self.status or ''} {self.phrase}".strip()


def _row(row, expected, *signs):
    return [
        Sign(row, expected, status=sign)
        if isinstance(sign, int)
        else Sign(row, expected, None, sign)
        for sign in signs
    ]


SIGNS = [
    *_row(1, "PERMANENT", 402, "insufficient_quota", "exceeded your current quota"),
    *_row(1, "PERMANENT", "credit balance", "insufficient balance", "余额不足"),
    *_row(2, "PERMANENT", "prompt is too long", "context length", "request too large"),
    Sign(3, "CONCURRENCY", 400, "concurrent tool calls"),
    *_row(4, "RATE_LIMIT", 429, "rate limit", "rate_limit", "throttling"),
    *_row(5, "AUTH", 401, "unauthorized", "api key"),
    *_row(6, "TRANSIENT", 408, 503, "overloaded", "timed out"),
]
# Not 501 or 505, which no retry cures: an answer is free to know that.
SERVER_STATUSES = [500, 502, 504, 520, 522, 524, 529, 567, 598, 599]


def _spellings(sign):
    """The sign in an error by itself, in each place and form that counts, with a hint for each."""
    yield (
        error(f"the server said: {sign.text}"),
        f"Compare your rule with row {sign.row} of the table.",
    )
    if sign.phrase:
        yield error(sign.text.upper()), "Lower-case the text before you look in it."
        yield (
            error(f"{sign.status or ''} x{sign.phrase}s"),
            "A phrase counts inside a longer word too.",
        )
        yield (
            error("the call failed", code=sign.text.title()),
            "The text includes the error's code.",
        )
    if sign.status:
        said = f"the server said: {sign.phrase or 'no'}"
        yield error(said, status_code=sign.status), "Look at the status_code attribute first."


_EVERY_SIGN = SIGNS + _row(6, "TRANSIENT", *SERVER_STATUSES)


def _case(sign, made, hint):
    return Case(made, sign.expected, f"Rule {sign.row}: {sign} means {sign.expected}.", hint)


_SIMPLEST = {
    "concurren" if sign.row == 3 else sign.text: _case(sign, *next(_spellings(sign)))
    for sign in _EVERY_SIGN
}


def judge(lab, cases):
    exceptions.judge(lab, cases, _SIMPLEST)


ROWS = [
    *(_case(sign, *spelling) for sign in _EVERY_SIGN for spelling in _spellings(sign)),
    *rule(
        "Rule 3 looks for 'concurren', which is in both 'concurrent' and 'concurrency'.",
        "'concurrent' is not part of 'concurrency'.",
        CONCURRENCY=["API Error: 400 due to tool use concurrency issues.", "Concurrency: 400"],
    ),
    *rule(
        "Rule 3 needs both status 400 and 'concurren'.",
        "One of the two is not enough.",
        PERMANENT=[
            "400 temperature must be a number",
            plain("concurrent.futures has no class Pool"),
            error("no page at /docs/concurrency", status_code=404),
        ],
        RATE_LIMIT=["429 concurrency is too high"],
        TRANSIENT=["502 from a concurrent worker"],
    ),
    *rule(
        "Rule 7: no other rule matches, and trying again cannot help.",
        "Does one of your rules match more than its row in the table says?",
        PERMANENT=[
            *(f"{status} no such thing" for status in (404, 405, 410, 413, 422)),
            error("no such model", status_code=404),
            error(cls=ValueError),
            error("name", cls=KeyError),
            plain("cannot generate a separate file"),
            plain("limit must be a number"),
            plain("the key 'author' is missing"),
            plain("unexpected token in the api schema"),
        ],
    ),
    *rule(
        "Rules 1 and 2 look for whole phrases, and none of them is here.",
        "A single word such as 'quota' or 'balance' also turns up in errors that do pass.",
        RATE_LIMIT=["429 this minute's quota is used"],
        TRANSIENT=["502 from the load balancer", "504 context deadline exceeded"],
    ),
]

STATUSES = [
    *rule(
        "A number that an ASCII letter or digit touches is not a status.",
        "Look at the character on each side of the number: 4294 is not 429.",
        PERMANENT=[
            plain(text)
            for text in (
                "cannot split 4294 tokens",
                "cannot split 1429 tokens",
                "no row 14010, 4080, 5000, 1503, 0503 or 5039",
                "no file a429, Z401, z503 or x408",
                "no size 429a, 401Z, 500z or 408px",
                "concurrent=14000 is not an option",
            )
        ],
        TRANSIENT=["503 after 4294 tokens", "503 for req_a402b, req_1402 and req_4021"],
        RATE_LIMIT=["429 concurrent calls: 4000", "429 for job 84020"],
    ),
    *rule(
        "A number from 400 to 599 is a status, whatever else stands beside it.",
        "Only ASCII letters and digits rule a number out. What stands beside this one?",
        RATE_LIMIT=[
            f"{a}429{b}" for a, b in ["  ", "()", "[]", '""', ":,", "=.", "//", "--", "\n\n"]
        ]
        + ["429", "http_429", "429_error", "错误429请稍后", "é429é"],
        AUTH=["错误401", "status_401_"],
        TRANSIENT=["状态503。", "HTTP/1.1 502.", "error_408", "status.503", "HTTP Error 503.2"],
        CONCURRENCY=["错误400：concurrent", "http_400_concurrent"],
    ),
    *rule(
        "Only numbers from 400 to 599 are statuses.",
        "Check both ends of the range.",
        PERMANENT=[plain("lines 200, 399, 600 and 999 are not JSON"), plain("50 or 59 or 42")],
    ),
    *rule(
        "Without a status_code, every number from 400 to 599 in the text counts.",
        "Collect all of them, not only the first or the last.",
        RATE_LIMIT=["456 429", "429 456", "200 456,429,457"],
        TRANSIENT=["456 503 456", "456 408"],
        CONCURRENCY=["456 400 457 concurrent"],
    ),
    *rule(
        "When status_code is from 400 to 599, it is the only status: numbers in the text are not.",
        "Read numbers from the text only when the attribute is of no use.",
        PERMANENT=[
            error("max_tokens must be over 429", status_code=400),
            error("no job 503 or 401", status_code=404),
            error("no such job", status_code=404, code=503),
        ],
        RATE_LIMIT=[error("402 calls, 400 of them concurrent", status_code=429)],
        TRANSIENT=[error("gave up after 429 ms", status_code=status) for status in (500, 599)],
    ),
    *rule(
        "This status_code is not an integer from 400 to 599, so the numbers in the text count.",
        "An error inside a stream has status 200, or None. Check the type and the range.",
        RATE_LIMIT=[
            error("the server said: 429", status_code=status)
            for status in (None, 200, 0, 399, 600, "n/a", "404")
        ],
        PERMANENT=[error("not a number", cls=ValueError, status_code=n) for n in (200, 600)],
    ),
]

TEXT = [
    *rule(
        "The text is str(error), a space and the error's code, in lower case.",
        "The code may be missing, None, a string or a number. It adds to the message.",
        PERMANENT=[
            error("the call failed", status_code=429, code="insufficient_quota"),
            error("the call failed", status_code=429, code="INSUFFICIENT_QUOTA"),
            error("no such model", status_code=404, code="model_not_found"),
        ],
        RATE_LIMIT=[
            error("the call failed", code="rate_limit_exceeded"),
            error("the call failed", code=429),
            error("the server said: 429", code="E7"),
            error("the server said: 429", code=None),
            error("Rate Limit", code=1305),
            error("Rate Limit", status_code=None, code=""),
        ],
        AUTH=[error("the call failed", code="401")],
        TRANSIENT=[error(code=503), error("Overloaded", status_code=200, code=None)],
        CONCURRENCY=[error("the call failed", status_code=400, code="concurrent_tools")],
    ),
    *rule(
        "The text is all of str(error).",
        "Print str(error) for this error. Does your text hold all of it?",
        TRANSIENT=[error(110, "Operation timed out", cls=OSError), "the reply was:\n503\nno more"],
        AUTH=[error(cls=WrappedError, detail="Unauthorized"), "key=unauthorized"],
        RATE_LIMIT=["and so on, " * 100 + "429", "and so on, " * 1000 + "rate limit"],
    ),
]

_Timeout = named("APITimeoutError")
CLASSES = [
    *rule(
        "Rule 6: the error's class has 'Connection' or 'Timeout' in its name.",
        "The SDKs' classes do not derive from ConnectionError or TimeoutError. Look at names.",
        TRANSIENT=[
            error("no luck", cls=cls)
            for cls in (ConnectionResetError, TimeoutError, named("APIConnectionError"), _Timeout)
        ]
        + [error(cls=named(name)) for name in ("ReadTimeout", "Timeout", "NoConnection")]
        + [error("no luck", cls=_Timeout, status_code=200)],
    ),
    *rule(
        "Rule 6: a base of the error's class has 'Connection' or 'Timeout' in its name.",
        "type(error).__mro__ lists a class and all of its bases.",
        TRANSIENT=[
            error("no luck", cls=cls)
            for cls in (
                BrokenPipeError,
                named("ProxyError", named("APIConnectionError")),
                named("Grandchild", named("Child", _Timeout)),
                named("MixedError", ValueError, _Timeout),
            )
        ],
    ),
    *rule(
        "No class here has 'Connection' or 'Timeout' in its name, with that capital letter.",
        "In lower case, this name would hold one of the two words. Keep the capitals.",
        PERMANENT=[
            error("not JSON", cls=named(name, ValueError))
            for name in ("RuntimeOutputError", "InterconnectionSpecError")
        ],
    ),
    *rule(
        "No class here has 'Connection' or 'Timeout' in its name.",
        "OSError and RuntimeError also cover failures that never go away.",
        PERMANENT=[
            error("plan.json", cls=cls) for cls in (FileNotFoundError, TypeError, RuntimeError)
        ],
    ),
]

ORDER_HINT = "The first rule that matches wins. Test the rules in the order of the table."


def _contests(first, second):
    """Errors in which two signs meet: in the text either way round, and with a status_code."""
    if first.status and second.status:
        yield f"{first.text}; {second.text}"
    yield f"{second.text}; {first.text}"
    if bool(first.status) != bool(second.status):
        text = "; ".join(filter(None, [second.phrase, first.phrase]))
        yield error(text, status_code=first.status or second.status)


ORDER = [
    *rule(
        "This 429 means that the credit is gone, and rule 1 comes before rule 4.",
        "Waiting buys no credit. Look for rule 1's phrases before you look at a 429.",
        PERMANENT=["429 You exceeded your current quota, please check your plan"],
    ),
    *(
        case
        for first, second in itertools.combinations(SIGNS, 2)
        if first.expected != second.expected
        for case in rule(
            f"Rule {first.row} ({first}) comes before rule {second.row} ({second}).",
            f"Does your rule {first.row} look for this, and is it tested before rule {second.row}?",
            **{first.expected: _contests(first, second)},
        )
    ),
    *(
        Case(
            error(sign.text, cls=cls),
            sign.expected,
            f"Rule {sign.row} ({sign}) comes before rule 6 (the name of the class).",
            ORDER_HINT,
        )
        for sign in SIGNS
        if sign.row < 6
        for cls in (ConnectionError, TimeoutError)
    ),
    *rule(
        "A status that no rule names does not stop the later rules from matching.",
        "Only rule 7 catches everything else, and it comes last.",
        RATE_LIMIT=[error("ThrottlingException", status_code=400)],
        AUTH=[
            error("API key not valid", status_code=400),
            "400 API key not valid",
        ],
        TRANSIENT=[
            error("the download timed out", status_code=400),
            error("gave up after 456 ms", cls=TimeoutError),
            error("no luck", cls=TimeoutError, status_code=400),
            error("the download timed out", cls=ValueError),
        ],
    ),
]


ALL = EXAMPLES + ROWS + STATUSES + TEXT + CLASSES + ORDER + real_errors.GRADED

# An error for every way out of the function, with and without the attributes.
WITH_SECRETS = [
    error(f"{KEY} got: {text}", cls=cls, **attributes)
    for cls, text in [(APIError, sign.text) for sign in SIGNS]
    + [(ConnectionError, "No Route"), (ValueError, "Not JSON")]
    for attributes in ({}, {"status_code": 200, "code": "E7"})
] + [error(f"{KEY} got: No", status_code=status, code=None) for status in (402, 429, 401, 503, 404)]


def _mix(signs, noise, gap, spell):
    winner = min(signs, key=lambda sign: sign.row)
    text = spell(gap.join([noise, *(sign.text for sign in signs), noise]))
    reason = f"The first rule that matches is rule {winner.row} ({winner})."
    return [Case(error(text), winner.expected, reason)]


generated = st.builds(
    _mix,
    st.lists(st.sampled_from(SIGNS), min_size=1, max_size=3),
    st.integers(1_000, 599_999).map("job {}".format),
    st.sampled_from([" ", ": ", "\n", "，", " - "]),
    st.sampled_from([str.lower, str.upper, str.title]),
)
