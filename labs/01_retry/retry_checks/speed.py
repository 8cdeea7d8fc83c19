"""Messages of 100,000 characters, in shapes that make a careless pattern slow."""

import time

from pytest_agentlab import expect, require
from retry_checks.effects import scramble
from retry_checks.messages import KEY_GONE, TOKEN_GONE

# A start, and the piece that is repeated after it. Secrets that nest are left open, so none do.
SHAPES = [("", piece) for piece in ("x_", "x-", "x.", "7", "错", " ", '"', "key", "token ")]
SHAPES += [("", piece) for piece in ("ask-", "Bearer ", "key=Zq7Wm2Xb&")]
SHAPES += [(start, " ") for start in ("Bearer", "key", "key=")] + [('key="', "x")]
HINT = (
    "A pattern that starts with \\w* or \\s* runs to the end of the word again from every "
    "character in it. Do you need more of a name than its last letters?"
)


def _timed(lab, message, given):
    """The result and its CPU time. The clock is virtual, but CPU time is real."""
    start = time.thread_time()
    got = lab.sanitize_error_message(message)
    seconds = time.thread_time() - start
    require(
        seconds < 1,
        "This message took more than a second.",
        input=given,
        expected="100,000 characters in under a second",
        hint=HINT,
    )
    return got, seconds


def judge(lab, start, piece, *, in_full=False):
    """Double the message up to 100,000 characters, so that a slow answer fails before it hangs.

    A shape is done early if it would stay well within the limit even at quadratic growth.
    """
    given = f"100,000 characters: {f'{start!r} and then ' if start else ''}{piece!r} over and over"
    for length in (1_563, 3_125, 6_250, 12_500, 25_000, 50_000, 100_000):
        _, seconds = _timed(lab, (start + piece * (length // len(piece) + 1))[:length], given)
        # A clock too coarse to see the call reports 0, which proves nothing.
        if 0 < seconds * (100_000 / length) ** 2 < 0.6:
            break
    if in_full and length < 100_000:
        _timed(lab, (start + piece * 100_000)[:100_000], given)


def judge_huge_secrets(lab):
    secret, template = scramble(33_300), "{}, Bearer {}, key={} were refused"
    given = "a key, a Bearer value and an assigned value, each of 33,300 characters"
    got, _ = _timed(lab, template.format("sk-" + secret, secret, secret), given)
    reason = "Even the longest secrets go whole, and before the message is cut."
    hint = "Do not shorten the message first, or give a secret a greatest length."
    expect(got, template.format(KEY_GONE, TOKEN_GONE, TOKEN_GONE), reason, input=given, hint=hint)
