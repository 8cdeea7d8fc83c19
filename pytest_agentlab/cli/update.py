"""`agentlab update`: what a learner runs to get new labs and corrections."""

from pathlib import Path

import click

from pytest_agentlab.basics.course import find_course
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.text import count


@click.command(epilog="Example: agentlab update")
@click.argument("place", metavar="[SOURCE]", required=False)
def update(place: str | None) -> None:
    """Get new labs and corrections, and keep your answers.

    SOURCE is your instructor's repository or folder. Without it, a git clone is updated from the
    repository that it came from, and any other copy from the installed package.
    """
    from pytest_agentlab.learning.update.plan import make_plan
    from pytest_agentlab.learning.update.sources import NothingNew, find_source
    from pytest_agentlab.learning.update.writing import apply

    course = find_course(Path.cwd())
    if (course / "solutions").is_dir():
        raise InputError(f"{course} has a solutions/ folder, so it is not a learner's copy")
    try:
        source = find_source(course, place)
    except NothingNew as reason:
        click.echo(reason)
        return
    plan = make_plan(course, source)
    if not plan.changes:
        click.echo(f"This copy is up to date with {source.name}.")
        return
    existing = [name for name in plan.changes if (course / name).exists()]
    backup = apply(course, plan.changes)
    replaced = [name for name in existing if name not in plan.merged and plan.changes[name]]
    # The many files of the checks and the grader would hide the few that a learner may have edited.
    shown = [name for name in replaced if name.count("/") < 3 and PACKAGE.name not in name]
    click.echo(f"Updated {count(len(plan.changes), 'file')} from {source.name}.\n")
    for label, names in (
        ("new lab", plan.new_labs),
        ("work kept", plan.merged),
        ("replaced", shown),
    ):
        for name in names:
            click.echo(f"  {label:9}  {name}")
    for note in plan.notes:
        click.echo(f"Note: {note}.")
    click.echo(f"\nThe files as they were are in {backup.relative_to(course).as_posix()}.")
    if any(name.endswith(".ipynb") for name in existing):
        click.echo("If a notebook is open, close it without saving, and open it again.")
    stale = "pyproject.toml" in plan.changes or not PACKAGE.resolve().is_relative_to(
        course / PACKAGE.name
    )
    click.echo(f"Next: {'pip install -e . and then ' if stale else ''}pytest labs/")
