"""The commands that grade a class and fill in a gradebook."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pytest_agentlab.basics.course import find_course, find_lab
from pytest_agentlab.basics.text import count, cut, inert, printable
from pytest_agentlab.cli.languages import check_language, lang_option
from pytest_agentlab.reports.grades import StudentRow, number

if TYPE_CHECKING:
    from pytest_agentlab.classroom.batch import Batch

RESULTS = click.Path(exists=True, file_okay=False, path_type=Path)
_PLATFORMS = ["canvas", "moodle", "blackboard", "brightspace", "plain"]
_MOST_LISTED = 10


def _only_one(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> str:
    if len(set(names)) > 1:
        raise click.BadParameter("name one lab, and run the command once for each")
    return names[0]


one_lab = click.option(
    "--lab",
    "name",
    metavar="LAB",
    required=True,
    multiple=True,
    callback=_only_one,
    help="The lab to grade.",
)


@click.command(epilog="Example: agentlab grade submissions.zip --lab 01_retry --out results")
@click.argument("submissions", required=False, type=click.Path(exists=True, path_type=Path))
@one_lab
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Name it again to add to them, or to grade what changed.",
)
@click.option(
    "--format",
    "platform",
    type=click.Choice(_PLATFORMS),
    help="Where the download is from.  [default: found out]",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV or Excel file with names, ids and groups.",
)
@click.option("--student", metavar="NAME", help="SUBMISSIONS is this one student's work.")
@click.option("--new", "new_student", is_flag=True, help="That student is not in the results yet.")
@click.option("--time", metavar="TIME", help="When that student handed it in.")
@click.option("--due", metavar="TIME", help='The deadline, as in "2026-03-01 23:59".')
@click.option("--penalty", metavar="RULE", help="For lateness: 10%/day, 2/hour, 20% or 0.")
@click.option("--seed", type=int, help="Seed for examples and `random`.  [default: 0]")
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1),
    help="How many answers to grade at once.  [default: one per processor]",
)
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@click.option(
    "--unconfined",
    is_flag=True,
    help="Grade even if this machine cannot confine answers, which then run with your rights.",
)
@lang_option
def grade(submissions: Path | None, name: str, out: Path, **given: Any) -> None:
    """Grade a class, and write grades.csv and feedback pages.

    SUBMISSIONS is a download from Canvas, Moodle, Blackboard or Brightspace, or a folder with one
    file, notebook, zip or folder per student. Without it, what DIR holds is brought up to date.
    DIR remembers the roster, the deadline, the penalty, the seed and the language.
    """
    from pytest_agentlab.classroom.batch import Options, grade_class
    from pytest_agentlab.processes.isolation import best_isolation

    options = Options(**given)
    if options.cluster is not None and options.jobs:
        raise click.UsageError("--jobs does not go with --cluster: each worker's thread is a job")
    if (options.time or options.new_student) and not options.student:
        raise click.UsageError("--time and --new go with --student")
    lab = find_lab(find_course(Path.cwd()), name)
    check_language([lab], options.language)
    may_ask = sys.stdin.isatty() and not (options.unconfined or options.cluster)
    if may_ask and (isolation := best_isolation()).kind == "none":
        click.confirm(f"Isolation: {isolation}\nRun the class's answers all the same?", abort=True)
        options = replace(options, unconfined=True)
    try:
        with _progress_bar(f"Grading {lab.id}") as progress:
            batch = grade_class(submissions, lab, out, options, progress)
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command again to go on from here.", err=True)
        sys.exit(130)
    _report(batch, out)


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
    if run.platform:
        kind = (
            "one entry for each student"
            if run.platform == "plain"
            else f"a {run.platform.title()} download"
        )
        click.echo(f"Read as {kind}. If that is wrong, use --format and a new --out.")
    if run.reused:
        click.echo(f"Unchanged since an earlier run, and not graded again: {run.reused}.")
    for isolation in sorted(graded.isolation):
        click.echo(f"Isolation: {printable(isolation)}")
    for title, rows in {"To review": review, "Not graded": missing}.items():
        lines = [f"{row.student}: {cut(row.reason, 200)}" for row in rows[:_MOST_LISTED]]
        if more := len(rows) - len(lines):
            lines.append(f"and {more} more on the class page")
        show_list(title, lines)
    show_list("Scores that moved", [f"{who}: {_said(a)} -> {_said(b)}" for who, a, b in run.moved])
    if graded.copies:
        click.echo(f"\nAnswers that are alike, on the class page: {len(graded.copies)}.")
    say(*run.notices)
    click.echo(f"\nGrades:     {out / 'grades.csv'}\nClass page: {out / 'index.html'}")


def _said(row: StudentRow | None) -> str:
    return "no submission" if row is None else number(row.score) or "not graded"


def say(*lines: str) -> None:
    for line in lines:
        click.echo(inert(printable(line)))


def show_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo(f"\n{title}:")
    encoding = sys.stdout.encoding or "utf-8"  # not every console can show every name
    for line in (line.encode(encoding, "backslashreplace").decode(encoding) for line in lines):
        click.echo("  - " + " ".join(inert(line).split()))
