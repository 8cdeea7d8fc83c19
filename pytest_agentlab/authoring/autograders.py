"""Autograders for Gradescope and Classroom 50: the grader, one lab's checks, and entry points."""

import io
import sys
import zipfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

from pytest_agentlab.authoring.files import template
from pytest_agentlab.authoring.workspace import course_requirements, learner_copy
from pytest_agentlab.basics.course import ENGLISH, Lab, language_of, translation_into
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.language import catalogue_in
from pytest_agentlab.basics.versions import library_versions
from pytest_agentlab.classroom.local import Local
from pytest_agentlab.classroom.reference import try_reference
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.isolation import best_isolation

_SIGNATURE = b"Written by `agentlab export`."


def export_gradescope(lab: Lab, out: Path, seed: int, language: str | None = None) -> int:
    """Write the zip to upload, hidden checks included. Returns the points that it gives."""
    if out.exists() and not _is_our_zip(out):
        raise InputError(f"{out} is not an earlier export, so it was left alone")
    files, points = _grader("gradescope", lab, seed, language, hidden=True)
    files["setup.sh"] = template("setup.sh", python="{}.{}".format(*sys.version_info))
    files["run_autograder"] = template("run_autograder")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(_zip(files))
    return points


def export_classroom50(lab: Lab, out: Path, seed: int, language: str | None = None) -> int:
    """Write the assignment's folder. It will be public, so it has only what learners have."""
    script, archive = out / "autograder.py", out / "grader.zip"
    if script.exists() and _SIGNATURE not in script.read_bytes():
        raise InputError(f"{script} is not an earlier export, so it was left alone")
    if archive.exists() and not _is_our_zip(archive):
        raise InputError(f"{archive} is not an earlier export, so it was left alone")
    files, points = _grader("classroom50", lab, seed, language, hidden=False)
    out.mkdir(parents=True, exist_ok=True)
    archive.write_bytes(_zip(files))
    script.write_bytes(template("autograder.py"))
    return points


def _grader(
    platform: str, lab: Lab, seed: int, language: str | None, hidden: bool
) -> tuple[dict[str, bytes], int]:
    bundle, handed_out = Bundle.of(lab, seed, hidden), learner_copy([lab])
    # In a sandbox, which has only the files that the export will have.
    with closing(Local(Bundle.of(lab, seed), 1, best_isolation(), [lab.course])) as local:
        checks = local.submit(None).result().result.checks
        try_reference(lab, lambda it: local.submit(it).result().checks_in_full, allow_skips=True)
    points = sum(check.max_score for check in checks if hidden or not check.hidden)
    files = {
        f"course/{name}": data
        for name, data in bundle.files.items()
        if name in handed_out or not name.startswith("labs/")
    }
    files |= {n: data for n, data in handed_out.items() if n.startswith("pytest_agentlab/")}
    requirements = [f"{name}=={version}" for name, version in library_versions().items()]
    language = language or language_of(lab.course)
    translations = {
        n: data for n, data in handed_out.items() if translation_into(Path(n).name) == language
    }
    if hidden and (path := catalogue_in(lab.solution_folder, language)).exists():
        translations[path.relative_to(lab.course).as_posix()] = path.read_bytes()
    files |= {f"course/{name}": data for name, data in translations.items()}
    if translations or language != ENGLISH:
        requirements.append(f"polib=={metadata.version('polib')}")
    requirements += course_requirements(lab.course)
    files["requirements.txt"] = "".join(f"{line}\n" for line in requirements).encode()
    words = {"platform": repr(platform), "lab": repr(lab.id), "seed": str(seed)}
    files["autograde.py"] = template("autograde.py", **words, language=repr(language))
    return files, points


def _zip(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _SIGNATURE in archive.read("autograde.py")
    except (OSError, KeyError, zipfile.BadZipFile):
        return False
