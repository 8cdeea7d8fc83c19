"""Cases for should_retry: each is a history, whose last failure is asked about, and the answer."""

import time
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

from pytest_agentlab import expect, require
from retry_checks.sessions import HOPELESS, RETRYABLE, SUCCESS, History, after, failed, failure


class Case(NamedTuple):
    history: History
    expected: bool
    rule: str
    hint: str = ""
    retryable: bool = True
    retry_delay: float = 0.0
    text: str = ""

    def error_info(self, lab):
        return failure(lab, self.history.attempts[-1], self.retryable, self.retry_delay, self.text)

    def __str__(self):
        delay = f", retry_delay={self.retry_delay}" if self.retry_delay else ""
        text = f", and its message says {self.text!r}" if self.text else ""
        return f"{self.history}; the last error has retryable={self.retryable}{delay}{text}"


def require_bool(got, given):
    hint = "Does every path through the function return one of the two?"
    reason = "The result must be True or False."
    require(type(got) is bool, reason, input=str(given), expected="a bool", got=got, hint=hint)


def judge(lab, cases):
    for case in cases:
        got = case.history.session(lab).should_retry(case.error_info(lab))
        if got is not case.expected:
            require_bool(got, case)
            # A case's hint fits only an answer that gets the plainest budget right.
            if case not in PLAINEST:
                judge(lab, PLAINEST)
            expect(got, case.expected, case.rule, input=str(case), hint=case.hint)


def judge_run(lab, model, kind, calls, given, **config):
    """Call the model for as long as the answer says to retry, a second apart, and count."""
    session = lab.RetrySession("task-1", lab.RetryConfig(**config))
    for made in range(1, calls + 2):
        try:
            model()
            break
        except Exception:
            info = failure(lab, kind)
        session.record_attempt(False, info)
        again = session.should_retry(info)
        require_bool(again, given)
        if not again or made > calls:
            break
        time.sleep(1)
    reason = (
        "It gave up too soon." if made < calls else "It tried again when it should have stopped."
    )
    wanted = f"{calls} attempt{'s' * (calls > 1)}"
    require(made == calls, reason, input=given, expected=wanted, got=made)


KINDS = [
    *(
        Case(
            after(failed(n, kind)), True, f"A retryable {kind} error is retried within the budget."
        )
        for kind in RETRYABLE
        for n in (1, 2)
    ),
    *(
        Case(
            after([*failed(earlier), kind]),
            False,
            f"An error of type {kind.upper()} is never retried, whatever `retryable` says.",
            "Look at error_info.error_type as well as at the flag.",
            retryable,
        )
        for kind in HOPELESS
        for retryable in (False, True)
        for earlier in (0, 2)
    ),
    *(
        Case(
            after(failed(n, kind)),
            False,
            "An error that is not `retryable` is not retried, whatever its type.",
            "Look at error_info.retryable as well as at the type.",
            retryable=False,
        )
        for kind in RETRYABLE
        for n in (1, 3)
    ),
    *(
        Case(after([kind, "transient"]), True, "Only the error that is asked about matters.")
        for kind in HOPELESS
    ),
    Case(after(["rate_limit"]), True, "retry_delay has no say in this.", retry_delay=600.0),
]


def within(history, budget, failures, hint):
    reason = f"max_retries={budget} allows {budget + 1} attempts in a row, and {failures} failed."
    return Case(history, True, reason, hint)


def beyond(history, budget, hint):
    return Case(history, False, f"The budget of max_retries={budget} is used up.", hint)


def _edge(budget, kind, hint):
    """The last failure within the budget, the first beyond it, and one far beyond."""
    if budget:
        yield within(after(failed(budget, kind), max_retries=budget), budget, budget, hint)
    for over in (1, 3):
        yield beyond(after(failed(budget + over, kind), max_retries=budget), budget, hint)


OFF_BY_ONE = "N retries come after the first attempt, and the failure is already counted."
OWN_BUDGET = "The budget is self.config.max_retries, whatever the kind of error."
BUDGETS = [
    *_edge(5, "transient", OFF_BY_ONE),
    *(
        case
        for budget in (3, 1, 8)
        for kind in RETRYABLE
        for case in _edge(budget, kind, OWN_BUDGET)
    ),
    *_edge(0, "transient", "0 is a budget too: one attempt and no retry. Beware of `or`."),
    *_edge(120, "transient", OWN_BUDGET),
]

IN_A_ROW = "The budget is for failures in a row, of any kind. A success starts it afresh."
STREAKS = [
    within(after([*failed(3), SUCCESS, *failed(3)], max_retries=3), 3, 3, IN_A_ROW),
    within(after([SUCCESS] * 9 + failed(1), max_retries=1), 1, 1, IN_A_ROW),
    within(after(["auth", SUCCESS, "transient"], max_retries=1), 1, 1, IN_A_ROW),
    beyond(after([*failed(1), SUCCESS, *failed(4)], max_retries=3), 3, IN_A_ROW),
    beyond(after(RETRYABLE, max_retries=2), 2, IN_A_ROW),
]

PLAINEST = [KINDS[0], *BUDGETS[:6]]
# Every kind of error on both sides of a small budget, and histories that are long.
CORNERS = [
    *(
        Case(after(failed(n, kind), max_retries=1), False, "Rule 1 or 2 says no.", "", retryable)
        for kind, retryable in [*product(HOPELESS, [True]), *product(RETRYABLE, [False])]
        for n in (1, 2)
    ),
    *(case for kind in RETRYABLE for case in _edge(0, kind, "")),
    *(
        beyond(after(failed(2, kind), max_retries=1), 1, "")._replace(retry_delay=7.0)
        for kind in RETRYABLE
    ),
    beyond(after(failed(1), max_retries=-1), -1, ""),
    *(
        Case(after([kind]), kind in RETRYABLE, "The message has no say in this.", text=text)
        for kind, text in [
            ("rate_limit", "401 402 unauthorized, invalid api key, quota, billing, credit balance"),
            ("permanent", "429 503 rate limit, overloaded, timed out, try again"),
        ]
    ),
    within(after(["transient", SUCCESS] * 150 + failed(1), max_retries=1), 1, 1, IN_A_ROW),
    within(after(failed(1100), max_retries=10**9), 10**9, 1100, ""),
]

BASICS = [KINDS[0], BUDGETS[2]]  # one True and one False
ALL = KINDS + BUDGETS + STREAKS + CORNERS
WATCHED = [case for case in KINDS + BUDGETS + STREAKS if len(case.history.attempts) < 7] + [
    CORNERS[-2]
]

earlier_attempts = st.lists(st.sampled_from([SUCCESS, *RETRYABLE, *HOPELESS]), max_size=4)


def _both_sides(earlier, failures, spare, kind):
    attempts, enough = [*earlier, SUCCESS, *failed(failures, kind)], failures + spare
    too_few = max(failures - 1 - spare, 0)
    return [
        within(after(attempts, max_retries=enough), enough, failures, ""),
        beyond(after(attempts, max_retries=too_few), too_few, ""),
    ]


generated = st.builds(
    _both_sides, earlier_attempts, st.integers(1, 12), st.integers(0, 4), st.sampled_from(RETRYABLE)
)
