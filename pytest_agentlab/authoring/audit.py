"""Testing a lab's checks: which answers to try on them, and what each must earn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.authoring.mutants import (
    EQUIVALENT,
    Key,
    Mutant,
    additions,
    mutants,
    read_equivalents,
)
from pytest_agentlab.authoring.overlay import Overlay
from pytest_agentlab.authoring.rules import numbered_rules
from pytest_agentlab.authoring.strictness import is_strict
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.authoring.tasks import Tasks
from pytest_agentlab.authoring.trials import Trial, run_trials
from pytest_agentlab.basics.course import HANDOUT, Lab, Manifest
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.results import CheckResult, LabResult
from pytest_agentlab.basics.text import cut
from pytest_agentlab.processes.client import open_grader
from pytest_agentlab.reports.audit import Audit, Row

HINTS = 3
KINDS = frozenset({"lazy", "right", "wrong", "mutants"})


@dataclass(frozen=True)
class Options:
    tasks: tuple[str, ...] = ()  # only these tasks
    kinds: frozenset[str] = KINDS
    keyword: str = ""  # only the right and wrong answers with this in their file's name
    seeds: int = 3
    jobs: int = 1


@dataclass(frozen=True)
class Case:
    """An answer to try, and the tasks in which it must lose points."""

    name: str
    trial: Trial
    breaks: tuple[str, ...] = ()
    rules: dict[str, list[int]] = field(default_factory=dict)  # the rules that it names, by task

    def under(self, seed: int) -> "Case":
        """The same case for another seed. A wrong answer need only be caught again."""
        trial = replace(self.trial, seed=seed)
        if self.breaks:
            trial = replace(trial, tasks=self.breaks, quick=len(self.breaks) == 1)
        return Case(f"Under seed {seed}, {self.name}", trial, self.breaks)


def audit_lab(
    lab: Lab, options: Options, progress: Callable[[int, int], None] = lambda *_: None
) -> Audit:
    """Never raises for a fault in the lab's files: that is a gap like any other."""
    try:
        return _audit(lab, options, progress)
    except InputError as error:
        return Audit(lab.id, [Row("lab", "cannot be audited", [str(error)])])


def answer_files(lab: Lab, kind: str, options: Options) -> list[Path]:
    """The files in right/ or wrong/ that this audit tries."""
    paths = (lab.solution_folder / kind).glob("[!._]*.py") if kind in options.kinds else []
    return sorted(path for path in paths if options.keyword in f"{kind}/{path.name}")


def _audit(lab: Lab, options: Options, progress: Callable[[int, int], None]) -> Audit:
    solution = Solution.read(lab.solution_path)
    with open_grader(lab, hidden=True) as grader:
        checks = grader.checks
        known = list(dict.fromkeys(check.task for check in checks))
        for task in {*options.tasks} - {*known}:
            raise InputError(f"{lab.id} has no task {task!r}; it has: {', '.join(known)}")
        stub, reference = (
            grader.grade(Answer.from_text(lab.answer_name, source), tasks=options.tasks or None)
            for source in (solution.stub(), solution.source)
        )
    tasks = Tasks(solution, list(dict.fromkeys(check.task for check in checks if check.points)))
    plan = _Plan(lab, tasks, options)
    points = [check for check in checks if check.task in plan.chosen]
    total, hidden = sum(c.points for c in points), sum(c.points for c in points if c.hidden)
    earned = f"earns {reference.score} of {total}"
    if hidden:
        earned += f", {hidden} of them hidden"
    stub_gaps = _nothing_gaps("The stub", stub) + _build_gaps(
        lab, solution, sum(c.points for c in checks if c.hidden)
    )
    rows = [
        plan.handout(),
        Row("stub", f"earns {stub.score}", stub_gaps),
        Row("solution", earned, _verdict_gaps(plan.reference, reference)),
    ]
    if rows[-1].gaps:
        return Audit(lab.id, [*rows, Row("the rest", "waits for the solution", tried=False)])
    results = run_trials(lab, plan.trials(), options.jobs, progress)
    told = {case.name: _told(_lost(results[case.trial])) for case in plan.wrong}
    return Audit(lab.id, rows + plan.judge(results), told)


class _Plan:
    """The answers that one audit tries."""

    def __init__(self, lab: Lab, tasks: Tasks, options: Options) -> None:
        self.lab, self.tasks, self.options = lab, tasks, options
        self.chosen = [task for task in tasks.names if task in (options.tasks or [task])]
        self.reference = Case("the solution", Trial(tasks.solution.source, options.tasks or None))
        self.unreadable: dict[str, list[str]] = {"right": [], "wrong": []}
        self.right, self.wrong = self._overlays("right"), self._overlays("wrong")
        self.seeds = range(1, options.seeds)
        cases = [self.reference, *self.right, *self.wrong]
        self.reseeded = [(case, case.under(seed)) for seed in self.seeds for case in cases]
        self.lazy = self._lazy() if "lazy" in options.kinds else []
        self.records = lab.solution_folder / EQUIVALENT
        self.equivalent = read_equivalents(self.records)
        self.strict = is_strict(lab)
        self.slips = mutants(tasks.solution) if "mutants" in options.kinds else []
        self.additions = additions(tasks.solution) if "mutants" in options.kinds else []
        self.mutants: dict[Mutant, Trial] = {}
        for mutant in [*self.slips, *self.additions]:
            judges = tasks.judges(mutant.key.where)
            if any(task in self.chosen for task in judges):
                self.mutants[mutant] = Trial(mutant.source, tuple(judges), quick=True)

    def trials(self) -> list[Trial]:
        cases = [*self.right, *self.wrong, *self.lazy, *(again for _, again in self.reseeded)]
        return [*(case.trial for case in cases), *self.mutants.values()]

    def handout(self) -> Row:
        gaps = [] if self.tasks.names else ["No check carries any points."]
        for task in self.chosen:
            if not self.tasks.todos(task):
                gaps.append(f"{task} has no TODO: mark its part of {self.lab.answer_name}.")
            if self.lab.section(task) is None:
                gaps.append(f"{task} has no section in {HANDOUT}: put `{task}` in a heading.")
            elif (count := len(self.lab.hints(task))) != HINTS:
                gaps.append(f"{task} needs {HINTS} folded hints in {HANDOUT}, and has {count}.")
        return _row("tasks", len(self.chosen), gaps, "with a TODO, a section and three hints")

    def judge(self, results: dict[Trial, LabResult]) -> list[Row]:
        def gaps(case: Case) -> list[str]:
            return _verdict_gaps(case, results[case.trial])

        def answers(kind: str, cases: list[Case], promise: str) -> Row:
            found = self.unreadable[kind] + [gap for case in cases for gap in gaps(case)]
            count = len(cases) + len(self.unreadable[kind])
            return _row(f"{kind} answers", count, found, promise, f"none in {kind}/")

        lazy = [gap for case in self.lazy for gap in _nothing_gaps(case.name, results[case.trial])]
        drift = [
            gap
            for case, again in self.reseeded
            if case is self.reference or not gaps(case)
            for gap in gaps(again)
        ]
        seeds = len(self.seeds) + 1 if self.seeds else 0
        slips = self._mutant_row("mutants", self.slips, results)
        stale = self.equivalent - {mutant.key for mutant in [*self.slips, *self.additions]}
        wrong = answers("wrong", self.wrong, "lose points in their own task and no other")
        rows = [
            ("lazy", _row("lazy answers", len(self.lazy), lazy, "earn nothing")),
            ("right", answers("right", self.right, "earn full marks")),
            ("wrong", wrong),
            ("wrong", self._rule_row()),
            ("mutants", replace(slips, gaps=slips.gaps + [_stale(key) for key in sorted(stale)])),
            ("mutants", self._advisory(self._mutant_row("additions", self.additions, results))),
        ]
        return [
            *(row if kind in self.options.kinds else _left_out(row) for kind, row in rows),
            _row("seeds", seeds, drift, "give the same verdicts", "left out"),
        ]

    def _advisory(self, row: Row) -> Row:
        """The row with its gaps as advice, unless the lab asks for a strict audit."""
        return row if self.strict else replace(row, gaps=[], advice=row.gaps)

    def _rule_row(self) -> Row:
        """Which numbered rules have a wrong answer."""
        if self.options.keyword:
            return Row("rules", "left out", tried=False)
        total, unbroken = 0, []
        for task in self.chosen:
            named = {number for case in self.wrong for number in case.rules.get(task, [])}
            rules = self._rules(task)
            total += len(rules)
            unbroken += [_unbroken(task, n, text) for n, text in rules.items() if n not in named]
        if not total:
            return Row("rules", f"none numbered in {HANDOUT}", tried=False)
        summary = f"{total - len(unbroken)} of {total} have a wrong answer"
        return self._advisory(Row("rules", summary, unbroken))

    def _rules(self, task: str) -> dict[int, str]:
        return numbered_rules(self.lab.section(task) or "")

    def _overlays(self, kind: str) -> list[Case]:
        cases = []
        for path in answer_files(self.lab, kind, self.options):
            try:
                overlay = self._overlay(path, kind)
            except InputError as error:
                self.unreadable[kind].append(str(error))
                continue
            if kind == "right" or {*overlay.breaks} & {*self.chosen}:
                trial = Trial(
                    overlay.source, None if overlay.breaks else self.options.tasks or None
                )
                name = f"{kind}/{path.name}"
                cases.append(Case(name, trial, tuple(overlay.breaks), overlay.rules))
        return cases

    def _overlay(self, path: Path, kind: str) -> Overlay:
        overlay = Overlay.read(path, self.tasks.solution)
        if kind == "right" and overlay.breaks:
            raise InputError(f"{path}: a right answer has no BREAKS; move it to wrong/")
        if kind == "wrong" and not (overlay.breaks and {*overlay.breaks} <= {*self.tasks.names}):
            raise InputError(f"{path}: BREAKS must name one of: {', '.join(self.tasks.names)}")
        for task, numbers in overlay.rules.items():
            for number in numbers:
                if number not in (rules := self._rules(task)):
                    raise InputError(
                        f"{path}: BREAKS names rule {number} of {task}, but its rules in "
                        f"{HANDOUT} are: {', '.join(map(str, rules)) or 'not numbered'}"
                    )
        return overlay

    def _lazy(self) -> list[Case]:
        # Tasks that share a TODO have the same lazy answers, and each is tried only once.
        tasks: dict[tuple[str, str], list[str]] = {}
        for task in self.chosen:
            for answer in self.tasks.lazy_answers(task).items():
                tasks.setdefault(answer, []).append(task)
        return [
            Case(f"`{body}` for {', '.join(names)}", Trial(source, tuple(names)))
            for (body, source), names in tasks.items()
        ]

    def _mutant_row(self, name: str, made: list[Mutant], results: dict[Trial, LabResult]) -> Row:
        tried = [mutant for mutant in made if mutant in self.mutants]
        if not tried:
            return Row(name, "none", tried=False)
        gaps, killed, equivalent = [], 0, 0
        for mutant in tried:
            result, recorded = results[self.mutants[mutant]], mutant.key in self.equivalent
            place = f"{mutant.key.where} ({self.lab.answer_name}, line {mutant.line})"
            if odd := _with_status(result, "error", "blocked"):
                gaps.append(
                    f"A check cannot judge a mutant of {place}:\n{mutant.diff}\n{_told(odd)}"
                )
            elif (lost := _lost(result)) and recorded:
                gaps.append(
                    f"A mutant of {place} is recorded as equivalent, but loses points:\n"
                    f"{mutant.diff}\n{_told(lost)}\n"
                    "Remove the record, or the check is grading what the handout leaves open."
                )
            elif lost:
                killed += 1
            elif recorded:
                equivalent += 1
            else:
                gaps.append(_survivor(mutant, place))
        summary = f"{len(tried)}: {killed} killed, {equivalent} recorded as equivalent"
        if gaps:
            summary += f", {len(gaps)} unexplained"
        return Row(name, summary, gaps)


def _row(name: str, count: int, gaps: list[str], promise: str, none: str = "none") -> Row:
    if gaps:
        noun = "gap" if len(gaps) == 1 else "gaps"
        return Row(name, f"{count} tried, {len(gaps)} {noun}", gaps)
    return Row(name, f"{count} {promise}" if count else none, tried=bool(count))


def _left_out(row: Row) -> Row:
    return Row(row.name, "left out", tried=False)


def _survivor(mutant: Mutant, place: str) -> str:
    return (
        f"A mutant of {place} survives:\n{mutant.diff}\n"
        f"Add a check that fails it. If no stated rule differs, say why in {EQUIVALENT}:\n"
        f"{mutant.key.record()}"
    )


def _unbroken(task: str, number: int, text: str) -> str:
    return (
        f"No wrong answer names rule {number} of {task}:\n{cut(text, 200)}\n"
        f'Add one to wrong/ that breaks it, with BREAKS = {{"{task}": {number}}}.'
    )


def _stale(key: Key) -> str:
    return (
        f"{EQUIVALENT} records a mutant of {key.where} that no longer exists; remove it:\n"
        f"- {key.old}\n+ {key.new}"
    )


def _with_status(result: LabResult, *statuses: str) -> list[CheckResult]:
    return [check for check in result.checks if check.status in statuses]


def _lost(result: LabResult) -> list[CheckResult]:
    """The checks that judged the answer and took points for it."""
    return [check for check in _with_status(result, "failed", "todo") if check.max_score]


def _told(checks: list[CheckResult]) -> str:
    if not checks:
        return "nothing"
    first, more = checks[0], len(checks) - 1
    lines = [f"{first.id} ({first.status}): {first.title}", first.message]
    if first.hint:
        lines.append(f"Hint: {first.hint}")
    if more:
        lines.append(f"... and {more} more")
    return "\n".join(filter(None, lines))


def _nothing_gaps(name: str, result: LabResult) -> list[str]:
    gaps = []
    if passed := [check for check in result.checks if check.score]:
        titles = "\n".join(f"{check.id}: {check.title}" for check in passed)
        gaps.append(
            f"{name} earns {result.score}; give these checks cases from both sides:\n{titles}"
        )
    if errors := _with_status(result, "error"):
        gaps.append(f"A check cannot judge {name}:\n{_told(errors)}")
    return gaps


def _verdict_gaps(case: Case, result: LabResult) -> list[str]:
    gaps = []
    if case.breaks and (errors := _with_status(result, "error")):
        return [f"A check cannot judge {case.name}:\n{_told(errors)}"]
    for task in result.tasks:
        if task.id not in (case.trial.tasks or [task.id]):
            continue
        lost = [check for check in _lost(result) if check in task.checks]
        if task.id not in case.breaks:
            # A wrong answer may fail the unscored checks that run several tasks together.
            counted = [check for check in task.checks if check.max_score or not case.breaks]
            if unpassed := [check for check in counted if check.status != "passed"]:
                fails = "also fails" if case.breaks else "fails"
                gaps.append(f"{case.name} {fails} {task.id}:\n{_told(unpassed)}")
        elif not lost:
            gaps.append(f"{case.name} loses no points in {task.id}; add a check that fails it.")
        elif all("NameError: name" in check.message for check in lost):
            gaps.append(f"{case.name} fails only because of a name it lacks:\n{_told(lost)}")
    gaps += [f"{case.name} does not load cleanly:\n{note}" for note in result.notes]
    return gaps + [f"{case.name} would be flagged for review:\n{why}" for why in result.review]


def _build_gaps(lab: Lab, solution: Solution, hidden: int) -> list[str]:
    if lab.manifest == Manifest(lab.answer_name, solution.stub(), hidden):
        return []
    return ["The stub that learners get is out of date; run `agentlab build`."]
