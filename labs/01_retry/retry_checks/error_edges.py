"""The far corners of classify_error's rules. One check tries them, so they cost little."""

from http import HTTPStatus

from pytest_agentlab import APIError
from pytest_agentlab.strategies import deep_subclass
from retry_checks.errors import SIGNS
from retry_checks.exceptions import Case, error, named, rule

# An answer is free to know that no retry cures these.
_LASTING = {501, 505, 506, 507, 508, 510, 511, 525, 526}
_SERVER = [status for status in range(500, 600) if status not in _LASTING]
_FILLER = "and so on,\n" * 1000


def _with_class_attributes(**attributes):
    return type("ProviderError", (Exception,), attributes)


ALL = [
    *rule(
        "Rule 6: every status from 500 to 599 is transient.",
        TRANSIENT=[error("no luck", status_code=status) for status in _SERVER[::2]]
        + [f"the server said: {status}" for status in _SERVER[1::2]],
    ),
    *rule(
        "An HTTPStatus is an integer too, so it is the only status.",
        RATE_LIMIT=[error("no luck with job 402", status_code=HTTPStatus.TOO_MANY_REQUESTS)],
    ),
    *rule(
        "This error's class has status_code=429, or code='rate_limit'. Both are attributes too.",
        RATE_LIMIT=[
            error("no luck", cls=_with_class_attributes(status_code=429)),
            error("no luck", cls=_with_class_attributes(code=property(lambda _: "rate_limit"))),
        ],
    ),
    *rule(
        "The text is str(error), one space and the code, whatever type the code has.",
        RATE_LIMIT=[error("over the rate", code="limit"), error(code={"reason": "Throttling"})],
        TRANSIENT=[error("job 7", code=503), error("the server said: 503", code=0)],
    ),
    *rule(
        "Every number from 400 to 599 counts, if no ASCII letter or digit touches it.",
        RATE_LIMIT=["２429３", "456 " * 300 + "429" + " 456" * 300, "4290 a429 429", "429 4290"]
        + ["ß429ﬁ", *(f"error{mark}429{mark}" for mark in "#*+;<>|~'`\\{}@!?&\t")],
    ),
    *rule(
        "The text is str(error) and the code, and the status is status_code. Nothing else is read.",
        AUTH=[
            error("the server said: 401", **{name: value})
            for name, value in [
                ("__cause__", APIError("429 rate limit", status_code=429)),
                ("__context__", APIError("429 rate limit", status_code=429)),
                ("__notes__", ["The call before this one got a 429."]),
                ("message", "no luck"),
            ]
        ]
        + [error("no luck", status_code=401, status="failed")],
    ),
    *rule(
        "Rule 7 comes last. No other status or class stops an earlier rule from matching.",
        RATE_LIMIT=[error("rate limit exceeded", status_code=403), "403 rate limit exceeded"]
        + [error("429 rate limit", cls=cls) for cls in (KeyError, TypeError, PermissionError)],
        AUTH=[error("no such API key", status_code=status) for status in (403, 404, 422)],
    ),
    *rule(
        "When status_code is from 400 to 599, numbers in the text are no statuses for any rule.",
        PERMANENT=[error("no job 400, 408 or 500 is concurrent", status_code=404)],
        AUTH=[error("job 402 and job 429 were refused", status_code=401)],
        CONCURRENCY=[error("402 concurrent calls", status_code=400)],
        TRANSIENT=[error("gave up on job 401", status_code=408)],
    ),
    *rule(
        "The text is all of str(error), however long it is.",
        PERMANENT=[error(f"{_FILLER}credit balance {_FILLER}", status_code=429)],
        AUTH=[f"{_FILLER}401 {_FILLER}"],
    ),
    *(
        Case(
            error("Overloaded", code=sign.text, status_code=None),
            sign.expected,
            f"Rule {sign.row} ({sign}) comes before rule 6, also when it is found in the code.",
        )
        for sign in SIGNS
        if sign.row < 6
    ),
    *rule(
        "Rule 6: the name of any base counts, however far up it is.",
        TRANSIENT=[
            error("no luck", cls=ConnectionRefusedError),
            error("no luck", cls=ConnectionAbortedError),
            error("no luck", cls=deep_subclass(ConnectionError)),
            error("no luck", cls=named("Mixed", KeyError, deep_subclass(named("PoolTimeout")))),
            error("no luck", cls=named("HardTimeout", BaseException)),
        ],
    ),
    *rule(
        "Rule 6 looks at the name of a class. This one is only defined inside a class Connection.",
        PERMANENT=[
            error("not JSON", cls=type("Bad", (ValueError,), {"__qualname__": "Connection.Bad"}))
        ],
    ),
]
