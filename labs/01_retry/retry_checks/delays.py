"""Cases for get_retry_delay: each is a history and its base delay, before the jitter.

An answer may draw from a source that ignores our seed. Wherever chance could fail a right answer,
a comment gives the odds; together they are under one in 10^9 runs.
"""

import bisect
import itertools
import math
import time
from typing import NamedTuple

from hypothesis import strategies as st

from pytest_agentlab import Clock, fail, require
from retry_checks.effects import require_unchanged
from retry_checks.sessions import SUCCESS, History, after, failed, failure, session_state

SLACK = 0.000_501  # rounding to the millisecond does no harm


class Case(NamedTuple):
    history: History
    base: float
    hint: str = ""


def draw(session, case):
    """One delay, which must be within 20% of the base."""
    delay = session.get_retry_delay()
    if not _in_range(delay, case.base):
        _explain(session, case, delay)
    return float(delay)


def _in_range(delay, base):
    return _is_number(delay) and 0.8 * base - SLACK <= float(delay) <= 1.2 * base + SLACK


def _is_number(value):
    return isinstance(value, float) or type(value) is int


def _ends(session):
    """The least and the greatest of many delays."""
    delays = [each for each in (session.get_retry_delay() for _ in range(300)) if _is_number(each)]
    return min(delays, default=0), max(delays, default=0)


def _centred(ends, base):
    return 0.97 * base < sum(ends) / 2 < 1.03 * base


def _default_ends(session, failures=1):
    """The same for a new session of the answer's class, with the default config."""
    other = type(session)("task-1")
    for _ in range(failures):
        other.record_attempt(False)
    return _ends(other)


def _only_too_wide(session, case):
    """Whether the base is right, and the jitter is too wide here as it is everywhere."""
    first = _default_ends(session)
    too_wide = _centred(first, 2) and not _in_range(first[1], 2)
    return too_wide and _centred(_ends(session), case.base)


def _fills_the_range(ends, base):
    """300 right delays miss one of these ends with odds under 1 in 10^13."""
    return (
        all(_in_range(end, base) for end in ends)
        and ends[0] < 0.84 * base
        and ends[1] > 1.16 * base
    )


def _case_hint(session, case):
    """A case's hint fits only an answer that gets the default delays right."""
    least, most = _default_ends(session)
    if not _fills_the_range((least, most), 2):
        span = f"from {least:.2g} to {most:.2g} s"
        return f"Start with the first delay. Yours runs {span}, and should from 1.6 to 2.4."
    for simpler in DEFAULTS:
        if not _centred(_default_ends(session, len(simpler.history.attempts)), simpler.base):
            return simpler.hint
    return case.hint


def _explain(session, case, delay):
    """Fail, after more draws to tell a wrong base from a wrong jitter."""
    base = case.base
    reason, hint = "The result must be a number of seconds.", "Return the delay, as a float."
    if _is_number(delay):
        reason = f"The base is {base:g} s, and the delay is not within 20% of it."
        if _centred(_ends(session), base):
            hint = "Your base seems right. Is the jitter a factor, and from 0.8 to 1.2?"
        else:
            hint = _case_hint(session, case)
    expected = f"from {0.8 * base:g} to {1.2 * base:g}"
    fail(reason, input=str(case.history), expected=expected, got=delay, hint=hint)


def sample(sessions, case, draws):
    """A delay from each session in turn. Time moves on, for a generator that is seeded by it."""
    clock = Clock.current()
    for session in itertools.islice(sessions, draws):
        clock.advance(1e-6)
        yield draw(session, case)


def judge(lab, cases, draws=12, *, base_only=False):
    """With `base_only`, a jitter that is too wide passes, since it has checks of its own."""
    for case in cases:
        session = case.history.session(lab)
        count = session.consecutive_failures
        for _ in range(draws):
            delay = session.get_retry_delay()
            # A changed count would otherwise be reported as a wrong base.
            if session.consecutive_failures != count:
                before = session_state(case.history.session(lab))
                require_unchanged(before, session_state(session), case.history)
            if not _in_range(delay, case.base):
                if base_only and _only_too_wide(session, case):
                    break
                _explain(session, case, delay)


def _draw_for_base(session, case):
    delay = session.get_retry_delay()
    if not (_in_range(delay, case.base) or _only_too_wide(session, case)):
        _explain(session, case, delay)
    return delay


def judge_one_life(lab):
    """One session is asked after every attempt, so an answer cannot keep an old base."""
    session, attempts = lab.RetrySession("task-1"), []
    outcomes = [*failed(6), SUCCESS, *failed(2), SUCCESS, SUCCESS, *failed(1)]
    for kind, base in zip(outcomes, [2, 4, 8, 16, 32, 32, 2, 2, 4, 2, 2, 2], strict=True):
        session.record_attempt(kind == SUCCESS, failure(lab, "transient"))
        attempts.append(kind)
        _draw_for_base(session, Case(after(attempts), base, "It was asked after each attempt."))


def schedule(bases, hint, **config):
    return [Case(after(failed(n), **config), base, hint) for n, base in enumerate(bases, 1)]


DEFAULTS = [
    *schedule([2], ""),
    *schedule([2, 4, 8, 16, 32], "Each failure multiplies the base by backoff_factor.")[1:],
    *schedule([2, 4, 8, 16, 32, 32, 32], "The base stops growing at max_delay.")[5:],
]


def judge_outage(lab, model):
    """Call a model that keeps failing, and wait as the answer says, for the timeline."""
    session = lab.RetrySession("task-1")
    for case in DEFAULTS:
        try:
            model()
        except Exception:
            session.record_attempt(False, failure(lab, "transient"))
        time.sleep(max(_draw_for_base(session, case), 0))


GROWS = "The base grows until it reaches max_delay, however many failures that takes."
FROM_CONFIG = "Read all three numbers from self.config. Any of them may be an int."
CONFIGS = [
    *schedule([1, 3, 9, 27, 50, 50], FROM_CONFIG, initial_delay=1, backoff_factor=3, max_delay=50),
    *schedule([0.5, 0.75, 1.125, 1.6875], FROM_CONFIG, initial_delay=0.5, backoff_factor=1.5),
    *schedule([2, 4, 5, 5], FROM_CONFIG, max_delay=5.0),
    *schedule([100, 200, 400, 600], FROM_CONFIG, initial_delay=100.0, max_delay=600.0),
    *schedule(
        [0.004, 0.04], "Do not round, or set a floor.", initial_delay=0.004, backoff_factor=10
    ),
    *schedule(
        [10, 10], "The cap holds for the first wait too.", initial_delay=60.0, max_delay=10.0
    ),
    *schedule([2, 4, 8], "max_retries has no say in the delay.", max_retries=1),
    *(
        Case(
            after(failed(n), initial_delay=0.1, backoff_factor=1.5, max_delay=3600.0),
            base,
            GROWS,
        )
        for n, base in [(13, 12.974633789), (22, 498.788509512), (27, 3600)]
    ),
]

IN_A_ROW = "Only the failures since the last success count."
STREAKS = [
    Case(after([]), 2, "Zero failures are treated as one."),
    Case(after([], initial_delay=5.0, backoff_factor=3.0), 5, "Zero failures are treated as one."),
    Case(after([], initial_delay=60.0), 32, "Zero failures are treated as one, cap and all."),
    Case(after([*failed(3), SUCCESS]), 2, "A success leaves zero failures, treated as one."),
    Case(after([*failed(3), SUCCESS, *failed(1)]), 2, IN_A_ROW),
    Case(after([SUCCESS, SUCCESS, *failed(3)]), 8, IN_A_ROW),
    *(
        Case(after([*failed(2), kind]), 8, "The kind of error has no say in the delay.")
        for kind in ("rate_limit", "concurrency", "auth", "permanent")
    ),
]

# The far corners of the rules. One check tries them, so they cost little.
CORNERS = [
    *(
        Case(after(failed(n), initial_delay=0.01, backoff_factor=1.5, max_delay=1e9), base, GROWS)
        for n, base in [(36, 14_561.096), (60, 245_123_124.78), (65, 1e9)]
    ),
    *schedule([2, 2_000, 2e6], "", backoff_factor=1000, max_delay=1e7),
    *schedule([0.001, 0.002], "Do not set a floor.", initial_delay=0.001),
    *schedule([0.25, 0.25], "", initial_delay=0.25, max_delay=0.25),
    *schedule([2, 4, 8], "", max_delay=math.inf),
    *schedule([2, 4, 8], "max_retries has no say in the delay.", max_retries=0),
    Case(after([*failed(150), SUCCESS] * 2 + failed(2)), 4, IN_A_ROW),
]

ALL = DEFAULTS + CONFIGS + STREAKS + CORNERS

AT_THE_CAP = "Cap the base first, then multiply. Otherwise clients at the cap all return together."
# These lean as little as they can on how the base grows, which has checks of its own.
SPREADS = [
    Case(after(failed(1)), 2),
    Case(after([]), 2),
    Case(
        after(failed(1), initial_delay=16.0),
        16,
        "The jitter is a factor, so it grows with the base.",
    ),
    Case(after(failed(2), initial_delay=16.0), 32, AT_THE_CAP),
    Case(after(failed(20)), 32, AT_THE_CAP),
    Case(after(failed(2), initial_delay=1, backoff_factor=2, max_delay=50), 2),
    Case(after(failed(1), initial_delay=0.25), 0.25),
    Case(after(failed(2), initial_delay=300.0, max_delay=900.0), 600),
    Case(after(failed(1), initial_delay=0.01), 0.01),
    Case(after(failed(1), initial_delay=86400.0, max_delay=1e6), 86400),
    Case(after([SUCCESS]), 2),
    *(Case(after([kind]), 2) for kind in ("rate_limit", "concurrency")),
]
CAPPED = [
    Case(after(failed(20), max_delay=cap), cap, "The base stops growing at max_delay.")
    for cap in (32.0, 5.0)
]


def judge_spread(case, sessions, who, reach):
    """Draw until one delay is `reach` below the base and one is that far above it.

    There are enough draws that a right answer misses an end with odds under 2 in 10^12.
    """
    draws = 10 * math.ceil(-1.2 / math.log10(1 - (0.2 - reach) / 0.4))
    low, high = case.base * (1 - reach), case.base * (1 + reach)
    least, most = float("inf"), 0.0
    for delay in sample(sessions, case, draws):
        least, most = min(least, delay), max(most, delay)
        if least <= low and most >= high:
            return
    if least == most:
        reason = f"{who} got the very same delay {draws:,} times."
        hint = "Multiply by a new random factor on every call, and do not seed the generator."
    else:
        reason = f"{who} got {draws:,} delays, all from {least:.3g} to {most:.3g} s."
        hint = "The factor runs all the way from 0.8 to 1.2."
    expected = f"delays all over the range from {0.8 * case.base:g} to {1.2 * case.base:g}"
    if case.hint and _fills_the_range(_default_ends(next(sessions)), 2):
        hint = case.hint
    fail(reason, input=str(case.history), expected=expected, hint=hint)


def judge_one_session(lab, case, reach):
    judge_spread(case, itertools.repeat(case.history.session(lab)), "One session", reach)


def judge_herd(lab, case):
    herd = (case.history.session(lab) for _ in itertools.count())
    judge_spread(case, herd, "A herd of new sessions", reach=0.12)


# Between whole percents, so that a factor drawn in steps of 1% gets its fair shares too.
EDGES = [0.8, 0.845, 0.895, 0.945, 0.995, 1.045, 1.095, 1.145, 1.2]


def _worst_stretch(delays, base):
    """The stretch whose share of the delays is furthest from fair: how far, and its details."""
    delays = sorted(delays)
    below = [0, *(bisect.bisect(delays, base * edge) for edge in EDGES[1:-1]), len(delays)]
    stretches = [
        ((up_to_end - up_to_start) / len(delays), (end - start) / 0.4, base * start, base * end)
        for (start, up_to_start), (end, up_to_end) in itertools.combinations(
            zip(EDGES, below, strict=True), 2
        )
    ]
    return max(
        (abs(share - fair), share, fair, start, end) for share, fair, start, end in stretches
    )


def judge_evenness(lab, case):
    """Every stretch of the range must get its share. A doubtful sample is taken again, larger.

    By Hoeffding's inequality, 12,000 uniform draws are off by 0.035 in one of these 35 stretches
    with odds of 70 * exp(-2 * 12_000 * 0.035 ** 2): about 1 in 10^11.
    """
    sessions = itertools.repeat(case.history.session(lab))
    delays = list(sample(sessions, case, 2_000))
    if _worst_stretch(delays, case.base)[0] > 0.03:
        delays = list(sample(sessions, case, 12_000))
    off, share, fair, start, end = _worst_stretch(delays, case.base)
    given = f"{len(delays):,} calls after {case.history}"
    require(
        len(set(delays)) > 32,
        f"The jitter is not uniform. The number of different delays is only {len(set(delays))}.",
        input=given,
        expected="any number in the range",
        hint="Draw a new factor on every call. Do not round it, or choose it from a list.",
    )
    # Even with only 33 values, 12 delays come again by chance with odds under 1 in 10^13.
    again = (n for n, delay in enumerate(delays) if n and delay == delays[0])
    require(
        not any(delays[n : n + 12] == delays[:12] for n in again),
        "The jitter is not fresh: the same delays come round again, in the same order.",
        input=given,
        hint="Draw a new factor on every call.",
    )
    require(
        off < 0.035,
        f"The jitter is not uniform: {share:.0%} of the delays are from {start:g} to {end:g} s.",
        input=given,
        expected=f"about {fair:.0%} of them there",
        hint="Every factor from 0.8 to 1.2 must be as likely as any other.",
    )


HUGE = "The power is too large for a float long before this. Use the cap then, and still jitter it."
LONG_OUTAGES = [
    Case(after(failed(100_000)), 32, HUGE),
    Case(after(failed(100_000), initial_delay=1, backoff_factor=2, max_delay=50), 50, HUGE),
    Case(after(failed(2_000), initial_delay=0.5, backoff_factor=2), 32, HUGE),
    Case(after(failed(2_000), backoff_factor=1.5, max_delay=600.0), 600, HUGE),
    Case(after(failed(2_000), backoff_factor=10.0), 32, HUGE),
    Case(after(failed(1024)), 32, HUGE),  # the power fits in a float, and the product does not
    Case(after(failed(1025)), 32, HUGE),  # neither does
]


def judge_long_outages(lab):
    # A jitter that is already wrong in a short outage has cost points in its own checks.
    with_jitter = _fills_the_range(_default_ends(lab.RetrySession("task-1"), 20), 32)
    for case in LONG_OUTAGES:
        _judge_long_outage(lab, case, with_jitter)


def _judge_long_outage(lab, case, with_jitter):
    session = case.history._replace(attempts=failed(1)).session(lab)
    count, info = len(case.history.attempts), failure(lab, "transient")
    try:  # a short cut, since recording 100,000 attempts takes longer than all other checks
        session.consecutive_failures = count - 1
        session.attempts.extend(itertools.repeat(session.attempts[0], count - 2))
        if session.attempt_count == 1:
            session.attempt_count = count - 1
    except (AttributeError, LookupError):  # the answer has rewritten the given class
        session = case.history._replace(attempts=failed(count - 1)).session(lab)
    session.record_attempt(False, info)
    try:
        _draw_for_base(session, case)
    except OverflowError as error:
        fail(f"It raised OverflowError: {error}.", input=str(case.history), hint=HUGE, raised=error)
    name = "session.consecutive_failures"
    require_unchanged({name: str(count)}, {name: str(session.consecutive_failures)}, case.history)
    # Each draw may be slow, and a short reach takes few. One of the shortest outages gets them all.
    reach = 0.19 if count == 1025 else 0.05
    if with_jitter:
        judge_spread(case, itertools.repeat(session), "One session", reach)


def _backwards(base, factor, failures, headroom, earlier):
    """Start from the base that is wanted. Headroom under 1 puts the cap below it."""
    config = {
        "initial_delay": base / factor ** (failures - 1),
        "backoff_factor": factor,
        "max_delay": base * headroom,
    }
    history = after([*failed(earlier), SUCCESS, *failed(failures)], **config)
    return [Case(history, config["max_delay"] if headroom < 1 else base)]


generated = st.builds(
    _backwards,
    st.integers(10, 1000),
    st.sampled_from([2.0, 1.5, 2.5, 3, 4.0]),
    st.integers(1, 6),
    st.sampled_from([4, 1, 0.5, 0.25]),
    st.integers(0, 3),
)
