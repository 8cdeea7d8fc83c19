"""Grading many answers to one lab, on several cores."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.processes.client import Grader
from pytest_agentlab.processes.direct import Direct
from pytest_agentlab.processes.pool import Pool

_TRIALS_PER_GRADER = 25  # each grader collects the lab again, which fewer trials would not repay


@dataclass(frozen=True)
class Trial:
    source: str
    tasks: tuple[str, ...] | None = None
    quick: bool = False  # stop at the first check that costs points
    seed: int = 0


def run_trials(
    lab: Lab, trials: Iterable[Trial], jobs: int, progress: Callable[[int, int], None]
) -> dict[Trial, LabResult]:
    """Grade each different trial once. `progress` hears how many are done, and of how many."""
    waiting, results = list(dict.fromkeys(trials)), {}
    for seed in sorted({trial.seed for trial in waiting}):
        queue = [trial for trial in waiting if trial.seed == seed]
        graders = min(jobs, len(queue) // _TRIALS_PER_GRADER + 1)
        with closing(Pool(Direct(lab, seed, hidden=True), graders)) as pool:
            futures = {trial: pool.submit(partial(_grade, lab, trial)) for trial in queue}
            for trial, future in futures.items():
                results[trial] = future.result()
                progress(len(results), len(waiting))
    return results


def _grade(lab: Lab, trial: Trial, grader: Grader) -> LabResult:
    answer = Answer.from_text(lab.answer_name, trial.source)
    result = grader.grade(answer, tasks=trial.tasks, stop_at_first=trial.quick)
    ended = [check for check in result.checks if check.status not in ("passed", "not_run")]
    if trial.quick and ended and not any(check.max_score for check in ended):
        return grader.grade(answer, tasks=trial.tasks)  # it had stopped at an unscored check
    return result
