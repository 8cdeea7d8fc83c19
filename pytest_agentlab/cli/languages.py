"""The option `--lang`, and the commands that keep translations up to date."""

import re
from pathlib import Path

import click

from pytest_agentlab.basics.course import (
    LANGUAGE,
    Lab,
    find_course,
    find_lab,
    find_labs,
    language_of,
    translation_into,
)
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import LOCALE

lang_option = click.option(
    "--lang",
    "language",
    metavar="LANG",
    help="The language that learners read, such as zh for Simplified Chinese.",
)


def languages_in(folders: list[Path]) -> list[str]:
    found = {translation_into(path.name) for folder in folders for path in folder.glob("*.*.*")}
    return sorted(filter(None, found))


def check_language(labs: list[Lab], language: str | None) -> None:
    """Refuse a language that nothing is written in, and name the handouts that lack it."""
    own = language_of(labs[0].course)
    if language in (None, own):
        return
    known = languages_in([LOCALE, labs[0].folder.parent, *(lab.folder for lab in labs)])
    if language not in known:
        listed = ", ".join(sorted({own, *known}))
        raise InputError(f"this course has no language {language!r}; it has: {listed}")
    for lab in labs:
        if not (lab.folder / f"README.{language}.md").exists():
            click.echo(f"{lab.id} has no README.{language}.md, so its handout is not translated.")


def translations_behind(labs: list[Lab]) -> list[str]:
    """For `build --check`: the problems of every language that the course has begun."""
    course = labs[0].course
    folders = [course, course / "labs", course / LOCALE.parent.name / LOCALE.name]
    folders += [folder for lab in labs for folder in (lab.folder, lab.solution_folder)]
    if not (languages := languages_in(folders)):
        return []
    from pytest_agentlab.authoring.translations import behind

    return [problem for language in languages for problem in behind(labs, language)]


@click.command(epilog="Example: agentlab translate zh")
@click.argument("language", metavar="LANG")
@click.argument("names", metavar="[LAB]...", nargs=-1)
def translate(language: str, names: tuple[str, ...]) -> None:
    """Update a language's catalogues, and list what is left.

    New messages are added to each messages.LANG.po with an empty translation. Fill them in.
    """
    from pytest_agentlab.authoring.translations import behind, update_catalogues

    if not re.fullmatch(LANGUAGE, language):
        raise InputError(f"{language!r} is not the code of a language, such as zh, fr or pt_BR")
    course = find_course(Path.cwd())
    if not (labs := [find_lab(course, name) for name in names] or find_labs(course)):
        raise InputError(f"{course / 'labs'} holds no lab")
    update_catalogues(labs, language)
    left = list(behind(labs, language))
    if language != language_of(course):
        handouts = [f"labs/{lab.id}/README.{language}.md" for lab in labs]
        left += [f"{name} is not written yet" for name in handouts if not (course / name).exists()]
    click.echo("\n".join(left) or "Everything is translated.")


@click.command(epilog="Example: agentlab stamp labs/01_retry/README.zh.md")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
def stamp(files: tuple[Path, ...]) -> None:
    """Record that a translated handout is up to date."""
    from pytest_agentlab.authoring import translations

    for path in files:
        translations.stamp(path)
        click.echo(f"Stamped {path}")
