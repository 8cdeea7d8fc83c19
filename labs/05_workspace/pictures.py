"""The picture of this lab. It calls the learner's code and returns a chart."""

import asyncio

from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Spans


@picture("run_once")
async def doubt(lab, clock):
    """**Your sends and lookups.** The example's four effects, with your `run_once`."""
    rows = {}
    for name, offers in {
        "offers nothing": {},
        "lookup; it happened": {"has_lookup": True},
        "lookup; it did not": {"has_lookup": True, "happened": False},
        "idempotent": {"idempotent": True},
    }.items():
        outcome, spans = await lose_first_reply(lab, clock, **offers)
        rows[f"{name}\n{outcome}"] = spans
    return Spans("After a lost reply", rows)


async def lose_first_reply(lab, clock, has_lookup=False, idempotent=False, happened=True):
    began, spans, sends = clock.elapsed, [], []

    async def call(label, kind):
        start, free = clock.elapsed - began, spans[-1][1] if spans else 0
        if start > free:
            spans.append((free, start, "wait", "wait"))
        await asyncio.sleep(1)
        spans.append((start, start + 1, label, kind))

    async def send(key):
        sends.append(key)
        if len(sends) == 1:
            await call("send: ReplyLost", "bad")
            raise lab.ReplyLost
        await call("send: receipt", "good")
        return "receipt"

    async def lookup(key):
        if len(sends) > (0 if happened else 1):
            await call("lookup: receipt", "good")
            return "receipt"
        await call("lookup: None", "work")
        return None

    effect = lab.Effect("publish", send, idempotent, lookup if has_lookup else None)
    try:
        await lab.run_once(effect, "release-7:2")
    except (lab.NeedsPerson, lab.NotSent, lab.ReplyLost) as error:
        return f"raises {type(error).__name__}", spans
    return "returns", spans
