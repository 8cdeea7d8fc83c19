"""Watch a team of agents ship bugs: without this lab's code, and then with yours.

Run it with `python labs/04_qa_loop/demo.py`. The agents are scripted, and edit a temporary copy
of project/payment.py.
"""

import asyncio
import json
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

import qa_bugs
from qa_agents import Agents, Team

from pytest_agentlab.learning.demos import YourCode

YOURS = YourCode(__file__)
TOOLS = ("Read", "Write", "Edit")
GOALS = [bug.title for bug in qa_bugs.BUGS[:2]]


def show(event, client):
    if event in ("done", "fail"):
        print(f"  {client.agent_type}: {client.result or 'crashed before it wrote anything'}")


def team(**options):
    return Team(Agents(seconds=0.02), watch=show, **options)


def project_with_old_report(folder):
    project = qa_bugs.new_project(folder)
    (project / "qa_report.json").write_text('{"status": "approved", "issues": []}')
    return project


def count_bugs(project):
    print(f"  payment.py has {len(qa_bugs.find(qa_bugs.read(project)))} of its 6 bugs left")


async def session(client, prompt):
    with suppress(Exception):
        async with client:
            await client.query(prompt)
            async for _ in client.receive_response():
                pass


async def naive_agents(folder):
    print("A review, with last week's report still on disk:\n")
    project = project_with_old_report(folder)
    await session(team(faults={1: "query"})("qa_reviewer", project, TOOLS), "Review payment.py.")
    print("  verdict:", json.loads((project / "qa_report.json").read_text())["status"])
    count_bugs(project)
    print("\nTwo coders, set to work on that file at once:\n")
    await asyncio.gather(*(session(team()("coder", project, TOOLS), goal) for goal in GOALS))
    count_bugs(project)
    print("\nNobody reviewed what was approved, and one coder wrote over the other's fix.")


async def your_agents(lab, folder):
    project = project_with_old_report(folder)
    result = await lab.run_qa_loop(project, team(faults={1: "query"}))
    print(f"  verdict: {result.outcome.value}, after {result.reviews} reviews")
    count_bugs(project)
    print()
    project = qa_bugs.new_project(folder)
    stage = [lab.Subtask(f"s{n}", goal, ("payment.py",)) for n, goal in enumerate(GOALS)]
    for end in (await lab.run_pipeline([stage], lab.Memory(), project, team())).values():
        if isinstance(end, Exception):
            raise end
    count_bugs(project)


def main(folder):
    asyncio.run(naive_agents(folder))
    print(f"\nThe same two jobs, with your {YOURS.name}:\n")
    try:
        run = your_agents(YOURS.load(), folder)
        asyncio.run(asyncio.wait_for(run, timeout=5))
    except NotImplementedError as error:
        name = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"{name} is still to do. Write the six tasks, then run this again.")
    except TimeoutError:
        print("Still running after 5 s. `pytest labs/04_qa_loop` will say why.")
    except Exception as error:
        print(f"{YOURS.name} failed with {type(error).__name__}: {error}")
        print("`pytest labs/04_qa_loop` will say where.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
