"""The pictures of this lab. Each calls the learner's code and returns a chart."""

import asyncio
import tempfile
from itertools import chain, repeat
from pathlib import Path

import qa_bugs
from qa_agents import Team

from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Spans


@picture("run_qa_loop", "detect_recurring_issues")
async def rounds(lab, clock):
    """**Your loop.** The example's three runs, with your tasks 3 and 5."""
    error = lab.Review(lab.Verdict.ERROR, error="The reviewer crashed.")
    issue = lab.Issue("issue-1", "No rollback", "high", "A failed charge keeps the order.")
    rejection = lab.Review(lab.Verdict.REJECTED, [issue])
    rows = {}
    for name, reviews in {
        "the fix works": [error, rejection, lab.Review(lab.Verdict.APPROVED)],
        "the fix never works": [rejection],
        "the reviewer is down": [error],
    }.items():
        result, spans = await run_loop(lab, clock, chain(reviews, repeat(reviews[-1])))
        rows[f"{name}\n{result.outcome.name}"] = spans
    return Spans("Reviews and fixes, until the loop ends", rows)


async def run_loop(lab, clock, reviews):
    began, spans = clock.elapsed, []
    kinds = {"approved": "good", "rejected": "bad", "error": "wait"}

    async def session(label, kind):
        start = clock.elapsed - began
        await asyncio.sleep(1)
        spans.append((start, start + 1, label, kind))

    async def review(project, create_client, previous_error=""):
        found = next(reviews)
        await session(found.verdict.value, kinds[found.verdict.value])
        return found

    async def fix(issues, project, create_client):
        await session("fix", "work")
        return True

    with tempfile.TemporaryDirectory() as folder:
        project = qa_bugs.new_project(Path(folder))
        return await lab.run_qa_loop(project, Team(), review=review, fix=fix), spans


@picture("run_pipeline")
async def pipeline(lab, clock):
    """**Your pipeline.** The example, as your code runs it. `s1` and `s2` must not overlap."""
    first = [("s1", "a.py"), ("s2", "a.py"), ("s3", "b.py")]
    stages = [
        [lab.Subtask(name, "Edit the file.", (file,)) for name, file in stage]
        for stage in (first, [("s4", "c.py")])
    ]
    starts = {}

    async def work(agent_type, project, tools, prompt):
        starts[prompt] = clock.elapsed
        await asyncio.sleep(10)
        return "done"

    with tempfile.TemporaryDirectory() as folder:
        project = qa_bugs.new_project(Path(folder))
        await lab.run_pipeline(
            stages, lab.Memory(), project, Team(work), 2, make_prompt=lambda task, memory: task.id
        )
    rows = {}
    for number, stage in enumerate(stages, 1):
        for task in stage:
            row = rows[f"{task.id}\nstage {number}"] = []
            if (start := starts.get(task.id)) is not None:
                if start:
                    row.append((0, start, "waits", "wait"))
                row.append((start, start + 10, f"edits {task.files[0]}", "work"))
    return Spans("Two stages, with limit=2", rows)
