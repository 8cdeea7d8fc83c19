"""Our model server beside llmock's, in turns: start-up, and a test with three rate limits of 2 s.

Needs llmock and openai. Every figure is wall time in a new process that has loaded pytest.
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from measure import ENV, PYTEST, Targets, run

RUNS = 5
TIMED = """
import time, pytest
began = time.perf_counter()
{}
print(time.perf_counter() - began)
"""
START = {
    "ours": "from pytest_agentlab import ModelServer; server = ModelServer()",
    "llmock": "from llmock.testing import LLMockServer; server = LLMockServer().start()",
}
# A session's later tests are the ones that add up, so the first is not timed for either.
TEST = """
import openai, pytest

def ask(url):
    client = openai.OpenAI(base_url=url, api_key="dummy", max_retries=3)
    reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
    assert reply.choices[0].message.content

@pytest.mark.parametrize("limits", [0, 3])
def test_ours(clock, model_server, limits):
    from pytest_agentlab import RateLimited
    ask(model_server(*[RateLimited(2)] * limits, "ok").url)
    assert clock.elapsed >= 2 * limits

@pytest.mark.parametrize("limits", [0, 3])
def test_llmock(llmock, limits):
    if limits:
        llmock.rate_limit(times=limits, retry_after=2)
    ask(llmock.base_url())
"""


def start_up(server: str) -> float:
    command = [sys.executable, "-c", TIMED.format(START[server])]
    return float(subprocess.check_output(command, env=ENV))


def three_rate_limits(server: str) -> float:
    """pytest's own figure for the test, with the set-up and tear-down of its fixtures."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "test_limits.py").write_text(TEST)
        run([*PYTEST, "--junitxml=times.xml", f"test_limits.py::test_{server}"], folder)
        *_, test = ElementTree.parse(folder / "times.xml").iter("testcase")
    return float(test.attrib["time"])


def times_as_fast(measure: Callable[[str], float]) -> float:
    """The first turn only fills the caches on disk."""
    turns = [(measure("ours"), measure("llmock")) for _ in range(RUNS + 1)][1:]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"{measure.__name__}: {ours:.3f} s, and llmock {theirs:.3f} s")
    return theirs / ours


def main() -> int:
    targets = Targets()
    targets.at_least("start-up, against llmock", times_as_fast(start_up), 20)
    targets.at_least("three rate limits, against llmock", times_as_fast(three_rate_limits), 20)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
