"""The commands that grade a class and fill in a gradebook."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytest_agentlab.basics.course import find_course, find_lab
from pytest_agentlab.basics.text import count, cut, inert, printable
from pytest_agentlab.reports.grades import StudentRow, number

if TYPE_CHECKING:
    from pytest_agentlab.classroom.batch import Batch
    from pytest_agentlab.classroom.gradebooks import Filled

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_results = click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
_filled = click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV to write, for uploading.",
)
_MOST_LISTED = 10


@click.command(epilog="Example: agentlab grade submissions.zip --lab 01_retry --out results")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--lab", "name", metavar="LAB", required=True, help="The lab to grade.")
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Name it again to resume or to grade what changed.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1),
    help="How many answers to grade at once.  [default: one per processor]",
)
@click.option("--seed", default=0, show_default=True, help="Seed for examples and `random`.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option(
    "--unconfined",
    is_flag=True,
    help="Grade even if this machine cannot confine answers, which then run with your rights.",
)
def grade(
    submissions: Path,
    name: str,
    out: Path,
    jobs: int | None,
    seed: int,
    cluster: str | None,
    unconfined: bool,
) -> None:
    """Grade a class, and write grades.csv and feedback pages.

    SUBMISSIONS is a Canvas or Moodle download, or a folder with one file, notebook, zip or folder
    per student. To set a score by hand, add it to DIR/overrides.csv and run this again.
    """
    from pytest_agentlab.classroom.batch import grade_class
    from pytest_agentlab.processes.isolation import best_isolation

    if cluster is not None and jobs:
        raise click.UsageError("--jobs does not go with --cluster: each worker's thread is a job")
    lab = find_lab(find_course(Path.cwd()), name)
    may_ask = sys.stdin.isatty() and not (unconfined or cluster)
    if may_ask and (isolation := best_isolation()).kind == "none":
        question = f"Isolation: {isolation}\nRun the class's answers all the same?"
        unconfined = click.confirm(question, abort=True)
    try:
        with _progress_bar(f"Grading {lab.id}") as progress:
            run = grade_class(
                submissions,
                lab,
                out,
                seed=seed,
                jobs=jobs,
                cluster=cluster,
                unconfined=unconfined,
                progress=progress,
            )
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command again to go on from here.", err=True)
        sys.exit(130)
    _report(run, out)


@click.command(epilog="Example: agentlab export canvas results gradebook.csv --out upload.csv")
@_results
@click.argument("gradebook", type=_FILE)
@_filled
@click.option("--column", metavar="TITLE", help="The assignment, if the gradebook has several.")
def canvas(results: Path, gradebook: Path, out: Path, column: str | None) -> None:
    """Fill in a gradebook exported from Canvas.

    RESULTS is the folder that `agentlab grade` wrote.
    """
    from pytest_agentlab.classroom.gradebooks import fill_canvas

    _report_filled(fill_canvas(results, gradebook, out, column), out)


@click.command(epilog="Example: agentlab export moodle results worksheet.csv --out upload.csv")
@_results
@click.argument("worksheet", type=_FILE)
@_filled
@click.option("--column", metavar="TITLE", help="The grade's column, if it is not found.")
def moodle(results: Path, worksheet: Path, out: Path, column: str | None) -> None:
    """Fill in a Moodle assignment's grading worksheet.

    RESULTS is the folder that `agentlab grade` wrote.
    """
    from pytest_agentlab.classroom.gradebooks import fill_moodle

    _report_filled(fill_moodle(results, worksheet, out, column), out)


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True)
    with progress.Progress(label, *columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _report(run: "Batch", out: Path) -> None:
    graded = run.graded
    review, missing = graded.having("review"), graded.having("not_graded")
    total, done = len(graded.rows), len(graded.having("graded"))
    counts = f"{done} graded, {len(review)} to review, {len(missing)} not graded"
    click.echo(f"{graded.lab.id}: {count(total, 'student')}; {counts}.")
    if run.reused:
        click.echo(f"Unchanged since an earlier run, and not graded again: {run.reused}.")
    for isolation in sorted(graded.isolation):
        click.echo(f"Isolation: {printable(isolation)}")
    for title, rows in {"To review": review, "Not graded": missing}.items():
        lines = [f"{row.student}: {cut(row.reason, 200)}" for row in rows[:_MOST_LISTED]]
        if more := len(rows) - len(lines):
            lines.append(f"and {more} more on the class page")
        _list(title, lines)
    _list("Scores that moved", [f"{who}: {_said(a)} -> {_said(b)}" for who, a, b in run.moved])
    click.echo(f"\nGrades:     {out / 'grades.csv'}\nClass page: {out / 'index.html'}")


def _said(row: StudentRow | None) -> str:
    return "no submission" if row is None else number(row.score) or "not graded"


def _report_filled(filled: "Filled", out: Path) -> None:
    grades = count(filled.count, "grade")
    click.echo(f'Wrote {grades} under "{printable(filled.column)}" to {out}.')
    for title, names in filled.remarks.items():
        _list(title, names)


def _list(title: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo(f"\n{title}:")
    encoding = sys.stdout.encoding or "utf-8"  # not every console can show every name
    for line in (line.encode(encoding, "backslashreplace").decode(encoding) for line in lines):
        click.echo("  - " + " ".join(inert(line).split()))
