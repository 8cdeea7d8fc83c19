"""A copy of everything that grades a lab, and of nothing that solves it."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pytest_agentlab.basics.course import HANDOUT, IMPORT, Lab, find_labs
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.versions import versions

_SETTINGS = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class Bundle:
    lab: str
    seed: int
    files: dict[str, bytes]  # by their path in the course
    digest: str  # changes whenever an answer might get another result

    @classmethod
    def of(cls, lab: Lab, seed: int = 0, hidden: bool = True) -> "Bundle":
        others = {other.folder for other in find_labs(lab.course)} - {lab.folder}
        paths = [lab.course / name for name in _SETTINGS if (lab.course / name).is_file()]
        paths += _files(lab.folder.parent, others)
        if hidden and lab.hidden_check_files:
            answers = {lab.solution_folder / name for name in ("right", "wrong", "equivalent.toml")}
            answers |= {*lab.solution_folder.glob(f"{lab.answer_name}*")}
            answers |= {*lab.solution_folder.glob("*.ipynb")}
            paths += _files(lab.solution_folder, answers)
        contents = {path: path.read_bytes() for path in paths}
        # The instructor may have worked the lab, and of the handout only its imports matter.
        contents[lab.answer_path] = lab.built.stub.encode()
        handout = [f"# {lab.title}", *IMPORT.findall(lab.handout)]
        contents[lab.folder / HANDOUT] = "\n".join(handout).encode()
        files = {path.relative_to(lab.course).as_posix(): data for path, data in contents.items()}
        return cls(lab.id, seed, files, _digest(files, f"{seed} {grader_digest()}"))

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


def _files(folder: Path, without: set[Path]) -> Iterator[Path]:
    for path in (folder / name for name in os.listdir(folder)):
        if path in without or path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield from _files(path, without)


def _digest(files: dict[str, bytes], salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()
