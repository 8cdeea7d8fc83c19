"""The commands that write, prove and hand out labs."""

from pathlib import Path

import click

from pytest_agentlab.grading.course import InputError, Lab, find_course, find_lab, find_labs


def _labs(names: tuple[str, ...]) -> list[Lab]:
    """The named labs of the course that we stand in, or all of them."""
    course = find_course(Path.cwd())
    labs = list(dict.fromkeys(find_lab(course, name) for name in names)) or find_labs(course)
    if not labs:
        raise InputError(f"{course / 'labs'} holds no lab; start one with `agentlab new NAME`")
    return labs


@click.command(epilog="Example: agentlab build 01_retry")
@click.argument("names", metavar="[LAB]...", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a file is out of date.")
@click.option("--force", is_flag=True, help="Also overwrite files that someone has worked in.")
def build(names: tuple[str, ...], check: bool, force: bool) -> None:
    """Write stubs and notebooks from solutions/."""
    from pytest_agentlab.authoring.build import course_files, lab_files

    labs = _labs(names)
    course = labs[0].course
    groups = [*map(lab_files, labs), course_files(course)]
    stale = [[file for file in group if not file.current] for group in groups]
    problems = []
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
    if problems:
        raise InputError("\n       ".join(problems))
    if not any(stale):
        click.echo("Everything is up to date.")
