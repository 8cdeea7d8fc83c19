"""`agentlab export`: gradebooks for an LMS, and autograders for a platform."""

import importlib
import importlib.util

import click

from pytest_agentlab.cli.classroom import canvas, moodle


@click.group(epilog="Example: agentlab export canvas results gradebook.csv --out filled.csv")
def export() -> None:
    """Fill in a gradebook, or write a platform's autograder."""


export.add_command(canvas)
export.add_command(moodle)
if importlib.util.find_spec(_AUTOGRADERS := f"{__package__}.autograders"):
    for _name in ("gradescope", "classroom50"):
        export.add_command(getattr(importlib.import_module(_AUTOGRADERS), _name))
