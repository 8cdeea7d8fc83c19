"""Grading a class: from the submissions to grades.csv and the pages."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import write_whole
from pytest_agentlab.classroom import sheets
from pytest_agentlab.classroom.finder import Finder
from pytest_agentlab.classroom.local import Local, confined_or_accepted
from pytest_agentlab.classroom.records import INDEX, Records
from pytest_agentlab.classroom.reference import try_reference
from pytest_agentlab.classroom.submissions import Submission, open_class
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.pool import processors
from pytest_agentlab.reports.grades import Grade, GradedClass, StudentRow
from pytest_agentlab.reports.html import class_page


class Backend(Protocol):
    """Where a class is graded: `Local`, or a `Cluster`."""

    @property
    def jobs(self) -> int:
        """How many answers can be graded at once just now. An `InputError` if none can."""

    def submit(self, answer: Answer | None) -> Future[Grade]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Batch:
    graded: GradedClass
    reused: int  # results that an earlier run had left
    moved: list[tuple[str, StudentRow | None, StudentRow | None]]  # student, before, now


def grade_class(
    source: Path,
    lab: Lab,
    out: Path,
    *,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    unconfined: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Batch:
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out lies inside the submissions, {source}; choose another folder")
    if source.resolve().is_relative_to(out.resolve() / "students"):
        raise InputError(f"the results would be written into {source}; choose another --out")
    if out.resolve().is_relative_to(lab.folder.parent.resolve()):
        raise InputError("--out lies inside labs/, which answers can read; choose another folder")
    if source.resolve().is_relative_to(lab.folder.parent.resolve()):
        raise InputError("the submissions lie inside labs/, which answers can read; move them")
    bundle = Bundle.of(lab, seed, private=[source, out])
    records, reused = Records(out, bundle), 0
    with ExitStack() as stack:
        submissions = stack.enter_context(open_class(source, lab))
        progress(0, len(submissions))
        backend: Backend
        if cluster is None:
            jobs = min(jobs or processors(), len(submissions))
            backend = Local(
                bundle, jobs, confined_or_accepted(unconfined), [lab.course, source, out]
            )
        else:
            from pytest_agentlab.classroom.cluster import Cluster

            backend = Cluster(bundle, cluster, unconfined)
        stack.enter_context(closing(backend))
        stack.enter_context(records.claimed())  # first: a sandbox can only hide what exists
        # This starts every job at once, and meets a broken lab before any result is written.
        starting = [backend.submit(None) for _ in range(backend.jobs)]
        blank = _first(starting, backend)
        try_reference(lab, lambda answer: _first([backend.submit(answer)], backend).checks_in_full)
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
                for future in _next_done(list(running), backend):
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
            running[backend.submit(answer)] = submission, key
            for done in finished(down_to=2 * backend.jobs):  # a short queue keeps memory flat
                keep(*done)
        for done in finished(down_to=0):
            keep(*done)
        graded.rows.sort(key=lambda row: (row.student.casefold(), row.student))
        moved = _moved(out, graded.rows)
        write_whole(out / INDEX, class_page(graded))
        sheets.start_overrides(out)
        sheets.write_grades(out, graded.rows, [t.id for t in blank.result.tasks if t.max_score])
    return Batch(graded, reused, moved)


def _next_done(futures: list[Future[Grade]], backend: Backend) -> list[Future[Grade]]:
    while not (done := wait(futures, 2, FIRST_COMPLETED).done):
        _ = backend.jobs  # raises if a cluster has gone, or all of its workers
    return list(done)


def _first(futures: list[Future[Grade]], backend: Backend) -> Grade:
    return _next_done(futures, backend)[0].result()


def _moved(
    out: Path, rows: list[StudentRow]
) -> list[tuple[str, StudentRow | None, StudentRow | None]]:
    """The scores that differ from the last grades.csv, also across an interrupted run."""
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
