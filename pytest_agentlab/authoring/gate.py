"""The one gate for all that leaves a course: releases, copies, autograders, wheels and sdists."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from pytest_agentlab.answers.needs import needed
from pytest_agentlab.answers.recognition import Secrets, has_marker, texts_in
from pytest_agentlab.authoring.git import Git
from pytest_agentlab.authoring.messages import hidden_checks, public_checks
from pytest_agentlab.basics.course import (
    HANDOUT,
    LANGUAGE_FILE,
    MANIFEST,
    Lab,
    find_labs,
    translation_into,
)
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import is_stray
from pytest_agentlab.basics.language import read_po

_HIDDEN_TESTS = re.compile(rb"^\s*#+ *(BEGIN HIDDEN TESTS|HIDDEN *\r?$)", re.MULTILINE)
_TEMPLATES = Path(__file__).parent / "templates"
_ROLES = (HANDOUT, MANIFEST, "conftest.py", "demo.py", "pictures.py", "marks.toml")


class Gate:
    def __init__(self, labs: list[Lab]) -> None:
        """`labs` are those to hand out. The secrets of the course's other labs are kept too."""
        self._labs, self._course = labs, labs[0].course
        self._secrets = [Secrets(lab) for lab in find_labs(self._course)]
        self._ignored = _ignored(self._course)
        self.paths = list(self._course_paths())
        """What goes out as it is on disk. A stub goes out as it was built, and is not here."""
        self._expected = {path for lab in labs for path in self._expected_in(lab)}

    @property
    def unknown(self) -> list[Path]:
        """What goes out although no check, demo, stub or handout mentions it."""
        handouts = "".join(lab.handout + lab.stub for lab in self._labs)
        inside = [path for path in self.paths if path.parent != self._course]
        inside = [p for p in inside if not translation_into(p.name) and p.name != LANGUAGE_FILE]
        code = [path for path in self._expected if path.suffix == ".py"]
        _, named = needed(code, inside, self._course / "labs")
        return [p for p in inside if p not in self._expected | named and p.stem not in handouts]

    def read(self, path: Path) -> bytes:
        """The file's content. An `InputError` names it if it must not leave."""
        data = path.read_bytes()
        if path.suffix == ".py" and path in self.paths and _HIDDEN_TESTS.search(data):
            raise InputError(
                f"{path} marks a part as hidden, but learners get all of that file; "
                "put hidden checks in solutions/LAB/test_hidden.py"
            )
        if path.suffix == ".po" and path in self.paths:
            self._require_nothing_hidden(path)
        try:
            if self._is_secret(path, data):
                raise InputError("holds something from solutions/, or a worked answer")
        except InputError as error:
            raise InputError(f"{path} {error}; move it out of {path.parent.name}/") from None
        return data

    def walk(self, folder: Path, leave_out: set[Path]) -> Iterator[Path]:
        """The files under `folder`, without strays and what git ignores."""
        for path in sorted(folder.iterdir()):
            if is_stray(path) or path in leave_out or path in self._ignored:
                continue
            if path.is_dir() and path.is_symlink():
                raise InputError(f"{path} is a link to a folder; put the files themselves there")
            if path.is_dir():
                yield from self.walk(path, leave_out)
            elif path.is_file():
                yield path

    def _require_nothing_hidden(self, catalogue: Path) -> None:
        """An obsolete entry counts too, and so does the earlier text that gettext's tools keep."""
        for lab in (lab for lab in find_labs(self._course) if lab.hidden_check_files):
            texts = {
                text for each in read_po(catalogue) for text in (each.msgid, each.previous_msgid)
            }
            hidden = hidden_checks(lab)
            private = hidden.text_beyond(public_checks(lab))
            if catalogue.parent != lab.folder:  # another lab may have the same words in the open
                private &= {*hidden.messages}
                private -= {text for each in self._labs for text in public_checks(each).messages}
            if found := sorted(text for text in private if text in texts):
                raise InputError(
                    f"{catalogue} holds text of a hidden check, {found[0][:60]!r}; "
                    f"move it to solutions/{lab.id}/{catalogue.name}"
                )

    def _is_secret(self, path: Path, data: bytes) -> bool:
        if path.resolve().is_relative_to((self._course / "solutions").resolve()):
            return True
        if path.is_relative_to(_TEMPLATES):  # they hold the example that `agentlab new` writes
            return False
        in_course = path in self.paths  # and not in this package or its manual
        expected = path in self._expected or not in_course
        return any(
            (in_course and has_marker(text))
            or any(secrets.found_in(text, expected=expected) for secrets in self._secrets)
            for text in texts_in(data)
        )

    def _course_paths(self) -> Iterator[Path]:
        """The chosen labs' folders, and what all labs share."""
        course, labs = self._course, self._labs
        others = {lab.folder for lab in find_labs(course)}
        others |= {course / "labs" / draft.name for draft in course.glob("solutions/*/")}
        others -= {lab.folder for lab in labs}
        for path in (path for lab in labs for path in (*lab.check_files, lab.folder / HANDOUT)):
            if self._ignored & {path, *path.parents}:
                raise InputError(f"{path} is ignored by git, so it would not be handed out")
        yield from self.walk(course / "labs", others | {lab.answer_path for lab in labs})
        for name in ("conftest.py", "LICENSE"):
            if (course / name).is_file():
                yield course / name

    def _expected_in(self, lab: Lab) -> set[Path]:
        own = [path for path in self.paths if lab.folder in path.parents]
        known = {*lab.check_files, *(path for path in own if path.name in _ROLES)}
        known |= {path for path in own if translation_into(path.name)}
        modules, _ = needed([path for path in known if path.suffix == ".py"], own, lab.folder)
        return known | modules


def _ignored(root: Path) -> set[Path]:
    """What the owner of a repository keeps out of it is not for handing out either."""
    if not ((root / ".git").exists() and shutil.which("git")):
        return set()
    names = Git(root)(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return {root / name for name in names.split("\0") if name}
