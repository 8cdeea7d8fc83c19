"""The pictures of this lab's notebook and handout. Each calls an answer and returns a chart."""

import heapq
from collections import Counter

from pytest_agentlab import ConnectionReset, Overloaded, RateLimited, Script, Unauthorized
from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Band, Counts, Timelines, marks

CLIENTS, DOWN_FOR, SERVES, STEP, HORIZON = 1000, 10, 100, 0.5, 180


def base(failures):
    return min(2.0 * 2 ** min(failures - 1, 10), 32.0)


def after(lab, failures):
    session = lab.RetrySession("picture")
    for _ in range(failures):
        session.record_attempt(False)
    return session


@picture("get_retry_delay")
def delays(lab, clock):
    """**Your delays.** Each dot is one call of your `get_retry_delay`, with the default settings.
    The dots should fill each band from top to bottom, and stay inside it.
    """
    failures = list(range(1, 9))
    return Band(
        "Your delays against the allowed band",
        xlabel="failures in a row",
        ylabel="delay in seconds",
        x=failures,
        low=[0.8 * base(n) for n in failures],
        high=[1.2 * base(n) for n in failures],
        samples=[[after(lab, n).get_retry_delay() for _ in range(60)] for n in failures],
    )


@picture("get_retry_delay")
def herd(lab, clock):
    """**Why jitter?** A thousand clients fail at the same moment. The server is back after 10 s,
    and can then serve 100 calls each half second; it refuses the rest. Without jitter, the clients
    keep coming back together. With your delays, how soon is the last one served?
    """
    series = {}
    for name, delay in {
        "without jitter": base,
        "with jitter": lambda failures: after(lab, failures).get_retry_delay(),
    }.items():
        times, served = crowd(delay)
        until = max(times) if served == CLIENTS else HORIZON
        series[f"{name}: {served} served by {until:.0f} s"] = times
    title = "A thousand clients and a recovering server"
    return Counts(title, "calls each half second", STEP, series, SERVES, "capacity")


def crowd(delay):
    """The time of every retry, and how many clients were served. A client gives up after 20."""
    waiting = sorted((delay(1), 1) for _ in range(CLIENTS))
    times, served = [], Counter()
    while waiting and waiting[0][0] <= HORIZON:
        now, failures = heapq.heappop(waiting)
        times.append(now)
        if now >= DOWN_FOR and served[now // STEP] < SERVES:
            served[now // STEP] += 1
        elif failures < 20:
            heapq.heappush(waiting, (now + delay(failures + 1), failures + 1))
    return times, served.total()


@picture("sanitize_error_message", "should_retry", "get_retry_delay", "classify_error")
async def attempts(lab, clock):
    """**Your policy at work.** The given `run_with_retry` meets three outages, with tasks 1 to 4 as
    you wrote them and `max_retries=3`.
    """
    outages = {
        "a busy server": Script(Overloaded(), RateLimited(), "done"),
        "a dead network": Script(ConnectionReset(), repeat=True, max_calls=30),
        "a wrong key": Script(Unauthorized(), repeat=True, max_calls=30),
    }
    rows = {}
    for name, call in outages.items():
        start, seen = clock.elapsed, len(clock.timeline)
        await lab.run_with_retry(call.aio, name, lab.RetryConfig(max_retries=3), verbose=False)
        rows[name] = marks(clock.timeline.events[seen:], since=start)
    return Timelines("Attempts and waits", rows)
