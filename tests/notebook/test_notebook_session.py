"""Check and plot cells, with a stand-in for the kernel and the real grader behind it."""

import sys
from types import SimpleNamespace

import pytest
import toy
from notebook_kit import dumps

from pytest_agentlab import notebook
from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.learning import kernel
from pytest_agentlab.learning.demos import YourCode
from pytest_agentlab.processes.client import open_grader

PICTURES = """
from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Counts

@picture("double")
def doubles(lab, clock):
    return Counts("Doubles", "calls", 1, {"yours": [lab.double(n) for n in range(3)]})
"""
DOUBLE = "def double(n):\n    return 2 * n"


class Shell:
    def __init__(self):
        self.shown, self.hooks, self.metadata, self.user_ns = [], {}, {}, {}
        self.history_manager = SimpleNamespace(input_hist_raw=[""])
        self.events = SimpleNamespace(register=self.hooks.__setitem__)
        self.display_pub = SimpleNamespace(publish=lambda data, *_: self.shown.append(data))

    def get_parent(self):
        return {"metadata": self.metadata}

    def run(self, source, id=None, deleted=()):
        self.metadata = {"deletedCells": deleted}
        self.hooks["pre_run_cell"](SimpleNamespace(raw_cell=source, cell_id=id, store_history=True))
        self.history_manager.input_hist_raw.append(source)

    def check(self, task=None):
        self.lab.check(task)
        return self.shown[-1]["text/plain"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = toy.write_lab(tmp_path_factory.mktemp("course").resolve())
    (lab.folder / "pictures.py").write_text(PICTURES)
    lab.notebook_path.parent.mkdir()
    lab.notebook_path.write_text(dumps(DOUBLE))
    yield lab
    notebook._grader(lab).close()


@pytest.fixture
def shell(lab, monkeypatch):
    shell = Shell()
    monkeypatch.setattr(kernel, "shell", lambda: shell)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(lab.course)
    kernel.history.cache_clear()
    shell.lab = notebook.open_lab("01_toy")
    return shell


def test_the_cards_next_step_follows_the_handouts_order(shell, monkeypatch):
    monkeypatch.setattr(Lab, "handout", "# Toy\n## `wait`\n## `is_even`\n## `double`\n")
    shell.run(DOUBLE, "a")
    assert shell.check().endswith("Next: wait.")


def test_a_cell_counts_as_it_was_last_run(shell):
    assert shell.check("double").startswith("double: to do, 0/40")
    shell.run("def double(n:", "a")
    assert "Syntax error in cell [1], line 1" in shell.check("double")
    shell.run(DOUBLE, "a")
    assert shell.check("double") == "double: passed, 40/40\nEvery check of this task passes."


def test_without_ids_a_cell_is_known_by_what_it_defines(shell):
    shell.run("def double(n:")
    shell.run(DOUBLE)
    assert shell.check("double") == "double: passed, 40/40\nEvery check of this task passes."


def test_of_two_cells_the_one_run_last_counts_until_it_is_deleted(shell):
    shell.run("def double(n):\n    return 0", "b")
    shell.run(DOUBLE, "a")
    assert shell.check("double").startswith("double: passed")
    shell.run("def double(n):\n    return 0", "b")
    assert shell.check("double").startswith("double: failed")
    shell.run("1", "c", deleted=["b"])
    assert shell.check().startswith("The toy lab: 40/100")


def test_unsaved_work_names_its_own_cell_and_not_the_untouched_ones(shell, lab):
    waiter = "class Waiter:\n    async def wait(self):\n        raise NotImplementedError"
    blank = "async def wait(self):\n    raise NotImplementedError\nWaiter.wait = wait"
    lab.notebook_path.write_text(dumps(waiter, "def double(n):\n    pass", blank))
    shell.run(waiter)
    shell.run(DOUBLE)
    card = shell.check("double")
    lab.notebook_path.write_text(dumps(DOUBLE))
    assert card.split("\n")[1:-1] == [
        "The saved 01_toy.ipynb gets 0/40 for double, not 40/40.",
        "  - In the saved file, cell 2 (`double`) is not what you ran as cell [2]. "
        "Save the notebook. If you have edited the cell since, run it again.",
    ]


def test_a_cell_is_graded_and_shown_with_the_module_that_it_imports(shell, lab):
    lab.notebook_path.with_name("mine.py").write_text("TWO = 2")
    shell.run("from mine import TWO\ndef double(n):\n    return TWO * n")
    assert shell.check("double") == "double: passed, 40/40\nEvery check of this task passes."
    shell.kernel = object()
    assert YourCode(lab.folder / "demo.py").load().double(4) == 8


def test_unknown_names_are_answered_with_the_known_ones(shell, capsys):
    shell.lab.check("triple")
    shell.lab.plot("triples")
    assert capsys.readouterr().out == (
        "Not checked: 01_toy has no task 'triple'; it has double, is_even, wait, report.\n"
        "No picture yet. 01_toy has no picture 'triples'; it has doubles.\n"
    )


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("pass", "Still to do: double."),
        ("while True: pass", "double runs out of time."),
        ("return 1 / n", "Your code raised ZeroDivisionError: division by zero (cell [1], line 2)"),
    ],
)
def test_a_picture_says_what_is_missing(shell, capsys, body, said):
    shell.run(f"def double(n):\n    {body}")
    shell.lab.plot("doubles")
    assert capsys.readouterr().out.startswith(f"No picture yet. {said}")
    assert shell.shown == []


def test_a_wrong_answer_is_drawn_even_beside_an_endless_cell(shell):
    shell.run("def double(n):\n    return 3 * n")
    shell.run("import threading\nthreading.Event().wait()")
    shell.lab.plot("doubles")
    assert shell.shown[0]["image/svg+xml"].startswith("<svg")


def test_the_grader_follows_changed_checks_and_survives_its_own_end(tmp_path):
    lab, answer = toy.write_lab(tmp_path), Answer.from_text("toy.py", toy.SOLUTION)
    with open_grader(lab) as grader:
        lab.check_files[0].write_text("import no_such_module")
        with pytest.raises(InputError, match="no_such_module"):
            grader.grade(answer)
        lab.check_files[0].write_text("print('noise')\n" + toy.CHECKS)
        assert grader.grade(answer, ["wait"]).score == 30
        lab.check_files[0].write_text(toy.CHECKS.replace("points=30", "points=31"))
        assert grader.grade(answer, ["wait"]).score == 31
        grader._child.end()
        assert grader.grade(answer, ["wait"]).score == 31
