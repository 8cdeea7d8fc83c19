"""`agentlab update`: what a learner runs to get new labs and corrections."""

from contextlib import suppress
from pathlib import Path

import click

from pytest_agentlab.basics.columns import ljust
from pytest_agentlab.basics.course import find_course
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.language import Catalogue, _, ngettext, speaking, translate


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
    with suppress(InputError):  # the update may be what mends a damaged catalogue
        click.get_current_context().with_resource(speaking(Catalogue.of_course(course)))
    if (course / "solutions").is_dir():
        raise InputError(f"{course} has a solutions/ folder, so it is not a learner's copy")
    try:
        source = find_source(course, place)
    except NothingNew as reason:
        click.echo(reason)
        return
    try:
        plan = make_plan(course, source)
    except InputError as error:
        raise InputError(translate(str(error))) from None
    if not plan.changes:
        click.echo(_("This copy is up to date with {source}.").format(source=source.name))
        return
    existing = [name for name in plan.changes if (course / name).exists()]
    backup = apply(course, plan.changes)
    replaced = [name for name in existing if name not in plan.merged and plan.changes[name]]
    # The many files of the checks and the grader would hide the few that a learner may have edited.
    shown = [name for name in replaced if name.count("/") < 3 and PACKAGE.name not in name]
    number = len(plan.changes)
    text = ngettext(
        "Updated {number} file from {source}.", "Updated {number} files from {source}.", number
    )
    click.echo(text.format(number=number, source=source.name) + "\n")
    for label, names in (
        (_("new lab"), plan.new_labs),
        (_("work kept"), plan.merged),
        (_("replaced"), shown),
    ):
        for name in names:
            click.echo(f"  {ljust(label, 9)}  {name}")
    for note in plan.notes:
        click.echo(_("Note: {note}.").format(note=translate(note)))
    text = _("The files as they were are in {backup}.")
    click.echo("\n" + text.format(backup=backup.relative_to(course).as_posix()))
    if any(name.endswith(".ipynb") for name in existing):
        click.echo(_("If a notebook is open, close it without saving, and open it again."))
    stale = "pyproject.toml" in plan.changes or not PACKAGE.resolve().is_relative_to(
        course / PACKAGE.name
    )
    click.echo(
        _("Next: pip install -e . and then pytest labs/") if stale else _("Next: pytest labs/")
    )
