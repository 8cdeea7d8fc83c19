"""Messages of 100,000 characters, in shapes that make a careless pattern slow."""

import time

from pytest_agentlab import expect, require
from retry_checks.effects import scramble
from retry_checks.messages import KEY_GONE, TOKEN_GONE

SHORTEST, FULL = 1_563, 100_000
# A start, and the piece that is repeated after it. Secrets that nest are left open, so none do.
SHAPES = [("", piece) for piece in ("x_", "x-", "x.", "7", "错", " ", '"', "key", "token ")]
SHAPES += [("", piece) for piece in ("ask-", "Bearer ", "key=Zq7Wm2Xb&")]
SHAPES += [("", f"{start}{scramble(20)} ") for start in ("sk-", "Bearer ")]
SHAPES += [(start, " ") for start in ("Bearer", "key", "key=")] + [('key="', "x")]
HINT = (
    "Does your code read the same characters again and again? For example, a pattern that starts "
    "with \\w* or \\s* runs to the end of a word from every character in it."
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


def _shape(lab, start, piece, length):
    """The CPU time for this shape at this length."""
    given = f"100,000 characters: {f'{start!r} and then ' if start else ''}{piece!r} over and over"
    return _timed(lab, (start + piece * (length // len(piece) + 1))[:length], given)[1]


def judge(lab):
    """Double each message up to its full length, so that a slow answer fails before it hangs.

    A shape is done early if it would stay well within the limit even at quadratic growth.
    """
    length = SHORTEST
    for start, piece in [("", "x"), *SHAPES]:
        seconds = _shape(lab, start, piece, length)
        # A clock too coarse to see the call reports 0, which proves nothing.
        while length < FULL and not 0 < seconds * (FULL / length) ** 2 < 0.6:
            length = min(2 * length, FULL)
            seconds = _shape(lab, start, piece, length)
        # Start the next shape at a length that would be enough, if it is about as quick.
        length = min(max(int(seconds / length * FULL**2 / 0.45), SHORTEST), 4 * SHORTEST)
    _shape(lab, "", "x", FULL)


def judge_huge_secrets(lab):
    secret, template = scramble(33_300), "{}, bearer {}, key={} were refused"
    given = "a key, a Bearer value and an assigned value, each of 33,300 characters"
    got, _ = _timed(lab, template.format("sk-" + secret, secret, secret), given)
    reason = "Even the longest secrets go whole, and before the message is cut."
    expected, short = template.format(KEY_GONE, TOKEN_GONE, TOKEN_GONE), scramble(30)
    hint = ""
    if lab.sanitize_error_message(template.format("sk-" + short, short, short)) == expected:
        hint = "Short ones work. Is the message cut first, or has a secret a greatest length?"
    expect(got, expected, reason, input=given, hint=hint)
