"""Plays run_pipeline on scripted coders, and records when each subtask ran."""

import re
from pathlib import Path
from typing import NamedTuple

from qa_agents import Team, take

from pytest_agentlab import described, fail, require
from qa_checks import sessions
from qa_checks.wording import brief


class Job(NamedTuple):
    """A subtask. `files` are names with spaces between, and `fault` is one of qa_agents.FAULTS."""

    id: str
    files: str = ""
    seconds: float = 10
    fault: str | None = None
    says: str | None = None  # the agent's last word, if not the usual one

    @property
    def paths(self):
        return tuple(name if "." in name else f"{name}.py" for name in self.files.split())

    def __str__(self):
        paths = self.paths if len(self.paths) < 5 else [f"{len(self.paths)} files"]
        facts = [*paths, f"{self.seconds:g} s"]
        if self.fault:
            facts.append("fails")
        elif self.says is not None:
            facts.append(f"says {brief(self.says)}")
        return f"{self.id if self.id.isalnum() else repr(self.id)} ({', '.join(facts)})"


def _listed(parts, between, what):
    parts = list(parts)
    if len(parts) > 8:
        parts[3:] = [f"and {len(parts) - 3} more {what}"]
    return between.join(parts)


class Run:
    """`options` are those of qa_agents.Team."""

    def __init__(self, lab, clock, stages, limit=None, about="", prompt="Do", **options):
        self.lab, self.clock, self.stages, self.limit = lab, clock, stages, limit
        self.jobs = [job for stage in stages for job in stage]
        shown = (_listed(map(str, s), ", ", "subtasks") or "an empty stage" for s in stages)
        facts = [_listed(shown, "; then ", "stages") or "no stages"]
        facts += [f"limit={limit}" if limit else "the default limit", about]
        self.given = "; ".join(filter(None, facts))
        self.project, self.team = Path.cwd(), Team(self._work, watch=self._watch, **options)
        self.memory = lab.Memory([lab.Note("Amounts are in cents")], ["Session 1 said: done"])
        self.prompts = {job.id: f"{prompt}<{n}>{prompt}" for n, job in enumerate(self.jobs)}
        self.subtasks = {job.id: lab.Subtask(job.id, "Work", job.paths) for job in self.jobs}
        self.prompted, self.clients = [], {}
        self.started, self.ended, self.open, self.most_open = {}, {}, 0, 0

    def __repr__(self):
        return "script"

    def make_prompt(self, subtask, memory):
        self.prompted.append((subtask, memory))
        return self.prompts[subtask.id]

    def _watch(self, event, client):
        self.open += {"open": 1, "close": -1}.get(event, 0)
        self.most_open = max(self.most_open, self.open)
        if event == "close" and (job := getattr(client, "job", None)):
            # A subtask runs until its client has closed.
            self.ended[job.id] = self.clock.elapsed
            if self.team.close_seconds:
                self.clock.timeline.record("closed", job.id)

    async def _work(self, agent_type, project, tools, prompt):
        if not (number := re.search(r"<(\d+)>", str(prompt))):
            return ""
        job = self.jobs[int(number[1])]
        client = next(c for c in reversed(self.team.clients) if c.is_open and prompt in c.prompts)
        client.job, self.clients[job.id] = job, client
        began = self.clock.timeline.record("start", job.id).time
        self.started[job.id] = began - self.team.open_seconds
        # A long job jumps ahead, or an answer that polls would take real time over it.
        jump = job.seconds - 1 if job.seconds >= sessions.DAY else 0
        self.clock.advance(jump)
        await take(job.seconds - jump)
        client.fault = job.fault
        self.ended[job.id] = self.clock.timeline.record("fail" if job.fault else "end", job.id).time
        return f"Done with <{job.id}>" if job.says is None else job.says

    def start(self):
        stages = [[self.subtasks[job.id] for job in stage] for stage in self.stages]
        options = {"make_prompt": self.make_prompt} | ({"limit": self.limit} if self.limit else {})
        return self.lab.run_pipeline(stages, self.memory, self.project, self.team, **options)

    def play(self):
        with described(self.given):
            self.results = sessions.run(self.clock, self.start())
        for client in self.team.clients:
            if client.prompts and client.finished and not hasattr(client, "job"):
                reason = "A session's prompt must be make_prompt(subtask, memory)."
                fail(reason, input=self.given, got=client.prompts[0])
        reason = "The result must be a dict, by subtask id."
        require(isinstance(self.results, dict), reason, input=self.given, got=self.results)
