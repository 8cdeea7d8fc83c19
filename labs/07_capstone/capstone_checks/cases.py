"""The schedules of each check: some fixed, and a strategy for more."""

from hypothesis import example, given, settings

from capstone_checks.harness import DONE
from capstone_checks.steps import LongReply, NoCredit, PastDate, ProxyError, SlowReply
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
TALK = (REFUND, DONE)
EMAIL_AGAIN = ToolCall("email", {"order": 7}, "t3")  # on purpose
LONG_TALK = (Reply("", (REFUND, EMAIL)), EMAIL_AGAIN, DONE)
KEYS = ["sk-" + "Qx7_Zk2-Wm9vRt4Lp8Yb", "sk-" + "ant-api03-Hn5c0Jd3Fg6Ts1Ue-Kw_7BaVi9Mo"]

BUSY, RESET = Overloaded(), ConnectionReset()
PASSING = [BUSY, RESET, ServerError(), BadGateway(), HttpError(408), HttpError(409), Stall()]
STREAMS = [StreamCut(), StreamError()]
ASKING = [
    RateLimited(7),
    RateLimited(7.5),
    RateLimited(120, vendor="openai"),
    RateLimited(45.5, form="ms"),
    RateLimited(90, form="date"),
    HttpError(503, "busy", {"Retry-After": "75"}),
]
NOT_ASKING = [RateLimited(), HttpError(429, "busy", {"Retry-After": "soon"})]
LONG_WAIT = Schedule((RateLimited(2000), DONE))
HOPELESS = [
    Unauthorized(),
    QuotaExhausted(),
    QuotaExhausted(vendor="anthropic"),
    PromptTooLong(),
    *(NoCredit(status) for status in (429, 503, 200)),
    *(HttpError(status) for status in (402, 403, 404, 407, 410, 422, 428, 431, 499)),
]
LEAKING = [
    Unauthorized(KEYS[1]),
    Unauthorized(KEYS[0], vendor="openai"),
    ProxyError(*KEYS),
    ProxyError(f"密钥{KEYS[0]}无效"),
]
ORDINALS = ("once", "twice", "thrice")
CUT = [
    StreamEndsEarly("I could not"),
    StreamEndsEarly(""),
    StreamEndsEarly("", (ToolCall("refund", {}, "t0"),)),
]


def tool_turns(count):
    return tuple(ToolCall("look", {"page": n}, f"t{n}") for n in range(count))


def alone(faults, effect_faults=(), talk=TALK, effects=1):
    return single_faults(talk, faults, effect_faults, effects=effects)


def through(fixed, faults, effect_faults=(), talk=TALK, **options):
    """Give a check all the fixed schedules first, and then one generated schedule at a time.

    So a mistake that the fixed ones catch costs the same under every seed.
    """
    generated = schedules(talk, faults, effect_faults, **options).map(lambda one: [one])

    def decorate(check):
        return settings(max_examples=20)(example(batch=fixed)(given(batch=generated)(check)))

    return decorate


RECOVERABLE = [*PASSING, *STREAMS, *ASKING, *NOT_ASKING]
FINISHING = through(
    [
        Schedule(LONG_TALK),
        Schedule((SlowReply(DONE),)),
        Schedule((LongReply(),)),
        Schedule(LONG_TALK, (RESET, "ok")),
        Schedule((*tool_turns(7), DONE)),
        Schedule((BUSY, RESET, DONE)),
        Schedule(TALK, (RESET, ReplyLost(), "ok")),
        Schedule((BUSY, BUSY, REFUND, BUSY, DONE)),
        Schedule((BUSY, BUSY, *TALK), (RESET, "ok")),
        *alone(RECOVERABLE, talk=[DONE]),
        *alone([], [Stall(), RateLimited(7), ServerError()]),
        *alone([HttpError(status) for status in (501, 504, 522, 599)], talk=[DONE]),
        Schedule((HttpError(429, "per-minute quota hit"), DONE)),
        LONG_WAIT,
    ],
    RECOVERABLE,
    [*PASSING, ReplyLost(), RateLimited(7)],
)
OUT_OF_RETRIES = Schedule((*[BUSY] * 5, DONE))
REFUSED = Schedule((Unauthorized(), DONE))
STOPPING = through(
    [
        REFUSED,
        OUT_OF_RETRIES,
        Schedule((Stall(), Stall(), Stall(), DONE)),
        Schedule((RateLimited(7200), DONE)),
        Schedule((*tool_turns(9), DONE)),
        Schedule(TALK, (HttpError(404), "ok")),
        Schedule(TALK, (RESET, RESET, RESET, "ok")),
    ],
    [BUSY, RESET, Stall(), *HOPELESS[:3]],
    [RESET, HttpError(403)],
)

ENDLESS = [Outage(fault) for fault in (BUSY, RESET, RateLimited(7), Stall(), CUT[0])]
RETRYING = through(
    [*alone(ENDLESS, ENDLESS[:4]), Schedule((BUSY, CUT[0], RateLimited(7), RESET, CUT[0], DONE))],
    [BUSY, RESET, RateLimited(7), CUT[0]],
    [RESET, ReplyLost()],
)
TALKATIVE = [Schedule((*tool_turns(4), DONE)), Schedule((BUSY, *tool_turns(4), DONE))]
SLOW = [Stall(), RateLimited(45), RateLimited(120)]
SLOWED = through(
    [
        *alone([*SLOW, *map(Outage, SLOW)], [*SLOW, Outage(Stall())]),
        Schedule((Stall(), REFUND, Stall(), DONE), (Stall(), "ok")),
        Schedule((RateLimited(95), Stall(), DONE)),
    ],
    [*SLOW, BUSY],
    SLOW,
)

ASKED = through(
    [*alone(ASKING, ASKING), Schedule((BUSY, RateLimited(7), DONE)), LONG_WAIT],
    [*ASKING, BUSY],
    ASKING,
)
UNASKED = [BUSY, RESET, StreamCut(), *NOT_ASKING]
FAILING = through(
    [
        *alone(UNASKED, [RESET, ReplyLost(), ServerError(), Stall()]),
        *alone([CUT[0], Stall(), RateLimited(0), PastDate()], talk=[DONE]),
    ],
    UNASKED,
    [RESET],
)
REFUSING = through(
    [
        *alone(HOPELESS, talk=[DONE]),
        *alone([], [HttpError(404), Unauthorized()]),
        Schedule((BUSY, Unauthorized(), DONE)),
    ],
    [*HOPELESS[:5], BUSY, RateLimited(7)],
    [HttpError(403), RESET],
)
LOSING = through(
    [
        Schedule(TALK, (ReplyLost(), "ok")),
        Schedule((EMAIL, EMAIL_AGAIN, DONE)),
        Schedule((Reply("", (EMAIL, EMAIL_AGAIN)), DONE)),
        *alone([BUSY], [ReplyLost(), RESET], LONG_TALK, effects=3),
    ],
    [BUSY],
    [ReplyLost(), RESET, Stall()],
    LONG_TALK,
    effects=3,
)
CUTTING = through(
    [*alone(CUT), Schedule((*[CUT[0]] * 3, DONE)), Schedule((BUSY, BUSY, CUT[0], DONE))],
    [*CUT, *STREAMS],
)
QUOTING = through(
    [
        *alone([*LEAKING, RESET], [*LEAKING, RESET]),
        Schedule((*[LEAKING[2]] * 3, DONE)),
        Schedule((*map(ProxyError, ORDINALS), DONE)),
    ],
    [*LEAKING, RESET],
    LEAKING,
)
CANCELLING = through(
    [
        Schedule(schedule.model, schedule.effect, cancel_at)
        for schedule in alone([Stall(), RateLimited(45), BUSY], [Stall(), RateLimited(45), RESET])
        for cancel_at in (0.013, 30.013)
    ],
    [Stall(), RateLimited(45), BUSY],
    [Stall(), RESET],
    cancels=(0.013, 3.013, 30.013, 70.013),
)
