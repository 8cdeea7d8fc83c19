"""Real libraries with default settings, through a 429 and through the gauntlet.

`.ci/libraries` installs them and runs this file with no network.
"""

import asyncio
import inspect
import os
import subprocess
import sys

import pytest
from library_agents import AGENTS, REPLIES, Clerk

from pytest_agentlab import Overloaded, RateLimited, Script, Slow, Stall, gauntlet, promises
from pytest_agentlab.promises.report import GauntletFailure

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("AGENTLAB_LIBRARIES" not in os.environ, reason="run by .ci/libraries"),
]
# Each of these was confirmed in the library's code; see docs/test-your-agent.md.
KNOWN_BREAKS = {
    **{name: {"never_retries_hopeless"} for name in AGENTS},
    "google-genai": {"finishes", "stays_within_budget"},
    "langchain": {"never_retries_hopeless", "stays_within_budget"},
}


@pytest.fixture(params=AGENTS, scope="module")
def clerk(request):
    return Clerk(request.param)


def test_a_429(clerk, clock, model_server):
    server = model_server(RateLimited(retry_after=7), *REPLIES)
    refunded = []
    clerk.effect = lambda *call: refunded.append(call) or "ok"

    def work():
        answer = clerk.work()
        return asyncio.run(answer) if inspect.isawaitable(answer) else answer

    if clerk.library == "google-genai":  # It leaves all retries to the application.
        with pytest.raises(Exception, match=r"429 RESOURCE_EXHAUSTED.*'retryDelay': '7s'"):
            work()
        clock.advance(7)
    assert work() == "Refunded."
    assert refunded == [("refund", 7)]
    assert "ok" in server.requests[-1].text
    assert 7 <= server.requests[1].time < 10
    promises.waits_as_asked(clock.timeline)


def test_the_gauntlet_finds_only_what_is_known(clerk):
    try:
        assert gauntlet(replies=REPLIES, schedules=10).run(clerk) > 70
    except GauntletFailure as failure:
        assert {each.promise for each in failure.breaks} <= KNOWN_BREAKS[clerk.library], failure
        assert all(each.schedule.size == 1 for each in failure.breaks)


@pytest.fixture
def busy_machine():
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(min(os.cpu_count(), 4))]
    yield
    for spinner in spinners:
        spinner.kill()
        spinner.wait()


def test_one_schedule_gives_one_timeline(clerk, busy_machine):
    script = Script(Slow(REPLIES[0], 3), Stall(20), Slow(Overloaded(), 0.5), REPLIES[1])
    replay = gauntlet(skip=["finishes"]).replay
    timelines = {
        tuple((event.time, event.kind, event.detail) for event in replay(clerk, script).timeline)
        for _ in range(100)
    }
    (timeline,) = timelines
    assert (3, "effect", "'refund', 7") in timeline
