"""Cases for decide_recovery: each is a history, the other arguments, and the action to take."""

from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

from pytest_agentlab import expect, fail, require
from retry_checks.retries import earlier_attempts
from retry_checks.sessions import HOPELESS, RETRYABLE, SUCCESS, History, after, failed

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"


class Case(NamedTuple):
    history: History
    arguments: dict
    expected: str
    rule: str
    hint: str = ""

    def __str__(self):
        arguments = "".join(f", {name}={value!r}" for name, value in self.arguments.items())
        return f"decide_recovery(session{arguments}) after {self.history}"


def rule(expected, text, histories, variants=({},), hint=""):
    """Every history with every set of arguments."""
    return [Case(each, more, expected, text, hint) for each in histories for more in variants]


def judge(lab, cases, *sides):
    """Judge each action. The functions in `sides` judge the rest, so that a mistake costs once."""
    for case in cases:
        got = _judge_action(lab, case)
        for side in sides:
            side(case, got)


def _judge_action(lab, case):
    got = lab.decide_recovery(case.history.session(lab), **case.arguments)
    if not isinstance(got, lab.RecoveryDecision):
        reason = "The result must be a RecoveryDecision."
        wanted = f"RecoveryDecision(RecoveryAction.{case.expected}, ...)"
        fail(reason, input=str(case), expected=wanted, got=got, hint="Return one.")
    action = lab.RecoveryAction[case.expected]
    if got.action is not action:
        # A case's hint fits only an answer that gets the plainest cases right.
        if case not in PLAINEST:
            judge(lab, PLAINEST)
        expect(got.action, action, case.rule, input=str(case), hint=case.hint)
    return got


def its_target(case, got):
    target = case.arguments.get("last_good_commit") if case.expected == "ROLLBACK" else None
    if type(got.target) is not type(target) or got.target != target:
        reason = "A rollback's target is last_good_commit, even if None. Nothing else has a target."
        hint = "Pass the target to the rollback's decision alone, just as you got it."
        expect(got.target, target, reason, input=str(case), hint=hint)


def its_reason(case, got):
    if not (isinstance(got.reason, str) and got.reason.strip()):
        reason, hint = "The decision gives no reason.", "Say why, for whoever reads the log."
        fail(reason, input=str(case), expected="some text", got=got.reason, hint=hint)


PARTIAL = {"has_partial_commits": True}
NEEDED = {"is_skippable": False}
KNOWN = {"last_good_commit": COMMIT}

ROLL_BACK = "Rule 1: partial commits and 2 or more failures in a row mean a rollback."
ASK = "Rule 2: after an AUTH failure, every other task would fail too."
GO_ON = "Rule 3: the last attempt did not fail for good, and the failures are within the budget."
GIVE_UP = "Rule 4: no retry is left or can help, and the task is skippable."
LAST_RESORT = "Rule 5: no retry is left or can help, and the task cannot be skipped."
FIRST = "Rule 1 has just two conditions. Does your code test another one, here or before it?"

EXAMPLES = [
    *rule("RETRY", GO_ON, [after(failed(2))]),
    *rule("ROLLBACK", ROLL_BACK, [after(failed(2))], [PARTIAL | KNOWN], FIRST),
    *rule("SKIP", GIVE_UP, [after(failed(6))], [{"max_retries": 5}, {}]),
    *rule("ESCALATE", LAST_RESORT, [after(failed(6))], [NEEDED]),
]

ONLY_ONE = rule(
    "RETRY",
    "Rule 1 needs 2 or more failures in a row, so rule 3 decides.",
    [after(failed(1))],
    [PARTIAL | KNOWN],
    "How many failures does your rollback ask for?",
)
ROLLBACKS = [
    *rule(
        "ROLLBACK",
        ROLL_BACK,
        [after(failed(n)) for n in (2, 3, 9)]
        + [after(["transient", kind]) for kind in ("rate_limit", "concurrency", *HOPELESS)],
        [PARTIAL | KNOWN, PARTIAL, PARTIAL | KNOWN | NEEDED, PARTIAL | {"max_retries": 0}],
        FIRST,
    ),
    *ONLY_ONE,
    *rule(
        "RETRY",
        "Rule 1 needs 2 or more failures in a row, so rule 3 decides.",
        [after([*failed(3), SUCCESS, *failed(1)]), after([*failed(2), SUCCESS])],
        [PARTIAL | KNOWN],
        "Count consecutive failures, not attempts.",
    ),
    *rule(
        "RETRY",
        "Rule 1 needs partial commits, so rule 3 decides.",
        [after(failed(3))],
        [KNOWN, KNOWN | {"has_partial_commits": False}],
        "A last good commit is where a rollback would go, not a reason for one.",
    ),
]

ONE_FAILURE = [{}, KNOWN, PARTIAL | KNOWN, {"max_retries": 9}]
LAST_ONLY = 'Look at the last attempt alone. Its "error_type" is a string such as "auth", or None.'
HOPELESS_ERRORS = [
    *rule(
        "ESCALATE", ASK, [after(["auth"])], [*ONE_FAILURE, NEEDED, {"max_retries": 0}], LAST_ONLY
    ),
    *rule(
        "ESCALATE",
        ASK,
        [after([*earlier, "auth"]) for earlier in (failed(1), failed(8), ["permanent"], [SUCCESS])],
        [KNOWN],
        "This rule comes before the budget and before skipping. " + LAST_ONLY,
    ),
    *rule("SKIP", GIVE_UP, [after(["permanent"])], ONE_FAILURE, LAST_ONLY),
    *rule(
        "SKIP", GIVE_UP, [after([k, "permanent"]) for k in ("transient", "auth")], hint=LAST_ONLY
    ),
    *rule(
        "ESCALATE",
        LAST_RESORT,
        [after(["permanent"])],
        [NEEDED | more for more in ONE_FAILURE],
        LAST_ONLY,
    ),
    *rule(
        "RETRY",
        GO_ON,
        [after([kind, last]) for kind in HOPELESS for last in ("transient", SUCCESS)],
        hint=LAST_ONLY,
    ),
    *rule("SKIP", GIVE_UP, [after(["auth", *failed(6)])], hint=LAST_ONLY),
]


def _edge(budget, own, hint, kind="transient", earlier=()):
    """The last failure within the budget and the first beyond it. `own` is the session's."""
    given = KNOWN if budget == own else KNOWN | {"max_retries": budget}
    last, first = (
        after([*earlier, *failed(n, kind)], max_retries=own) for n in (budget, budget + 1)
    )
    return [
        *rule("RETRY", GO_ON, [last], [given, given | NEEDED], hint),
        *rule("SKIP", GIVE_UP, [first], [given], hint),
        *rule("ESCALATE", LAST_RESORT, [first], [given | NEEDED], hint),
    ]


OWN = "With max_retries=None, the budget is session.config.max_retries."
GIVEN = "A max_retries that is given replaces the session's, so should_retry is no help here."
ZERO = "0 is a budget too. `max_retries or ...` takes it for None."
BUDGETS = [
    *_edge(5, 5, "A budget of N still allows a retry after N failures, as should_retry does."),
    *_edge(2, 2, OWN, "rate_limit"),
    *_edge(12, 12, OWN, "concurrency"),
    *_edge(0, 0, OWN),
    *_edge(2, 5, GIVEN),
    *_edge(7, 3, GIVEN),
    *_edge(1, 0, GIVEN),
    *_edge(0, 5, ZERO),
    *_edge(2, 2, "Only failures in a row use up the budget.", earlier=[*failed(4), SUCCESS]),
    *rule("RETRY", GO_ON, [after([]), after([SUCCESS])], [{}, PARTIAL | KNOWN], LAST_ONLY),
    *rule("SKIP", GIVE_UP, [after(failed(20))], [{"max_retries": None}], OWN),
    *rule("SKIP", GIVE_UP, [after(failed(1), max_retries=0)], [PARTIAL | KNOWN], "Rule 1 needs 2."),
]

PLAINEST = [*EXAMPLES, *ONLY_ONE, *BUDGETS[:4]]


def _mixes(**choices):
    """Every mix of the choices, as arguments."""
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


_EITHER = [True, False]
_LONG = ["auth", "permanent", SUCCESS] * 100
# Each rule, with every value of the arguments that have no say in it. One check tries these.
CORNERS = [
    *rule(
        "ROLLBACK",
        ROLL_BACK,
        [after(["auth", kind], max_retries=0) for kind in ("transient", *HOPELESS)],
        _mixes(has_partial_commits=[True], is_skippable=_EITHER, max_retries=[None, 9]),
    ),
    *rule(
        "ROLLBACK",
        ROLL_BACK,
        [after(failed(2))],
        _mixes(has_partial_commits=[True], last_good_commit=["", " Main~1\n", "分支" * 6000]),
    ),
    *(
        case
        for expected, text, histories, skippable in [
            ("ESCALATE", ASK, [["auth"], [*failed(2), SUCCESS, "auth"]], _EITHER),
            ("RETRY", GO_ON, [[], ["auth", SUCCESS]], _EITHER),
            ("SKIP", GIVE_UP, [["permanent"]], [True]),
            ("ESCALATE", LAST_RESORT, [["permanent"]], [False]),
        ]
        for case in rule(
            expected,
            text,
            [after(attempts) for attempts in histories],
            _mixes(
                has_partial_commits=_EITHER,
                is_skippable=skippable,
                max_retries=[None, 0, 9],
                last_good_commit=[COMMIT],
            ),
        )
    ),
    *(case for kind in RETRYABLE for case in _edge(1, 1, "", kind)),
    *rule("ESCALATE", LAST_RESORT, [after(failed(1), max_retries=0)], [PARTIAL | KNOWN | NEEDED]),
    *rule("SKIP", GIVE_UP, [after(failed(1))], [{"max_retries": -1}]),
    *rule("RETRY", GO_ON, [after(failed(300), max_retries=300)]),
    *rule("RETRY", GO_ON, [after([*_LONG, *failed(1)])], [PARTIAL]),
]

WATCHED = EXAMPLES + ROLLBACKS + HOPELESS_ERRORS + BUDGETS + CORNERS[-1:]
ALL = EXAMPLES + ROLLBACKS + HOPELESS_ERRORS + BUDGETS + CORNERS


def _endings(earlier, failures, kind, own, commit):
    """One history, with the ending and the arguments that lead to each rule in turn."""

    def case(expected, text, last=kind, **arguments):
        history = after([*earlier, SUCCESS, *failed(failures - 1, kind), last], max_retries=own)
        return Case(history, {**arguments, "last_good_commit": commit}, expected, text)

    return [
        case("ROLLBACK", ROLL_BACK, has_partial_commits=True),
        case("ESCALATE", ASK, "auth"),
        case("RETRY", GO_ON, max_retries=failures),
        case("SKIP", GIVE_UP, max_retries=failures - 1),
        case("ESCALATE", LAST_RESORT, "permanent", is_skippable=False),
    ]


generated = st.builds(
    _endings,
    earlier_attempts,
    st.integers(2, 9),
    st.sampled_from(RETRYABLE),
    st.integers(0, 9),
    st.sampled_from([COMMIT, None, "v1.4", "e83c516"]),
)
