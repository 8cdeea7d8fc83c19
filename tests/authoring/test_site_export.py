"""What `agentlab export site` writes, and what it refuses."""

import gzip
import json
import shutil

import pytest
from school import agentlab

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.results import LabResult, TaskResult
from pytest_agentlab.reports.site import Site, lab_page

MARKER = "PLANTED_31337"
HANDOUT = """# Sums <b>

See [the next lab](../02_b/README.md#top), [data](data.csv), [notes](../../docs/notes.md), [web](https://example.org).

<details><summary>Hint 1</summary>

Of no task.

</details>

## Task 1: `add`

<details><summary>Hint 1</summary>

Use `+`.

</details>

## Task 2: `sub`
"""


def export(course, *options):
    return agentlab(course, "export", "site", "--out", "site", *options)


@pytest.fixture
def course(tmp_path):
    for name in ("01_first", "02_second"):
        assert agentlab(tmp_path, "new", name).exit_code == 0
    return tmp_path


def test_a_page_keeps_code_as_text_and_gives_hints_apart(tmp_path):
    lab = Lab(tmp_path / "labs/01_a")
    lab.folder.mkdir(parents=True)
    (lab.folder / "README.md").write_text(HANDOUT)
    stub = ["# </script><script>alert(1)</script>"]
    manifest = {"schema": 1, "answer": "a.py", "stub": stub, "hidden_points": 0}
    (lab.folder / "lab.json").write_text(json.dumps(manifest))
    paths = {"labs/01_a/data.csv", "labs/02_b/README.md"}
    site = Site(paths, {"site.css": "s.css", "lab.js": "l.js"}, {})
    tasks = [TaskResult("add", []), TaskResult("sub", [])]
    page = lab_page(site, lab, LabResult(lab.id, "", "", "", tasks))
    handout = page.partition("<article")[2].partition("</article>")[0]
    assert "<script>alert" not in page and "<title>Sums &lt;b&gt;</title>" in page
    assert "Of no task" in handout and "Use " not in handout and "Use <code>+</code>" in page
    assert '<h2 id="task-2-sub" data-section="sub">' in handout
    assert 'href="../02_b/index.html#top"' in handout and 'href="data.csv"' in handout
    assert "<a>notes</a>" in handout and 'href="https://example.org" target="_blank"' in handout


def test_without_npm_it_says_so_in_one_line(course, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = export(course)
    assert done.exit_code == 1 and done.output.count("\n") == 1 and "needs npm" in done.output
    assert not (course / "site").exists()


def test_a_folder_of_other_things_is_left_alone(course, monkeypatch):
    monkeypatch.setattr("pytest_agentlab.authoring.site_runtime.require_tools", lambda: None)
    (course / "site").mkdir()
    (course / "site/index.html").write_text("mine")
    assert "is not empty" in export(course).output
    assert (course / "site/index.html").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_a_site_has_no_secret_and_no_lab_that_was_not_asked_for(course):
    lab, site = Lab(course / "labs/01_first"), course / "site"
    marked = lab.solution_path.read_text().replace(
        "# END SOLUTION", f"# {MARKER}\n    # END SOLUTION"
    )
    lab.solution_path.write_text(marked)
    for path in lab.hidden_check_files:
        path.write_text(f"{path.read_text()}\n# {MARKER}\n")
    (lab.solution_folder / "cases.txt").write_text(MARKER)
    assert agentlab(course, "build").exit_code == 0
    lab.answer_path.write_text(marked)  # the instructor has worked the lab
    assert export(course, "--lab", "1").exit_code == 0
    (site / "CNAME").write_text("mine")
    assert "with 01_first." in export(course).output
    assert (site / "CNAME").exists() and not (site / "labs/02_second").exists()
    for path in filter(lambda each: each.is_file(), site.rglob("*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".bin" else path.read_bytes()
        assert not [text for text in (MARKER, "02_second", str(course)) if text.encode() in data]

    before = (site / "runtime/course.tar.bin").read_bytes()
    (lab.folder / "notes.txt").write_text(marked)
    assert "notes.txt holds something from solutions/" in export(course).output
    assert (site / "runtime/course.tar.bin").read_bytes() == before
