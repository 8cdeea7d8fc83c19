"""The rules for every session: a fresh client, the right tools, and always closed."""

import asyncio
import inspect
from pathlib import Path

from pytest_agentlab import expect, require


def run(clock, started):
    """What an answer's coroutine returns, on a clock that starts at 0."""

    async def finish():
        return await started if inspect.isawaitable(started) else started

    clock.reset()
    return asyncio.run(finish())


def watcher(clock):
    def watch(event, client):
        clock.timeline.record(event, str(client.agent_type))

    return watch


def require_closed(team, given):
    require(
        not any(client.is_open for client in team.clients),
        "A client was left open. A real one is a running process.",
        input=given,
        hint="`async with` closes the client however its block ends.",
    )


def judge_client(client, agent_type, project, tools, given):
    expect(client.agent_type, agent_type, f"This needs a {agent_type} of its own.", input=given)
    reason = "The client must work in the project's folder."
    require(Path(client.project) == project, reason, input=given, expected="project")
    require(
        set(client.tools) == set(tools),
        f"A {agent_type} gets exactly these tools. What it cannot call, it cannot misuse.",
        input=given,
        expected=repr(tools),
        got=client.tools,
    )
    if client.fault in ("create", "open"):
        return ""
    require(
        len(client.prompts) == 1 and isinstance(client.prompts[0], str),
        "A session is one prompt, a string, sent to a fresh client that is open.",
        input=given,
        expected="one prompt",
        got=client.prompts,
        hint="Inside `async with create_client(...) as client`, await `ask` once.",
    )
    require(
        client.finished or client.fault,
        "The client was closed before its agent had done the work.",
        input=given,
        hint="`query` only sends the prompt. `ask` also reads the response to its end.",
    )
    return client.prompts[0]


def judge_session(team, before, agent_type, project, tools, given):
    """Judge the one session made since the team had `before` clients, and give its prompt."""
    expect(
        len(team.clients) - before,
        1,
        "Each call must make exactly one new client. A used one remembers its last session.",
        input=given,
    )
    prompt = judge_client(team.clients[-1], agent_type, project, tools, given)
    require_closed(team, given)
    return prompt


def judge_cancel(clock, team, started):
    """Cancel an answer's coroutine half a second into its first sessions."""
    given = "a cancel while an agent is at work"

    async def cancel():
        running = asyncio.ensure_future(started)
        await asyncio.wait([running], timeout=0.5)
        running.cancel()
        clock.timeline.record("cancel")
        await asyncio.wait([running], timeout=0.1)
        if running.done() and not running.cancelled():
            running.result()
        require(
            running.cancelled(),
            "The cancel did not stop the run: it was swallowed, or taken for a failure.",
            input=given,
            expected="CancelledError reaches the caller at once",
            hint="Catch Exception. A bare `except` also catches CancelledError.",
        )
        await asyncio.wait([asyncio.Future()], timeout=0.1)
        require_closed(team, given)
        await asyncio.wait([asyncio.Future()], timeout=100)
        reason = "An agent went on working after the cancel."
        require(not any(client.finished for client in team.clients), reason, input=given)

    run(clock, cancel())
