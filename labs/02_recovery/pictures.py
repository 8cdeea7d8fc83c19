"""The pictures of this lab's notebook and handout. Each calls an answer and returns a chart."""

import asyncio
import contextlib
import json
import tempfile
from pathlib import Path

from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Timelines, marks

FAILED, WORKED = "failed call", "call that worked"
EVERY, DOWN_FOR, UNTIL = 10, 140, 180


def save(path, data):
    """Stands in for task 2, so that the picture of a pause needs only task 3."""
    path.write_text(json.dumps(data), encoding="utf-8")


@picture("wait_for_resume")
async def pauses(lab, clock):
    """**Your pauses.** A call fails, and the agent calls again when your pause lets it go on. The
    first pause should end at 75 s, and the second at your first look after 100 s.
    """
    cases = {
        "a limit that resets in 75 s": (lab.PauseKind.RATE_LIMIT, 75),
        "a refused key, RESUME at 100 s": (lab.PauseKind.AUTH, None),
    }
    rows = {}
    for name, (kind, reset_in) in cases.items():
        start, seen = clock.elapsed, len(clock.timeline)
        with tempfile.TemporaryDirectory() as folder:
            person = asyncio.get_running_loop().call_later(100, Path(folder, "RESUME").touch)
            go_on = await lab.wait_for_resume(Path(folder), kind, "refused", reset_in, save=save)
            person.cancel()
        rows[name] = [(0.0, FAILED, 0.0), *marks(clock.timeline.events[seen:], since=start)]
        if go_on:
            rows[name].append((clock.elapsed - start, WORKED, 0.0))
    return Timelines("Two pauses", rows)


@picture("CircuitBreaker")
async def outage(lab, clock):
    """**Your breaker at work.** A client tries every 10 s, and the service is down for 140 s. Each
    mark is a call that reached it. With `threshold=3` and `cooldown=55`, only 4 should fail.
    """
    breaker = lab.CircuitBreaker(threshold=3, cooldown=55)
    rows = {
        "no breaker": await calls_made(lab, clock, lambda service: service()),
        "with a breaker": await calls_made(lab, clock, breaker.call),
    }
    return Timelines("The calls that reach a service which is down for 140 s", rows)


async def calls_made(lab, clock, through):
    start, row = clock.elapsed, []

    async def service():
        now = round(clock.elapsed - start, 3)
        row.append((now, FAILED if now < DOWN_FOR else WORKED, 0.0))
        if now < DOWN_FOR:
            raise ConnectionError

    for _ in range(UNTIL // EVERY):
        with contextlib.suppress(ConnectionError, lab.CircuitOpen):
            await through(service)
        await asyncio.sleep(EVERY)
    return row
