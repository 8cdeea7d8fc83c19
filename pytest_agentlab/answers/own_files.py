"""The files that belong to an answer: the modules that it imports, and the data that it names.

They travel inside the `Answer`, so that it is the same wherever it is graded.
"""

import base64
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Protocol

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import HANDOUT, MANIFEST, Lab, imported_names, translation_into
from pytest_agentlab.basics.encodings import decode

MOST_BYTES, MOST_FILES = 8 << 20, 500  # of one answer's own files together
_NEVER_OWN = {"labs", "solutions", "notebooks", "pytest_agentlab", HANDOUT, MANIFEST}


class Folder(Protocol):
    """A folder that an answer lies in, on disk or in a submission. Paths have forward slashes."""

    def entries(self) -> Collection[str]:
        """The names of the files and folders directly in it."""

    def sizes(self, entry: str) -> dict[str, int]:
        """The file of that name, or the files below the folder of that name, by path."""

    def read(self, paths: Collection[str]) -> dict[str, bytes]: ...


@dataclass(frozen=True)
class DiskFolder:
    path: Path

    def entries(self) -> list[str]:
        with suppress(OSError):
            return [name for name in os.listdir(self.path) if not _is_clutter(name)]
        return []

    def sizes(self, entry: str) -> dict[str, int]:
        found = islice(files_below(self.path / entry), MOST_FILES + 1)
        return {path.relative_to(self.path).as_posix(): path.stat().st_size for path in found}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        return {path: (self.path / path).read_bytes() for path in paths}


def files_below(path: Path) -> Iterator[Path]:
    """The file itself, or a folder's files without hidden ones, caches and environments."""
    if path.is_file():
        yield path
    elif path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
        for name in DiskFolder(path).entries():
            yield from files_below(path / name)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def is_data(entry: str) -> bool:
    """Whether an answer may open this entry of its folder by name."""
    return not (entry in _NEVER_OWN or entry.endswith((".py", ".ipynb")) or translation_into(entry))


class OwnFiles:
    """Completes answers to one lab."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    def added_to(self, answer: Answer, folders: Sequence[Folder]) -> Answer:
        """Where two folders have an entry of one name, the first counts."""
        homes = {entry: folder for folder in reversed(folders) for entry in folder.entries()}
        handed_out = self._lab.module_stubs
        if not handed_out and homes.keys() <= {answer.name}:
            return answer
        modules: dict[str, str] = {}
        data: dict[str, str] = {}
        notes, room, code = list(answer.notes), MOST_BYTES, answer.source
        for name in handed_out.keys() - homes.keys():
            modules[name] = handed_out[name]
            notes.append(f"{name} was left out of the work, so it was graded as handed out.")
        seen = {answer.name, self._lab.answer_name}
        while wanted := sorted(self._wanted(code, homes.keys() - seen)):
            for entry in wanted:
                seen.add(entry)
                is_imported = entry in handed_out or _stem(entry) in imported_names(code)
                sizes = {
                    path: size
                    for path, size in homes[entry].sizes(entry).items()
                    # The lab's own data is there for every answer, so it need not travel.
                    if (is_imported and path.endswith(".py"))
                    or not (self._lab.folder / path).exists()
                }
                if sum(sizes.values()) > room or len(sizes) + len(modules | data) > MOST_FILES:
                    limits = f"{MOST_BYTES >> 20} MB or {MOST_FILES} files"
                    notes.append(f"{entry} was left out: an answer may bring at most {limits}.")
                    continue
                room -= sum(sizes.values())
                for path, content in sorted(homes[entry].read(sizes).items()):
                    if is_imported and path.endswith(".py"):
                        modules[path] = Answer.from_bytes(path, content).source
                    else:
                        data[path] = base64.b64encode(content).decode()
            code = "\n".join([answer.source, *modules.values()])
        hiding = {f"{name}.py" for name in imported_names(code) & sys.stdlib_module_names}
        notes += [name_is_taken(entry) for entry in sorted(hiding & homes.keys() - seen)]
        return replace(answer, modules=dict(sorted(modules.items())), data=data, notes=notes)

    def _wanted(self, code: str, entries: set[str]) -> set[str]:
        imported = imported_names(code) - sys.stdlib_module_names - _NEVER_OWN
        quoted = set(re.findall(r"""(?<=["'/\\])[^"'/\\\n]+(?=["'/\\])""", code))
        found = {entry for entry in entries if _stem(entry) in imported}
        found = {entry for entry in found if _stem(entry) not in self._of_checks}
        found |= {entry for entry in entries & quoted if is_data(entry)} - imported
        return found | (entries & self._lab.module_stubs.keys())

    @cached_property
    def _of_checks(self) -> set[str]:
        """The lab's modules that its checks import. An answer gets those, never its own copies."""
        lab, found = self._lab, set()
        entries = DiskFolder(lab.folder).entries()
        texts: dict[Path, str] = {}

        def reach(path: Path, names: set[str]) -> str:
            """The code that `path` leads to. The names of its modules are added to `names`."""
            if path not in texts:
                files = [each for each in files_below(path) if each.suffix == ".py"]
                texts[path] = "\n".join(decode(each.read_bytes()) for each in files)
            new = imported_names(texts[path]) - names
            names |= new
            beside = [entry for entry in entries if _stem(entry) in new and entry not in edited]
            return "\n".join([texts[path], *(reach(lab.folder / each, names) for each in beside)])

        edited = {lab.answer_name, *lab.module_stubs}
        for path in [*lab.check_files, lab.folder / "conftest.py"]:
            names: set[str] = set()
            has_checks = "mark.task" in reach(path, names)  # a learner's own tests have none
            if has_checks or path.name in ("conftest.py", f"test_{lab.answer_name}"):
                found |= {path.stem, *names}
        return found & set(map(_stem, entries))


def name_is_taken(entry: str) -> str:
    return (
        f"{entry} was left out: `import {_stem(entry)}` means a module of Python or of an "
        "installed package. Give yours another name."
    )


def _stem(entry: str) -> str:
    return entry.removesuffix(".py")
