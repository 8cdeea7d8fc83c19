"""Judging backoff_delay.

An answer may draw from a source that ignores our seed. Wherever chance could fail a right answer,
a comment gives the odds; together they are under one in 10^9 runs.
"""

import bisect
import math

from pytest_agentlab import fail, require

GROWING = {0: 1, 1: 2, 2: 4, 3: 8, 4: 16}
CAPPED = dict.fromkeys([*range(5, 13), 20, 31, 32, 63, 64, 100, 200, 999, 1000], 30)


def _delays(lab, attempt, count):
    delays = [lab.backoff_delay(attempt) for _ in range(count)]
    for delay in delays:
        if not (isinstance(delay, float) or type(delay) is int):
            fail("The delay must be a number of seconds.", got=delay)
    return delays


def judge_bases(lab, clock, bases):
    for attempt, base in bases.items():
        for delay in _delays(lab, attempt, 100):
            require(not clock.sleeps, "It slept. Only return the delay: the loop does the waiting.")
            if not base <= delay <= base + 1:
                reason = f"Attempt {attempt} waits {base} s, plus a jitter from 0 to 1 s."
                fail(reason, expected=f"a number from {base} to {base + 1}", got=delay)


def judge_spread(lab):
    """A right answer misses one end of a range with odds of 48 * 0.9 ** 300: 9 in 10^13."""
    for attempt, base in (GROWING | CAPPED).items():
        delays = _delays(lab, attempt, 300)
        least, most = min(delays), max(delays)
        if least > 1000:
            continue  # The cap is missing, which another check is about.
        require(
            most - least > 0.8,
            f"300 clients all wait {least:.4g} s, and so come back at the same instant."
            if least == most
            else f"300 clients all wait from {least:.2f} to {most:.2f} s.",
            expected=f"delays all over the range from {base} to {base + 1}",
            hint="Below the cap there is jitter. Do you cap before you add it, or after?"
            if attempt in CAPPED and least == most
            else "",
        )


def judge_evenness(lab, attempt, draws=4000):
    """By the DKW inequality, a right answer fails with odds of 2 * exp(-2 * 4000 * 0.055 ** 2).

    That is 6 in 10^11. It misses the first or last hundredth with odds of 7 in 10^18, and repeats
    its first ten delays with odds under 4000 / 33 ** 10, which is 3 in 10^12.
    """
    drawn = _delays(lab, attempt, draws)
    delays = sorted(drawn)
    base = math.floor(delays[0])
    jitters = [delay - base for delay in delays]
    shares = {n / 20: bisect.bisect(jitters, n / 20) / draws for n in range(1, 20)}
    edge = max(shares, key=lambda edge: abs(shares[edge] - edge))
    given = f"{draws:,} calls of backoff_delay({attempt})"
    require(
        abs(shares[edge] - edge) < 0.055,
        f"The jitter is not uniform: {shares[edge]:.0%} of it is at most {edge:g} s.",
        input=given,
        expected=f"about {edge:.0%}",
    )
    require(
        len(set(jitters)) > 32,
        f"The jitter is not uniform: it has only {len(set(jitters))} different values.",
        input=given,
        expected="any number from 0 to 1",
    )
    require(
        jitters[0] < 0.01 and jitters[-1] > 0.99,
        f"The jitter is only ever from {jitters[0]:.2f} to {jitters[-1]:.2f} s.",
        input=given,
        expected="any number from 0 to 1",
    )
    again = [n for n in range(1, draws) if drawn[n] == drawn[0] and drawn[n : n + 10] == drawn[:10]]
    if again:
        reason = f"The jitter is not fresh: the same delays come round every {again[0]:,} calls."
        fail(reason, input=given, expected="a new random number on every call")
