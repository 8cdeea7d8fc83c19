"""`agentlab update`, on copies that `release` and `init` made."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import school
import toy
from authoring_kit import agentlab, edit, files_in, git, write, write_course
from notebook_kit import ROOT, code_cells, filled, solution_of

from pytest_agentlab.answers.finding import own_answer
from pytest_agentlab.authoring.files import write_new
from pytest_agentlab.authoring.workspace import learner_copy
from pytest_agentlab.basics.course import Lab, find_labs
from pytest_agentlab.learning.update import writing

FILE, NOTEBOOK = "labs/01_shop/shop.py", "notebooks/01_shop.ipynb"
FIX = "Postage is 5, and nothing from a total of 50.", "Postage is 5, or 0 from a total of 50."
RELEASE = "948e988"


def hand_out(course, folder):
    """A learner's copy. One file stands for the grader, which keeps these tests quick."""
    files = learner_copy(find_labs(course))
    small = {name: data for name, data in files.items() if not name.startswith("pytest_agentlab/")}
    write_new(folder, small | {"pytest_agentlab/__init__.py": b""})
    return folder


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """A course, its first copy, and a later one with corrections and another lab."""
    folder = tmp_path_factory.mktemp("term")
    course = write_course(folder / "course")
    hand_out(course, folder / "first")
    solution = course / "solutions/01_shop/shop.py"
    edit(solution, *FIX)
    edit(solution, "import asyncio\n", "import asyncio\n\nCURRENCY = 'EUR'\n")
    edit(course / "labs/01_shop/README.md", "# Shop\n", "# Shop\n\nRead this first.\n")
    edit(course / "labs/01_shop/README.md", "## `Till`\n", "## Task 2: `Till`\n")
    (course / "labs/01_shop/test_shop.py").rename(course / "labs/01_shop/test_all.py")
    write(course, {"labs/01_shop/rates.py": "RATE = 5\n"})
    assert agentlab(course, "build").exit_code == 0
    hand_out(write_course(course, "02_more"), folder / "second")
    return folder


@pytest.fixture
def copy(term, tmp_path):
    return shutil.copytree(term / "first", tmp_path / "copy")


def work_in_file(copy):
    text = (copy / FILE).read_text().replace("raise NotImplementedError", "return mine.FEE", 1)
    write(copy, {FILE: text.replace("import asyncio\n", "import asyncio\nimport mine\n")})
    write(copy, {"labs/01_shop/mine.py": "FEE = 5\n"})


def work_in_notebook(copy):
    book = json.loads((copy / NOTEBOOK).read_text())
    for cell in book["cells"]:
        source = "".join(cell["source"])
        if source.startswith("def postage"):
            cell["source"] = source.replace("raise NotImplementedError", "return fee(total)")
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "kept"}]
        elif source.startswith("## `Till`"):
            cell["source"] = source + "\n\n我的笔记: sleep first."
    helper = {"cell_type": "code", "id": "a", "metadata": {}, "source": "def fee(total): return 5"}
    book["cells"].insert(5, helper | {"outputs": [], "execution_count": 3})
    book["cells"].append({"cell_type": "markdown", "id": "b", "metadata": {}, "source": "Mine."})
    (copy / NOTEBOOK).write_text(json.dumps(book))


def updated(copy, *source):
    done = agentlab(copy, "update", *source)
    assert done.exit_code == 0, done.output
    return done.output


def refused(copy, *source):
    before = files_in(copy)
    done = agentlab(copy, "update", *source)
    assert done.exit_code == 1 and files_in(copy) == before, done.output
    return done.output


def without_backups(copy):
    return {k: v for k, v in files_in(copy).items() if not k.startswith(writing.BACKUPS)}


def test_an_untouched_copy_becomes_the_new_one(term, copy):
    write(copy, {"pytest_agentlab/old/gone.py": ""})
    assert "new lab    02_more" in updated(copy, term / "second")
    assert without_backups(copy) == files_in(term / "second")
    assert not (copy / "pytest_agentlab/old").exists()


def test_a_file_keeps_its_answer_and_its_line_ends_and_has_a_backup(term, copy):
    work_in_file(copy)
    before = (copy / FILE).read_bytes().replace(b"\n", b"\r\n")
    (copy / FILE).write_bytes(before)
    write(copy, {".gitignore": "my-key.txt\n", "labs/01_shop/test_mine.py": "def test_a(): ..."})
    assert f"work kept  {FILE}" in updated(copy, term / "second")
    after = (copy / FILE).read_bytes()
    for text in (FIX[1], "return mine.FEE\r\n", "import mine", "CURRENCY = 'EUR'\r\n"):
        assert text.encode() in after
    assert {"labs/01_shop/mine.py", "labs/01_shop/test_mine.py"} <= files_in(copy).keys()
    assert {"my-key.txt", ".env"} <= set((copy / ".gitignore").read_text().split())
    (backup,) = (copy / writing.BACKUPS).glob("*.zip")
    assert zipfile.ZipFile(backup).read(FILE) == before
    assert "up to date" in updated(copy, term / "second")


def test_a_notebook_keeps_its_cells_notes_and_outputs_and_takes_the_new_text(term, copy):
    import nbformat

    work_in_notebook(copy)
    updated(copy, term / "second")
    text = (copy / NOTEBOOK).read_text("utf-8")
    nbformat.validate(json.loads(text))
    sources = ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
    assert [source.split("\n")[0][:16] for source in sources] == [
        *("# Shop", "## Working in th", "from pytest_agen", "# Given code. Ru", "## `postage`"),
        *("def fee(total): ", "def postage(tota", 'lab.check("posta', "## Task 2: `Till"),
        *(
            "我的笔记: sleep firs",
            "class Till:",
            'lab.check("Till"',
            "## Your score",
            "lab.check()",
        ),
        "Mine.",
    ]
    assert "Read this first." in sources[0] and "CURRENCY" in sources[3]
    assert FIX[1] in sources[6] and "return fee(total)" in sources[6] and '"kept"' in text
    assert "up to date" in updated(copy, term / "second")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({FILE: "def postage(:"}, "shop.py: it has a syntax error"),
        ({FILE: "<<<<<<< HEAD\n"}, "git merge --abort"),
        ({FILE: "import asyncio\nCURRENCY = 1"}, "now defines `CURRENCY`, and so do you"),
        ({NOTEBOOK: '{"cells": ['}, "01_shop.ipynb: it is not a readable notebook"),
        (
            {FILE: "import asyncio, rates", "labs/01_shop/rates.py": "A = 1"},
            "rates.py: the lab now",
        ),
        ({"labs/02_more/more.py": "mine = 1"}, "labs/02_more/lab.json is missing"),
        ({"labs/02_more": "a file"}, "stands in the way"),
        ({"solutions/01_shop/shop.py": ""}, "is not a learner's copy"),
        ({"pyproject.toml": 'version = "99.0"'}, "older pytest-agentlab"),
    ],
)
def test_when_in_doubt_nothing_changes_and_the_reason_is_given(term, copy, files, reason):
    write(copy, files)
    assert reason in refused(copy, term / "second")


def test_a_source_that_is_not_this_course_as_handed_out_is_refused(term, copy, tmp_path):
    friend = shutil.copytree(copy, tmp_path / "friend")
    work_in_file(friend)
    assert "has someone's work in 01_shop" in refused(copy, friend)
    assert "is not a learner's copy" in refused(copy, term / "course")
    assert "cannot get the branch main" in refused(copy, tmp_path / "nowhere")
    assert "the installed pytest-agentlab has no 01_shop" in refused(copy)


def test_every_file_that_a_lab_hands_out_to_edit_keeps_its_answer(tmp_path):
    rates = 'def rate():\n    """Old."""\n    # BEGIN SOLUTION\n    return 5\n    # END SOLUTION\n'
    course = write_course(tmp_path / "course")
    write(course, {"solutions/01_shop/rates.py": rates})
    edit(course / "solutions/01_shop/shop.py", "import asyncio\n", "import asyncio\nimport rates\n")
    assert agentlab(course, "build").exit_code == 0
    copy = hand_out(course, tmp_path / "copy")
    edit(copy / "labs/01_shop/rates.py", "raise NotImplementedError", "return 4")
    edit(course / "solutions/01_shop/rates.py", "Old.", "New.")
    assert agentlab(course, "build").exit_code == 0
    updated(copy, hand_out(course, tmp_path / "second"))
    text = (copy / "labs/01_shop/rates.py").read_text()
    assert "New." in text and "return 4" in text


def test_a_write_that_fails_halfway_is_undone(term, copy, monkeypatch):
    work_in_file(copy)
    before, replace = files_in(copy), os.replace

    def locked(source, target):
        if target.name == "lab.json":
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", locked)
    done = agentlab(copy, "update", term / "second")
    assert done.exit_code == 1 and "nothing was changed" in done.output
    assert without_backups(copy) == before


def scores(copy, labs, tmp_path):
    """The scores from `pytest labs/`. The whole copy is then handed in, for `class_score`."""
    done = toy.run_pytest(copy, *(f"labs/{lab}" for lab in labs))
    at_home = {lab["id"]: lab["score"] for lab in done.result["labs"]}
    shutil.copytree(copy, tmp_path / "class/ann", ignore=shutil.ignore_patterns("result.json"))
    return at_home


def class_score(course, lab, tmp_path):
    out = tmp_path / f"out-{lab}"
    options = [f"--lab={lab}", "--jobs=1", "--unconfined", f"--out={out}"]
    assert school.agentlab(course, "grade", tmp_path / "class", *options).exit_code == 0
    return float(school.grades(out)["ann"]["score"])


@pytest.mark.slow
def test_a_clone_takes_a_mid_term_fix_from_its_repository(tmp_path):
    course, release, clone = write_course(tmp_path / "course"), tmp_path / "out", tmp_path / "clone"
    assert agentlab(course, "release", release).exit_code == 0
    git(tmp_path, "clone", "--quiet", release, clone)
    (lab,) = find_labs(course)
    write(clone, {NOTEBOOK: filled((clone / NOTEBOOK).read_text(), lab.stub, solution_of(lab))})
    git(clone, "commit", "--quiet", "-am", "Work")
    assert "has every commit" in updated(clone)

    edit(lab.solution_path, *FIX)
    agentlab(course, "build")
    assert agentlab(course, "release", release).exit_code == 0
    git(release, "switch", "--quiet", "solutions")
    assert "from the remote origin" in updated(clone)
    assert FIX[1] in own_answer(Lab(clone / "labs/01_shop")).source
    assert (clone / FILE).read_text() == Lab(lab.folder).stub
    assert scores(clone, [lab.id], tmp_path) == {lab.id: 100}
    assert class_score(course, lab.id, tmp_path) == 100


@pytest.mark.slow
def test_a_half_worked_copy_of_the_last_release_keeps_every_answer(tmp_path):
    old, copy = tmp_path / "old", tmp_path / "copy"
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=ROOT)
    zipfile.ZipFile(io.BytesIO(archive)).extractall(old)
    subprocess.run([sys.executable, "-m", "pytest_agentlab", "init", copy], cwd=old, check=True)
    assert not (copy / "pytest_agentlab/cli/update.py").exists()
    labs = find_labs(copy)
    for lab, original in zip(labs, find_labs(old), strict=True):
        if lab in labs[::2]:
            text = filled(lab.notebook_path.read_text("utf-8"), lab.stub, solution_of(original))
            lab.notebook_path.write_text(text, "utf-8")
        else:
            lab.answer_path.write_text(solution_of(original), "utf-8")
    before = {lab.id: own_answer(lab) for lab in labs}

    assert "pip install -e ." in updated(copy)

    new = learner_copy(find_labs(ROOT))
    worked = {os.path.relpath(answer.path, copy) for answer in before.values()}
    now = without_backups(copy)
    assert {name for name in new if now[name] != new[name]} <= worked | {".gitignore"}
    assert {name for name in now if name.startswith("pytest_agentlab/")} <= new.keys()
    for old_lab, lab in zip(labs, find_labs(copy), strict=True):
        handed_out = {line.strip() for line in old_lab.stub.split("\n")}
        written = {line.strip() for line in before[lab.id].source.split("\n")} - handed_out
        answer = own_answer(lab)
        assert (answer.path, answer.notes) == (before[lab.id].path, before[lab.id].notes)
        assert written <= {line.strip() for line in answer.source.split("\n")}
        text = lab.notebook_path.read_text("utf-8")
        assert prose(text) == prose(new[f"notebooks/{lab.id}.ipynb"])
        assert len(code_cells(text)) == len(code_cells(new[f"notebooks/{lab.id}.ipynb"]))
    # The checks may have become stricter, so the old solutions set no fixed score.
    graded = scores(copy, ["01_retry", "06_redispatch"], tmp_path)
    assert graded == {lab: class_score(ROOT, lab, tmp_path) for lab in graded}
    assert min(graded.values()) > 50


def prose(notebook):
    cells = json.loads(notebook)["cells"]
    return [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
