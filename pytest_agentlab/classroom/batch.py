"""Grading a class: from a download to the results folder."""

import tomllib
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import count
from pytest_agentlab.classroom.finder import Finder
from pytest_agentlab.classroom.intake import read_work, take_in
from pytest_agentlab.classroom.local import Local, confined_or_accepted
from pytest_agentlab.classroom.reference import try_reference
from pytest_agentlab.classroom.submissions import Download, mailed, open_class
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.pool import processors
from pytest_agentlab.reports.grades import Grade, GradedClass, StudentRow
from pytest_agentlab.term import copies
from pytest_agentlab.term.attempts import Attempt, Results, Settings, Work, open_results
from pytest_agentlab.term.deadlines import Penalty, read_time
from pytest_agentlab.term.entries import entries_of
from pytest_agentlab.term.publish import publish
from pytest_agentlab.term.roster import People, Person, keep_roster, people_of, read_roster
from pytest_agentlab.term.sheets import read_grades

HAND_MARKED = "marks.toml"


class Backend(Protocol):
    """Where a class is graded: `Local`, or a `Cluster`."""

    @property
    def jobs(self) -> int:
        """How many answers can be graded at once just now. An `InputError` if none can."""

    def submit(self, answer: Answer | None) -> Future[Grade]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Options:
    """Those of `agentlab grade`. Where one is None, what the results folder has stays."""

    seed: int | None = None
    jobs: int | None = None
    cluster: str | None = None
    unconfined: bool = False
    platform: str | None = None
    roster: Path | None = None
    student: str | None = None
    new_student: bool = False
    time: str | None = None
    due: str | None = None
    penalty: str | None = None
    language: str | None = None


@dataclass(frozen=True)
class Batch:
    graded: GradedClass
    platform: str
    reused: int  # results that an earlier run had left
    moved: list[tuple[str, StudentRow | None, StudentRow | None]]  # student, before, now
    notices: list[str]


def grade_class(
    source: Path | None, lab: Lab, out: Path, options: Options, progress: Callable[[int, int], None]
) -> Batch:
    """Without a `source`, the attempts that `out` has are brought up to date."""
    _check_places(source, lab, out)
    roster = read_roster(options.roster) if options.roster else None
    private = [out, *filter(None, [source])]
    with ExitStack() as stack:
        results = stack.enter_context(open_results(out, create=source is not None))
        settings = _settings(results, lab, options)
        bundle = Bundle.of(lab, settings.seed, private=private)
        backend = stack.enter_context(closing(_backend(bundle, options, [lab.course, *private])))
        starting = [backend.submit(None) for _ in range(backend.jobs)]
        people = people_of(out, results.attempts)
        if results.settings.lab:
            entries_of(results, people, strict=False)  # what was typed is about the old attempts
        known = People(roster, results.attempts) if roster else people
        download = _download(source, lab, options, known, stack)
        blank = _first(starting, backend)
        try_reference(lab, lambda answer: _first([backend.submit(answer)], backend).checks_in_full)
        results.settings = replace(settings, lab=blank.result.to_json())
        results.save_settings()
        results.choose_language(lab, options.language)
        if roster:
            keep_roster(out, roster)
        finder = Finder(lab)
        files = take_in(results, download.submissions, finder)
        people = People(roster, results.attempts) if roster else people_of(out, results.attempts)
        _enter_times(results, people.everyone)
        entries_of(results, people)  # an error in a sheet stops the run now, and not at its end
        counting = {person.newest.id for person in people.everyone if person.newest}
        queue = _Queue(results, backend, blank, bundle.digest, lab.stub)
        for done, attempt in enumerate(results.attempts):
            progress(done, len(results.attempts))
            is_new = attempt.id in files and not results.has_work(attempt)
            if attempt.id in counting and attempt.key != bundle.digest:
                at_hand = attempt.id in files
                queue.start(
                    attempt,
                    read_work(files[attempt.id], finder) if at_hand else results.work(attempt),
                )
            elif is_new:
                results.save(attempt, read_work(files[attempt.id], finder))
        queue.finish(down_to=0)
        before = _last_rows(out)
        graded = publish(results)
    notices = [*results.notices, *_untimed(results, people)]
    return Batch(
        graded, download.platform, len(counting) - queue.count, _moved(before, graded.rows), notices
    )


class _Queue:
    """Hands attempts to the backend, a few at a time, and saves each grade as it comes."""

    def __init__(
        self, results: Results, backend: Backend, blank: Grade, key: str, stub: str
    ) -> None:
        self._results, self._backend, self._blank, self._key, self._stub = (
            results,
            backend,
            blank,
            key,
            stub,
        )
        self._running: dict[Future[Grade], tuple[Attempt, Work]] = {}
        self.count = 0

    def start(self, attempt: Attempt, work: Work) -> None:
        if work.answer is None and not work.refusal:  # format 1 kept the grade, and not the code
            return
        self.count += 1
        if work.answer is None:
            self._results.save(
                attempt, replace(work, grade=replace(self._blank, refusal=work.refusal))
            )
            return
        self._running[self._backend.submit(work.answer)] = attempt, work
        attempt.prints = copies.fingerprints(
            [work.answer.source, *work.answer.modules.values()], self._stub
        )
        self.finish(down_to=2 * self._backend.jobs)

    def finish(self, down_to: int) -> None:
        while len(self._running) > down_to:
            for future in _next_done(list(self._running), self._backend):
                (attempt, work), grade = self._running.pop(future), future.result()
                # What went wrong on our side or the machine's is tried again in the next run.
                settled = not grade.refusal and all(
                    c.status != "error" for c in grade.result.checks
                )
                attempt.key = self._key if settled else ""
                self._results.save(attempt, replace(work, grade=grade))


def _check_places(source: Path | None, lab: Lab, out: Path) -> None:
    labs = lab.folder.parent.resolve()
    if out.resolve().is_relative_to(labs):
        raise InputError("--out lies inside labs/, which answers can read; choose another folder")
    if source is None:
        return
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"--out lies inside the submissions, {source}; choose another folder")
    if any(
        source.resolve().is_relative_to(out.resolve() / own)
        for own in ("students", "attempts", "copies")
    ):
        raise InputError(f"the results would be written into {source}; choose another --out")
    if source.resolve().is_relative_to(labs):
        raise InputError("the submissions lie inside labs/, which answers can read; move them")


def _settings(results: Results, lab: Lab, options: Options) -> Settings:
    settings = replace(results.settings, hand_marked=_hand_marked(lab))
    if (other := settings.lab.get("id", lab.id)) != lab.id:
        raise InputError(f"{results.folder} holds the grades of {other}; choose another --out")
    if options.seed is not None:
        settings.seed = options.seed
    if options.due is not None:
        settings.due = options.due and read_time(options.due)
    if options.penalty is not None:
        settings.penalty = options.penalty
    if Penalty.read(settings.penalty).period and not settings.due:
        raise InputError("a penalty for each day or hour needs --due")
    return settings


def _hand_marked(lab: Lab) -> dict[str, float]:
    path = lab.folder / HAND_MARKED
    try:
        items = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    for name, points in items.items():
        if type(points) not in (int, float) or not 0 < points < 1e9:
            raise InputError(f"{path}: give {name} its points, as in style = 10")
    return items


def _backend(bundle: Bundle, options: Options, private: list[Path]) -> Backend:
    if options.cluster is None:
        return Local(
            bundle, options.jobs or processors(), confined_or_accepted(options.unconfined), private
        )
    from pytest_agentlab.classroom.cluster import Cluster

    return Cluster(bundle, options.cluster, options.unconfined)


def _download(
    source: Path | None, lab: Lab, options: Options, people: People, stack: ExitStack
) -> Download:
    if source is None:
        return Download("", [])
    if options.student is None:
        return stack.enter_context(open_class(source, lab, options.platform, people.known))
    sender = options.student
    if not options.new_student:  # or a name that is mistyped would start a new student
        found = people.called(sender)
        sender = (found[0].senders or [found[0].student])[0] if len(found) == 1 else sender
    return mailed(source, sender, read_time(options.time) if options.time else "")


def _enter_times(results: Results, everyone: list[Person]) -> None:
    """Moodle's download has no times, but its worksheet does, and can be the roster."""
    for person in everyone:
        if person.handed_in and person.newest and not person.newest.time:
            person.newest.time = read_time(person.handed_in)
            if results.has_work(person.newest):
                results.save(person.newest)


def _untimed(results: Results, people: People) -> list[str]:
    attempts = {
        p.newest.id
        for p in people.everyone
        if p.newest and not (p.newest.time or p.newest.upload or p.newest.late)
    }
    if attempts and Penalty.read(results.settings.penalty).amount:
        return [
            f"No time is known for {count(len(attempts), 'attempt')}. Type it into deadlines.csv "
            "where a penalty is due."
        ]
    return []


def _next_done(futures: list[Future[Grade]], backend: Backend) -> list[Future[Grade]]:
    while not (done := wait(futures, 2, FIRST_COMPLETED).done):
        _ = backend.jobs  # raises if a cluster has gone, or all of its workers
    return list(done)


def _first(futures: list[Future[Grade]], backend: Backend) -> Grade:
    return _next_done(futures, backend)[0].result()


def _last_rows(out: Path) -> dict[str, StudentRow] | None:
    with suppress(InputError, OSError):
        return {row.student: row for row in read_grades(out)}
    return None


def _moved(
    before: dict[str, StudentRow] | None, rows: list[StudentRow]
) -> list[tuple[str, StudentRow | None, StudentRow | None]]:
    """The scores that differ from the last grades.csv, also across an interrupted run."""
    if before is None:
        return []
    now = {row.student: row for row in rows}
    pairs = [(student, before.get(student), now.get(student)) for student in now | before]
    return [
        (who, old, new) for who, old, new in pairs if not (old and new) or old.score != new.score
    ]
