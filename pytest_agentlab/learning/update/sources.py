"""Where an update comes from: the installed package, or the instructor's repository or folder."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_agentlab.authoring.git import Git
from pytest_agentlab.authoring.workspace import installed_labs, learner_copy
from pytest_agentlab.basics.course import find_labs, language_of
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.language import _

_RELEASED = "--grep=^Agentlab-Release: main$"
_LITTER = {"__pycache__", ".git", ".agentlab", ".hypothesis", ".pytest_cache", ".ipynb_checkpoints"}


class NothingNew(Exception):
    """The clone's remote has nothing to give. Its files may even be older than the clone's."""


@dataclass(frozen=True)
class Source:
    name: str
    files: dict[str, bytes]  # an untouched learner's copy, by path


def _name_one() -> str:
    return _("name your instructor's repository or folder: `agentlab update URL`")


def find_source(course: Path, named: str | None) -> Source:
    """A clone follows the repository that it came from. Any other copy follows the package."""
    if named:
        return Source(named, _fetch(named, None))
    if _is_clone(course):
        git = Git(course)
        remotes = [name for name in ("upstream", "origin") if name in git("remote").split()]
        if not remotes:
            text = _("this copy came from an instructor, so {advice}")
            raise InputError(text.format(advice=_name_one()))
        url = git("remote", "get-url", remotes[0])
        place = str(course / url) if (course / url).is_dir() else url
        return Source(_("the remote {name}").format(name=remotes[0]), _fetch(place, git))
    if PACKAGE.resolve().is_relative_to(course / PACKAGE.name):
        raise InputError(
            _(
                "the installed pytest-agentlab is this copy itself, so it has nothing new. "
                "Install a newer one and run this again, or {advice}"
            ).format(advice=_name_one())
        )
    labs = installed_labs()
    if others := {lab.id for lab in find_labs(course)} - {lab.id for lab in labs}:
        text = _("the installed pytest-agentlab has no {lab}, so {advice}")
        raise InputError(text.format(lab=min(others), advice=_name_one()))
    return Source(_("the installed package"), learner_copy(labs, language_of(course)))


def files_in(folder: Path) -> Iterator[Path]:
    """The files under a folder, without caches and virtual environments."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if name not in _LITTER and not Path(parent, name, "pyvenv.cfg").exists()
        )
        yield from (Path(parent, name) for name in sorted(names) if name not in _LITTER)


def version_of(pyproject: bytes) -> tuple[int, ...]:
    found = re.search(rb'^version = "(\d+(?:\.\d+)*)', pyproject, re.MULTILINE)
    return tuple(map(int, found[1].split(b"."))) if found else ()


def _is_clone(course: Path) -> bool:
    if not ((course / ".git").exists() and shutil.which("git")):
        return False
    return bool(Git(course)("rev-list", "-n1", "--all", _RELEASED))


def _fetch(place: str, own: Git | None) -> dict[str, bytes]:
    """`own` is the learner's repository, if `place` is only a guess from its remotes."""
    folder = Path(place)
    if folder.is_dir() and not (folder / ".git").exists() and not (folder / "HEAD").exists():
        return _read(folder)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = ["--quiet", "--depth=1", "--branch=main", "--config=core.autocrlf=false"]
        try:
            Git(Path.cwd())("clone", *options, "--", place, scratch)
        except InputError as error:
            cause = str(error).removeprefix(f"{Path.cwd()}: ")
            text = _("cannot get the branch main of that repository: {cause}")
            raise InputError(text.format(cause=cause)) from None
        tip = Git(Path(scratch))("rev-parse", "HEAD")
        if own and own.succeeds("merge-base", "--is-ancestor", tip, "HEAD"):
            raise NothingNew(
                _(
                    "This copy has every commit of the repository that it was cloned from. "
                    "If that is your own fork, {advice}."
                ).format(advice=_name_one())
            )
        return _read(Path(scratch))


def _read(folder: Path) -> dict[str, bytes]:
    files = {}
    for path in files_in(folder):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            raise InputError(f"{name} is a link in the new copy, and an update takes only files")
        files[name] = path.read_bytes()
    return files
