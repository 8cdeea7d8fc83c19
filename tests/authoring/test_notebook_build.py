"""The notebook that is generated for a lab."""

import json

import pytest
import toy
from notebook_kit import LABS, code_cells, filled, hand_out, solution_of

from pytest_agentlab.answers.finding import is_worked, parse_answer
from pytest_agentlab.authoring import notebooks
from pytest_agentlab.basics.course import Lab, Manifest
from pytest_agentlab.basics.errors import InputError

STUB = '''\
"""Edit this file."""

import asyncio


def parse(text):
    raise NotImplementedError


# Filled when the file loads.
PARSERS = {"text": parse}


class Breaker:
    def allow(self):
        raise NotImplementedError

    def record(self):
        raise NotImplementedError


class Session:
    @staticmethod
    async def prompt(breaker: Breaker):
        """First line.

        Second line.
        """
        template = """a
    b"""
        raise NotImplementedError


async def agent(parse=parse):
    raise NotImplementedError


if __name__ == "__main__":
    asyncio.run(agent())
'''
HINT = "<details><summary>Hint 1</summary>\n\nThink.\n\n</details>"
HANDOUT = f"""\
# Shapes

See [the demo](demo.py), ![a plot](img/a.png), [lab 2](../02_b/README.md#top), [the web](https://example.org),
[below](#why) and `table[0](x)`.

## Task 1: `Session.prompt`
{HINT}
## Task 2: `parse`
{HINT}
## Task 3: `Breaker`
{HINT}
## Promise: `finishes`
{HINT}
## Promise: `stays-in-budget`
{HINT}
## Why
Because.
"""


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path / "labs" / "01_shapes")
    lab.folder.mkdir(parents=True)
    (lab.folder / "README.md").write_text(HANDOUT)
    (lab.folder / "lab.json").write_text(Manifest("shapes.py", STUB).dumps())
    return lab


def test_each_kind_of_task_gets_a_cell_and_a_check_in_an_order_that_runs(lab):
    cells = code_cells(notebooks.render(lab, STUB))
    given = "# Given code. Run it as it is."
    assert [cell.split("\n")[0] for cell in cells[1:]] == [
        *(given, "class Breaker:", given, "@staticmethod", 'lab.check("prompt")'),
        *("def parse(text):", given, 'lab.check("parse")', 'lab.check("Breaker")'),
        *("async def agent(parse=parse):", 'lab.check("finishes")'),
        *('lab.check("stays-in-budget")', "lab.check()"),
    ]
    names = {"__name__": "__main__"}
    for cell in cells:  # outside IPython, the check cells do nothing
        exec(cell, names)
    assert "a\n    b" in names["Session"].prompt.__code__.co_consts
    assert "\n    Second line.\n" in cells[4]
    assert "# Filled when the file loads." in cells[7]


def test_links_lead_from_the_notebooks_folder_to_the_labs(lab):
    text = "".join(json.loads(notebooks.render(lab, STUB))["cells"][0]["source"])
    for link in (
        "(../labs/01_shapes/demo.py)",
        "(../labs/01_shapes/img/a.png)",
        "(../labs/02_b/README.md#top)",
        "(https://example.org)",
        "(#why)",
        "`table[0](x)`",
    ):
        assert link in text


def test_the_labs_files_become_links_and_the_demos_command_a_cell(lab):
    (lab.folder / "data").mkdir()
    for name in ("data/a.jsonl", "demo.py", "shapes.py"):
        (lab.folder / name).write_text("")
    text = "`a.jsonl`, [`demo.py`](demo.py), `shapes.py`, `b.py`\n```console\n{}\n```\nThen."
    (lab.folder / "README.md").write_text(text.format("python labs/01_shapes/demo.py fast"))
    cells = ["".join(cell["source"]) for cell in json.loads(notebooks.render(lab, STUB))["cells"]]
    assert cells[:3] == [
        "[`a.jsonl`](../labs/01_shapes/data/a.jsonl), [`demo.py`](../labs/01_shapes/demo.py), "
        "`shapes.py`, `b.py`",
        'from pytest_agentlab.notebook import open_lab\n\nopen_lab("01_shapes").demo("fast")',
        "Then.",
    ]


def test_a_picture_of_an_unknown_task_is_refused(lab):
    (lab.folder / "pictures.py").write_text('@picture("prase")\ndef one(lab, clock): ...')
    with pytest.raises(InputError, match="the picture one names no task: prase"):
        notebooks.render(lab, STUB)


@pytest.mark.parametrize("lab", LABS, ids=lambda lab: lab.id)
def test_a_labs_notebook_is_valid_and_whole_and_holds_no_solution(lab):
    import nbformat

    stub = lab.manifest.stub
    text = notebooks.render(lab, stub)
    assert text == notebooks.render(Lab(lab.folder), stub)
    nbformat.validate(json.loads(text))
    assert text.count("<summary>") == lab.handout.count("<summary>")
    secret = {line.strip() for line in solution_of(lab).split("\n")}
    secret -= {line.strip() for line in stub.split("\n")}
    assert not secret & {line.strip() for cell in code_cells(text) for line in cell.split("\n")}
    answer = parse_answer("a.ipynb", text.encode(), lab)
    assert (answer.notes, is_worked(answer, lab)) == ([], False)


def test_any_change_to_a_notebook_keeps_it_from_being_overwritten(tmp_path):
    lab = toy.write_lab(tmp_path)
    assert not notebooks.is_worked(lab.notebook_path)
    hand_out(lab)
    text = lab.notebook_path.read_text()
    run_only = text.replace('"execution_count": null', '"execution_count": 1')
    for saved, worked in [
        (run_only, False),
        (notebooks.render(lab, toy.STUB.replace("is even", "was even")), False),
        (filled(text, toy.STUB, toy.SOLUTION), True),
        (text.replace("lab.check()", "print('mine')"), True),
        (text.replace("## Your score", "## My notes"), True),
        (text[:-30], True),
    ]:
        lab.notebook_path.write_text(saved)
        assert notebooks.is_worked(lab.notebook_path) is worked
