"""Who handed in what, in a Canvas or Moodle download or a folder with an entry per student."""

import hashlib
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Iterator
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

_MOODLE = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)_?(.*)", re.DOTALL)
_ANONYMOUS = re.compile(r"(late_)?(anon_[a-z0-9]+)_(?:\d+_(.+)|((?:text|link)\.html))", re.I)
# A group's name may end in a small number, and a file's name may begin with one.
_CANVAS = [
    re.compile(rf"(\w*?)(_late)?_({id})_(?:{id}_(.+)|((?:text|link)\.html))", re.I | re.DOTALL)
    for id in (r"[1-9]\d{2,}", r"[1-9]\d*")
]
_EXTENSIONS = re.compile(r"(?<=.)(\.(py|ipynb|zip|tar))?\.[a-z][a-z0-9]{0,4}$", re.IGNORECASE)
_UNFIT = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)


@dataclass
class Submission:
    student: str
    lms_id: str = ""
    late: bool = False
    files: list[File] = field(default_factory=list)
    folder: str = ""  # a name for the student that every file system takes


@contextmanager
def open_class(path: Path, lab: Lab) -> Iterator[list[Submission]]:
    """The submissions in `path`, by student. Their files can be read inside the block."""
    if path.is_dir():
        files = on_disk(each for each in path.iterdir() if not is_clutter(each.name))
        if len(files) == 1 and isinstance(only := files[0].source, Path) and _is_download(only):
            with open_class(only, lab) as submissions:
                yield submissions
        else:
            yield _by_student(files, path)
        return
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            raise InputError(f"{path} is neither a folder nor a zip of submissions")
        yield _by_student(_unwrapped(members(stream, str(path), sys.maxsize), lab), path)


def _is_download(path: Path) -> bool:
    """Whether the one entry of a folder is an LMS's download, and not the one student's work."""
    if path.is_symlink() or _named_by_lms(path.name, True):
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


def _by_student(files: list[File], path: Path) -> list[Submission]:
    from_lms = _mostly_lms({file.name.partition("/")[0] for file in files})
    found: dict[str, Submission] = {}
    for file in sorted(files, key=lambda file: file.name):
        escapes = leaves(file.name)
        top, _, rest = re.sub(r"^([A-Za-z]:)?(/|\.\./)+", "", file.name).partition("/")
        folder = bool(rest) or stat.S_ISDIR(file.mode)
        named = _named_by_lms(top, from_lms)
        new, name = named or (Submission(top if folder else _EXTENSIONS.sub("", top)), top)
        student = " ".join(printable(new.student).split()) or "unnamed"
        submission = found.setdefault(student, replace(new, student=student))
        submission.late |= new.late
        name = file.name if escapes else rest if folder else name
        if name or not file.archive:
            submission.files.append(replace(file, name=name))
    if not found:
        raise InputError(f"{path} holds no submissions")
    alike = Counter(student.casefold() for student in found)
    for student, submission in found.items():
        storable = os.fsdecode(student.encode(sys.getfilesystemencoding(), "replace"))
        submission.folder = _UNFIT.sub("_", storable)[:60]
        if submission.folder != student or alike[student.casefold()] > 1:
            submission.folder += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return sorted(found.values(), key=lambda each: (each.student.casefold(), each.student))


def _mostly_lms(names: set[str]) -> bool:
    return bool(names) and 2 * sum(bool(_named_by_lms(name, True)) for name in names) >= len(names)


def _named_by_lms(name: str, canvas: bool) -> tuple[Submission, str] | None:
    """The student in an entry's name, and the file's own name.

    Only a download can tell Canvas's names from look-alikes, so `canvas` says whether this is one.
    """
    if found := _MOODLE.fullmatch(name):
        who, id, own = found.groups()
        return Submission(f"{who}_{id}", f"moodle:{id}") if id else Submission(who), own or name
    if canvas and (found := _ANONYMOUS.fullmatch(name)):
        return Submission(found[2], late=bool(found[1])), found[3] or found[4]
    for pattern in _CANVAS if canvas else ():
        if found := pattern.fullmatch(name):
            who, late, id, own, entry = found.groups()
            return Submission(f"{who}_{id}", f"canvas:{id}", bool(late)), own or entry
    return None
