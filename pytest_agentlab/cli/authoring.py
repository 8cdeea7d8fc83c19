"""The commands that write, prove and hand out labs."""

import os
import shlex
import sys
from pathlib import Path

import click

from pytest_agentlab.basics.course import HANDOUT, Lab, find_course, find_lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import count, printable
from pytest_agentlab.cli.languages import check_language, lang_option, translations_behind


def _labs(names: tuple[str, ...]) -> list[Lab]:
    """The named labs of the course that we stand in, or all of them."""
    course = find_course(Path.cwd())
    labs = list(dict.fromkeys(find_lab(course, name) for name in names)) or find_labs(course)
    if not labs:
        raise InputError(f"{course / 'labs'} holds no lab; start one with `agentlab new NAME`")
    return labs


@click.command(epilog="Example: agentlab init my-labs")
@lang_option
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path, language: str | None) -> None:
    """Write a learner's copy of the labs and notebooks."""
    from pytest_agentlab.authoring.files import write_new
    from pytest_agentlab.authoring.workspace import installed_labs, learner_copy

    labs = installed_labs()
    check_language(labs, language)
    write_new(folder, learner_copy(labs, language))
    list_unknown(labs)
    click.echo(f"Wrote {count(len(labs), 'lab')} to {folder}. Start with:\n")
    click.echo(f"  cd {shlex.quote(str(folder))}\n  pytest labs/")


@click.command(epilog="Example: agentlab new 01_sorting")
@click.argument("name")
def new(name: str) -> None:
    """Start a lab that already builds and passes its audit.

    It joins the course in this folder, or makes this folder a course.
    """
    from pytest_agentlab.authoring.build import course_files, lab_files
    from pytest_agentlab.authoring.new import new_lab

    lab = new_lab(Path.cwd(), name)
    for file in [*lab_files(lab), *course_files(lab.course)]:
        if not file.path.exists():
            file.write()
    click.echo(f"Started {lab.id}. Make these three files your own:\n")
    paths = [lab.solution_path, *lab.check_files, lab.folder / HANDOUT]
    for role, path in zip(("solution", "checks", "handout"), paths, strict=True):
        click.echo(f"  {role:8}  {os.path.relpath(path)}")
    click.echo(f"\nReplace the examples in solutions/{lab.id}/wrong/ too.")
    click.echo(f"Then run: agentlab build {lab.id} && agentlab audit {lab.id}")


@click.command(epilog="Example: agentlab build 01_retry")
@click.argument("names", metavar="[LAB]...", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a file is out of date.")
@click.option("--force", is_flag=True, help="Also overwrite files that someone has worked in.")
def build(names: tuple[str, ...], check: bool, force: bool) -> None:
    """Write stubs and notebooks from solutions/."""
    from pytest_agentlab.authoring.build import course_files, lab_files

    labs = _labs(names)
    course = labs[0].course
    groups, problems = [course_files(course)], []
    for lab in labs:
        try:
            groups.append(lab_files(lab))
        except InputError as error:
            problems.append(str(error))
    stale = [[file for file in group if not file.current] for group in groups]
    for files in stale:
        # A lab is written whole or not at all: its manifest is how we know what was handed out.
        refused = not force and any(file.worked for file in files)
        for file in files:
            name = file.path.relative_to(course).as_posix()
            if file.worked and (check or refused):
                problems.append(
                    f"{name} has been worked in; keep a copy, then run `agentlab build --force`"
                )
            elif check:
                problems.append(f"{name} is out of date; run `agentlab build`")
            elif not refused:
                file.write()
                click.echo(f"Wrote {name}")
    if check and (behind := translations_behind(labs)):
        problems += [*behind, "`agentlab translate LANG` puts new messages in the catalogues"]
    if problems:
        raise InputError("\n       ".join(problems))
    if not any(stale):
        click.echo("Everything is up to date.")


@click.command(epilog="Example: agentlab audit 01_retry --task should_retry --only mutants")
@click.argument("names", metavar="[LAB]...", nargs=-1)
@click.option("--task", "tasks", metavar="TASK", multiple=True, help="Audit only this task.")
@click.option(
    "--only",
    type=click.Choice(["lazy", "right", "wrong", "mutants"]),
    multiple=True,
    help="Try only this kind of answer.",
)
@click.option("--no-mutants", is_flag=True, help="Try everything but the mutants.")
@click.option(
    "-k",
    "keyword",
    metavar="TEXT",
    default="",
    help="Try only the right and wrong answers with TEXT in their file's name.",
)
@click.option(
    "--seeds",
    type=click.IntRange(1),
    metavar="N",
    help="How many seeds to try.  [default: 3; 1 with --only or -k]",
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many answers to grade at once.  [default: one per core]",
)
@click.option(
    "-v", "--verbose", is_flag=True, help="Show each tip, and what each wrong answer is told."
)
def audit(
    names: tuple[str, ...],
    tasks: tuple[str, ...],
    only: tuple[str, ...],
    no_mutants: bool,
    keyword: str,
    seeds: int | None,
    jobs: int | None,
    verbose: bool,
) -> None:
    """Test the checks themselves, and exit 1 on a gap.

    The stub and lazy answers must earn nothing, right answers everything. Wrong answers and
    mutants of the solution must lose points in their own task.
    """
    from pytest_agentlab.authoring.audit import KINDS, Options, answer_files, audit_lab
    from pytest_agentlab.processes.pool import processors
    from pytest_agentlab.reports.audit import render

    kinds = set(only or (["right", "wrong"] if keyword else KINDS))
    if no_mutants:
        kinds.discard("mutants")
    seeds = seeds or (1 if only or keyword else 3)
    options = Options(tasks, frozenset(kinds), keyword, seeds, jobs or processors())
    labs, gaps = _labs(names), 0
    if keyword and not any(answer_files(lab, kind, options) for lab in labs for kind in kinds):
        raise InputError(f"there is no right or wrong answer with {keyword!r} in its name")
    for lab in labs:
        found = audit_lab(lab, options, _show_progress)
        _show_progress(0, 0)
        click.echo(render(found, verbose=verbose) + "\n")
        gaps += len(found.gaps)
    if gaps:
        click.secho(f"The audit found {count(gaps, 'gap')}.", fg="red")
        raise SystemExit(1)
    whole = len(kinds) == len(KINDS) and not tasks
    click.secho("The audit found no gap" + ("." if whole else " in the part it tried."), fg="green")


@click.command(epilog="Example: agentlab release ../handout --lab 01_retry")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lab",
    "names",
    metavar="LAB",
    multiple=True,
    help="Add this lab.  [default: all of them the first time, and none after that]",
)
@click.option(
    "--answers",
    metavar="LAB",
    multiple=True,
    help="Add this lab's answers to the branch `answers`.",
)
@lang_option
def release(
    folder: Path, names: tuple[str, ...], answers: tuple[str, ...], language: str | None
) -> None:
    """Write a git repository to hand out.

    Its branch `main` is the learner's copy, and `solutions` adds the reference code. Release to
    the same DIR again to add commits that learners can merge; labs that it has stay in it.
    """
    from pytest_agentlab.authoring import release as releasing

    course = _labs(names)[0].course
    labs, answered = ([find_lab(course, name) for name in each] for each in (names, answers))
    check_language(_labs(names), language)
    done = releasing.release(course, folder, labs, answered, language)
    ids = ", ".join(done.labs)
    click.echo(f"Released {ids} to {folder}.\n" if done.changed else f"{folder} is up to date.\n")
    click.echo("  main       the learner's copy. Hand it out with: git push REMOTE main")
    if done.answered:
        click.echo(f"  answers    main with the answers to {', '.join(done.answered)}")
    click.echo("  solutions  main with the reference code filled in\n")
    if waiting := [lab.id for lab in find_labs(course) if lab.id not in done.labs]:
        click.echo(f"Not released: {', '.join(waiting)}. Add one with --lab.")
    for path in done.reissued:
        click.echo(f"{path} changed: a learner who edited the same lines must merge by hand.")
    list_unknown([find_lab(course, name) for name in done.labs])
    click.secho("Sharing this folder itself publishes every answer.", bold=True)


def list_unknown(labs: list[Lab]) -> None:
    from pytest_agentlab.authoring.gate import Gate

    if unknown := Gate(labs).unknown:
        click.echo("Also handed out, although no check, demo or handout mentions them:")
    for path in unknown:
        click.echo(f"  {printable(path.relative_to(labs[0].course).as_posix())}")


def _show_progress(begun: int, total: int) -> None:
    if sys.stderr.isatty():
        text = f"Grading answer {begun} of {total}" if total else ""
        click.echo(f"\r{text:40}\r", nl=False, err=True)
