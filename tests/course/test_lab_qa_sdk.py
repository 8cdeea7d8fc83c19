"""Lab 4's solution runs unchanged on the real ClaudeSDKClient, through a scripted transport."""

import asyncio
import json
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
LAB = ROOT / "labs" / "04_qa_loop"


def load(path):
    return SimpleNamespace(**runpy.run_path(str(path)))


class ScriptedTransport:
    """Speaks the SDK's protocol in place of its program, and has a scripted agent do the work."""

    def __init__(self, work, fault):
        self.work, self.fault = work, fault
        self.inbox, self.prompts, self.connected = asyncio.Queue(), [], False

    async def connect(self):
        self.connected = True

    async def write(self, data):
        await self.inbox.put(json.loads(data))

    async def read_messages(self):
        while True:
            message = await self.inbox.get()
            if message["type"] == "control_request":
                response = {"subtype": "success", "request_id": message["request_id"]}
                yield {"type": "control_response", "response": {**response, "response": {}}}
                continue
            self.prompts.append(message["message"]["content"])
            if self.fault == "broken":
                raise ConnectionError("the pipe broke")
            text = await self.work(self.prompts[-1])
            content = [{"type": "text", "text": text}]
            yield {"type": "assistant", "message": {"model": "scripted", "content": content}}
            if self.fault == "silent":
                return
            yield {
                "type": "result",
                "subtype": "error_max_turns" if self.fault else "success",
                "is_error": bool(self.fault),
                "result": None if self.fault else text,
                "duration_ms": 1,
                "duration_api_ms": 1,
                "num_turns": 1,
                "session_id": "scripted",
            }

    async def close(self):
        self.connected = False

    def is_ready(self):
        return self.connected

    async def end_input(self):
        pass


@pytest.fixture
def world(tmp_path, monkeypatch):
    """The solution, a project, and live.py's own create_client on scripted transports."""
    sdk = pytest.importorskip("claude_agent_sdk")

    def no_program(*args, **kwargs):
        pytest.fail("The SDK tried to start a program.")

    monkeypatch.setattr(subprocess.Popen, "__init__", no_program)
    monkeypatch.syspath_prepend(LAB)
    bugs, live = load(LAB / "qa_bugs.py"), load(LAB / "live.py")
    agents = load(LAB / "qa_agents.py").Agents(seconds=0.001)
    project = bugs.new_project(tmp_path / "project")
    sessions, faults = [], {}

    def create_client(agent_type, project, tools):
        async def work(prompt):
            return await agents(agent_type, client.options.cwd, client.options.tools, prompt)

        transport = ScriptedTransport(work, faults.get(len(sessions) + 1))
        client = live.create_client(agent_type, project, tools, transport)
        assert type(client) is sdk.ClaudeSDKClient
        sessions.append((agent_type, transport))
        return client

    yield SimpleNamespace(
        lab=load(ROOT / "solutions" / "04_qa_loop" / "qa_loop.py"),
        project=project,
        create_client=create_client,
        sessions=sessions,
        faults=faults,
        bugs=lambda: [bug.title for bug in bugs.find(bugs.read(project))],
    )
    assert not any(transport.connected for _, transport in sessions)


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, timeout=60))


def test_the_loop_mends_all_six_bugs(world):
    assert len(world.bugs()) == 6
    result = run(world.lab.run_qa_loop(world.project, world.create_client))
    assert (result.outcome.name, result.reviews, world.bugs()) == ("APPROVED", 3, [])
    types = [agent_type for agent_type, _ in world.sessions]
    assert types == ["qa_reviewer", "qa_fixer", "qa_reviewer", "qa_fixer", "qa_reviewer"]


@pytest.mark.parametrize("fault", ["broken", "silent", "error"])
def test_a_failed_review_is_described_to_the_next_reviewer(world, fault):
    world.faults[1] = fault
    result = run(world.lab.run_qa_loop(world.project, world.create_client))
    assert (result.outcome.name, result.reviews, world.bugs()) == ("APPROVED", 4, [])
    agent_type, second = world.sessions[1]
    assert agent_type == "qa_reviewer"
    assert "The session failed" in second.prompts[0]


def test_a_failed_fix_stops_the_loop(world):
    world.faults[2] = "broken"
    result = run(world.lab.run_qa_loop(world.project, world.create_client))
    assert (result.outcome.name, len(result.issues), len(world.bugs())) == ("FIX_FAILED", 6, 6)


def test_the_pipeline_loses_no_edit(world):
    lab, titles = world.lab, world.bugs()
    stage = [lab.Subtask(title, title, ("payment.py",)) for title in titles]
    results = run(lab.run_pipeline([stage], lab.Memory(), world.project, world.create_client))
    assert results == {title: f"Fixed: {title}" for title in titles}
    assert world.bugs() == []
