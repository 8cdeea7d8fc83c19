"""The learner's copy of a course: the files that `init` and `release` hand out."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from pytest_agentlab.authoring.build import course_files, handed_out
from pytest_agentlab.authoring.files import template
from pytest_agentlab.authoring.gate import Gate
from pytest_agentlab.basics.course import HANDOUT, Lab, find_labs
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.versions import VERSION, library_versions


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
    gate = Gate(labs)
    for path in gate.paths:
        files.setdefault(path.relative_to(course).as_posix(), gate.read(path))
    for path in gate.walk(PACKAGE, leave_out={PACKAGE / "course"}):
        files[path.relative_to(PACKAGE.parent).as_posix()] = gate.read(path)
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
