"""`agentlab init` writes an untouched course from the installed package, however it came."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from authoring_kit import agentlab, files_in, git, write, write_course

from pytest_agentlab.authoring import workspace
from pytest_agentlab.basics.course import find_labs

ROOT = Path(__file__).parents[2]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A small course that stands in for an editable install's."""
    folder = write_course(tmp_path / "checkout")
    write(folder, {"pytest_agentlab/__init__.py": "", "pytest_agentlab/.env": "private"})
    monkeypatch.setattr(workspace, "PACKAGE", folder / "pytest_agentlab")
    return folder


def test_a_worked_checkout_hands_out_untouched_labs_and_no_strays(checkout, tmp_path):
    built = files_in(checkout)
    generated = [name for name in built if name.endswith(("labs/01_shop/shop.py", ".ipynb"))]
    write(checkout, dict.fromkeys([*generated, "labs/01_shop/.env", "labs/x.pyc"], "private"))
    assert agentlab(tmp_path, "init", "x").exit_code == 0
    copy = files_in(tmp_path / "x")
    assert [name for name, data in copy.items() if b"private" in data] == []
    assert [copy[name] for name in generated] == [built[name] for name in generated]
    assert len(generated) == 3
    assert {"pytest_agentlab/__init__.py", ".github/workflows/grade.yml"} <= copy.keys()


def test_nobodys_files_are_overwritten(checkout, tmp_path):
    write(tmp_path, {"x/labs/01_shop/shop.py": "mine", "y/labs": "a file"})
    for folder, blocker in {"x": "shop.py", "y": "labs"}.items():
        before = files_in(tmp_path / folder)
        done = agentlab(tmp_path, "init", folder)
        assert (done.exit_code, f"{blocker} already exists" in done.output) == (1, True)
        assert files_in(tmp_path / folder) == before


def test_the_copy_needs_what_the_package_and_the_course_need_but_never_itself(checkout, tmp_path):
    write(checkout, {"requirements.txt": "# Ours\nnumpy>=2  # lab 3\npytest_agentlab==0.1\n"})
    agentlab(tmp_path, "init", "x")
    copy, ours = (tomllib.loads((f / "pyproject.toml").read_text()) for f in (tmp_path / "x", ROOT))
    needed = {each.partition(">=")[0]: each for each in ours["project"]["dependencies"]}
    for name in ("chardet", "freezegun", "hypothesis", "markdown-it-py", "psutil", "pytest"):
        needed[name] = f"{name}=={version(name)}"
    needed["pytest-asyncio"] = f"pytest-asyncio=={version('pytest-asyncio')}"
    assert {*copy["project"]["dependencies"]} == {*needed.values(), "numpy>=2"}
    assert copy["project"]["version"] == version("pytest-agentlab")
    for key in ("name", "requires-python", "scripts", "entry-points"):
        assert copy["project"][key] == ours["project"][key]
    assert copy["project"]["optional-dependencies"]["notebook"]
    write(checkout, {"requirements.txt": "-r more.txt\n"})
    assert "requirements.txt, line 1" in agentlab(tmp_path, "init", "y").output


@pytest.fixture
def source(tmp_path):
    """This project as a repository of its own, with a stray secret in a lab's folder."""
    folder = tmp_path / "source"
    for name in ("pytest_agentlab", "labs", "notebooks", "solutions"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    write(folder, {"labs/01_retry/.env": "private"})
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=All")
    return folder


class Environment:
    def __init__(self, folder):
        self.uv = shutil.which("uv")  # quicker, where there is one
        venv.create(folder, with_pip=not self.uv)
        self.bin = folder / ("Scripts" if os.name == "nt" else "bin")

    def install(self, *arguments):
        python = shutil.which("python", path=self.bin)
        pip = [python, "-m", "pip", "install"]
        command = [self.uv, "pip", "install", "--python", python] if self.uv else pip
        subprocess.run([*command, *map(str, arguments)], check=True)

    def run(self, cwd, program, *arguments):
        command = [shutil.which(program, path=self.bin), *arguments]
        clean = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
        return subprocess.run(command, cwd=cwd, env=clean, capture_output=True, encoding="utf-8")

    def init(self, folder):
        """Write a copy, see its scoreboard, and return the files that were written."""
        done = self.run(folder.parent, "agentlab", "init", folder.name)
        assert done.returncode == 0, done.stderr
        files = files_in(folder)
        done = self.run(folder, "pytest", "labs/")
        assert done.returncode == 1, done.stdout + done.stderr
        assert f"Score: 0/{100 * len(find_labs(ROOT))}" in done.stdout
        assert "Warning" not in done.stdout + done.stderr
        return files


@pytest.mark.slow
def test_init_from_a_wheel_and_then_from_the_copy_that_it_wrote(source, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel"]
    subprocess.run(build, cwd=source, check=True)
    (wheel,) = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    for name in (
        "labs/01_retry/lab.json",
        "labs/01_retry/retry.py",
        "labs/01_retry/messages.zh.po",
    ):
        assert f"pytest_agentlab/course/{name}" in names
    assert "pytest_agentlab/locale/messages.zh.po" in names
    assert [name for name in names if "solutions" in name or name.endswith(".env")] == []
    shutil.rmtree(source / "labs")
    environment = Environment(tmp_path / "venv")
    environment.install(wheel)
    first = environment.init(tmp_path / "x")
    assert [name for name in first if "/course/" in name or "__pycache__" in name] == []
    for options, name in ((["--editable"], "y"), ([], "z")):
        environment.install("--force-reinstall", "--no-deps", *options, tmp_path / "x")
        assert environment.init(tmp_path / name) == first


@pytest.mark.slow
def test_init_from_a_git_url(source, tmp_path):
    environment = Environment(tmp_path / "venv")
    environment.install(f"git+{source.as_uri()}")
    assert "labs/01_retry/retry.py" in environment.init(tmp_path / "x")
