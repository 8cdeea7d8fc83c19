"""A saved notebook gets the grade that the same code would get in a .py file."""

import json
import subprocess
import sys

import pytest
import toy
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from notebook_kit import dumps, filled, hand_out

from pytest_agentlab.answers.cells import Cell, python_of
from pytest_agentlab.answers.finding import (
    answers_in,
    defined_share,
    is_worked,
    own_answer,
    own_code,
    parse_answer,
)
from pytest_agentlab.answers.notebooks import join
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.processes.client import open_grader

SETUP = 'from pytest_agentlab.notebook import open_lab\n\nlab = open_lab("01_toy")'
IMPORTS = "import asyncio"
CLASS = "class Waiter:\n    async def wait(self, seconds, *, twice=False):\n        {}\n"
GIVEN = CLASS.format("raise NotImplementedError")
REPORT = 'def report(n):\n    return f"{double(n)} is even: {is_even(double(n))}"'
DOUBLE = "def double(n):\n    return 2 * n"
EVEN = "def is_even(n):\n    return n % 2 == 0"
METHOD = (
    "async def wait(self, seconds, *, twice=False):\n"
    '    await asyncio.sleep(seconds)\n    return "waited"\n'
)
LINK = "Waiter.wait = wait"
WAIT = METHOD + LINK
WAIT_TODO = f"async def wait(self, seconds, *, twice=False):\n    raise NotImplementedError\n{LINK}"
WORKED_CLASS = CLASS.format('await asyncio.sleep(seconds); return "waited"')
CELLS = [SETUP, IMPORTS, GIVEN, REPORT, DOUBLE, 'lab.check("double")', EVEN, WAIT, "lab.check()"]


@pytest.fixture(scope="module")
def toy_lab(tmp_path_factory):
    return toy.write_lab(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def grader(toy_lab):
    with open_grader(toy_lab) as grader:
        yield grader


@pytest.fixture
def grade(grader, toy_lab):
    def grade(*cells):
        return grader.grade(parse_answer("nb.ipynb", dumps(*cells).encode(), toy_lab))

    return grade


def changed(old, *new):
    at = CELLS.index(old)
    return [*CELLS[:at], *new, *CELLS[at + 1 :]]


def statuses(result):
    return {task.id: task.status for task in result.tasks}


def run(stub, *sources):
    """The names that the joined cells define."""
    answer = join("nb.ipynb", [Cell(f"cell {n}", s) for n, s in enumerate(sources)], stub, "")
    exec(answer.source, names := {})
    return names


CLEAN = {
    "in order": CELLS,
    "reversed": CELLS[::-1],
    "one cell": [toy.SOLUTION],
    "method split from its assignment": changed(WAIT, METHOD, LINK),
    "assignment dropped": changed(WAIT, METHOD),
    "method pasted with its indent": changed(WAIT, "    " + METHOD.replace("\n", "\n    ")),
    "method written in the class": [*changed(GIVEN, WORKED_CLASS)[:-2], WAIT_TODO],
    "method under another name": changed(WAIT, WAIT_TODO, METHOD.replace("def wait", "def mine"))
    + ["Waiter.wait = mine"],
    "class extended in a later cell": changed(WAIT, WORKED_CLASS.replace(":", "(Waiter):", 1)),
    "helpers after their use": changed(
        DOUBLE,
        "def double(n, by=TWO):\n    return times(n, by)",
        "TWO = make()",
        "def make():\n    return math.isqrt(4)",
        "from operator import mul as times\nimport math",
    ),
    "late future import": changed(
        DOUBLE, DOUBLE.replace("(n)", "(n: Unknown)"), "x = 1\nfrom __future__ import annotations"
    ),
    "setup and imports deleted": CELLS[2:],
    "%%time": changed(DOUBLE, f"%%time\n{DOUBLE}"),
    "line magics": changed(DOUBLE, f"%load_ext autoreload\nfiles = !ls\n{DOUBLE}\ndouble?"),
    "%time": changed(DOUBLE, "%time TWO = 2", "def double(n):\n    !echo hi\n    return TWO * n"),
    "operators at a line's start": changed(EVEN, "def is_even(n):\n    return (n\n% 2\n!= 1)"),
    "display": changed(DOUBLE, "def double(n):\n    display(n)\n    return 2 * n\ndisplay(1)"),
    "display in a method and its helper": changed(
        WAIT,
        WAIT.replace('return "waited"', "display(seconds); return self.said()"),
        "def said(self):\n    display(1)\n    return 'waited'\nWaiter.said = said",
    ),
    "a helper named like the method": [
        *(IMPORTS, REPORT, DOUBLE, EVEN, METHOD),
        CLASS.format("return await wait(self, seconds)"),
    ],
    "trying out the tour's tools": [
        *CELLS,
        "from pytest_agentlab import Clock, Script\nimport time",
        "with Clock() as clock:\n    time.sleep(Script(5)())\nprint(clock.timeline)",
    ],
    "top-level await": [*CELLS, "said = await Waiter().wait(1)\nprint(said)"],
    "plots": [
        *CELLS,
        "import matplotlib.pyplot as plt\nfrom IPython.display import HTML",
        "def draw():\n    plt.plot([double(1)])\n_, axes = plt.subplots()\naxes.grid(); draw()",
    ],
    "other languages": [*CELLS, "%%bash\nexit 1", "pip install numpy", ("raw", "x = (")],
    "Windows line ends": [cell.replace("\n", "\r\n") for cell in CELLS],
    "code in the handout": [*CELLS[:4], ("markdown", f"Like so:\n```python\n{EVEN}\n```")]
    + CELLS[4:],
}


@pytest.mark.parametrize("cells", CLEAN.values(), ids=CLEAN)
def test_a_right_notebook_gets_full_marks_and_no_remark(grade, cells):
    result = grade(*cells)
    assert (result.score, result.notes, result.review) == (100, [], [])
    assert set(statuses(result).values()) == {"passed"}


@seed(1)
@settings(max_examples=25, database=None, deadline=None)
@given(cells=st.permutations([*CELLS[1:], "TABLE = {Waiter: double(2)}", GIVEN, DOUBLE]))
def test_any_order_of_cells_defines_the_same_module(cells):
    names = run(toy.STUB, *cells)
    assert names["TABLE"] == {names["Waiter"]: 4}
    assert names["report"](1) == "2 is even: True"
    assert "sleep" in names["Waiter"].wait.__code__.co_names


@pytest.mark.parametrize(
    "source",
    [
        "def f(x: list[int]): pass\nlist = 3\nresult = 1",
        "def f(n):\n    return n or result\nx = f(1)\nresult = x",
        "t = []\ndef f(n):\n    return n or result\nf(1)\nt.append(1)\nresult = len(t)",
        "from __future__ import annotations\ndef f(b: B): pass\nclass B:\n    g = f\nresult = 1",
    ],
)
def test_an_order_that_works_in_a_file_keeps_its_meaning(source):
    assert run("", source)["result"] == 1


def test_a_wrong_answer_scores_as_in_a_file_and_is_placed_by_its_cell(grader, toy_lab, grade):
    in_file = toy.answer(double="return 2 * abs(n)").encode()
    expected = grader.grade(parse_answer("toy.py", in_file, toy_lab))
    result = grade(*changed(DOUBLE, "\ndef double(n):\n    return 2 * abs(n)"))
    assert [c.status for c in result.checks] == [c.status for c in expected.checks]
    assert result.score == 90
    assert "Your code: cell 5, line 3\n           return 2 * abs(n)" in result.checks[1].message


@pytest.mark.parametrize(
    ("old", "wrong", "lost"),
    [(DOUBLE, "def double(n):\n    return -1", 40), (WAIT, WAIT.replace("waited", "no"), 30)],
)
def test_the_last_definition_wins_with_a_note(grade, old, wrong, lost):
    assert grade(*changed(old, old, wrong)).score == 100 - lost
    result = grade(*changed(old, wrong, old))
    assert (result.score, result.review) == (100, [])
    assert "the last one counts" in result.notes[0]


def test_a_blank_copy_that_hides_the_work_is_flagged(grade):
    result = grade(*CELLS, "def double(n):\n    raise NotImplementedError")
    assert result.score == 60
    assert "cell 5 and again in cell 10" in result.review[0]


def test_a_copied_class_cell_keeps_the_methods(grade):
    result = grade(*CELLS, GIVEN)
    assert (result.score, result.review) == (100, [])
    assert result.notes == [
        "Waiter is defined in cell 3 and again in cell 10; the last one counts."
    ]


def test_of_a_method_written_twice_the_later_counts(grade):
    wrong = WAIT.replace("waited", "no")
    assert grade(*changed(GIVEN, WORKED_CLASS)[:-2], wrong).score == 70
    assert grade(IMPORTS, DOUBLE, EVEN, wrong, WORKED_CLASS).score == 100


@pytest.mark.parametrize(("cell", "task", "score"), [(DOUBLE, "double", 60), (WAIT, "wait", 70)])
def test_a_deleted_answer_cell_is_still_to_do(grade, cell, task, score):
    result = grade(*changed(cell))
    assert (result.score, statuses(result)[task]) == (score, "todo")
    assert "failed" not in statuses(result).values()


def test_deleted_given_code_is_taken_as_handed_out(grade):
    result = grade(DOUBLE, EVEN, WAIT)
    assert set(statuses(result).values()) == {"passed"}
    assert result.notes == ["No cell defines Waiter, report; taken as handed out."]


def test_an_older_starter_without_a_method_has_it_to_do(grade):
    result = grade(DOUBLE, EVEN, "class Waiter:\n    pass", REPORT)
    assert (result.score, statuses(result)["wait"]) == (70, "todo")


@pytest.mark.parametrize(
    "cell", [("markdown", DOUBLE), ("raw", DOUBLE), f"%%writefile a\n{DOUBLE}"]
)
def test_an_answer_that_is_not_a_code_cell_is_flagged(grade, cell):
    result = grade(*changed(DOUBLE, cell))
    assert (result.score, result.notes) == (60, result.review)
    assert result.review[0].startswith("cell 5 holds double, but it is ")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("return （2 * n)", "full-width"), ("await n", "outside async"), ("return '\0'", "null")],
)
def test_a_syntax_error_costs_only_its_cell(grade, line, cause):
    result = grade(*changed(DOUBLE, f"def double(n):\n    {line}"))
    assert result.score == 60
    assert "cell 5" in result.notes[0]
    assert cause in result.notes[0] or "cannot read" in result.notes[0]


def test_shell_lines_never_run(grade, tmp_path):
    touch = f"touch {tmp_path / 'ran'}"
    assert grade(*CELLS, f"!{touch}", f"%%bash\n{touch}", f"x = %sx {touch}").score == 100
    assert not (tmp_path / "ran").exists()


def test_a_failing_line_of_a_scratch_cell_is_noted(grade):
    result = grade("1 / 0", *CELLS)
    assert result.score == 100
    assert result.notes[0].startswith("cell 1, line 1 failed while loading")


@pytest.mark.parametrize(
    "code",
    ['x = """\n%time\n!ls\nwhy?\n"""', "x = 7 \\\n% 2", "x = '\\\n!'  # it's (\ny = 1", "ls = 3"],
)
def test_what_only_looks_like_a_magic_stays(code):
    assert python_of(code) == code


def test_a_method_means_what_it_would_in_its_class():
    stub = (
        "class Base:\n    def open(self):\n        return 'base'\n"
        "class Door(Base):\n    def __init__(self):\n        self.__key = 'key'\n"
        "    def open(self):\n        raise NotImplementedError\n"
    )
    method = 'def open(self):\n    return super().open(), self.__key, """a\n b"""\nDoor.open = open'
    names = run(stub, stub, method)
    assert names["Door"]().open() == ("base", "key", "a\n b")
    assert "open" not in names


def test_a_method_may_name_its_own_class_in_its_signature():
    method = WAIT.replace("(self,", "(self: Waiter,")
    assert "sleep" in run(toy.STUB, GIVEN, method)["Waiter"].wait.__code__.co_names


def test_a_definition_that_a_later_one_wraps_is_kept():
    wrapper = "def double(n):\n    return old(n) + 1"
    assert run(toy.STUB, DOUBLE, "old = double", wrapper)["double"](2) == 5


def test_stored_output_and_format_3_and_other_encodings_are_read(toy_lab):
    notebook = json.loads(dumps(*CELLS))
    notebook["cells"][4]["outputs"] = [{"output_type": "stream", "text": ["x" * 80] * 40_000}]
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": [c]} for c in CELLS]}]}
    files = [
        json.dumps(notebook).encode(),
        json.dumps(old).encode(),
        dumps(*CELLS).encode("utf-16"),
    ]
    sources = {parse_answer("any.txt", data, toy_lab).source for data in files}
    assert sources == {parse_answer("a.ipynb", dumps(*CELLS).encode(), toy_lab).source}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (dumps(*CELLS)[:900], "cut off"),
        (dumps(*CELLS)[:-2], "cut off"),
        (dumps(*CELLS).replace(",", "", 1), "invalid at line 5"),
        (dumps(*CELLS).replace("\n", "\n<<<<<<< HEAD\n", 1), "merge conflict"),
        ("", "empty"),
        ("<!DOCTYPE html>", "invalid at line 1"),
        ('{"cells": 3}', "not a notebook"),
        ('{"cells": [{"source": [1]}]}', "not a notebook"),
        ('{"a":' * 100_000, "not a readable notebook"),
        (dumps("x += 1\n" * 2001), "over 2000 top-level statements"),
        (dumps("x = 1\n" * 200_000), "over 1 MB of code"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_notebook_is_refused_with_the_reason(toy_lab, text, reason):
    with pytest.raises(InputError, match=f"^nb.ipynb .*{reason}"):
        parse_answer("in/nb.ipynb", text.encode(), toy_lab)


def test_a_notebook_pasted_with_a_fence_is_not_taken_for_python(toy_lab):
    with pytest.raises(InputError, match="invalid at line 1"):
        parse_answer("a.txt", f"```json\n{dumps(*CELLS)}\n```".encode(), toy_lab)


def test_python_in_a_file_named_as_a_notebook_is_python(toy_lab):
    assert parse_answer("a.ipynb", toy.SOLUTION.encode(), toy_lab).places is None


@pytest.mark.parametrize(
    ("text", "worked"),
    [
        (toy.STUB, False),
        ("", False),
        (toy.STUB.replace("raise NotImplementedError", "pass  # later"), False),
        (toy.STUB.replace("is even", "is, in an older starter, even"), False),
        (toy.STUB.replace("raise NotImplementedError", "return 1", 1), True),
        (toy.STUB.replace("double(n):\n    raise NotImplementedError", "twice(n): return n"), True),
        (toy.STUB + "(", True),
        (dumps(GIVEN, WAIT_TODO, "print(1)", "oops ("), False),
        (dumps(GIVEN, WAIT), True),
        (dumps(GIVEN, ("markdown", DOUBLE)), True),
        (dumps(GIVEN, DOUBLE + "("), True),
    ],
    ids=range(11),
)
def test_work_is_told_from_an_untouched_starter(toy_lab, text, worked):
    assert is_worked(parse_answer("answer", text.encode(), toy_lab), toy_lab) is worked


def test_another_labs_notebook_does_not_look_like_this_labs(toy_lab):
    answer = parse_answer("a.ipynb", dumps("def other(): pass").encode(), toy_lab)
    assert defined_share(own_code(answer), ["double", "is_even", "wait"]) == 0


@pytest.fixture
def lab(tmp_path):
    lab = toy.write_lab(tmp_path)
    hand_out(lab)
    return lab


def work_in_notebook(lab):
    lab.notebook_path.write_text(filled(lab.notebook_path.read_text(), toy.STUB, toy.SOLUTION))


def test_an_untouched_notebook_is_not_even_joined(lab, monkeypatch):
    monkeypatch.setattr("pytest_agentlab.answers.finding.join", None)
    assert (own_answer(lab).name, own_answer(lab).notes) == ("toy.py", [])


def test_with_work_in_both_the_file_is_graded(lab):
    work_in_notebook(lab)
    lab.answer_path.write_text(toy.answer(double="return 0"))
    answer = own_answer(lab)
    assert answer.name == "toy.py"
    assert answer.notes[0].startswith("01_toy.ipynb has work in it too, but toy.py was graded.")


def test_a_folder_gives_its_worked_answer(toy_lab, tmp_path):
    (tmp_path / "toy.py").write_text(toy.STUB)
    (tmp_path / "scratch.ipynb").write_text("{")
    (tmp_path / "Untitled.ipynb").write_text(dumps(*CELLS))
    assert (
        answers_in(tmp_path, {toy_lab: ["double", "is_even", "wait"]})["01_toy"].name
        == "Untitled.ipynb"
    )
    (tmp_path / "Untitled.ipynb").rename(tmp_path / "01_toy.ipynb").write_text('{"cells": [')
    with pytest.raises(InputError, match="01_toy.ipynb .* cut off"):
        answers_in(tmp_path, {toy_lab: ["double", "is_even", "wait"]})


def test_pytest_grades_a_worked_notebook_and_gets_past_a_damaged_one(lab):
    work_in_notebook(lab)
    other = toy.write_lab(lab.course, "02_other", "other")
    other.notebook_path.write_text('{"cells": [')
    done = toy.run_pytest(lab.course, "labs")
    assert [(each["answer"], each["score"]) for each in done.result["labs"]] == [
        ("01_toy.ipynb", 100),
        ("other.py", 0),
    ]
    assert "Graded 01_toy.ipynb, since toy.py has no work in it." in done.screen
    assert "02_other.ipynb is not a readable notebook" in done.screen


def test_lab_from_takes_a_notebook_under_any_name(lab):
    (lab.course / "mine.json").write_text(dumps(*CELLS))
    done = toy.run_pytest(lab.course, "labs", "--lab-from=mine.json")
    assert (done.code, done.result["score"]) == (0, 100)
    (lab.course / "mine.json").write_text(dumps(*CELLS)[:500])
    done = toy.run_pytest(lab.course, "labs", "--lab-from=mine.json")
    assert (done.code, done.result) == (4, None)
    assert "its JSON is cut off" in done.screen


def test_nbformat_is_not_imported_on_the_way_to_a_grade():
    code = "import sys, pytest_agentlab.session, pytest_agentlab.notebook; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pytest_agentlab.answers.cells" in modules
    assert not {"nbformat", "matplotlib"} & set(modules)
