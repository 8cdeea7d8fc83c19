"""`agentlab export`: gradebooks for an LMS, autograders for a platform, and a site."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pytest_agentlab.basics.course import find_course, find_lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import speaking
from pytest_agentlab.basics.text import count
from pytest_agentlab.cli.authoring import list_unknown
from pytest_agentlab.cli.classroom import RESULTS, one_lab, say, show_list
from pytest_agentlab.cli.languages import check_language, lang_option

_seed = click.option("--seed", default=0, show_default=True, help="Seed for generated examples.")
_OUT = click.Path(dir_okay=False, path_type=Path)
_PATH = click.Path(path_type=Path)


@click.group(
    epilog="Example: agentlab export gradescope --lab 1 --out autograder.zip",
)
def export() -> None:
    """Fill in a gradebook, or write a platform's autograder or a site."""


def _fills_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """The arguments that Canvas and Moodle share."""
    for decorate in (
        lang_option,
        click.option(
            "--feedback",
            type=_OUT,
            metavar="ZIP",
            help="Also write the feedback files, for uploading.",
        ),
        click.option("--column", metavar="TITLE", help="The column to fill, if it is not clear."),
        click.option("--out", required=True, type=_OUT, help="The CSV to write, for uploading."),
        click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
        click.argument("results", type=RESULTS),
    ):
        command = decorate(command)
    return command


@export.command(epilog="Example: agentlab export canvas results gradebook.csv --out upload.csv")
@_fills_a_table
def canvas(**given: Any) -> None:
    """Fill in TABLE, a gradebook exported from Canvas, from the RESULTS of `agentlab grade`."""
    _fill("canvas", **given)


@export.command(epilog="Example: agentlab export moodle results worksheet.csv --out upload.csv")
@_fills_a_table
def moodle(**given: Any) -> None:
    """Fill in TABLE, a Moodle grading worksheet, from the RESULTS of `agentlab grade`."""
    _fill("moodle", **given)


def _fill(
    platform: str,
    results: Path,
    table: Path,
    out: Path,
    column: str | None,
    feedback: Path | None,
    language: str | None,
) -> None:
    from pytest_agentlab.term import gradebooks, publish
    from pytest_agentlab.term.attempts import open_results
    from pytest_agentlab.term.feedback import write_canvas_zip, write_moodle_zip

    outputs = [out, feedback] if feedback else [out]
    if len({path.resolve() for path in (table, *outputs)}) <= len(outputs):
        raise InputError("one file would overwrite another; give each a name of its own")
    with open_results(results) as opened:
        for path in outputs:
            publish.claim_export([opened], path)
        if language:
            lab = find_lab(find_course(Path.cwd()), opened.lab.id)
            check_language([lab], language)
            opened.choose_language(lab, language)
        fill = gradebooks.fill_canvas if platform == "canvas" else gradebooks.fill_moodle
        rows = publish.current_rows(opened)
        with speaking(opened.catalogue):
            filled = fill(rows, table, out, column)
        if feedback and platform == "moodle":
            write_moodle_zip(results, filled.participants, feedback)
        elif feedback:
            with speaking(opened.catalogue):
                without = write_canvas_zip(results, list(filled.rows.values()), feedback)
            filled.remarks[
                "No feedback file, as the work did not come as a file through Canvas"
            ] = without
        for path in outputs:
            publish.note_export(opened, path)
    say(
        *opened.notices,
        f'Wrote {count(len(filled.rows), "grade")} under "{filled.column}" to {out}.',
    )
    if feedback:
        say(f"Wrote the feedback to {feedback}.")
    for title, names in filled.remarks.items():
        show_list(title, names)


@export.command(epilog="Example: agentlab export gradescope --lab 1 --out autograder.zip")
@one_lab
@click.option("--out", required=True, type=_PATH, help="The zip to write.")
@_seed
@lang_option
def gradescope(name: str, out: Path, seed: int, language: str | None) -> None:
    """Write the autograder zip for a Gradescope programming assignment."""
    from pytest_agentlab.authoring.autograders import export_gradescope

    lab = find_lab(find_course(Path.cwd()), name)
    check_language([lab], language)
    points = export_gradescope(lab, out, seed, language)
    list_unknown([lab])
    click.echo(f"Wrote {out}. Upload it to a programming assignment worth {points} points.")


@export.command(epilog="Example: agentlab export classroom50 --lab 1 --out autograders/lab1")
@one_lab
@click.option("--out", required=True, type=_PATH, help="The folder to write.")
@_seed
@lang_option
def classroom50(name: str, out: Path, seed: int, language: str | None) -> None:
    """Write a Classroom 50 autograder. It is public, so it has no hidden checks."""
    from pytest_agentlab.authoring.autograders import export_classroom50

    lab = find_lab(find_course(Path.cwd()), name)
    check_language([lab], language)
    points = export_classroom50(lab, out, seed, language)
    list_unknown([lab])
    click.echo(
        f"Wrote {out}, worth {points} points. Commit it as CLASSROOM/autograders/ASSIGNMENT."
    )
    if lab.hidden_check_files:
        click.echo("Its hidden checks were left out, since anyone can download the bundle.")


@export.command(epilog="Example: agentlab export site --out site")
@click.option(
    "--out", required=True, type=_PATH, help="The folder to write, or to bring up to date."
)
@click.option(
    "--lab",
    "names",
    multiple=True,
    metavar="LAB",
    help="Add this lab; may be repeated.  [default: those that the site has, or all]",
)
@lang_option
def site(out: Path, names: tuple[str, ...], language: str | None) -> None:
    """Write a static site in which learners do the labs in a browser. It needs npm and pip."""
    from pytest_agentlab.authoring.site import export_site

    course = find_course(Path.cwd())
    labs = [find_lab(course, name) for name in names]
    check_language(labs or find_labs(course), language)
    labs = export_site(course, out, labs, language)
    list_unknown(labs)
    say(
        f"Wrote {out}, with {', '.join(lab.id for lab in labs)}.",
        f"Put it on any web server, or try it with: python -m http.server --directory {out}",
    )
