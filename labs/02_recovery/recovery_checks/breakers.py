"""Cases for CircuitBreaker: calls that start at set times, and whether each must get through."""

import asyncio
from typing import NamedTuple

from pytest_agentlab import ConnectionReset, Overloaded, expect, require


class Call(NamedTuple):
    start: float
    does: str  # "succeeds", "fails" or "is cancelled"; "is refused" if it must not get through
    rule: str
    takes: float = 0


class Case(NamedTuple):
    threshold: int
    cooldown: float
    calls: list
    hint: str = ""

    def __str__(self):
        return f"CircuitBreaker(threshold={self.threshold}, cooldown={self.cooldown:g})"


def judge(lab, clock, cases):
    for case in cases:
        clock.reset()
        asyncio.run(_play(lab, clock, case))


async def _play(lab, clock, case):
    breaker, tasks = lab.CircuitBreaker(case.threshold, case.cooldown), []
    lab.CircuitBreaker(99, 9999)  # a second breaker must make no difference to the first
    for number, call in enumerate(case.calls, 1):
        if call.start > clock.elapsed:
            await _pass_time(call.start - clock.elapsed)
        for task in tasks:
            if task.done():
                task.result()
        tasks.append(asyncio.create_task(_caller(lab, clock, case, breaker, number, call)))
    await asyncio.gather(*tasks)


async def _pass_time(seconds):
    """Unlike asyncio.sleep, this is not shown in the timeline."""
    over = asyncio.Event()
    asyncio.get_running_loop().call_later(seconds, over.set)
    await over.wait()


async def _caller(lab, clock, case, breaker, number, call):
    name, reached = f"caller {number}", []
    errors = [ValueError("not JSON"), ConnectionReset(), Overloaded(), lab.CircuitOpen("upstream")]
    error = errors[number % 4]
    reply = [None, f"reply {number}", ""][number % 3]
    words = {"input": str(case), "hint": case.hint}

    async def service():
        reached.append(clock.elapsed)
        clock.timeline.record(name, "gets through")
        await _pass_time(call.takes + (call.does == "is cancelled") + 0.125)
        if call.does == "fails":
            clock.timeline.record(name, f"fails with {type(error).__name__}")
            raise error
        clock.timeline.record(name, f"succeeds with {reply!r}")
        return reply

    if call.does == "is cancelled":
        asyncio.get_running_loop().call_later(call.takes, asyncio.current_task().cancel)
    try:
        got = await breaker.call(service)
    except asyncio.CancelledError:
        if call.does != "is cancelled":
            raise
        got = "CancelledError"
        clock.timeline.record(name, "is cancelled")
    except (type(error), lab.CircuitOpen) as raised:
        if raised is error:
            got = error
        elif isinstance(raised, lab.CircuitOpen):
            got = "CircuitOpen"
            clock.timeline.record(name, "is refused")
        else:
            raise
    if call.does == "is refused":
        require(not reached, f"{call.rule} Caller {number} got through.", **words)
        expect(got, "CircuitOpen", f"Rule 3: refuse caller {number} by raising.", input=str(case))
        require(clock.elapsed < call.start + 0.1, f"Rule 3: caller {number} had to wait.", **words)
        return
    require(reached, f"{call.rule} Caller {number} did not get through.", **words)
    require(reached[0] < call.start + 0.1, f"{call.rule} Caller {number} had to wait.", **words)
    require(len(reached) == 1, "The function is awaited once. A breaker never retries.", **words)
    wanted = {"succeeds": reply, "fails": error, "is cancelled": "CancelledError"}[call.does]
    reason = f"Caller {number} must get the function's own result or error, or its own cancel."
    hint = "Return the result. Count an error, and then `raise` it again."
    expect(got, wanted, reason, input=str(case), hint=hint)


CLOSED = "Rules 1 and 2: it is closed until there are `threshold` failures in a row."
OPEN = "Rules 2 and 3: `threshold` failures in a row open it for the cool-down."
PROBE = "Rule 4: the first call after the cool-down is the probe."
ALONE = "Rule 4: while the probe runs, every other call is refused."
HEALED = "Rule 5: a probe that succeeds closes it, with no failures counted."
AGAIN = "Rule 5: a probe that fails opens it for another cool-down, from that moment."


def calls(does, rule, *starts, takes=0):
    return [Call(start, does, rule, takes) for start in starts]


def failures(*starts, rule=CLOSED, takes=0):
    return calls("fails", rule, *starts, takes=takes)


def refusals(*starts, rule=OPEN):
    return calls("is refused", rule, *starts)


def successes(*starts, rule=CLOSED, takes=0):
    return calls("succeeds", rule, *starts, takes=takes)


OPENING = [
    Case(3, 60, successes(0, 1, 2) + failures(3, 4, 5) + refusals(6, 7)),
    Case(1, 60, failures(0) + refusals(1)),
    Case(5, 60, failures(0, 1, 2, 3, 4) + refusals(5)),
    Case(
        3,
        60,
        [*failures(0, 1), *successes(2), *failures(3, 4), *successes(5), *failures(6, 7, 8)]
        + refusals(9),
        "Any result is a success, None too, and a success starts the count again.",
    ),
    Case(2, 10, failures(0, 500) + refusals(501), "Time alone does not clear the count."),
    Case(
        3,
        60,
        failures(0, 1, 2, takes=5) + refusals(8),
        "While it is closed, calls run side by side: hold no lock while you await.",
    ),
]

COOLING = [
    Case(2, 60, failures(0, 5) + refusals(64.5) + successes(65.5, rule=PROBE)),
    Case(
        1,
        10,
        failures(0) + refusals(3, 6, 9.5) + successes(10.5, rule=PROBE),
        "A refused call is not a failure, and does not start the cool-down again.",
    ),
    Case(
        1,
        10,
        failures(0, takes=20) + refusals(21, 29.5) + successes(30.5, rule=PROBE),
        "It opens when the call fails, not when the call began.",
    ),
]

TOGETHER = "Note that a probe is running before you await it, and clear the note when it ends."
PROBES = [
    Case(
        2,
        10,
        [*failures(0, 1), *successes(12, rule=PROBE, takes=5), *refusals(13, 13, 16, rule=ALONE)]
        + successes(18, 18, 18, rule=HEALED, takes=1),
        TOGETHER,
    ),
    Case(
        1,
        10,
        [*failures(0), *successes(11, rule=PROBE, takes=50), *refusals(12, 22, 45, rule=ALONE)],
        "A probe may take longer than the cool-down. " + TOGETHER,
    ),
]

VERDICTS = [
    Case(
        3,
        10,
        [*failures(0, 1, 2), *successes(13, rule=PROBE), *failures(14, 15, 16, rule=HEALED)]
        + [*refusals(17), *successes(27, rule=PROBE)],
    ),
    Case(
        3,
        10,
        [*failures(0, 1, 2), *failures(13, rule=PROBE, takes=4), *refusals(18, 26.5, rule=AGAIN)]
        + [*failures(27.5, rule=PROBE), *refusals(37, rule=AGAIN), *successes(38, rule=PROBE)],
    ),
]

NEITHER = "Rule 6: a cancelled call is neither a success nor a failure."
NEXT = "Rule 6: after a cancelled probe, the next call is the probe."
CANCELS = [
    Case(
        2,
        10,
        [*failures(0), *calls("is cancelled", CLOSED, 1, takes=1), *failures(3, rule=NEITHER)]
        + refusals(4, rule=NEITHER),
        "CancelledError is not an Exception, so `except Exception` leaves it alone.",
    ),
    Case(
        1,
        10,
        [*failures(0), *calls("is cancelled", PROBE, 11, takes=1)]
        + [*successes(13, rule=NEXT, takes=2), *refusals(14, rule=NEXT)],
        "Clear the note that a probe is running in `finally`, or the breaker stays open for ever.",
    ),
]


async def herd(lab, clock, size=20):
    """The callers who were waiting all come back in the same instant."""
    breaker, reached = lab.CircuitBreaker(1, 10), []

    async def service():
        reached.append(clock.elapsed)
        await _pass_time(1)
        raise Overloaded()

    await asyncio.gather(breaker.call(service), return_exceptions=True)
    await _pass_time(11)
    reached.clear()
    await asyncio.gather(*(breaker.call(service) for _ in range(size)), return_exceptions=True)
    given = f"{size} callers at once, after the cool-down"
    expect(len(reached), 1, "Rule 4: exactly one gets through.", input=given, hint=TOGETHER)
