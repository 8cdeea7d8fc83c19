"""Who handed in what, in a platform's download or in a folder with an entry for each student."""

import re
import stat
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import printable
from pytest_agentlab.classroom.archives import (
    MOST_FILES,
    File,
    is_clutter,
    leaves,
    members,
    on_disk,
)
from pytest_agentlab.classroom.downloads import READERS, Named, detect, without_copy_number

_EXTENSIONS = re.compile(r"(?<=.)(\.(py|ipynb|zip|tar))?\.[a-z][a-z0-9]{0,4}$", re.IGNORECASE)


@dataclass
class Submission:
    """One attempt of one student."""

    student: str
    files: list[File] = field(default_factory=list)
    lms_id: str = ""
    late: bool = False
    time: str = ""
    upload: int = 0
    doubt: str = ""


@dataclass(frozen=True)
class Download:
    platform: str
    submissions: list[Submission]


def mailed(path: Path, student: str, time: str) -> Download:
    """One student's file, zip or folder."""
    files = [File("", path)] if path.is_dir() else on_disk([path.resolve()])
    return Download("", [Submission(student, files, time=time)])


@contextmanager
def open_class(
    path: Path, lab: Lab, platform: str | None = None, known: Collection[str] = ()
) -> Iterator[Download]:
    """The files can be read inside the block. `known` are names and ids of the class."""
    if path.is_dir():
        files = on_disk(each for each in path.iterdir() if not is_clutter(each.name))
        if len(files) == 1 and isinstance(only := files[0].source, Path) and _is_download(only):
            with open_class(only, lab, platform, known) as download:
                yield download
        else:
            yield _by_student(files, path, platform, known)
        return
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise InputError(
                f"{path} is neither a folder nor a zip of submissions; if it is one student's "
                "work, add --student NAME"
            )
        files = _unwrapped(members(stream, str(path), sys.maxsize), lab)
        yield _by_student(files, path, platform, known)


def _is_download(path: Path) -> bool:
    """Whether the one entry of a folder is a platform's download, and not one student's work."""
    if path.is_symlink() or _mostly_lms({path.name}):
        return False
    if path.is_dir():
        return _mostly_lms({each.name for each in path.iterdir() if not is_clutter(each.name)})
    if path.is_file():
        with suppress(InputError), path.open("rb") as stream:
            found = members(stream, path.name, MOST_FILES)
            return _mostly_lms({file.name.partition("/")[0] for file in found})
    return False


def _unwrapped(files: list[File], lab: Lab) -> list[File]:
    """Without clutter, and without the folder that zipping a folder puts around it."""
    files = [f for f in files if leaves(f.name) or not is_clutter(f.name.partition("/")[0])]
    tops = {file.name.partition("/")[0] for file in files if not leaves(file.name)}
    inner = [replace(f, name=f.name if leaves(f.name) else f.name.partition("/")[2]) for f in files]
    below = {file.name.partition("/")[0] for file in inner} - {""}
    one_student = below & {lab.answer_name, lab.notebook_path.name, "labs"}
    if len(tops) == 1 and below and not one_student and not _mostly_lms(tops):
        return _unwrapped([file for file in inner if file.name], lab)
    return files


def _mostly_lms(names: set[str]) -> bool:
    return detect(names, ()) != "plain"


def _by_student(
    files: list[File], path: Path, platform: str | None, known: Collection[str]
) -> Download:
    split = {
        file.name: re.sub(r"^([A-Za-z]:)?(/|\.\./)+", "", file.name).partition("/")
        for file in files
    }
    tops = {top for top, _, _ in split.values()}
    platform = platform or detect(tops, known)
    names = READERS[platform](tops, known) if platform in READERS else {}
    if platform in READERS and not names:
        raise InputError(f"no entry of {path} is named as in a download from {platform.title()}")
    found: dict[tuple[str, str], list[tuple[Named, File]]] = defaultdict(list)
    for file in sorted(files, key=lambda file: file.name):
        top, _, rest = split[file.name]
        is_folder = bool(rest) or stat.S_ISDIR(file.mode)
        if platform == "brightspace" and top == "index.html":
            continue
        named = names.get(top) or Named(top if is_folder else _EXTENSIONS.sub("", top), top)
        name = file.name if leaves(file.name) else rest if is_folder else named.file
        student = " ".join(printable(named.sender).split()) or "unnamed"
        # Brightspace has a folder for each attempt, whether or not we can read its date.
        attempt = named.time or (top if platform == "brightspace" and is_folder else "")
        found[student, attempt].append((named, replace(file, name=name)))
    if not found:
        raise InputError(f"{path} holds no submissions")
    order = sorted(found, key=lambda key: (key[0].casefold(), key))
    return Download(platform, [each for key in order for each in _attempts(key[0], found[key])])


def _attempts(student: str, entries: list[tuple[Named, File]]) -> Iterator[Submission]:
    """A file uploaded to Canvas again makes a new attempt, with the other files as they were."""
    current: dict[str, tuple[Named, File]] = {}
    for place, (named, file) in enumerate(sorted(entries, key=lambda each: each[0].upload)):
        key = without_copy_number(file.name) if named.upload else str(place)
        if key in current:
            yield _submission(student, list(current.values()))
        current[key] = named, file
    yield _submission(student, list(current.values()))


def _submission(student: str, entries: list[tuple[Named, File]]) -> Submission:
    last = max((named for named, _ in entries), key=lambda named: named.upload)
    files = [file for _, file in entries if file.name or not file.archive]
    late = any(named.late for named, _ in entries)
    return Submission(student, files, last.lms_id, late, last.time, last.upload, last.doubt)
