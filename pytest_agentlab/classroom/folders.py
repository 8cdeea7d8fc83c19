"""The folder that an answer lies in, inside a submission, for taking its own files from."""

import posixpath
import re
from collections.abc import Collection

from pytest_agentlab.answers.own_files import MOST_BYTES
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.classroom.archives import File, Walk

# Canvas calls a file that is uploaded again `patterns-1.py`, and a browser `patterns (1).py`.
_COPY_NUMBER = re.compile(r"(?:-\d{1,2}| ?\(\d{1,2}\))+(?=\.\w+$)")


class SubmittedFolder:
    def __init__(self, path: str, entries: list[File], sizes: dict[str, int]) -> None:
        """`sizes` has every file of the submission, and `entries` is what was handed in."""
        self._entries, self._sizes = entries, sizes
        start = posixpath.join(path, "")
        self._names = {name.removeprefix(start): name for name in sizes if name.startswith(start)}
        for name in sorted(self._names, key=lambda name: (len(name), name), reverse=True):
            if "/" not in name:
                self._names.setdefault(_COPY_NUMBER.sub("", name), self._names[name])

    def entries(self) -> set[str]:
        return {path.partition("/")[0] for path in self._names}

    def sizes(self, entry: str) -> dict[str, int]:
        inside = [path for path in self._names if path.partition("/")[0] == entry]
        return {path: self._sizes[self._names[path]] for path in inside}

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """The submission is walked again, since a zip is open only while it is being walked."""
        wanted, found = {self._names[path]: path for path in paths}, {}
        for file, _ in Walk().files(self._entries) if wanted else ():
            if file.name in wanted:
                found[wanted[file.name]] = file.read(MOST_BYTES)
        return found


def folders_of(
    answer: str, lab: Lab, entries: list[File], sizes: dict[str, int]
) -> list[SubmittedFolder]:
    """The answer's folder. In a whole checkout, a notebook has its lab's folder as well."""
    paths = [posixpath.dirname(answer)]
    course, name = posixpath.split(paths[0])
    if name == "notebooks":
        paths.append(posixpath.join(course, "labs", lab.id))
    return [SubmittedFolder(path, entries, sizes) for path in paths]
