"""Grading a class: from the submissions to grades.csv and the pages."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.classroom import sheets
from pytest_agentlab.classroom.bundle import Bundle
from pytest_agentlab.classroom.pool import Graders, Pool
from pytest_agentlab.classroom.records import INDEX, Records
from pytest_agentlab.classroom.submissions import Submission, open_class
from pytest_agentlab.classroom.tables import write_whole
from pytest_agentlab.reports.grades import Grade, GradedClass, Row
from pytest_agentlab.reports.html import class_page


@dataclass(frozen=True)
class Run:
    graded: GradedClass
    reused: int  # results that an earlier run had left
    moved: list[tuple[str, Row | None, Row | None]]  # student, before, now


def grade_class(
    source: Path,
    lab: Lab,
    out: Path,
    *,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Run:
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out lies inside the submissions, {source}; choose another folder")
    if source.resolve().is_relative_to(out.resolve() / "students"):
        raise InputError(f"the results would be written into {source}; choose another --out")
    if out.resolve().is_relative_to(lab.folder.parent.resolve()):
        raise InputError("--out lies inside labs/, which answers can read; choose another folder")
    if source.resolve().is_relative_to(lab.folder.parent.resolve()):
        raise InputError("the submissions lie inside labs/, which answers can read; move them")
    bundle = Bundle.of(lab, seed)
    records, reused = Records(out, bundle), 0
    with ExitStack() as stack:
        submissions = stack.enter_context(open_class(source, lab))
        progress(0, len(submissions))
        graders: Graders
        if cluster is None:
            jobs = min(jobs or _processors(), len(submissions))
            graders = Pool(bundle, jobs, [lab.course, source, out])
        else:
            from pytest_agentlab.classroom.cluster import Cluster

            graders = Cluster(bundle, cluster)
        stack.enter_context(closing(graders))
        stack.enter_context(records.claimed())  # first, as a sandbox can only cover what exists
        # This starts every job at once, and meets a broken lab before any result is written.
        starting = [graders.submit(None) for _ in range(graders.jobs)]
        from pytest_agentlab.classroom.finder import Finder  # slow to import, so meanwhile

        blank = _next_done(starting, graders)[0].result()
        students = {submission.student for submission in submissions}
        overrides = sheets.read_overrides(out, students, blank.result.max_score)
        graded, finder = GradedClass(blank.result, seed), Finder(lab)
        running: dict[Future[Grade], tuple[Submission, str]] = {}

        def keep(submission: Submission, key: str, grade: Grade) -> None:
            override = overrides.get(submission.student)
            graded.add(records.save(submission, grade, key, override), grade)
            progress(len(graded.rows), len(submissions))

        def finished(down_to: int) -> Iterator[tuple[Submission, str, Grade]]:
            while len(running) > down_to:
                for future in _next_done(list(running), graders):
                    yield (*running.pop(future), future.result())

        for submission in submissions:
            try:
                answer = finder.find(submission.files)
            except InputError as error:
                keep(submission, "", replace(blank, refusal=str(error)))
                continue
            key = records.key(answer)
            if earlier := records.earlier(submission, key):
                reused += 1
                keep(submission, key, earlier)
                continue
            running[graders.submit(answer)] = submission, key
            for done in finished(down_to=2 * graders.jobs):  # few in hand keeps memory flat
                keep(*done)
        for done in finished(down_to=0):
            keep(*done)
        graded.rows.sort(key=lambda row: (row.student.casefold(), row.student))
        moved = _moved(out, graded.rows)
        write_whole(out / INDEX, class_page(graded))
        sheets.start_overrides(out)
        sheets.write_grades(out, graded.rows, [t.id for t in blank.result.tasks if t.max_score])
    return Run(graded, reused, moved)


def _next_done(futures: list[Future[Grade]], graders: Graders) -> list[Future[Grade]]:
    while not (done := wait(futures, 2, FIRST_COMPLETED).done):
        _ = graders.jobs  # raises if a cluster has gone, or all of its workers
    return list(done)


def _moved(out: Path, rows: list[Row]) -> list[tuple[str, Row | None, Row | None]]:
    """Against the last grades.csv, so that a run that was interrupted still tells of them all."""
    with suppress(InputError, OSError):
        before = {row.student: row for row in sheets.read_grades(out)}
        now = {row.student: row for row in rows}
        pairs = [(student, before.get(student), now.get(student)) for student in now | before]
        return [
            (who, old, new)
            for who, old, new in pairs
            if not (old and new) or old.score != new.score
        ]
    return []


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
