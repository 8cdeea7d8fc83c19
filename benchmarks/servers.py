"""Our model server beside llmock's, in turns: start-up, and a test with three rate limits of 2 s.

Needs llmock and openai. Each figure is pytest's own wall time for one test, with its fixtures.
"""

import statistics
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from measure import PYTEST, Targets, run

RUNS = 3
# The first test of a session, which imports the server, starts it and gets one reply.
START_UP = """
import http.client, json

def ask(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}]})
    connection.request("POST", "/v1/chat/completions", body, {"content-type": "application/json"})
    assert json.load(connection.getresponse())["choices"]

def test_ours(model_server):
    ask(model_server("ok").url)

def test_llmock(llmock):
    ask(llmock.url)
"""
# The test with no rate limit comes first and is not counted, so that neither pays for start-up.
RATE_LIMITS = """
import openai, pytest

def ask():
    chat = openai.OpenAI(max_retries=3).chat.completions
    assert chat.create(model="m", messages=[{"role": "user", "content": "Hi"}]).choices

@pytest.mark.parametrize("limits", [0, 3])
def test_ours(clock, model_server, limits):
    from pytest_agentlab import RateLimited
    model_server(*[RateLimited(2)] * limits, "ok")
    ask()
    assert clock.elapsed >= 2 * limits

@pytest.mark.parametrize("limits", [0, 3])
def test_llmock(llmock, limits):
    if limits:
        llmock.rate_limit(times=limits, retry_after=2)
    ask()
"""


def seconds(tests: str, name: str) -> float:
    """How long the last case of this test takes, in a new pytest process."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "test_server.py").write_text(tests)
        run([*PYTEST, "--junitxml=times.xml", f"test_server.py::{name}"], folder)
        *_, case = ElementTree.parse(folder / "times.xml").iter("testcase")
    return float(case.attrib["time"])


def main() -> int:
    targets = Targets()
    for title, tests in (("start-up", START_UP), ("three rate limits", RATE_LIMITS)):
        turns = [(seconds(tests, "test_ours"), seconds(tests, "test_llmock")) for _ in range(RUNS)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        print(f"{title}: {ours:.3f} s, and llmock {theirs:.3f} s")
        targets.at_least(f"{title}, against llmock", theirs / ours, 20)
    return targets.missed


if __name__ == "__main__":
    sys.exit(main())
