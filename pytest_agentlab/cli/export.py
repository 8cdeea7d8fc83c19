"""`agentlab export`: gradebooks for an LMS, and autograders for a platform."""

from pathlib import Path

import click

from pytest_agentlab.basics.course import find_course, find_lab
from pytest_agentlab.cli.authoring import list_unknown
from pytest_agentlab.cli.classroom import canvas, moodle

_lab = click.option("--lab", "name", required=True, metavar="LAB", help="The lab to grade.")
_seed = click.option("--seed", default=0, show_default=True, help="Seed for generated examples.")
_PATH = click.Path(path_type=Path)


@click.group(
    commands=[canvas, moodle],
    epilog="Example: agentlab export gradescope --lab 1 --out autograder.zip",
)
def export() -> None:
    """Fill in a gradebook, or write a platform's autograder."""


@export.command(epilog="Example: agentlab export gradescope --lab 1 --out autograder.zip")
@_lab
@click.option("--out", required=True, type=_PATH, help="The zip to write.")
@_seed
def gradescope(name: str, out: Path, seed: int) -> None:
    """Write the autograder zip for a Gradescope programming assignment."""
    from pytest_agentlab.authoring.autograders import export_gradescope

    lab = find_lab(find_course(Path.cwd()), name)
    points = export_gradescope(lab, out, seed)
    list_unknown([lab])
    click.echo(f"Wrote {out}. Upload it to a programming assignment worth {points} points.")


@export.command(epilog="Example: agentlab export classroom50 --lab 1 --out autograders/lab1")
@_lab
@click.option("--out", required=True, type=_PATH, help="The folder to write.")
@_seed
def classroom50(name: str, out: Path, seed: int) -> None:
    """Write a Classroom 50 autograder. It is public, so it has no hidden checks."""
    from pytest_agentlab.authoring.autograders import export_classroom50

    lab = find_lab(find_course(Path.cwd()), name)
    points = export_classroom50(lab, out, seed)
    list_unknown([lab])
    click.echo(
        f"Wrote {out}, worth {points} points. Commit it as CLASSROOM/autograders/ASSIGNMENT."
    )
    if lab.hidden_check_files:
        click.echo("Its hidden checks were left out, since anyone can download the bundle.")
