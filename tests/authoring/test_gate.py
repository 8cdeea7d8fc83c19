"""Nothing private leaves a course, by any of the ways out."""

import ast
import gzip
import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from authoring_kit import CHECKS, HIDDEN, SOLUTION, agentlab, edit, write_course
from school import notebook, write, zipped

from pytest_agentlab.answers.recognition import texts_in
from pytest_agentlab.authoring import workspace
from pytest_agentlab.authoring.gate import Gate
from pytest_agentlab.basics.course import find_labs
from pytest_agentlab.basics.errors import InputError

ROOT = Path(__file__).parents[2]
UNMARKED = ast.unparse(ast.parse(SOLUTION))
WAYS_OUT = {
    "release": ["release", "../out"],
    "init": ["init", "../out"],
    "gradescope": ["export", "gradescope", "--lab=1", "--out=../out"],
    "classroom50": ["export", "classroom50", "--lab=1", "--out=../out"],
}


def tarred(name, text):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


COPIES = {
    "shop copy.py": UNMARKED,
    "shop.py.old": UNMARKED.replace(" ", "  ").replace("\n", "  # noted\r\n"),
    "wide.txt": UNMARKED.encode("utf-16"),
    "scratch.ipynb": notebook("x = 1", UNMARKED),
    "one task.ipynb": notebook("def postage(total):\n  return (0 if total >= _FREE_FROM else 5)"),
    "renamed.py": UNMARKED.replace("def take", "def add").replace("def postage", "def p"),
    "notes.md": f"# Notes\n\n```python\n{UNMARKED}\n```",
    "a student.py": "def postage(t): return 5 * (t < 50)\nasync def take(self, n): return n",
    "extra/more checks.txt": HIDDEN.replace("\n\n\n", "\n"),
    "../backup.zip": zipped({"a/inner.zip": zipped({"x.ipynb": notebook(UNMARKED)})}),
    "backup.tar.xz": tarred("shop.py", UNMARKED),
    "shop.gz": gzip.compress(UNMARKED.encode()),
    "unreadable.7z": b"7z\xbc\xaf\x27\x1c",
    "demo.py": UNMARKED,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), hidden=HIDDEN)


@pytest.fixture
def course(built, tmp_path, monkeypatch):
    course = shutil.copytree(built, tmp_path / "course")
    write(course, {"pytest_agentlab/__init__.py": ""})
    monkeypatch.setattr(workspace, "PACKAGE", course / "pytest_agentlab")
    return course


def pass_gate(course):
    gate = Gate(find_labs(course))
    return [gate.read(path) for path in gate.paths]


@pytest.mark.parametrize("name", COPIES)
def test_a_secret_is_known_by_its_content(course, name):
    write(course / "labs/01_shop", {name: COPIES[name]})
    with pytest.raises(InputError, match=f"{Path(name).name} (holds|is an archive)"):
        pass_gate(course)


def test_what_only_resembles_a_solution_passes_and_is_listed_if_unknown(course):
    stub = (course / "labs/01_shop/shop.py").read_text()
    files = {"fresh.py": stub, "data.zip": zipped({"a.csv": "1,2"}), "prices.csv": "1,2"}
    demo = "def postage(total): return 9\nasync def take(self, n): 0\nopen('prices.csv')"
    write(course / "labs/01_shop", files | {"demo.py": demo})
    edit(course / "labs/01_shop/README.md", "# Shop", "# Shop\n`return 0 if total >= 50 else 5`")
    said = agentlab(course, "init", "../out").output
    assert "mentions them:\n  labs/01_shop/data.zip\n  labs/01_shop/fresh.py\nWrote" in said


@pytest.mark.parametrize("way", WAYS_OUT)
def test_every_way_out_has_the_gate(course, way):
    write(course / "labs/01_shop", {"shop copy.py": UNMARKED})
    done = agentlab(course, *WAYS_OUT[way])
    assert (done.exit_code, "shop copy.py holds" in done.output) == (1, True)
    assert not (course.parent / "out").exists()


def test_nbgraders_mark_for_hidden_tests_is_an_error(course):
    write(course / "labs/01_shop", {"test_shop.py": CHECKS + "    ### BEGIN HIDDEN TESTS\n"})
    with pytest.raises(InputError, match="put hidden checks in solutions/"):
        pass_gate(course)


@pytest.mark.slow
@pytest.mark.parametrize("where", ["labs/01_shop/test_shop.py", "solutions/01_shop/test_hidden.py"])
def test_a_check_that_the_reference_fails_stops_everything(course, where):
    edit(course / where, *(("(80), 0", "(80), 1") if "labs" in where else ("[0, 5]", "[0, 6]")))
    write(course.parent, {"class/one.py": UNMARKED})
    ways = [WAYS_OUT[way] for way in ("release", "gradescope", "classroom50")]
    for way in [*ways, ["grade", "../class", "--lab=1", "--out=../results"]]:
        done = agentlab(course, *way)
        assert (done.exit_code, f"{Path(where).name}::test_" in done.output) == (1, True)
    assert not (course.parent / "out").exists()
    assert not (course.parent / "results/grades.csv").exists()


@pytest.mark.slow
def test_a_wheel_and_an_sdist_have_untouched_stubs_and_no_copy(built, tmp_path):
    course = shutil.copytree(built, tmp_path / "course")
    shutil.copytree(ROOT / "pytest_agentlab", course / "pytest_agentlab")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, course)
    write(course, {"labs/01_shop/shop.py": UNMARKED, "notebooks/01_shop.ipynb": notebook(UNMARKED)})

    def build():
        command = [sys.executable, "-m", "hatchling", "build"]
        return subprocess.run(command, cwd=course, capture_output=True, text=True)

    def contents():
        built = [path.read_bytes() for path in (course / "dist").iterdir()]
        return ["\n".join(texts_in(data)) for data in built]

    assert build().returncode == 0
    assert [("_FREE_FROM" in text, "def postage" in text) for text in contents()] == [(0, 1)] * 2
    write(course, {"labs/01_shop/shop.py.old": UNMARKED})
    assert "shop.py.old holds something" in build().stderr
    shutil.rmtree(course / "solutions")  # as in a learner's copy, which has to stay installable
    assert build().returncode == 0
    assert not any("_FREE_FROM" in text for text in contents())
