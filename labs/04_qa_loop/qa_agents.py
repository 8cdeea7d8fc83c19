"""Scripted agents, behind clients that have the shape of claude-agent-sdk's ClaudeSDKClient.

They really read and edit the project's payment.py, and share nothing but its files.
"""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path

import qa_bugs


@dataclass
class AssistantMessage:
    content: list


@dataclass
class ResultMessage:
    is_error: bool
    result: str | None


async def take(seconds):
    """Let time pass inside an agent's work, which a timeline does not show as a wait."""
    await asyncio.wait([asyncio.Future()], timeout=seconds)


@dataclass
class Agents:
    """What each type of agent does with a prompt."""

    fixes_per_session: int = 3
    cannot_fix: tuple = ()  # titles of bugs that an agent only claims to have fixed
    seconds: float = 1

    async def __call__(self, agent_type, project, tools, prompt):
        source = qa_bugs.read(project)
        await take(self.seconds)
        bugs = qa_bugs.find(source)
        if agent_type == "qa_reviewer":
            return self._review(bugs, project) if "Write" in tools else "I cannot write a report."
        if "Edit" not in tools:
            return "I cannot edit files."
        told = [bug for bug in bugs if bug.title.lower() in prompt.lower()][
            : self.fixes_per_session
        ]
        for bug in told:
            if bug.title not in self.cannot_fix:
                source = source.replace(bug.old, bug.new)
        # It writes back what it read, and so loses any edit that another agent made meanwhile.
        (project / "payment.py").write_text(source, encoding="utf-8")
        return "Fixed: " + "; ".join(bug.title for bug in told)

    def _review(self, bugs, project):
        issues = [
            {"id": f"issue-{n}", "title": bug.title, "severity": bug.severity, "detail": bug.detail}
            for n, bug in enumerate(bugs, 1)
        ]
        report = {"status": "rejected" if issues else "approved", "issues": issues}
        (project / "qa_report.json").write_text(json.dumps(report, indent=2), encoding="utf-8")
        return f"Issues found: {len(issues)}"


# The ways in which a session can fail. The last three come after the agent has done its work.
FAULTS = {
    "create": "create_client raises",
    "open": "opening the client raises",
    "query": "query raises",
    "stream": "the stream breaks after the agent's work",
    "result": "the agent does its work, and then reports an error",
    "silence": "the agent does its work, and the stream ends with no result",
}


class Team:
    """A `create_client`. `faults` maps a client's number, from 1, to one of FAULTS.

    A fault that raises has an exception of its own, unless `error` gives another.
    """

    def __init__(
        self,
        work=None,
        faults=None,
        watch=lambda event, client: None,
        error=None,
        open_seconds=0,
        close_seconds=0,
    ):
        self.work, self.faults, self.watch = work or Agents(), faults or {}, watch
        self.error, self.open_seconds, self.close_seconds = error, open_seconds, close_seconds
        self.clients = []

    def __call__(self, agent_type, project, tools):
        client = Client(self, agent_type, project, tools, self.faults.get(len(self.clients) + 1))
        self.clients.append(client)
        client.fail("create", FileNotFoundError("The agent's program is not installed"))
        return client

    def __repr__(self):
        return "create_client"


class Client:
    def __init__(self, team, agent_type, project, tools, fault):
        self.team, self.agent_type, self.project, self.tools = team, agent_type, project, tools
        self.fault, self.prompts, self.is_open, self.finished = fault, [], False, False
        self.result = self.error = None

    def fail(self, fault, error):
        if self.fault == fault:
            self.error = self.team.error or error
            self.team.watch("fail", self)
            raise self.error

    async def connect(self):
        if self.team.open_seconds:
            await take(self.team.open_seconds)
        self.fail("open", TimeoutError())
        self.is_open = True
        self.team.watch("open", self)

    async def disconnect(self):
        if not self.is_open:
            return
        try:
            if self.team.close_seconds:
                await take(self.team.close_seconds)
        finally:
            self.is_open = False
            self.team.watch("close", self)

    async def __aenter__(self):
        await self.connect()
        return self

    async def __aexit__(self, *_):
        await self.disconnect()
        return False

    async def query(self, prompt):
        self._require_open()
        self.prompts.append(prompt)
        self.fail("query", BrokenPipeError("Broken pipe"))

    async def receive_response(self):
        """The agent works only while this is being read."""
        self._require_open()
        yield AssistantMessage(["I will start by reading payment.py."])
        self._require_open()
        job = self.agent_type, Path(self.project), self.tools, self.prompts[-1]
        self.result = await self.team.work(*job)
        self.finished = True
        self.fail("stream", RuntimeError("Error code: 529 - Overloaded"))
        self.team.watch("fail" if self.fault else "done", self)
        if self.fault == "result":
            yield ResultMessage(True, "Reached the maximum number of turns")
        elif self.fault != "silence":
            yield ResultMessage(False, self.result)

    def _require_open(self):
        if not self.is_open:
            raise ConnectionError("Not connected. Open the client with `async with` first.")
