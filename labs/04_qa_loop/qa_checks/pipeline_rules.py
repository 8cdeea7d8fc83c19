"""The rules of run_pipeline. Any schedule passes if the record of it keeps them.

Every check judges which subtasks ran. Each other rule belongs to one or two checks, so that one
mistake costs once.
"""

from itertools import combinations, pairwise

from pytest_agentlab import expect, fail, require
from qa_checks import sessions
from qa_checks.pipelines import Job, Run

TICK = 0.001  # seconds, for rounding


def judge(runs, *rules):
    for run in runs:
        run.play()
        _all_ran(run)
        for rule in rules:
            rule(run)


def _due(run):
    due = []
    for stage in run.stages:
        due += stage
        if any(job.fault for job in stage):
            break
    return due


def _all_ran(run):
    names = [job.id for job in _due(run)]
    for name in run.started:
        reason = f"Subtask {name} was started, though an earlier stage had failed."
        require(name in names, reason, input=run.given)
    for name in names:
        reason = f"Subtask {name} did not run to its end, though no earlier stage had failed."
        require(name in run.ended and run.clients[name].finished, reason, input=run.given)


def one_session_each(run):
    used, given = [client for client in run.team.clients if client.prompts], run.given
    reason = "Each subtask is one session, on a client of its own."
    expect(len(used), len(_due(run)), reason, input=given)
    sessions.require_closed(run.team, given)


def right_sessions(run):
    for name, client in run.clients.items():
        sessions.judge_client(client, "coder", run.project, run.lab.EDITING_TOOLS, run.given)
        reason = "A session's prompt is make_prompt(subtask, memory), as it is."
        expect(client.prompts, [run.prompts[name]], reason, input=run.given)
    for subtask, memory in run.prompted:
        holds = subtask == run.subtasks[subtask.id] and memory == run.memory
        require(holds, "make_prompt gets the subtask and `memory` as they are.", input=run.given)


def results(run):
    given, due = run.given, _due(run)
    reason = "The result has an entry for each subtask that ran, and for no other."
    expect(sorted(run.results, key=str), sorted(job.id for job in due), reason, input=given)
    for job in due:
        client, got = run.clients[job.id], run.results[job.id]
        if job.fault:
            holds = got is client.error if client.error else isinstance(got, Exception)
            reason = f"The entry of {job.id} is the Exception that failed its session."
            require(holds, reason, input=given, got=got)
        else:
            reason = f"The entry of {job.id} is the text that `ask` returned for it."
            expect(got, client.result, reason, input=given)


def _after(run, first, second):
    return run.started[second.id] >= run.ended[first.id] - TICK


def stage_by_stage(run):
    ran = [stage for stage in run.stages if stage and stage[0].id in run.ended]
    for earlier, later in pairwise(ran):
        last = max(earlier, key=lambda job: run.ended[job.id])
        for job in later:
            reason = f"{job.id} started before {last.id}, of an earlier stage, had ended."
            require(_after(run, last, job), reason, input=run.given)


def keeps_the_limit(run):
    limit = run.limit or 3
    require(
        run.most_open <= limit,
        f"{run.most_open} clients were open at once, and the limit is {limit}.",
        input=run.given,
        hint="A client that is closing is still open." if run.team.close_seconds else "",
    )


def one_writer(run):
    for stage in run.stages:
        for first, second in combinations([job for job in stage if job.id in run.ended], 2):
            if shared := set(first.paths) & set(second.paths):
                require(
                    _after(run, first, second) or _after(run, second, first),
                    f"{first.id} and {second.id} both ran on {min(shared)} at once. "
                    "The later write would erase the earlier one.",
                    input=run.given,
                )


def _chains(stage):
    """For each subtask's id, the ids of those that a chain of shared files joins it to."""
    chains = []
    for job in stage:
        ids, files = {job.id}, set(job.paths)
        for chain in [chain for chain in chains if chain[1] & files]:
            chains.remove(chain)
            ids, files = ids | chain[0], files | chain[1]
        chains.append((ids, files))
    return {name: ids for ids, _ in chains for name in ids}


def no_idling(run):
    """Whenever a stage begins or a subtask ends, no subtask may be left waiting for no reason."""
    began = 0
    for stage in run.stages:
        stage = [job for job in stage if job.id in run.ended]
        linked = _chains(stage)
        for time in sorted({began, *(run.ended[job.id] for job in stage)}):
            soon = time + 1 + TICK  # an answer may look for free places now and then
            running = {j.id for j in stage if run.started[j.id] <= soon and run.ended[j.id] > time}
            for job in stage:
                has_place = run.started[job.id] > soon and len(running) < (run.limit or 3)
                if has_place and not running & linked[job.id]:
                    fail(
                        f"At {time:g} s a place was free and so were its files, "
                        f"but {job.id} started only at {run.started[job.id]:g} s.",
                        input=run.given,
                        hint="" if run.most_open > 1 else "No two subtasks ever ran at once.",
                    )
        began = max([began, *(run.ended[job.id] for job in stage)])


def judge_early_failure(lab, clock, fault, about, error):
    """The first client fails before its agent works, so any one subtask may be the victim."""
    stages = [[Job("s1", "a"), Job("s2", "a")], [Job("s3")]]
    about = f"the first time, {about} {type(error).__name__}"
    run = Run(lab, clock, stages, 1, about, faults={1: fault}, error=error)
    run.play()
    ends = list(run.results.values())
    require(
        set(run.results) == {"s1", "s2"} and ends.count(error) == 1 and len(run.ended) == 1,
        "A session that fails before its agent works is a failure like any other.",
        input=run.given,
        expected="that Exception for one of s1 and s2, and the text for the other",
        got=run.results,
    )
    sessions.require_closed(run.team, run.given)


def judge_cancel(lab, clock):
    judge([Run(lab, clock, [[Job("s1", "a")]])])
    crowd = [Job(f"s{n}", letter) for n, letter in enumerate("abacd", 1)]
    for stages, at, options in [
        ([crowd], 0.5, {}),
        ([crowd[:1], crowd[1:]], 0.5, {}),
        ([crowd[:1], crowd[1:4], crowd[4:]], 15, {}),
        ([[Job("s0", "", 1, "stream"), crowd[0]]], 5, {}),
        ([crowd], 0.5, {"open_seconds": 5}),
        ([crowd], 12, {"close_seconds": 5}),
        ([crowd], 0.5, {"close_seconds": 1}),
    ]:
        run = Run(lab, clock, stages, 2, sessions.slowness(options), **options)
        sessions.judge_cancel(clock, run.team, run.start(), at, run.given)
