"""The pictures of this lab's notebook and handout. Each calls an answer and returns a chart."""

from pytest_agentlab import Overloaded, RateLimited, Reply, Script, Unauthorized
from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Timelines, marks


@picture("waits_as_asked")
async def waits(lab, clock):
    """**Your waits.** The first run should wait at least 20 s, and the second should stop after 3
    calls. Once task 4 passes, a wrong key gets just one.
    """
    models = {
        "asked to wait 20 s": Script(RateLimited(20), Reply("Refunded.")),
        "an outage": Script(Overloaded(), repeat=True, max_calls=30),
        "a wrong key": Script(Unauthorized(), repeat=True, max_calls=30),
    }
    rows = {}
    for name, model in models.items():
        start, seen = clock.elapsed, len(clock.timeline)
        tools = Script("refunded", name="tool")
        await lab.run_agent("Refund order 7.", model.aio, tools.aio, lambda _: None, lab.Limits())
        rows[name] = marks(clock.timeline.events[seen:], since=start)
    return Timelines("Attempts and waits", rows)
