"""The rule for every task: it does not sleep, change what it is given, or print a secret."""

import contextlib
import logging
import random
import sys
import warnings

from pytest_agentlab import Plain, fail, require


def scramble(length):
    """Letters and digits that spell nothing. Made at run time, to keep secret scanners quiet."""
    return ("Zq7Wm2Xb9Nd4Hc8" * (length // 15 + 1))[:length]


KEY = "sk-ant-api03-" + scramble(19)
TOKEN = scramble(22)[7:]
_PIECES = [scramble(start + 8)[start:].lower() for start in range(15)]


def shows_secret(text):
    """Whether the text has 8 characters in a row of KEY or TOKEN, in any case."""
    return any(map(text.lower().__contains__, _PIECES))


def _printed(capfd):
    """What has been written to standard output or error, by any means, since the last look."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        stream.flush()
    return "\n".join(capfd.readouterr())


@contextlib.contextmanager
def no_secret_printed(capfd, given):
    """Fail if the block prints, logs or warns with a secret."""
    _printed(capfd)
    handler, level = logging.StreamHandler(), logging.root.level
    logging.root.addHandler(handler)
    logging.root.setLevel(logging.DEBUG)  # a debug log is a log too
    try:
        with warnings.catch_warnings(record=True, action="always") as warned:
            yield
    finally:
        logging.root.setLevel(level)
        logging.root.removeHandler(handler)
    lines = _printed(capfd).splitlines() + [str(warning.message) for warning in warned]
    for line in dict.fromkeys(lines):
        require(
            not shows_secret(line),
            "A secret was printed or logged.",
            input=given,
            expected="no secret in anything that is printed or logged",
            got=line,
            hint="Print or log only text that has been sanitized, even when debugging.",
        )


def require_no_wait(clock, given):
    if clock.sleeps:
        fail(
            f"The function slept for {sum(clock.sleeps):g} s.",
            input=str(given),
            expected="an answer at once",
            hint="Only decide here. run_with_retry does the waiting, without blocking other tasks.",
        )


def state(**objects):
    """The attributes of each object, as text, apart from any source of randomness."""
    return {
        f"{label}.{name}": repr(value)
        for label, thing in objects.items()
        for name, value in _attributes(thing)
        if not (isinstance(value, random.Random) or callable(value))
    }


def _attributes(thing):
    if isinstance(thing, BaseException):
        for name in ("args", "__cause__", "__context__", "__traceback__"):
            yield name, getattr(thing, name)
    yield from getattr(thing, "__dict__", {}).items()
    for name in getattr(thing, "__slots__", ()):
        yield name, getattr(thing, name, None)


def require_unchanged(before, after, given):
    if before != after:
        name = next(name for name in before | after if before.get(name) != after.get(name))
        fail(
            f"The call changed {name}.",
            input=str(given),
            expected=f"{name} still {before.get(name, 'absent')}",
            got=Plain(after.get(name, "absent")),
            hint="Asking a question must not change its answer. Work with local variables.",
        )
