"""A copy of everything that grades a lab, and of nothing that solves it."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pytest_agentlab.answers.needs import needed
from pytest_agentlab.answers.recognition import Secrets, texts_in
from pytest_agentlab.basics.course import (
    HANDOUT,
    IMPORT,
    LANGUAGE_FILE,
    MANIFEST,
    Lab,
    find_labs,
    translation_into,
)
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE, is_stray
from pytest_agentlab.basics.versions import versions

_SETTINGS = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class Bundle:
    lab: str
    seed: int
    files: dict[str, bytes]  # by their path in the course
    digest: str  # changes whenever an answer might get another result

    @classmethod
    def of(
        cls, lab: Lab, seed: int = 0, hidden: bool = True, private: Sequence[Path] = ()
    ) -> "Bundle":
        """Nothing under a `private` path goes in, and nothing that holds an answer."""
        others = {other.folder for other in find_labs(lab.course)} - {lab.folder}
        others |= {lab.folder.parent / draft.name for draft in lab.course.glob("solutions/*/")}
        public = list(_files(lab.folder.parent, others - {lab.folder}))
        # No language has a part in a grade.
        public = [p for p in public if not translation_into(p.name) and p.name != LANGUAGE_FILE]
        imported, _ = needed(
            lab.check_files, [p for p in public if lab.folder in p.parents], lab.folder
        )
        secrets = Secrets(lab)
        paths = [lab.course / name for name in _SETTINGS if (lab.course / name).is_file()]
        paths += [
            path
            for path in public
            if path in imported or path.name in (HANDOUT, MANIFEST) or not _solves(path, secrets)
        ]
        if hidden and lab.hidden_check_files:
            paths += _for_hidden_checks(lab, secrets, private)
        contents = {path: path.read_bytes() for path in paths}
        # The instructor may have worked the lab, and of the handout only its imports matter.
        contents[lab.answer_path] = lab.built.stub.encode()
        handout = [f"# {lab.original.title}", *IMPORT.findall(lab.original.handout)]
        contents[lab.folder / HANDOUT] = "\n".join(handout).encode()
        files = {path.relative_to(lab.course).as_posix(): data for path, data in contents.items()}
        return cls(lab.id, seed, files, _digest(files, f"{seed} {grader_digest()}"))

    @property
    def hidden(self) -> bool:
        return any(name.startswith("solutions/") for name in self.files)

    def visible(self) -> "Bundle":
        files = {n: data for n, data in self.files.items() if not n.startswith("solutions/")}
        return replace(self, files=files)

    def write(self, course: Path) -> None:
        """Lay the files out as a course that any user can read."""
        for name, data in self.files.items():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_bytes(data)
        for path in (course, *course.rglob("*")):
            path.chmod(0o755)


@cache
def grader_digest() -> str:
    """Tells one version of the grading code and its libraries from another, released or not."""
    layers = ("processes", "grading", "answers", "promises", "sim", "internals", "basics")
    paths = [path for layer in layers for path in (PACKAGE / layer).rglob("*.py")]
    files = {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for path in paths}
    return _digest(files, str(versions()))


def _for_hidden_checks(lab: Lab, secrets: Secrets, private: Sequence[Path]) -> set[Path]:
    """The hidden checks, and only those files beside them that their code mentions."""
    folder = lab.solution_folder
    left_out = {folder / "right", folder / "wrong", lab.solution_path}
    left_out |= {path.parent for path in folder.rglob("grades.csv")} - {folder}
    closed = {path.resolve() for path in private}
    candidates = [
        p for p in _files(folder, left_out) if not closed & {p.resolve(), *p.resolve().parents}
    ]
    modules, named = needed(
        [*lab.hidden_check_files, *folder.glob("conftest.py")], candidates, folder
    )
    return modules | {path for path in named if not _solves(path, secrets)}


def _solves(path: Path, secrets: Secrets) -> bool:
    with suppress(InputError):  # an archive that we cannot open may be a check's data
        return any(secrets.found_in(text, expected=False) for text in texts_in(path.read_bytes()))
    return False


def _files(folder: Path, without: set[Path]) -> Iterator[Path]:
    for path in (folder / name for name in os.listdir(folder)):
        if path in without or is_stray(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir():
            yield from _files(path, without)


def _digest(files: dict[str, bytes], salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()
