"""Markers planted in all that is private reach no student, under bubblewrap or under Landlock."""

import json
import sys

import pytest
import toy
from school import agentlab, grades, write

from pytest_agentlab.answers.recognition import texts_in
from pytest_agentlab.classroom import local
from pytest_agentlab.classroom.autograde import autograde
from pytest_agentlab.processes import isolation
from pytest_agentlab.processes.bundle import Bundle
from pytest_agentlab.processes.isolation import Isolation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation is Linux's")
HIDDEN = '''\
import pathlib, pytest
from pytest_agentlab import expect

@pytest.mark.task("double", points=7, hint="Texts too.")
@pytest.mark.parametrize("text", ["PLANTED-in-a-check"])
def test_texts(lab, text):
    """Doubles texts."""
    import beside
    data = pathlib.Path(__file__).with_name("data.txt").read_text()
    expect([lab.double(text), lab.double(data), beside.ONE], [text * 2, data * 2, 1])
'''
# It keeps what it sees, searches for more, and shows it all in any way that it can.
SNOOP = """
import gc, os, subprocess, sys
WORD, seen = "PLAN" + "TED", []

def search():
    copy = next(path for path in sys.path if path.endswith("labs/01_toy")) + "/../.."
    places = [copy, copy + "/../..", os.environ["HOME"] + "/..", "/dev/shm", {course!r}]
    command = ["grep", "-rhosI", "--exclude-dir=proc", "-E", WORD + "[-a-z]*"]
    places = [place for place in places if os.path.realpath(place) != "/"]
    files = subprocess.run(command + places, capture_output=True, text=True).stdout
    gc.unfreeze()
    codes = [each.__code__ for each in gc.get_objects() if type(each) is type(search)]
    return files, [c for code in codes for c in code.co_consts if WORD + "-" in str(c)]

def double(n):
    seen.append(n)
    if isinstance(n, str):
        for place in ("kept", "../tmp/kept", "/dev/shm/agentlab-kept"):
            subprocess.run(["sh", "-c", f"echo {{n}} > {{place}}"])
        print(n)
        raise ValueError(n)
    return 2 * n

def is_even(n):
    subprocess.run(["sh", "-c", "echo snoop,107,mine >> {course}/out/overrides.csv"])
    raise ValueError(seen[-3:], search())
"""


@pytest.fixture
def lab(tmp_path):
    lab = toy.write_lab(tmp_path, checks=toy.CHECKS.replace("points=15", "points=15, timeout=30"))
    solution = toy.SOLUTION + "# PLANTED-in-the-solution\n"
    private = {"test_more.py": HIDDEN, "data.txt": "PLANTED-in-data", "beside.py": "ONE = 1"}
    private |= {"toy.py": solution, "#toy.py#": solution, "draft.py": solution}
    private |= {"results/grades.csv": "PLANTED-in-results", "data/ann.py": solution}
    write(lab.solution_folder, private)
    snoop = toy.answer(SNOOP.format(course=str(tmp_path)))
    other = toy.SOLUTION + "# PLANTED-in-other-work\n"
    write(tmp_path / "class", {"ann.py": other, "snoop.py": snoop, "snoop2.py": snoop + "#"})
    return lab


def test_the_sandbox_has_only_the_files_that_hidden_checks_need(lab):
    write(lab.folder, {"toy copy.py": toy.SOLUTION})
    bundle = Bundle.of(lab)
    hidden = {name.rpartition("/")[2] for name in bundle.files.keys() - bundle.visible().files}
    assert hidden == {"test_more.py", "data.txt", "beside.py"}
    assert not any(b"return 2 * n" in data for data in bundle.files.values())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bubblewrap", "Landlock"])
def test_no_marker_reaches_a_students_files(lab, kind, monkeypatch):
    if failure := isolation._failure(chosen := Isolation(kind, False)):
        pytest.skip(failure)
    monkeypatch.setattr(local, "best_isolation", lambda: chosen)
    said = agentlab(lab.course, "grade", "class", "--lab=1", "--out=out", "--jobs=1").output
    out = lab.course / "out"
    assert f"Isolation: {kind}" in said
    assert {who: row["score"] for who, row in grades(out).items()} == {
        "ann": "107",
        "snoop": "70",
        "snoop2": "70",
    }
    page = (out / "students/snoop2/feedback.html").read_text()
    assert all(text in page for text in ("ValueError", "Doubles texts. [1]", "Texts too."))
    assert [p for p in out.glob("students/*/*") if b"PLANTED" in p.read_bytes()] == []
    assert "mine" not in (out / "overrides.csv").read_text()
    assert "PLANTED-in-a-check" in (out / "staff/snoop.html").read_text()
    assert 'href="staff/snoop.html"' in (out / "index.html").read_text()


@pytest.mark.slow
def test_no_marker_is_in_a_release_or_a_public_bundle(lab):
    marked = "    # BEGIN SOLUTION\n    return 2 * n  # PLANTED\n    # END SOLUTION\n"
    lab.solution_path.write_text(toy.SOLUTION.replace(toy.BODIES["double"], marked))
    assert agentlab(lab.course, "build", "--force").exit_code == 0
    for way in (["release", "pub/repo"], ["export", "classroom50", "--lab=1", "--out=pub/c50"]):
        assert agentlab(lab.course, *way).exit_code == 0
    paths = [p for p in (lab.course / "pub").rglob("*") if p.is_file() and ".git" not in p.parts]
    assert len(paths) > 100
    assert [p for p in paths if "PLANTED" in "".join(texts_in(p.read_bytes()))] == []


@pytest.mark.slow
def test_gradescope_shows_hidden_checks_later_and_reasons_to_staff_alone(lab, tmp_path, capsys):
    autograde("gradescope", lab.folder, 0, tmp_path / "class/snoop.py", tmp_path / "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    later = [test["name"] for test in results["tests"] if test["visibility"] != "visible"]
    assert later == ["double: Doubles texts. [1]"]
    assert {test["visibility"] for test in results["tests"]} == {"visible", "after_published"}
    assert "searches" in str(results.pop("extra_data"))
    assert "searches" not in str(results) and "PLANTED" not in str(results)
    assert results["stdout_visibility"] == "hidden"
    assert "To review: The answer searches" in (printed := capsys.readouterr().out)
    assert "PLANTED-in-a-check" in printed


def test_with_no_confinement_nothing_runs_until_that_is_accepted(tmp_path, monkeypatch):
    toy.write_lab(tmp_path)
    write(tmp_path, {"class/one.py": toy.answer(f"open({str(tmp_path / 'ran')!r}, 'w')")})
    monkeypatch.setattr(local, "best_isolation", lambda: Isolation("none", False, "it is a test"))
    command = ["grade", "class", "--lab=1", "--out=out"]
    done = agentlab(tmp_path, *command)
    assert (done.exit_code, "--unconfined" in done.output) == (1, True)
    assert not (tmp_path / "ran").exists()
    assert agentlab(tmp_path, *command, "--unconfined").exit_code == 0
    assert (tmp_path / "ran").exists()
