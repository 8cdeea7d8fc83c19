"""The option `--lang`, and the command that keeps translations up to date."""

import click

from pytest_agentlab.basics.course import Lab, language_of, translation_into
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import LOCALE

lang_option = click.option(
    "--lang",
    "language",
    metavar="LANG",
    help="The language that learners read, such as zh for Simplified Chinese.",
)


def check_language(labs: list[Lab], language: str | None) -> None:
    """Refuse a language that nothing is written in, and name the handouts that lack it."""
    own = language_of(labs[0].course)
    if language in (None, own):
        return
    folders = [LOCALE, labs[0].folder.parent, *(lab.folder for lab in labs)]
    known = {translation_into(path.name) for folder in folders for path in folder.iterdir()}
    if language not in known:
        listed = ", ".join(sorted(filter(None, {own, *known})))
        raise InputError(f"this course has no language {language!r}; it has: {listed}")
    for lab in labs:
        if not (lab.folder / f"README.{language}.md").exists():
            click.echo(f"{lab.id} has no README.{language}.md, so its handout is not translated.")
