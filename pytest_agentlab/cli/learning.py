"""The commands for working through a course."""

import shutil
from contextlib import suppress
from pathlib import Path

import click

from pytest_agentlab.basics.course import Lab, find_course, find_lab, find_labs
from pytest_agentlab.basics.language import Catalogue, speaking


def _place(name: str | None) -> tuple[Path, Lab | None]:
    """The course, and the lab that is named or whose folder we stand in."""
    here = Path.cwd().resolve()
    course = find_course(here)
    if name:
        return course, find_lab(course, name)
    return course, next((lab for lab in find_labs(course) if here.is_relative_to(lab.folder)), None)


@click.command(epilog="Example: agentlab watch")
@click.argument("lab", required=False)
def watch(lab: str | None) -> None:
    """Grade a lab each time you save it.

    It starts with LAB, or with your next step, and follows whichever lab you save.
    """
    from pytest_agentlab.learning import watch

    course, first = _place(lab)
    with suppress(KeyboardInterrupt), speaking(Catalogue.of(find_labs(course))):
        watch.watch(course, first)


@click.command(epilog="Example: agentlab hint should_retry")
@click.argument("task", required=False)
@click.option("--lab", metavar="LAB", help="Look only in this lab.")
def hint(task: str | None, lab: str | None) -> None:
    """Give the next hint for a task.

    Without TASK, it is the task that `pytest labs/` names as your next step.
    """
    from pytest_agentlab.learning import hints

    course, within = _place(lab)
    width = min(shutil.get_terminal_size().columns, 100)
    with speaking(Catalogue.of(find_labs(course))):
        click.echo(hints.hint(course, task, within, width))
