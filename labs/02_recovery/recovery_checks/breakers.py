"""Cases for CircuitBreaker: calls that start at set times, and whether each must get through."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from pytest_agentlab import (
    ConnectionReset,
    Overloaded,
    RateLimited,
    Unauthorized,
    described,
    expect,
    require,
    same,
)
from pytest_agentlab.strategies import errors, histories

SUCCEEDS, FAILS, CANCELLED, REFUSED = "succeeds", "fails", "is cancelled", "is refused"
FAILS_AT_ONCE = "raises before it returns an awaitable"
MOMENT = 1 / 64  # seconds; a power of two, so that sums of times are exact

CLOSED = "Rules 1 and 2: it is closed until there are `threshold` failures in a row."
OPEN = "Rules 2 and 3: `threshold` failures in a row open it for the cool-down."
PROBE = "Rule 4: the first call from `cooldown` after the failure that opened it is the probe."
ALONE = "Rule 4: while the probe runs, every other call is refused."
HEALED = "Rule 5: a probe that succeeds closes it, with no failures counted."
AGAIN = "Rule 5: a probe that fails opens it for another cool-down, from that moment."
NEITHER = "Rule 6: a cancelled call is neither a success nor a failure."
NEXT = "Rule 6: after a cancelled probe, the next call is the probe."


class Call(NamedTuple):
    start: float
    does: str
    rule: str
    takes: float
    gives: object  # its result or error


class Story:
    """The calls to one breaker. Each method adds to it, and returns the story."""

    def __init__(self, threshold, cooldown):
        self.threshold, self.cooldown = threshold, cooldown
        self.calls, self.now, self.last_failure = [], 0, 0

    def __str__(self):
        return f"CircuitBreaker(threshold={self.threshold}, cooldown={self.cooldown:g})"

    def start(self, does, rule, takes=1, gives="a reply"):
        """Start a call, and go on without waiting for it."""
        if does in (FAILS, FAILS_AT_ONCE):
            self.last_failure = max(self.last_failure, self.now + takes)
        self.calls.append(Call(self.now, does, rule, takes, gives))
        return self

    def wait(self, seconds):
        self.now += seconds
        return self

    def then(self, does, rule, times=1, takes=1, gives="a reply"):
        """Make calls one after another."""
        for _ in range(times):
            self.start(does, rule, takes, gives).wait(takes + 2 * MOMENT)
        return self

    def refuses(self, rule=OPEN):
        return self.then(REFUSED, rule, takes=0)

    def opens(self, rule=CLOSED, takes=1):
        return self.then(FAILS, rule, self.threshold, takes)

    def cools_down(self, rule=OPEN):
        """Calls are refused all through the cool-down, to its last moment."""
        end = self.last_failure + self.cooldown
        for time in (self.now, (self.now + end) / 2, end - MOMENT):
            self.now = time
            self.start(REFUSED, rule)
        self.now = end + MOMENT
        return self

    def rests(self):
        """The cool-down passes with no call, and with time to spare."""
        return self.wait(self.cooldown + 5)


def judge(lab, clock, stories, *, results=False):
    """`results` is off in most checks, so that a forgotten `return` does not cost every point."""
    for story in stories:
        clock.reset()
        with described(story):
            asyncio.run(_play(lab, clock, story, results))


async def _play(lab, clock, story, results):
    breaker, tasks = lab.CircuitBreaker(story.threshold, story.cooldown), []
    lab.CircuitBreaker(99, 9999)  # a second breaker must make no difference to the first
    try:
        for number, call in enumerate(story.calls, 1):
            if call.start > clock.elapsed:
                await _pass_time(call.start - clock.elapsed)
            for task in [task for task in tasks if task.done()]:
                tasks.remove(task)
                task.result()
            caller = _caller(lab, clock, breaker, number, call, results)
            tasks.append(asyncio.create_task(caller))
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def _pass_time(seconds):
    """Unlike asyncio.sleep, this is not shown in the timeline."""
    over = asyncio.Event()
    asyncio.get_running_loop().call_later(seconds, over.set)
    await over.wait()


async def _caller(lab, clock, breaker, number, call, results):
    name, reached = f"caller {number}", []
    error = call.gives if isinstance(call.gives, Exception) else ConnectionReset()
    if call.gives == "CircuitOpen":
        error = lab.CircuitOpen("from a breaker further on")

    def raise_error():
        clock.timeline.record(name, f"fails with {type(error).__name__}")
        raise error

    async def work():
        await _pass_time(call.takes + 1 if call.does == CANCELLED else call.takes)
        if call.does == FAILS:
            raise_error()
        clock.timeline.record(name, f"succeeds with {call.gives!r}")
        return call.gives

    def service():
        reached.append(clock.elapsed)
        clock.timeline.record(name, "gets through")
        if call.does == FAILS_AT_ONCE:
            raise_error()
        return work()

    if call.does == CANCELLED:
        asyncio.get_running_loop().call_later(call.takes, asyncio.current_task().cancel)
    try:
        ending = "returns", await breaker.call(service)
    except asyncio.CancelledError:
        if call.does != CANCELLED:
            raise
        ending = "raises", "CancelledError"
        clock.timeline.record(name, CANCELLED)
    except lab.CircuitOpen as raised:
        ending = "raises", error if raised is error else "CircuitOpen"
        if not reached:
            clock.timeline.record(name, REFUSED)
    except Exception as raised:
        if raised is not error:
            raise
        ending = "raises", error
    _judge_passage(call, number, reached, clock.elapsed)
    if results or call.does == CANCELLED:
        wanted = {
            SUCCEEDS: ("returns", call.gives),
            CANCELLED: ("raises", "CancelledError"),
            REFUSED: ("raises", "CircuitOpen"),
        }.get(call.does, ("raises", error))
        reason = f"Caller {number} {call.does}, so its call {wanted[0]} this. Yours {ending[0]}."
        require(same(ending, wanted), reason, expected=repr(wanted[1]), got=ending[1])


def _judge_passage(call, number, reached, now):
    if call.does == REFUSED:
        hint = "Note that a probe is running before you await it, until that same call ends."
        reason = f"{call.rule} Caller {number} got through."
        require(not reached, reason, hint=hint if call.rule == ALONE else "")
        require(now < call.start + 0.1, f"Rule 3: caller {number} was not refused at once.")
        return
    hint = "A cancel skips `except Exception`, but not `finally`." if call.rule == NEXT else ""
    require(reached, f"{call.rule} Caller {number} did not get through.", hint=hint)
    reason = f"Rule 1: calls that get through run side by side, but caller {number} had to wait."
    require(reached[0] < call.start + 0.1, reason)
    require(len(reached) == 1, "The function is awaited once. A breaker never retries.")


def opening():
    for threshold in (3, 1, 2, 5):
        yield Story(threshold, 60).then(SUCCEEDS, CLOSED, 2).opens().refuses().refuses()
    rule = "Rule 2: any result is a success, and starts the count again."
    for result in (None, "", 0, False, [], {"error": "none"}, ValueError("returned, not raised")):
        story = Story(2, 60).then(FAILS, CLOSED).then(SUCCEEDS, CLOSED, gives=result)
        yield story.opens(rule).refuses()
    yield Story(3, 60).then(FAILS, CLOSED, 2).then(SUCCEEDS, CLOSED).opens(rule).refuses()
    rule = "Rule 2: any Exception is a failure."
    for error in [
        *errors(),
        Overloaded(),
        Unauthorized(),
        RateLimited(),
        AssertionError(),
        "CircuitOpen",
    ]:
        yield Story(2, 60).then(FAILS, CLOSED).then(FAILS, CLOSED, gives=error).refuses(rule)
    yield Story(2, 60).then(FAILS, CLOSED, 2, gives=Overloaded()).refuses(rule)
    yield Story(2, 60).then(FAILS_AT_ONCE, CLOSED, 2, takes=0).refuses(rule)
    rule = "Rule 2: failures in a row open it, however far apart they are."
    yield Story(2, 10).then(FAILS, CLOSED).wait(10**6).then(FAILS, CLOSED).refuses(rule)
    yield Story(2, 10).then(SUCCEEDS, CLOSED, takes=10**5).opens().refuses()
    rule = "Rule 2: calls that run side by side count in the order in which they end."
    story = Story(2, 60).start(SUCCEEDS, CLOSED, 3).then(FAILS, CLOSED).wait(5)
    yield story.opens(rule).refuses()
    story = Story(2, 60).start(FAILS, CLOSED, 3).then(SUCCEEDS, CLOSED).wait(5)
    yield story.then(FAILS, CLOSED).refuses(rule)
    for crowd in (3, 105):
        story = Story(crowd, 60)
        for _ in range(crowd):
            story.start(FAILS, CLOSED, 5)
        yield story.wait(6).refuses()


def cooling():
    for threshold, cooldown, takes in [(2, 60, 1), (1, 10, 20), (1, 0.5, 1), (3, 90000, 0.25)]:
        yield Story(threshold, cooldown).opens(takes=takes).cools_down().then(SUCCEEDS, PROBE)
    yield Story(2, 0).opens().then(SUCCEEDS, PROBE)
    story = Story(1, 60).then(FAILS, CLOSED, gives=RateLimited(retry_after=600))
    for _ in range(50):
        story.start(REFUSED, OPEN)
    yield story.cools_down().then(SUCCEEDS, PROBE)


def _lone_probe(story, does, rule=PROBE, takes=1):
    story.start(does, rule, takes)
    for _ in range(4):
        story.start(REFUSED, ALONE).wait(takes / 4)
    return story.wait(2 * MOMENT)


def probing():
    for threshold, cooldown, takes in [(2, 10, 5), (1, 10, 5000), (2, 0, 1)]:
        story = Story(threshold, cooldown).opens().rests()
        yield _lone_probe(story, SUCCEEDS, takes=takes)
    yield _lone_probe(Story(2, 10).opens().wait(10**5), SUCCEEDS)
    story = _lone_probe(Story(1, 10).opens().rests(), FAILS)
    story = _lone_probe(story.wait(1000), SUCCEEDS)
    yield _lone_probe(story.opens(HEALED).wait(1000), SUCCEEDS)


def verdicts():
    for threshold, bad_probes in [(3, 0), (3, 1), (1, 2), (2, 7)]:
        story = Story(threshold, 10).opens().rests()
        for _ in range(bad_probes):
            story.then(FAILS, PROBE, takes=4).cools_down(AGAIN)
        story.then(SUCCEEDS, PROBE).opens(HEALED).cools_down().then(SUCCEEDS, PROBE, gives=None)
        yield story.start(SUCCEEDS, HEALED).start(SUCCEEDS, HEALED)
    for error in (TimeoutError(), "CircuitOpen"):
        yield Story(2, 10).opens().rests().then(FAILS, PROBE, gives=error).refuses(AGAIN)
    story = Story(1, 10).opens().rests().then(FAILS_AT_ONCE, PROBE, takes=0)
    yield story.cools_down(AGAIN).then(SUCCEEDS, PROBE)


def cancels():
    for before in range(3):
        story = Story(3, 10).then(FAILS, CLOSED, before).then(CANCELLED, CLOSED)
        yield story.then(FAILS, NEITHER, 3 - before).refuses(NEITHER)
    for earlier in histories([CANCELLED, FAILS], up_to=2, longest=0):
        story, rule = Story(3, 10).opens().rests(), PROBE
        for does in [*earlier, CANCELLED]:
            story.then(does, rule)
            rule = NEXT if does == CANCELLED else PROBE
            if does == FAILS:
                story.refuses(AGAIN).wait(1000)
        yield story.then(FAILS, NEXT).refuses(f"{NEXT} That one failed.")
    story = Story(1, 10).opens().rests().then(CANCELLED, PROBE).start(SUCCEEDS, NEXT)
    yield story.wait(0.5).refuses(f"{NEXT} That one is still running.")


async def judge_two_breakers(lab):
    async def down():
        raise Overloaded()

    first, second = lab.CircuitBreaker(1, 60), lab.CircuitBreaker(1, 60)
    with suppress(Overloaded):
        await first.call(down)
    (got,) = await asyncio.gather(second.call(down), return_exceptions=True)
    given = "two breakers with threshold=1; a call through each fails with Overloaded"
    expect(type(got), Overloaded, "Rule 1: each breaker has a state of its own.", input=given)
