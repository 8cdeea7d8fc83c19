"""The rules for every session: a fresh client, the right tools, and always closed."""

import asyncio
import inspect
from pathlib import Path

from pytest_agentlab import expect, hang, require
from pytest_agentlab.strategies import errors

DAY = 86400
ERRORS = [*errors(), RuntimeError(" \n"), ExceptionGroup("The transport failed.", [EOFError()])]


def run(clock, started):
    """What an answer's coroutine returns, on a clock that starts at 0."""

    async def finish():
        return await started if inspect.isawaitable(started) else started

    clock.reset()
    clock.max_sleeps = 100_000  # An answer may poll, and some agents take long.
    return asyncio.run(finish())


def watcher(clock):
    def watch(event, client):
        clock.timeline.record(event, str(client.agent_type))

    return watch


def slowness(options):
    """A Team's `open_seconds` and `close_seconds`, in words."""
    return ", ".join(
        f"a client takes {seconds} s to {name.removesuffix('_seconds')}"
        for name, seconds in options.items()
    )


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


def only_prompt(team, before, given):
    """The prompt of the one session made since the team had `before` clients."""
    expect(
        len(team.clients) - before,
        1,
        "Each call must make exactly one new client. A used one remembers its last session.",
        input=given,
    )
    client = team.clients[-1]
    if client.fault in ("create", "open"):
        return ""
    require(
        len(client.prompts) == 1 and isinstance(client.prompts[0], str),
        "A session is one prompt, a string, sent to a fresh client that is open.",
        input=given,
        expected="one prompt",
        got=client.prompts,
    )
    require(
        client.finished or client.fault,
        "The session was ended before its agent had done the work.",
        input=given,
        hint="`ask` sends the prompt, and reads the response to its end, however long that takes.",
    )
    return client.prompts[0]


def judge_cancel(clock, team, started, at=0.5, given=""):
    """Cancel an answer's coroutine `at` seconds after its start."""
    given = "; ".join(filter(None, [given, f"a cancel comes after {at:g} s"]))

    def progress():
        begun = {client for client in team.clients if client.prompts or client.is_open}
        return begun, {client for client in team.clients if client.finished}

    async def cancel():
        running = asyncio.ensure_future(started)
        await asyncio.wait([running], timeout=at)
        running.cancel()
        clock.timeline.record("cancel")
        begun, finished = progress()
        await asyncio.wait([running], timeout=team.close_seconds + 0.1)
        if running.done() and not running.cancelled():
            running.result()
        require(
            running.cancelled(),
            "The cancel did not stop the run: it was swallowed, or taken for a failure.",
            input=given,
            expected="CancelledError reaches the caller at once",
            hint="What in your code could catch a CancelledError, or keep it from arriving?",
        )
        await hang(team.close_seconds + 0.1)
        left_open = any(client.is_open for client in team.clients)
        await hang(100)
        later, later_finished = progress()
        require(later_finished == finished, "An agent went on after the cancel.", input=given)
        require(later <= begun, "A session began after the cancel.", input=given)
        require(not left_open, "A client was still open after the cancel.", input=given)

    run(clock, cancel())
