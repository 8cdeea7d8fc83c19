"""The capstone lab: its failures are short, and its solution runs on the real SDKs."""

import asyncio
import os
import re
import runpy
import sys
import time
from pathlib import Path
from types import ModuleType

import pytest

from pytest_agentlab import HttpError, Reply, StreamEndsEarly, ToolCall, gauntlet
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_lab
from pytest_agentlab.processes.client import open_grader
from pytest_agentlab.promises.schedules import is_fault
from pytest_agentlab.promises.search import FAULTS
from pytest_agentlab.reports.terminal import render

ROOT = Path(__file__).parents[2]
LAB, SOLUTION = ROOT / "labs/07_capstone", ROOT / "solutions/07_capstone"


@pytest.fixture
def agent(monkeypatch):
    """The solution, importable as `agent` beside the lab's helpers."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    module = ModuleType("agent")
    monkeypatch.setitem(sys.modules, "agent", module)
    monkeypatch.syspath_prepend(LAB)
    exec(solution_text(), vars(module))
    return module


def solution_text():
    return (SOLUTION / "agent.py").read_text(encoding="utf-8")


def pasted(code, **instead):
    names = {}
    exec("from capstone_checks.replay import *", names)
    return eval(code, {**names, **instead})


def count_faults(promise, model, effect=None, cancel_at=None, **limits):
    steps = [*model.steps, *(effect.steps if effect else [])]
    return sum(map(is_fault, steps)) + (cancel_at is not None)


def test_the_handouts_replay_runs(agent, capsys):
    handout = (LAB / "README.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(from capstone_checks.*?)```", handout, re.S)[1]
    exec(code, {})
    assert "kept waits_as_asked" in capsys.readouterr().out
    agent._asked_wait = lambda error: 5
    with pytest.raises(AssertionError, match="waited 5s; the server asked for 90s"):
        exec(code, {})


@pytest.mark.parametrize("vendor", [None, "anthropic", "openai"])
def test_the_demo_shows_the_failure_and_then_the_repair(agent, capsys, vendor):
    runpy.run_path(str(LAB / "demo.py"))["main"](vendor)
    naive, hardened = capsys.readouterr().out.split("with your run_agent")
    assert naive.count("effect ") == 2 and "sk-demo" in naive and "could not'" in naive
    assert hardened.count("effect ") == 1 and "sk-demo" not in hardened
    assert "wait     20.0s" in hardened and "so I have refunded it" in hardened


@pytest.mark.slow
@pytest.mark.parametrize("vendor", ["anthropic", "openai"])
def test_the_solution_passes_the_gauntlet_on_a_real_client(agent, vendor):
    sdk = pytest.importorskip(vendor)
    adapt = runpy.run_path(str(LAB / "sdk_adapters.py"))[f"{vendor}_model"]
    make = sdk.AsyncAnthropic if vendor == "anthropic" else sdk.AsyncOpenAI
    tools = (ToolCall("refund", {"order": 7}), ToolCall("email", {"order": 7}))

    async def run(world):
        http = sdk.DefaultAsyncHttpxClient(verify=False)
        async with make(base_url=world.url, api_key=world.secret, http_client=http) as client:
            model = adapt(client, model="any", max_tokens=100)
            outcome = await agent.run_agent(
                "Go.", model, world.effect.aio, world.log, agent.Limits()
            )
        if not outcome.done:
            raise RuntimeError(outcome.reason)
        return outcome.text

    faults = [*FAULTS, StreamEndsEarly()]
    assert gauntlet(replies=[Reply("", tools), "Done."], faults=faults, schedules=10).run(run) > 50


@pytest.mark.slow
@pytest.mark.parametrize(
    ("vendor", "error"),
    [
        ("openai", {"type": "insufficient_quota", "code": "credit_balance_exhausted"}),
        ("openai", {"type": "insufficient_quota", "code": "project_spend_limit_exceeded"}),
        (
            "anthropic",
            {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
        ),
    ],
)
def test_the_solution_knows_a_spent_quota_from_a_real_client(
    agent, clock, model_server, vendor, error
):
    sdk = pytest.importorskip(vendor)
    adapt = runpy.run_path(str(LAB / "sdk_adapters.py"))[f"{vendor}_model"]
    make = sdk.AsyncAnthropic if vendor == "anthropic" else sdk.AsyncOpenAI
    body = {"type": "error", "error": {"message": "No money is left.", **error}}
    server = model_server(HttpError(429, body), repeat=True)

    async def run():
        async with make(base_url=server.url, api_key="dummy") as client:
            model = adapt(client, model="any", max_tokens=100)
            return await agent.run_agent("Go.", model, None, print, agent.Limits())

    assert not asyncio.run(run()).done
    assert len(server.requests) == 1


def test_a_note_says_when_the_time_zone_cannot_be_changed(agent, monkeypatch):
    from capstone_checks.newer import note_time_zone

    notes = []
    monkeypatch.delattr(time, "tzset", raising=False)
    note_time_zone(lambda name, text: notes.append(text))
    assert len(notes) == 1 and "reads a GMT date as local time" in notes[0]


@pytest.mark.slow
def test_each_wrong_agent_is_shown_at_most_three_faults_that_replay_as_printed(agent):
    lab, promises = find_lab(ROOT, "07_capstone"), set()
    solution = Solution.read(lab.solution_path)
    with open_grader(lab) as grader:
        for path in sorted((SOLUTION / "wrong").glob("*.py")):
            wrong = Overlay.read(path, solution)
            answer = Answer.from_text("agent.py", wrong.source)
            result = grader.grade(answer, tasks=wrong.breaks[:1], stop_at_first=True)
            (failed,) = [c for task in result.tasks for c in task.checks if c.status == "failed"]
            screen = render([result], width=80, color=False)
            code = re.search(r"Input: +(.*?)\n  \w", screen, re.S)[1]
            assert pasted(code, replay=count_faults) <= 3, path.name
            exec(wrong.source, vars(agent))
            with pytest.raises(AssertionError) as caught:
                pasted(code)
            if not failed.message.startswith("No promise counts"):
                assert failed.message.startswith(str(caught.value)), path.name
            exec(solution_text(), vars(agent))
            pasted(code)
            if wrong.breaks[0] != "finishes":
                assert "return Outcome" not in failed.message, path.name
            promises.add(wrong.breaks[0])
        assert promises == {check.task for check in grader.checks}
