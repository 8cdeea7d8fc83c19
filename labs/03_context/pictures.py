"""The pictures of this lab's notebook and handout. Each calls an answer and returns a chart."""

import random

from pytest_agentlab import Overloaded, Script
from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Counts, Timelines, marks

CLIENTS, STEP = 1000, 0.5


@picture("backoff_delay")
def herd(lab, clock):
    """**Two kinds of jitter.** A thousand clients fail at the same instant, all with a base of
    30 s. Yours add up to a second; lab 1's multiply by 0.8 to 1.2. When do they come back?
    """
    series = {
        "lab 1's jitter": [30 * random.uniform(0.8, 1.2) for _ in range(CLIENTS)],
        "your backoff_delay(5)": [lab.backoff_delay(5) for _ in range(CLIENTS)],
    }
    return Counts("A thousand clients at the cap", "calls each half second", STEP, series)


@picture("agent_loop", "choose_recovery", "handle_max_tokens", "backoff_delay")
async def budgets(lab, clock):
    """**Your budgets at work.** A server that stays busy should get 4 calls. In the second run, a
    whole reply comes after three failures, so the waits should start again from about 1 s.
    """
    call = {"type": "tool_use", "id": "c1", "name": "read", "input": {"path": "a.log"}}
    answer = lab.Reply([{"type": "text", "text": "It is a typo."}], "end_turn")
    busy = [Overloaded() for _ in range(3)]
    models = {
        "always busy": Script(Overloaded(), repeat=True, max_calls=30),
        "busy twice": Script(*busy, lab.Reply([call], "tool_use"), *busy, answer),
    }

    async def run_tool(call):
        return {"type": "tool_result", "tool_use_id": call["id"], "content": "", "is_error": False}

    async def summarize(prompt):
        return "Nothing is done yet."

    rows = {}
    for name, model in models.items():
        start, seen = clock.elapsed, len(clock.timeline)
        await lab.agent_loop("Why does the build fail?", model.aio, run_tool, summarize)
        rows[name] = marks(clock.timeline.events[seen:], since=start)
    return Timelines("A whole reply refills the budget", rows)
