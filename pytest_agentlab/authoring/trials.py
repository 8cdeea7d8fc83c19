"""Grading many answers to one lab, on several cores."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.processes.grader import open_grader

# A process has to collect the lab again, which this many trials pay for.
_TRIALS_PER_PROCESS = 25
_next_trial: Any = None  # in a process of the pool: a counter that all of them share


@dataclass(frozen=True)
class Trial:
    source: str
    tasks: tuple[str, ...] | None = None
    quick: bool = False  # stop at the first check that costs points
    seed: int = 0


def run_trials(
    lab: Lab, trials: Iterable[Trial], jobs: int, progress: Callable[[int, int], None]
) -> dict[Trial, LabResult]:
    """Grade each different trial once. `progress` hears how many have begun, and of how many."""
    # In this order no process opens a grader twice for one seed.
    queue = sorted(dict.fromkeys(trials), key=lambda trial: trial.seed)
    jobs = min(jobs, len(queue) // _TRIALS_PER_PROCESS)
    if jobs <= 1:

        def in_turn() -> Iterator[Trial]:
            for index, trial in enumerate(queue):
                progress(index, len(queue))
                yield trial

        return _grade_all(lab, in_turn())
    context = multiprocessing.get_context("spawn")
    counter = context.Value("i", 0)
    with ProcessPoolExecutor(jobs, context, _share, (counter,)) as pool:
        shares = [pool.submit(_grade_share, Lab(lab.folder), queue) for _ in range(jobs)]
        try:
            while wait(shares, timeout=0.2).not_done:
                progress(min(counter.value, len(queue)), len(queue))
        finally:
            counter.value = len(queue)
        return {trial: result for share in shares for trial, result in share.result().items()}


def _share(counter: Any) -> None:
    global _next_trial
    _next_trial = counter


def _grade_share(lab: Lab, queue: list[Trial]) -> dict[Trial, LabResult]:
    parent = multiprocessing.parent_process()
    assert parent

    def claim() -> Trial | None:
        with _next_trial.get_lock():
            index: int = _next_trial.value
            _next_trial.value += 1
        return queue[index] if index < len(queue) and parent.is_alive() else None

    results = _grade_all(lab, iter(claim, None))
    if not parent.is_alive():
        os._exit(1)  # the pool would wait for ever for its next job
    return results


def _grade_all(lab: Lab, trials: Iterator[Trial]) -> dict[Trial, LabResult]:
    results = {}
    for seed, same_seed in groupby(trials, key=lambda trial: trial.seed):
        with open_grader(lab, seed=seed, hidden=True) as grader:
            for trial in same_seed:
                answer = Answer.from_text(lab.answer_name, trial.source)
                result = grader.grade(answer, tasks=trial.tasks, stop_at_first=trial.quick)
                ended = [c for c in result.checks if c.status not in ("passed", "not_run")]
                if trial.quick and ended and not any(check.max_score for check in ended):
                    result = grader.grade(answer, tasks=trial.tasks)
                results[trial] = result
    return results
