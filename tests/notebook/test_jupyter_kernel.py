"""The notebooks in a real kernel."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
import toy
from notebook_kit import LABS, code_cells, copy_lab, dumps, filled, hand_out, solution_of

from pytest_agentlab.authoring import notebooks
from pytest_agentlab.reports.pictures import find_pictures

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))


@contextmanager
def kernel(folder):
    """Gives a function that runs cells in one kernel, and returns their outputs by cell."""
    import nbclient
    import nbformat

    client = nbclient.NotebookClient(nbformat.v4.new_notebook(), timeout=300)

    def run(*sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        for cell in cells:
            client.nb.cells.append(cell)
            client.execute_cell(cell, len(client.nb.cells) - 1)
        return {cell.source: cell.outputs for cell in cells}

    with client.setup_kernel(cwd=os.fspath(folder)):
        yield run


def said(outputs):
    return "".join(each.get("text") or each.data["text/plain"] for each in outputs)


@pytest.mark.parametrize("lab", LABS, ids=lambda lab: lab.id)
def test_a_notebook_is_all_to_do_as_handed_out_and_full_marks_when_filled_in(lab, tmp_path):
    copy = copy_lab(lab, tmp_path)
    text = copy.notebook_path.read_text(encoding="utf-8")
    plots = [f'lab.plot("{picture.name}")' for picture in find_pictures(lab)]
    with kernel(copy.notebook_path.parent) as run:
        outputs = run(*code_cells(text))
        assert "is still to do" in said(outputs["lab.demo()"])
        heading, *rows, _ = said(outputs["lab.check()"]).split("\n")
        assert heading == f"{lab.title}: 0/100"
        for row in rows:
            assert row.startswith("  to do") or row.endswith("no points")
            task = row[11:].partition("  ")[0]
            assert said(outputs[f'lab.check("{task}")']).startswith(f"{task}: ")
        assert all(said(outputs[plot]).startswith("No picture yet. Still to do") for plot in plots)

        # Each task's own cell runs the checks that the last cell does, so once is enough.
        worked = filled(text, lab.manifest.stub, solution_of(lab))
        again = [c for c in code_cells(worked) if not re.search(r"\.(check|plot|demo)\(", c)]
        demo = said(run(*again, "lab.demo()")["lab.demo()"])
        assert not re.search("still to do|failed with|Traceback", demo), demo
        copy.notebook_path.write_text(worked, encoding="utf-8")
        outputs = run(*plots, "lab.check()")
        card = said(outputs["lab.check()"])
        assert card.startswith(f"{lab.title}: 100/100"), card
        assert card.endswith("Every check passes, in the saved notebook too.")
        assert all("image/svg+xml" in outputs[plot][0].get("data", {}) for plot in plots)
    command = [sys.executable, copy.folder / "demo.py"]
    demo = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not re.search("still to do|failed with|Note:", demo), demo


def test_a_cell_replays_a_failure_on_the_notebooks_own_agent(tmp_path):
    lab = copy_lab(LABS[-1], tmp_path)
    replay = re.search(r"```python\n(from capstone_checks.*?)```", lab.handout, re.DOTALL)[1]
    with kernel(lab.notebook_path.parent) as run:
        run(f'from pytest_agentlab.notebook import open_lab\nlab = open_lab("{lab.id}")')
        run(solution_of(LABS[-1]))
        assert "The agent kept waits_as_asked" in said(run(replay)[replay])
        run("async def run_agent(*arguments):\n    return await naive_agent(*arguments)")
        with pytest.raises(Exception, match="AssertionError.*the server asked for 90s"):
            run(replay)
    lab.notebook_path.write_text(dumps(solution_of(LABS[-1]), replay), encoding="utf-8")
    (lab.folder / "bad_day.py").write_text(replay)
    command = [sys.executable, lab.folder / "bad_day.py"]
    assert subprocess.check_output(command, text=True).count("The agent kept") == 1


def test_the_tour_runs(tmp_path):
    with kernel(tmp_path) as run:
        shown = "\n".join(map(said, run(*code_cells(notebooks.render_tour())).values()))
    for text in (
        "3630.0 seconds",
        "429 retry-after: 7",
        "2.0s  call 3",
        "Picture:",
        "60.0s  call 2",
    ):
        assert text in shown


def test_an_endless_loop_fails_its_check_and_the_kernel_lives_on(tmp_path):
    lab, check = toy.write_lab(tmp_path), 'lab.check("double")'
    hand_out(lab)
    with kernel(lab.notebook_path.parent) as run:
        run("def is_even(n):\n    return n % 2 == 0")  # before the lab is opened
        run(*code_cells(lab.notebook_path.read_text())[:2])
        card = said(run("def double(n):\n    while True: pass", check)[check])
        assert card.startswith("double: failed, 0/40")
        assert "timed out" in card and "cell [4], line 2" in card

        run("def double(n):\n    return 2 * n")
        inside_the_loop = "await asyncio.sleep(0); lab.check()"
        assert said(run(inside_the_loop)[inside_the_loop]).startswith("The toy lab: 70/100")
        asked = "import psutil; psutil.Process().children()[0].pid"
        grader = psutil.Process(int(said(run(asked)[asked])))
    assert not psutil.wait_procs([grader], timeout=20)[1] or grader.status() == "zombie"
