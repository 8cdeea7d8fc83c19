"""The learner's copy of a course: the files that `init` and `release` hand out."""

import json
import re
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.metadata import distribution
from pathlib import Path

from pytest_agentlab.authoring.build import course_files, handed_out
from pytest_agentlab.authoring.files import template
from pytest_agentlab.authoring.git import Git
from pytest_agentlab.basics.course import HANDOUT, Lab, find_labs
from pytest_agentlab.basics.encodings import decode, read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.versions import VERSION, library_versions

_STRAY = [".*", "__pycache__", "*.py[co]", "*.egg-info", "*~", "#*#", "*.bak", "*.orig", "*.rej"]
_STRAY += ["*.sw?", "*.env", "Thumbs.db", "desktop.ini", "__MACOSX", "node_modules"]
_MARKER = re.compile(r"^\s*#+ *BEGIN SOLUTION", re.MULTILINE)


def installed_labs() -> list[Lab]:
    """The labs that came with this package: inside it from a wheel, beside it if editable."""
    for course in (PACKAGE / "course", PACKAGE.parent):
        if (course / "labs").is_dir() and (labs := [x for x in find_labs(course) if x.manifest]):
            return labs
    raise InputError("this installation of pytest-agentlab holds no labs")


def learner_copy(labs: list[Lab]) -> dict[str, bytes]:
    """Every file of a course with just these labs, untouched, by its path in the copy."""
    course = labs[0].course
    generated = [*course_files(course), *(file for lab in labs for file in handed_out(lab))]
    files = {file.path.relative_to(course).as_posix(): file.text.encode() for file in generated}
    for path in _course_paths(labs):
        name = path.relative_to(course).as_posix()
        if name not in files:
            files[name] = _without_secrets(path, course)
    for path in _walk(PACKAGE, leave_out={PACKAGE / "course", *_ignored(PACKAGE.parent)}):
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    if licence := distribution("pytest-agentlab").read_text("licenses/LICENSE"):
        files.setdefault(f"{PACKAGE.name}/LICENSE", licence.encode())
    rows = [
        f"| [{lab.title.replace('|', '/')}](<labs/{lab.id}/{HANDOUT}>) "
        f"| `labs/{lab.id}/{lab.answer_name}` |"
        for lab in labs
    ]
    files["README.md"] = template("readme.md", labs="\n".join(rows), first=labs[0].id)
    files["pyproject.toml"] = _pyproject(course)
    files[".github/workflows/grade.yml"] = template("grade.yml")
    files[".gitignore"] = template("gitignore")
    return dict(sorted(files.items()))


def _course_paths(labs: list[Lab]) -> Iterator[Path]:
    """The chosen labs' folders, and what all labs share."""
    course = labs[0].course
    others = {lab.folder for lab in find_labs(course)}
    others |= {course / "labs" / draft.name for draft in course.glob("solutions/*/")}
    others -= {lab.folder for lab in labs}
    ignored = _ignored(course)
    for path in (path for lab in labs for path in (*lab.check_files, lab.folder / HANDOUT)):
        if ignored & {path, *path.parents}:
            raise InputError(f"{path} is ignored by git, so it would not be handed out")
    yield from _walk(course / "labs", leave_out=others | ignored)
    yield from (course / name for name in ("conftest.py", "LICENSE") if (course / name).is_file())


def _walk(folder: Path, leave_out: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        stray = any(
            fnmatch(name, glob) for name in {path.name, path.resolve().name} for glob in _STRAY
        )
        if stray or path in leave_out or (path / "pyvenv.cfg").exists():
            continue
        if path.is_dir() and path.is_symlink():
            raise InputError(f"{path} is a link to a folder; put the files themselves there")
        if path.is_dir():
            yield from _walk(path, leave_out)
        elif path.is_file():
            yield path


def _ignored(root: Path) -> set[Path]:
    """What the owner of a repository keeps out of it is not for handing out either."""
    if not ((root / ".git").exists() and shutil.which("git")):
        return set()
    names = Git(root)(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return {root / name for name in names.split("\0") if name}


def _without_secrets(path: Path, course: Path) -> bytes:
    data = path.read_bytes()
    private = course / "solutions"
    copies = (p for p in private.rglob("*.py") if p.stat().st_size == len(data) > 0)
    if (
        path.resolve().is_relative_to(private.resolve())
        or any(copy.read_bytes() == data for copy in copies)
        or _MARKER.search(decode(data))
    ):
        raise InputError(f"{path} holds something from solutions/; move it out of labs/")
    return data


def _pyproject(course: Path) -> bytes:
    """The package's requirements, pinned where a grade depends on them, and the course's own."""
    package = distribution("pytest-agentlab")
    groups: dict[str, list[str]] = {}
    for requirement in package.requires or []:
        extra = re.search(r"\s*(;|and)\s*extra == ['\"](.+?)['\"]$", requirement)
        group, text = (extra[2], requirement[: extra.start()]) if extra else ("", requirement)
        groups.setdefault(group, []).append(text)
    pins = {name: f"{name}=={version}" for name, version in library_versions().items()}
    dependencies = [pins.get(re.split(r"[^\w-]", each)[0], each) for each in groups.pop("", [])]
    dependencies += course_requirements(course)
    extras = [name for name in sorted(groups) if name not in ("test", "dev")]
    return template(
        "pyproject.toml",
        version=VERSION,
        python=package.metadata["Requires-Python"],
        dependencies=json.dumps(sorted(set(dependencies)), indent=4),
        extras="\n".join(f"{name} = {json.dumps(groups[name])}" for name in extras),
    )


def course_requirements(course: Path) -> Iterator[str]:
    path = course / "requirements.txt"
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else [], 1):
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if not line or re.search(r"pytest[-_.]agentlab(?![-\w])", line, re.IGNORECASE):
            continue
        if not re.fullmatch(r"\w[\w.-]*\s*(\[.*\])?\s*([<>=!~;].*)?", line):
            raise InputError(f"{path}, line {number}: write one package a line, as in numpy>=2")
        yield line
