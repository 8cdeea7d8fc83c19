"""Runs of run_pipeline. Any schedule passes if the record of it keeps the rules."""

from itertools import combinations
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from qa_agents import Team, take

from pytest_agentlab import expect, require
from qa_checks import sessions


class Job(NamedTuple):
    """A subtask. `files` has a letter for each, and `fault` is one of qa_agents.FAULTS."""

    id: str
    files: str = ""
    seconds: int = 10
    fault: str | None = None
    says: bool = True

    def __str__(self):
        facts = [*(f"{letter}.py" for letter in self.files), f"{self.seconds} s"]
        facts += ["fails"] * bool(self.fault) + ["succeeds with an empty text"] * (not self.says)
        return f"{self.id} ({', '.join(facts)})"


def unordered_pair():
    """Two files that a set gives back in an order that depends on which was added first.

    The pair differs with each start of Python. Finding it gives locks that are taken in a set's
    order the same verdict every time.
    """
    for x, y in combinations(ascii_lowercase, 2):
        forwards, backwards = [f"{x}.py", f"{y}.py"], [f"{y}.py", f"{x}.py"]
        if list(set(forwards)) != list(set(backwards)):
            return x, y
    return "ab"


class Run:
    def __init__(self, lab, clock, stages, limit, faults=None):
        self.lab, self.clock, self.stages, self.limit = lab, clock, stages, limit
        self.jobs = {job.id: job for stage in stages for job in stage}
        self.given = "; then ".join(", ".join(map(str, s)) or "an empty stage" for s in stages)
        self.given += f"; limit={limit}" if limit else "; the default limit"
        self.project, self.team = Path.cwd(), Team(self._work, faults, self._watch)
        self.memory, self.wrong_memory = lab.Memory([lab.Note("Amounts are in cents")]), False
        self.started, self.ended, self.most_open = {}, {}, 0

    def __repr__(self):
        return "script"

    def make_prompt(self, subtask, memory):
        self.wrong_memory |= memory != self.memory
        return f"<{subtask.id}>"

    def _job(self, prompt):
        return next((job for job in self.jobs.values() if f"<{job.id}>" in str(prompt)), None)

    def _watch(self, event, client):
        self.most_open = max(self.most_open, sum(each.is_open for each in self.team.clients))

    async def _work(self, agent_type, project, tools, prompt):
        if job := self._job(prompt):
            client = next(c for c in self.team.clients if c.is_open and prompt in c.prompts)
            self.started[job.id] = self.clock.timeline.record("start", job.id).time
            await take(job.seconds)
            client.fault = job.fault
            self.ended[job.id] = self.clock.timeline.record(
                "fail" if job.fault else "end", job.id
            ).time
            return f"{job.id} is done" * job.says
        return ""

    def start(self):
        stages = [
            [self.lab.Subtask(j.id, "Work", tuple(f"{x}.py" for x in j.files)) for j in stage]
            for stage in self.stages
        ]
        options = {"make_prompt": self.make_prompt} | ({"limit": self.limit} if self.limit else {})
        return self.lab.run_pipeline(stages, self.memory, self.project, self.team, **options)

    def play(self):
        results = sessions.run(self.clock, self.start())
        for client in self.team.clients:
            if client.prompts:
                reason = "A session's prompt must be make_prompt(subtask, memory)."
                holds = self._job(client.prompts[0]) and not self.wrong_memory
                require(holds, reason, input=self.given, got=client.prompts[0])
        reason = "The result must be a dict, by subtask id."
        require(isinstance(results, dict), reason, input=self.given, got=results)
        return results


def _judge_results(run, results):
    due = []
    for stage in run.stages:
        due += stage
        if any(job.fault for job in stage):
            break
    given, names = run.given, sorted(job.id for job in due)
    for name in run.started:
        reason = f"Subtask {name} was started, though an earlier stage had failed."
        require(name in names, reason, input=given)
    for name in names:
        reason = f"Subtask {name} did not run to its end, though no earlier stage had failed."
        require(name in run.ended, reason, input=given)
    used = [client for client in run.team.clients if client.prompts]
    for client in used:
        sessions.judge_client(client, "coder", run.project, run.lab.EDITING_TOOLS, given)
    expect(len(used), len(due), "Each subtask is one session, on a client of its own.", input=given)
    sessions.require_closed(run.team, given)
    reason = "The result has an entry for each subtask that ran, and for no other."
    expect(sorted(results), names, reason, input=given)
    for job in due:
        client = next(client for client in used if run._job(client.prompts[0]) is job)
        got = results[job.id]
        if job.fault:
            holds = got is client.error if client.error else isinstance(got, Exception)
            reason = f"The entry of {job.id} is the Exception that failed its session."
            require(holds, reason, input=given, got=got)
        else:
            reason = f"The entry of {job.id} is the text that `ask` returned for it."
            expect(got, client.result, reason, input=given)


def _judge_safety(run):
    given, limit = run.given, run.limit or 3
    reason = f"{run.most_open} clients were open at once, and the limit is {limit}."
    require(run.most_open <= limit, reason, input=given)
    ran = [(n, job) for n, stage in enumerate(run.stages) for job in stage if job.id in run.ended]
    for (early, first), (late, second) in combinations(ran, 2):
        after = run.started[second.id] >= run.ended[first.id]
        reason = f"{second.id} started before {first.id}, of an earlier stage, had ended."
        require(after or early == late, reason, input=given)
        shared = sorted(set(first.files) & set(second.files))
        require(
            after or run.started[first.id] >= run.ended[second.id] or not shared,
            f"{first.id} and {second.id} both changed {''.join(shared[:1])}.py at once. "
            "The later write would erase the earlier one.",
            input=given,
        )


def _linked(job, stage):
    """The ids of the subtasks that a chain of shared files joins to this one."""
    files = set(job.files)
    for _ in stage:
        files.update(*(other.files for other in stage if files & set(other.files)))
    return {other.id for other in stage if files & set(other.files)}


def _judge_idling(run):
    """Whenever a stage begins or a subtask ends, no subtask may be left waiting for no reason."""
    began = 0
    for stage in run.stages:
        stage = [job for job in stage if job.id in run.ended]
        for time in sorted({began, *(run.ended[job.id] for job in stage)}):
            soon = time + 1.001  # an answer may look for free places now and then
            running = {j.id for j in stage if run.started[j.id] <= soon and run.ended[j.id] > time}
            for job in stage:
                free = len(running) < (run.limit or 3) and not running & _linked(job, stage)
                require(
                    run.started[job.id] <= soon or not free,
                    f"At {time:g} s a place was free and so were its files, "
                    f"but {job.id} started only at {run.started[job.id]:g} s.",
                    input=run.given,
                )
        began = max([began, *(run.ended[job.id] for job in stage)])


def judge(lab, clock, *stages, limit=None, idling=True):
    """With `idling` off, a subtask may start late: other checks are about that."""
    run = Run(lab, clock, stages, limit)
    _judge_results(run, run.play())
    _judge_safety(run)
    if idling:
        _judge_idling(run)


def judge_no_client(lab, clock, fault, about):
    """The first client fails before it has a prompt, so any one subtask may be the victim."""
    run = Run(lab, clock, [[Job("s1", "a"), Job("s2", "a")], [Job("s3")]], 1, {1: fault})
    run.given += f"; the first time, {about}"
    results = run.play()
    ends = sorted(type(end).__name__ for end in results.values())
    require(
        set(results) == {"s1", "s2"} and ends == [type(run.team.clients[0].error).__name__, "str"],
        "A session that fails before it starts is a failure like any other.",
        input=run.given,
        expected="the Exception for one of s1 and s2, and the text for the other",
        got=results,
    )
    sessions.require_closed(run.team, run.given)


def judge_cancel(lab, clock):
    run = Run(lab, clock, [[Job(f"s{n}", letter) for n, letter in enumerate("abacd", 1)]], 2)
    sessions.judge_cancel(clock, run.team, run.start())
