"""Judging backoff_delay.

An answer may draw from a source that ignores our seed. Wherever chance could fail a right answer,
a comment gives the odds; together they are under one in 10^9 runs.
"""

import bisect

from pytest_agentlab import fail, require


def draw(lab, attempt, base):
    """One delay's jitter, which must be from 0 to 1."""
    delay = lab.backoff_delay(attempt)
    if not ((isinstance(delay, float) or type(delay) is int) and base <= delay <= base + 1):
        reason = f"Attempt {attempt} waits {base} s, plus a jitter from 0 to 1 s."
        fail(reason, expected=f"a number from {base} to {base + 1}", got=delay)
    return delay - base


def judge(lab, bases):
    """A right answer misses one end of the range with odds of 2 * 0.9 ** 300: 4 in 10^14."""
    for attempt, base in bases.items():
        jitters = [draw(lab, attempt, base) for _ in range(300)]
        least, most = base + min(jitters), base + max(jitters)
        require(
            min(jitters) < 0.1 and max(jitters) > 0.9,
            f"300 clients all wait {least:.4g} s, and so come back at the same instant."
            if least == most
            else f"300 clients all wait from {least:.2f} to {most:.2f} s.",
            expected=f"delays all over the range from {base} to {base + 1}",
            hint="Cap first. Then add a new random number, from a generator that you do not seed.",
        )


def judge_evenness(lab, attempt, base, draws=4000):
    """By the DKW inequality, a right answer fails with odds of 2 * exp(-2 * 4000 * 0.055 ** 2).

    That is 6 in 10^11.
    """
    jitters = sorted(draw(lab, attempt, base) for _ in range(draws))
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
