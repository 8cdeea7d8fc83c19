"""A static site in which learners do the labs in a browser. It is made from a learner's copy."""

import gzip
import hashlib
import io
import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from pytest_agentlab.authoring import site_runtime
from pytest_agentlab.authoring.files import write_new
from pytest_agentlab.authoring.release import require_built
from pytest_agentlab.authoring.workspace import course_requirements, learner_copy
from pytest_agentlab.basics.course import Lab, find_labs
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import Catalogue, speaking
from pytest_agentlab.classroom.reference import try_reference
from pytest_agentlab.processes.client import open_grader
from pytest_agentlab.reports.site import PAGE, Site, course_page, lab_page

RECORD = "agentlab-site.json"  # what an export wrote, so that the next one can replace it
_FOR_THE_PAGE = ("lab.js", "course.js", "site.css")
_FOR_PYTHON = ("python.js", "pyodide.asm.wasm", "python_stdlib.zip", "course.tar")
_NOT_IN_A_BROWSER = ("authoring", "browser/page", "classroom", "cli", "term")


def export_site(course: Path, out: Path, labs: list[Lab], language: str | None) -> list[Lab]:
    """Add `labs` to those that `out` has, and return them all. A first export defaults to all."""
    site_runtime.require_tools()
    before = _earlier_export(out, course)
    everything = not (labs or before["labs"])
    labs = [x for x in find_labs(course) if everything or x in labs or x.id in before["labs"]]
    if not labs:
        raise InputError(f"this course has no lab that {out} has; name one with --lab")
    language = language or before["language"]
    for lab in labs:
        if lab.solution_path.exists():
            require_built(lab)
            with open_grader(lab, hidden=True) as grader:
                try_reference(lab, lambda answer: grader.grade(answer).checks, allow_skips=True)
    files = _site(learner_copy(labs, language), list(course_requirements(course)))
    record = {"schema": 1, "labs": [x.id for x in labs], "language": language, "files": [*files]}
    _replace(out, before["files"], files | {RECORD: json.dumps(record, indent=1).encode()})
    return labs


def _earlier_export(out: Path, course: Path) -> dict[str, Any]:
    if any(out.resolve().is_relative_to(course / name) for name in ("labs", "solutions")):
        raise InputError(f"{out} is inside the labs; choose a folder beside them")
    try:
        record: dict[str, Any] = json.loads((out / RECORD).read_bytes())
        return {key: record[key] for key in ("labs", "language", "files")}
    except (OSError, ValueError, LookupError, TypeError):
        if out.is_file() or any(not path.name.startswith(".") for path in out.glob("*")):
            raise InputError(
                f"{out} is not empty and is no earlier site; choose a new folder"
            ) from None
    return {"labs": [], "language": None, "files": []}


def _replace(out: Path, old: list[str], new: dict[str, bytes]) -> None:
    """What somebody else has put in `out` stays."""
    for path in (out / name for name in [*old, RECORD]):
        if path.resolve().is_relative_to(out.resolve()):
            path.unlink(missing_ok=True)
    for name, data in new.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)


def _site(copy: dict[str, bytes], requirements: list[str]) -> dict[str, bytes]:
    files = {name: data for name, data in copy.items() if name.startswith("labs/")}
    with tempfile.TemporaryDirectory(prefix="agentlab-", ignore_cleanup_errors=True) as scratch:
        course = Path(scratch, "course").resolve()
        write_new(
            course, {n: data for n, data in copy.items() if not n.startswith("pytest_agentlab/")}
        )
        built = site_runtime.scripts(Path(scratch, "page"))
        libraries = site_runtime.libraries(Path(scratch, "libraries"), requirements)
        built["course.tar"] = _tar(copy, libraries)
        site = Site(set(files), assets={}, runtime={})
        for name in _FOR_THE_PAGE:
            files[f"runtime/{name}"] = built[name]
            site.assets[name] = _address(f"runtime/{name}", built[name])
        for name in _FOR_PYTHON:
            # The page unpacks them. Under the name .gz, some servers would do so first.
            path = f"runtime/{name}.bin"
            files[path] = data = gzip.compress(built[name], mtime=0)
            site.runtime[name] = {"path": _address(path, data), "size": len(data)}
        files |= _pages(site, find_labs(course))
    return files | {"runtime/licences.txt": built["licences.txt"], ".nojekyll": b""}


def _pages(site: Site, labs: list[Lab]) -> dict[str, bytes]:
    pages, blanks = {}, []
    for lab in labs:
        with open_grader(lab) as grader, speaking(Catalogue.of([lab])):
            blanks.append((lab, blank := grader.blank.in_order_of(lab)))
            pages[f"labs/{lab.id}/{PAGE}"] = lab_page(site, lab, blank).encode()
    with speaking(Catalogue.of_course(labs[0].course)):
        return pages | {PAGE: course_page(site, blanks).encode()}


def _address(path: str, data: bytes) -> str:
    """It changes with the content, so that no browser keeps an old file after a new export."""
    return f"{path}?v={hashlib.sha256(data).hexdigest()[:12]}"


def _tar(copy: dict[str, bytes], libraries: dict[str, bytes]) -> bytes:
    left_out = ("notebooks/", *(f"pytest_agentlab/{name}/" for name in _NOT_IN_A_BROWSER))
    files = {f"course/{name}": data for name, data in copy.items() if not name.startswith(left_out)}
    files |= {f"libraries/{name}": data for name, data in libraries.items()}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()
