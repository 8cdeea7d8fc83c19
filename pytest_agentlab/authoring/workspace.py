"""The learner's copy of a course: the files that `init` and `release` hand out."""

import json
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from pytest_agentlab.authoring.build import course_files, handed_out
from pytest_agentlab.authoring.files import template
from pytest_agentlab.authoring.gate import Gate
from pytest_agentlab.basics.course import HANDOUT, LANGUAGE_FILE, Lab, find_labs, language_of
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE
from pytest_agentlab.basics.language import Catalogue, speaking
from pytest_agentlab.basics.versions import VERSION, library_versions


def installed_labs() -> list[Lab]:
    """The labs that came with this package: inside it from a wheel, beside it if editable."""
    for course in (PACKAGE / "course", PACKAGE.parent):
        if (course / "labs").is_dir() and (labs := [x for x in find_labs(course) if x.manifest]):
            return labs
    raise InputError("this installation of pytest-agentlab holds no labs")


def learner_copy(labs: list[Lab], language: str | None = None) -> dict[str, bytes]:
    """Every file of a course with just these labs, untouched, by its path in the copy."""
    course, gate = labs[0].course, Gate(labs)
    files = {path.relative_to(course).as_posix(): gate.read(path) for path in gate.paths}
    files = in_language(files, labs, language or language_of(course))
    for path in gate.walk(PACKAGE, leave_out={PACKAGE / "course"}):
        files[path.relative_to(PACKAGE.parent).as_posix()] = gate.read(path)
    if licence := distribution("pytest-agentlab").read_text("licenses/LICENSE"):
        files.setdefault(f"{PACKAGE.name}/LICENSE", licence.encode())
    files["pyproject.toml"] = _pyproject(course)
    for name in ("grade.yml", "site.yml"):
        files[f".github/workflows/{name}"] = template(name)
    files[".gitignore"] = template("gitignore")
    return dict(sorted(files.items()))


def in_language(files: dict[str, bytes], labs: list[Lab], language: str) -> dict[str, bytes]:
    """Add to the labs' `files` the README, the stubs and the notebooks, and swap the handouts."""
    course, files = labs[0].course, dict(files)
    own, labs = language_of(course), [Lab(lab.folder, language) for lab in labs]
    generated = [*course_files(course, language), *(f for lab in labs for f in handed_out(lab))]
    files |= {file.path.relative_to(course).as_posix(): file.text.encode() for file in generated}
    rows = [
        f"| [{lab.title.replace('|', '/')}](<labs/{lab.id}/{HANDOUT}>) "
        f"| `labs/{lab.id}/{lab.answer_name}` |"
        for lab in labs
    ]
    with speaking(Catalogue.of_course(course, language)):
        files["README.md"] = template("readme.md", labs="\n".join(rows), first=labs[0].id)
    if language == own:
        return files
    for lab in (lab for lab in labs if lab.handout_path.name != HANDOUT):
        folder, name = f"labs/{lab.id}", lab.handout_path.name
        files.pop(f"{folder}/{name}", None)
        files[f"{folder}/README.{own}.md"] = (
            Lab(lab.folder).handout.replace(f"]({name}", f"]({HANDOUT}").encode()
        )
        files[f"{folder}/{HANDOUT}"] = lab.handout.encode()
    original = language_of(course, "translated_from")
    settings = f'language = "{language}"\ntranslated_from = "{original}"\n'
    return files | {f"labs/{LANGUAGE_FILE}": settings.encode()}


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
