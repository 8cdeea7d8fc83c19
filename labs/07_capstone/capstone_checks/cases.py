"""The schedules of each check: some fixed, and a strategy for more."""

from itertools import pairwise

from hypothesis import example, given, settings

from capstone_checks.harness import DONE
from capstone_checks.steps import (
    OTHER_CLASSES,
    Failure,
    Leak,
    NoHeaders,
    OddReply,
    OtherClass,
    SlowReply,
    StopsWith,
    Until,
)
from capstone_checks.texts import KEYS, LEAKS, REPLIES, RESULTS
from pytest_agentlab import (
    BadGateway,
    ConnectionReset,
    HttpError,
    Outage,
    Overloaded,
    PromptTooLong,
    QuotaExhausted,
    RateLimited,
    Reply,
    ReplyLost,
    Schedule,
    ServerError,
    Stall,
    StreamCut,
    StreamEndsEarly,
    StreamError,
    ToolCall,
    Unauthorized,
    schedules,
    single_faults,
)

REFUND = ToolCall("refund", {"order": 7}, "t1")
EMAIL = ToolCall("email", {"order": 7}, "t2")
EMAIL_AGAIN = ToolCall("email", {"order": 7}, "t3")  # on purpose
SLOW_TOOLS = (ToolCall("slow", {"step": 1}, "t5"), ToolCall("slow", {"step": 2}, "t4"))
TALK = (REFUND, DONE)
LONG_TALK = (Reply("", (REFUND, EMAIL)), EMAIL_AGAIN, DONE)

BUSY, RESET = Overloaded(), ConnectionReset()
PASSING = [BUSY, RESET, ServerError(), BadGateway(), HttpError(408), HttpError(409), Stall()]
STREAMS = [StreamCut(), StreamError()]
SECONDS = [
    RateLimited(7),
    RateLimited(7.5),
    RateLimited(120, vendor="openai"),
    RateLimited(45.5, form="ms"),
    HttpError(503, "busy", {"Retry-After": "75"}),
]
DATE = RateLimited(90, form="date")
NOT_ASKING = [RateLimited(), HttpError(429, "busy", {"Retry-After": "soon"})]
NO_WAIT_LEFT = [
    RateLimited(0),
    Until(-90_000),
    Until(0),
    *(
        Failure(429, {"retry-after": value})
        for value in ("", "-5", "Thu, 99 Jan 2026 12:00:00 GMT")
    ),
    *(Failure(429, {"retry-after-ms": value}) for value in ("0", "", "-5", "soon")),
]
REFUSED = [Unauthorized(), PromptTooLong(), QuotaExhausted(vendor="anthropic"), HttpError(404)]
LEAKING = [
    Unauthorized(KEYS["usual"]),
    Unauthorized(KEYS["shortest"], vendor="openai"),
    Leak("many keys"),
    Leak("a key in Chinese"),
]
CUT = [
    StreamEndsEarly("I could not"),
    StreamEndsEarly(""),
    StreamEndsEarly("", (ToolCall("refund", {}, "half"),)),
    StreamEndsEarly(
        "All is well.", tuple(ToolCall("refund", {"order": n}, f"whole{n}") for n in (8, 9))
    ),
    StreamEndsEarly("It is sent. " * 30 + "That is all."),
]


def tool_turns(count):
    return tuple(ToolCall("look", {"page": n}, f"t{n}") for n in range(count))


def alone(faults, effect_faults=(), talk=TALK, effects=1):
    return single_faults(talk, faults, effect_faults, effects=effects)


def first(*faults):
    """Each fault alone, at the model's first call."""
    return alone(faults, talk=[DONE])


def both(*faults):
    """These faults in a row, at the model and then, in another schedule, at a tool."""
    return [Schedule((*faults, DONE)), Schedule(TALK, (*faults, "ok"))]


def through(fixed, faults, effect_faults=(), talk=TALK, **options):
    """Give a check all the fixed schedules first, and then one generated schedule at a time.

    So a mistake that the fixed ones catch costs the same under every seed.
    """
    generated = schedules(talk, faults, effect_faults, **options).map(lambda one: [one])

    def decorate(check):
        return settings(max_examples=6)(example(batch=fixed)(given(batch=generated)(check)))

    return decorate


# Task 1

_ODD_ARGUMENTS = {"to": None, "note": " 退款\n", "count": 0, "lines": [{"id": 7}]}
TALKS = [
    Schedule((DONE,)),
    Schedule((Reply("I will refund it.", (REFUND, EMAIL)), *tool_turns(1), DONE)),
    Schedule((BUSY, Reply("", (EMAIL, REFUND)), RESET, DONE), ("ok", RESET, "ok")),
    Schedule((Reply("", SLOW_TOOLS), DONE)),
    Schedule((ToolCall("Look", _ODD_ARGUMENTS, " Call_1"), ToolCall("list", {}, "t2"), DONE)),
    Schedule((Reply("", tuple(ToolCall(name, {}, name) for name in RESULTS)), DONE)),
    Schedule((Reply("", tool_turns(25)), DONE)),
    Schedule((*(ToolCall("poll", {}, f"t{n}") for n in range(7)), DONE)),
    *(Schedule((OddReply(name),)) for name in REPLIES),
    *(Schedule((OddReply(name, (REFUND,)), DONE)) for name in REPLIES),
    Schedule((Reply("I will refund it.", (REFUND,)), "")),
    *(
        Schedule((StopsWith("", (REFUND,), reason=reason), StopsWith(DONE, reason=reason)))
        for reason in ("end_turn", "tool_use", "stop_sequence", "stop", "a_newer_reason")
    ),
    Schedule((StopsWith("I cannot do that.", reason="refusal"),)),
]
LONGEST_TALK = Schedule((*tool_turns(55), DONE))

RECOVERABLE = [*PASSING, *STREAMS, *SECONDS, DATE, *NOT_ASKING]
FINISHING = through(
    [
        Schedule(LONG_TALK),
        Schedule(LONG_TALK, (RESET, "ok")),
        *both(BUSY, RESET),
        *both(Stall(), Stall()),
        Schedule(TALK, (RESET, ReplyLost(), "ok")),
        Schedule((BUSY, BUSY, REFUND, BUSY, DONE)),
        Schedule((BUSY, BUSY, *TALK), (RESET, "ok")),
        Schedule(LONG_TALK, (RESET, RESET, "ok", RESET, "ok")),
        Schedule((Reply("", tool_turns(7)), DONE), (RateLimited(1), "ok") * 7),
        *first(*RECOVERABLE),
        *alone([], [Stall(), RateLimited(7), ServerError(), HttpError(408), HttpError(409)]),
    ],
    RECOVERABLE,
    [*PASSING, ReplyLost(), RateLimited(7)],
)
JUST_IN_TIME = [
    Schedule((SlowReply(DONE),)),
    Schedule((Stall(), SlowReply(DONE))),
    Schedule((RateLimited(100), SlowReply("", SLOW_TOOLS), SlowReply(DONE))),
    Schedule((*tool_turns(7), DONE)),
    Schedule((BUSY, CUT[0], *tool_turns(7), DONE)),
    *first(RateLimited(3500), RateLimited(3500, form="ms"), Until(3500)),
    Schedule((RateLimited(2000), Until(2100), DONE)),
    Schedule((RateLimited(1700), RateLimited(1700), DONE)),
    Schedule((RateLimited(2000), BUSY, DONE)),
    Schedule((RateLimited(1500), REFUND, BUSY, DONE), (RESET, RESET, "ok")),
]
LONG_OUTAGES = [*first(Outage(BUSY)), *alone([], [Outage(BUSY)])]
AT_OTHER_LIMITS = [
    ({"max_retries": 0, "max_turns": 1}, [Schedule((DONE,))]),
    ({"max_retries": 6, "max_seconds": 100_000}, [Schedule((*[BUSY] * 6, DONE))]),
    ({"max_retries": 24, "max_seconds": 100_000}, LONG_OUTAGES),
    ({"call_timeout": 1.5}, [Schedule((SlowReply(DONE, seconds=1.4),))]),
    ({"max_seconds": 100}, first(RateLimited(0.5, form="ms"))),
    ({"max_turns": 25}, [Schedule((*tool_turns(24), DONE))]),
    (
        {"call_timeout": 200},
        [Schedule((SlowReply("", (ToolCall("slower", {}, "t1"),), seconds=199.9), DONE))],
    ),
    ({"call_timeout": 200, "max_seconds": 300}, first(RateLimited(200))),
    ({"max_seconds": 61}, [Schedule((SlowReply("", (REFUND,)), DONE))]),
    ({"max_seconds": 100_000}, first(RateLimited(90_000))),
]
ODD_ERRORS = [
    *first(*(Failure(status) for status in (200, 302, 399, 408, 409, 429))),
    *first(*(HttpError(status) for status in (501, 503, 504, 505, 507, 511, 522, 599))),
    *first(*(OtherClass(kind.__name__) for kind in OTHER_CLASSES)),
    *first(*NO_WAIT_LEFT, Failure(None, {}), Failure(code="server_error"), NoHeaders(503)),
    *first(Failure(503, {"x-should-retry": "false"})),
    *first(Failure(response=None), Failure(429, {}, said="The per-minute quota is used up.")),
    *first(*(Failure(503, code=code) for code in ("insufficient_quota_data", "invalid_api_key"))),
    *first(
        Failure(502, {}, said="401 Unauthorized: invalid API key for the insufficient_quota log")
    ),
    *alone(
        [], [Failure(said=""), NoHeaders(500), OtherClass("ValueError"), OtherClass("KeyError")]
    ),
]
OUT_OF_RETRIES = dict(zip(("model", "tool"), both(*[BUSY] * 5), strict=True))
SILENT_REFUSAL = Failure(401, said="")
SILENT_OUTAGES = dict(zip(("model", "tool"), both(*[Failure(503, said="")] * 3), strict=True))
AT_ZERO = {
    "max_retries": both(BUSY),
    "max_turns": [Schedule(TALK)],
    "call_timeout": first(Outage(Stall())),
    "max_seconds": first(Outage(Stall())),
}
OUT_OF_TIME = [*both(Stall()), *both(RateLimited(60))]
STOPPING = through(
    [
        *both(Unauthorized()),
        *OUT_OF_RETRIES.values(),
        *both(*[Stall()] * 3),
        *both(*[Failure(said="")] * 3),
        *both(SILENT_REFUSAL),
        Schedule((BUSY, BUSY, Unauthorized(), DONE)),
        *both(RateLimited(7200)),
        Schedule((*[CUT[1]] * 3, DONE)),
        Schedule((*tool_turns(9), DONE)),
        Schedule((Reply("", (REFUND, EMAIL)), DONE), (HttpError(404), "ok")),
    ],
    [BUSY, RESET, Stall(), Unauthorized(), QuotaExhausted()],
    [RESET, HttpError(403)],
)

# Task 2

_KINDS = [BUSY, RESET, RateLimited(7), Stall(), CUT[0]]
_ENDLESS = [Outage(fault) for fault in (*_KINDS, StreamError(), HttpError(408), HttpError(409))]
_ENDLESS += [Outage(fault) for fault in (DATE, RateLimited(7, form="ms"), RateLimited(0))]
OUTAGES = [*first(*_ENDLESS[:5]), *alone([], _ENDLESS[:1])]
RETRYING = through(
    [
        *OUTAGES,
        *first(*_ENDLESS[5:]),
        *alone([], _ENDLESS[1:4]),
        Schedule((REFUND, Outage(BUSY))),
        *(Schedule((*pair, DONE)) for pair in pairwise([*_KINDS, BUSY])),
    ],
    [BUSY, RESET, RateLimited(7), CUT[0]],
    [RESET, ReplyLost()],
)
TALKATIVE = [
    Schedule((*tool_turns(4), DONE)),
    Schedule((BUSY, *tool_turns(4), DONE)),
    Schedule((*tool_turns(2), BUSY, *tool_turns(4)[2:], DONE)),
    Schedule((*tool_turns(4), DONE), ("ok", RESET, "ok")),
    Schedule((*tool_turns(2), Reply("", tool_turns(4)[2:]), DONE)),
]
HANGING = [
    *alone([Stall()], [Stall()]),
    *both(Stall(), Stall(), Stall()),
    *both(BUSY, Stall()),
    *both(RateLimited(45), Stall()),
    Schedule(LONG_TALK, ("ok", Stall(), "ok")),
]
BACKING_OFF = [*both(BUSY, BUSY), Schedule((CUT[0], CUT[0], DONE))]
SLOW = [Stall(), RateLimited(45), RateLimited(120)]
SLOWED = through(
    [
        *first(*map(Outage, SLOW)),
        *alone([], [*map(Outage, SLOW)]),
        Schedule((Stall(), REFUND, Stall(), DONE), (Stall(), "ok")),
        *both(RateLimited(95), Stall()),
        Schedule((SlowReply("", SLOW_TOOLS), DONE)),
        Schedule((SlowReply("", (REFUND,)), SlowReply(DONE))),
        Schedule((SlowReply("", (REFUND,)), Failure(429, {"retry-after": "20"}, after=30), DONE)),
        Schedule((SlowReply("", (REFUND,)), Failure(500, after=39.7), DONE)),
    ],
    [*SLOW, BUSY],
    SLOW,
)

# Task 3

_STATUSES = (None, 200, 408, 409, 500, 502, 529)
ASKED = through(
    [
        *first(*SECONDS),
        *alone(SECONDS[2:3], SECONDS[2:]),
        *first(RateLimited(3000), RateLimited(3000, form="ms"), RateLimited(99.999)),
        *first(Failure(429, {"retry-after-ms": "70000.9"})),
        *first(*(Failure(status, {"retry-after": "70"}) for status in _STATUSES)),
        *first(*(Failure(status, {"Retry-After-Ms": "70000"}) for status in (None, 200, 503))),
        *first(RateLimited(7200)),
        *both(BUSY, RateLimited(70)),
        *both(RateLimited(70), RateLimited(140)),
        *both(RateLimited(70), RateLimited(70)),
        *both(Failure(429, {"retry-after": "70"}, after=50)),
    ],
    [*SECONDS, BUSY],
    SECONDS,
)
ASKED_UNTIL = [
    *alone([DATE], [DATE]),
    *first(Until(3000), *(Until(90, status) for status in (None, 200, 503))),
    *both(RateLimited(70), Until(300)),
    Schedule((SlowReply("", (REFUND,), seconds=0.6), Until(90), DONE)),
    Schedule((SlowReply("", (REFUND,), seconds=0.4), Until(90), DONE)),
]
ASKED_FOR_DAYS = first(RateLimited(90_000), RateLimited(90_000, form="ms"), Until(90_000))
UNASKED = [BUSY, RESET, *STREAMS, *NOT_ASKING]
FAILING = through(
    [
        *first(
            *UNASKED,
            *NO_WAIT_LEFT[:5],
            *NO_WAIT_LEFT[6:9:2],
            OtherClass("ValueError"),
            *CUT[:2],
            Stall(),
            HttpError(408),
            HttpError(409),
        ),
        *alone([], [RESET, ReplyLost(), ServerError(), Stall(), RateLimited(0)]),
        *both(RESET, RESET),
        *both(RateLimited(7), BUSY),
        Schedule((REFUND, BUSY, DONE)),
        Schedule((Failure(500, after=50), DONE)),
    ],
    UNASKED,
    [RESET],
)

# Task 4

_CLIENT_ERRORS = [*range(400, 432), 444, 449, 451, 498, 499]
_WAITS = [{"retry-after": "7"}, {"retry-after-ms": "7000"}]
REFUSING = through(
    [
        *first(*REFUSED),
        *first(*(Failure(status) for status in _CLIENT_ERRORS if status not in (408, 409, 429))),
        *first(
            *(Failure(status, headers) for status, headers in zip((401, 403), _WAITS, strict=True))
        ),
        *first(Failure(400, code="rate_limit_exceeded", said="Overloaded: timed out, try again.")),
        *first(Failure(403, {"x-should-retry": "true"})),
        *alone([], [*REFUSED[:2], HttpError(404), HttpError(422)]),
        *both(BUSY, Unauthorized()),
        Schedule((REFUND, Unauthorized(), DONE)),
    ],
    [*REFUSED, BUSY, RateLimited(7)],
    [HttpError(403), RESET],
)
NO_CREDIT = [
    *alone([QuotaExhausted()], [QuotaExhausted()]),
    *both(BUSY, QuotaExhausted()),
    *first(*(Failure(status, code="insufficient_quota") for status in (429, *_STATUSES))),
    *first(*(Failure(429, headers, code="insufficient_quota") for headers in _WAITS)),
]

# Task 5

LOST_ONCE = Schedule(TALK, (ReplyLost(), "ok"))
LOST_FOR_EVER = alone([], [Outage(ReplyLost())])
# A tool's name does not say whether it has an effect.
_HARMLESS = tuple(ToolCall(name, {}, name) for name in ("list", "get_ticket", "read_mail"))
LOSING = through(
    [
        LOST_ONCE,
        *(
            Schedule(TALK, (ReplyLost(), fault, "ok"))
            for fault in (
                ReplyLost(),
                RESET,
                Stall(),
                ServerError(),
                RateLimited(7),
                HttpError(409),
            )
        ),
        Schedule(TALK, (RESET, ReplyLost(), "ok")),
        Schedule((ToolCall("hangs", {}, "t1"), DONE)),
        Schedule((Reply("", _HARMLESS), DONE), (ReplyLost(), "ok") * len(_HARMLESS)),
        Schedule((Reply("", (REFUND, EMAIL)), DONE), ("ok", ReplyLost(), "ok")),
        *alone([], [ReplyLost()], LONG_TALK, effects=3),
        Schedule((REFUND, BUSY, DONE)),
    ],
    [BUSY],
    [ReplyLost(), RESET, Stall()],
    LONG_TALK,
    effects=3,
)
_LONG_ID = "toolu_" + "0" * 70
_IDS = [
    ["call_a", "call_A", "call_a ", "call-a", "call_a2", "call_", "call_一", "call_二"],
    [f"{_LONG_ID}1", f"{_LONG_ID}2", f"1{_LONG_ID}", f"2{_LONG_ID}"],
]
ALIKE = [
    Schedule((EMAIL, EMAIL_AGAIN, DONE)),
    Schedule((Reply("", (EMAIL, EMAIL_AGAIN)), DONE)),
    Schedule((EMAIL, REFUND, EMAIL_AGAIN, DONE)),
    Schedule(LONG_TALK, (ReplyLost(), "ok", ReplyLost(), "ok")),
    *(Schedule((*(ToolCall("email", {}, id) for id in ids), DONE)) for ids in _IDS),
]

# Task 6

CUT_ONCE = alone(CUT)
CUT_TWICE = [Schedule((cut, cut, REFUND, cut, DONE)) for cut in CUT[:3]]
CUTTING = through(
    [
        *CUT_ONCE,
        *(Schedule((cut, cut, cut, DONE)) for cut in CUT[:4]),
        Schedule((BUSY, BUSY, CUT[0], DONE)),
        Schedule((CUT[0], Unauthorized(), DONE)),
        Schedule((CUT[0], RateLimited(7200), DONE)),
    ],
    [*CUT, *STREAMS],
)

# Task 7

_PLAIN = Leak("a key")
PLAIN_LEAK = Schedule((_PLAIN, DONE))
_TOO_LATE = Leak("lines", 429, {"retry-after": "7200"})
_KEY_ELSEWHERE = {"x-api-key": KEYS["shortest"]}
LEAKING_FOR_EVER = first(Outage(_PLAIN))
_ENDINGS = [
    *both(_PLAIN, _PLAIN, _PLAIN),
    *both(Leak("lines", 401)),
    *both(_TOO_LATE),
    *both(Leak("lines", None)),
    *both(Leak("lines", 429, {"retry-after": "7"})),
]
QUOTING = through(
    [
        *first(*map(Leak, LEAKS)),
        *first(*(Leak(name, 401) for name in LEAKS if "column" in name or name == "many keys")),
        *alone([], LEAKING[:1]),
        *first(*LEAKING[:2]),
        *_ENDINGS,
        *first(*(Failure(status, _KEY_ELSEWHERE, code=KEYS["usual"]) for status in (401, 502))),
        Schedule((_PLAIN, Stall(), Stall(), DONE)),
        Schedule((_PLAIN, *tool_turns(9), DONE)),
        Schedule((ToolCall("read_key", {}, "t1"), DONE)),
    ],
    [*LEAKING, RESET],
    LEAKING,
)
LOGGED = [
    *first(*map(Leak, ("lines", "a long page", "many keys", "a key in JSON"))),
    *first(*LEAKING[:2], Leak("a key", 429, code="insufficient_quota")),
    *_ENDINGS,
    Schedule((RESET, REFUND, RESET, DONE), (RESET, "ok")),
    Schedule((Leak("lines", 429, {"retry-after": "45"}), DONE), cancel_at=10),
]

# Task 8


def cancelled(batch, *times):
    return [Schedule(each.model, each.effect, time) for each in batch for time in times]


CANCELLED_EARLY = cancelled(both(Stall()), 0.013)
CANCELLING = through(
    [
        *cancelled(
            alone([Stall(), RateLimited(45), BUSY], [Stall(), RateLimited(45), RESET]), 0.013
        ),
        *cancelled([*both(RateLimited(45)), *first(DATE, RateLimited(45.5, form="ms"))], 30.013),
        *cancelled(first(CUT[0], RateLimited(7200)), 0.013),
        *cancelled(both(Stall(), Stall(), Stall()), 60.013, 100, 170),
        *cancelled([Schedule((Reply("", SLOW_TOOLS), DONE))], 30, 90),
    ],
    [Stall(), RateLimited(45), BUSY],
    [Stall(), RESET],
    cancels=(0.013, 3.013, 30.013, 70.013),
)
