"""`agentlab build`: the stub holds no solution, and nobody's work is overwritten."""

import json
from pathlib import Path

import pytest
from authoring_kit import HIDDEN, SOLUTION, agentlab, edit, files_in, write_course

from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.errors import InputError

STUB = '''\
"""A shop."""

import asyncio


def postage(total: int) -> int:
    """Postage is 5, and nothing from a total of 50."""
    # TODO: replace the next line with your code.
    raise NotImplementedError


class Till:
    def __init__(self) -> None:
        self.taken = 0

    async def take(self, amount: int) -> int:
        """Wait a moment, add the amount, and return all that was taken."""
        # TODO: replace the next line with your code.
        raise NotImplementedError
'''
TASK = "def f():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION\n"
TODO = (
    "def f():\n    # TODO: replace the next line with your code.\n    raise NotImplementedError\n"
)


def stub_of(source):
    return Solution.parse(Path("shop.py"), source).stub()


@pytest.fixture
def lab(tmp_path):
    return Lab(write_course(tmp_path) / "labs" / "01_shop")


def test_the_stub_is_the_solution_without_its_marked_parts(lab):
    assert lab.answer_path.read_text() == lab.manifest.stub == STUB
    assert agentlab(lab.course, "build", "--check").exit_code == 0


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ("import re\n\n\n<def h():\n    pass\n\n\n>\nA = 1\n\n\n", "import re\n\nA = 1\n\n\n"),
        ("A = 1\n<B = 2\n>C = 3\n\n\n", "A = 1\nC = 3\n\n\n"),
        ("<import re\n>\n\n", ""),
        ("class A:\n<    x = 1\n>\n\n", "class A:\n    pass\n\n\n"),
        ("class A:\n<    x = 1\n>\n    y = 2\n\n\n", "class A:\n    y = 2\n\n\n"),
        ("<@cache\ndef h():\n    pass\n>\n\n<B = 1\n>\n\n", ""),
    ],
)
def test_a_part_outside_functions_leaves_no_hole(given, left):
    marked = given.replace("<", "# BEGIN SOLUTION\n").replace(">", "# END SOLUTION\n")
    assert stub_of(marked + TASK) == left + TODO


def test_a_marker_may_word_its_todo():
    assert "# TODO: count them.\n" in stub_of(TASK.replace("N SOLUTION", "N SOLUTION: count them."))


def test_an_async_generator_stays_one():
    names = {}
    exec(stub_of("async " + TASK.replace("return", "yield")), names)
    with pytest.raises(NotImplementedError):
        anext(names["f"]()).send(None)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        (["# BEGIN SOLUTION", "return 1"], 2, "is not closed"),
        (["return 1", "# END SOLUTION"], 3, "has no `# BEGIN SOLUTION`"),
        (["# BEGIN SOLUTION", "# BEGIN SOLUTION", "return 1", "# END SOLUTION"], 2, "not closed"),
        (["# BEGIN SOLUTON", "return 1", "# END SOLUTON"], 2, "looks like a solution marker"),
        (["# begin solution", "return 1", "# end solution"], 2, "looks like"),
        (["# START_SOLUTION", "return 1", "# END_SOLUTION"], 2, "looks like"),
        (["# SOLUTION BEGIN", "return 1", "# SOLUTION END"], 2, "looks like"),
        (["# BEGIN\u00a0SOLUTION", "return 1", "# END\u00a0SOLUTION"], 2, "looks like"),
        (["return 1  # SOLUTION"], 2, "looks like"),
        (["x = 1  # BEGIN SOLUTION", "return x  # END SOLUTION"], 2, "a line of its own"),
        (['"""Doc.', "# BEGIN SOLUTION", '"""', "return 1"], 3, "inside a string"),
        (["return [", "# BEGIN SOLUTION", "1,", "# END SOLUTION", "]"], 3, "whole statements"),
        (["# BEGIN SOLUTION", "if 1:", "# END SOLUTION", "    return 1"], 2, "whole statements"),
        (["if 1:", "# BEGIN SOLUTION", "    x = 1", "y = 2", "# END SOLUTION"], 3, "one block"),
        (["# BEGIN SOLUTION", "# END SOLUTION", "return 1"], 2, "whole statements"),
        (["return ("], 2, "never closed"),
    ],
)
def test_a_bad_marker_is_an_error_with_its_line_beside_a_good_one(body, line, cause):
    source = "def g():\n" + "".join(f"    {text}\n" for text in body) + TASK
    with pytest.raises(InputError, match=f"^shop.py, line {line}: ") as raised:
        stub_of(source)
    assert cause in str(raised.value)


def test_prose_about_solutions_is_no_marker():
    assert stub_of("# One solution is to end the loop early.\n" + TASK).endswith(TODO)


def test_a_solution_without_markers_is_not_handed_out(lab):
    before = files_in(lab.course / "labs")
    lab.solution_path.write_text("def postage(total):\n    return 5\n")
    done = agentlab(lab.course, "build", "--force")
    assert done.exit_code == 1
    assert "would give the answer away" in done.output
    assert files_in(lab.course / "labs") == before


def test_check_reports_drift_and_build_mends_it(lab):
    edit(lab.solution_path, "A shop.", "A store.")
    done = agentlab(lab.course, "build", "--check")
    assert done.exit_code == 1
    assert "labs/01_shop/shop.py is out of date" in done.output
    assert lab.answer_path.read_text() == STUB
    assert agentlab(lab.folder, "build").exit_code == 0
    assert lab.answer_path.read_text() == STUB.replace("A shop.", "A store.")


@pytest.mark.parametrize("manifest", ["kept", "deleted", "damaged"])
def test_a_worked_stub_is_overwritten_only_by_force(lab, manifest):
    lab.answer_path.write_text(STUB + "# my work\n")
    edit(lab.solution_path, "A shop.", "A store.")
    if manifest == "deleted":
        (lab.folder / "lab.json").unlink()
    elif manifest == "damaged":
        (lab.folder / "lab.json").write_text("{")
    before = files_in(lab.course / "labs")
    done = agentlab(lab.course, "build")
    assert done.exit_code == 1
    assert "labs/01_shop/shop.py has been worked in" in done.output
    assert files_in(lab.course / "labs") == before
    assert agentlab(lab.course, "build", "--force").exit_code == 0
    assert lab.answer_path.read_text() == STUB.replace("A shop.", "A store.")


def test_a_notebook_follows_its_handout(lab):
    edit(lab.folder / "README.md", "# Shop", "# Corner shop")
    assert (
        "notebooks/01_shop.ipynb is out of date" in agentlab(lab.course, "build", "--check").output
    )
    assert agentlab(lab.course, "build").output == "Wrote notebooks/01_shop.ipynb\n"
    assert "# Corner shop" in lab.notebook_path.read_text()


@pytest.mark.parametrize("name", ["01_shop.ipynb", "00_tour.ipynb"])
@pytest.mark.parametrize("damaged", [False, True])
def test_a_worked_notebook_is_overwritten_only_by_force(lab, name, damaged):
    path = lab.course / "notebooks" / name
    built = path.read_bytes()
    notebook = json.loads(built)
    notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": "mine = 1"})
    worked = json.dumps(notebook)[: -9 if damaged else None]
    path.write_text(worked)
    done = agentlab(lab.course, "build")
    assert (done.exit_code, f"{name} has been worked in" in done.output) == (1, True)
    assert path.read_text() == worked
    agentlab(lab.course, "build", "--force")
    assert path.read_bytes() == built


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_neither_work_nor_drift(lab, encoding):
    for path, text in {lab.solution_path: SOLUTION, lab.answer_path: STUB}.items():
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert agentlab(lab.course, "build", "--check").output == "Everything is up to date.\n"


def test_the_manifest_counts_hidden_points(tmp_path):
    course = write_course(tmp_path, hidden=HIDDEN)
    assert Lab(course / "labs" / "01_shop").manifest.hidden_points == 25


def test_the_reference_code_keeps_all_but_the_markers():
    lines = [line for line in SOLUTION.splitlines(keepends=True) if "SOLUTION" not in line]
    assert Solution.parse(Path("shop.py"), SOLUTION).unmarked() == "".join(lines)
