"""Making, filling in and running notebooks, for the tests."""

import ast
import json
import shutil
from pathlib import Path

from pytest_agentlab.answers.functions import functions
from pytest_agentlab.answers.statements import dedented, split
from pytest_agentlab.authoring import notebooks
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import Lab, find_labs

ROOT = Path(__file__).parents[1]
LABS = [lab for lab in find_labs(ROOT) if lab.manifest]


def dumps(*cells):
    """A notebook of code cells, given as text, and Markdown cells, given as ("markdown", text)."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    made = [
        {"cell_type": kind, "id": "same", "metadata": {}, "source": text.splitlines(True)}
        | ({"outputs": [], "execution_count": None} if kind == "code" else {})
        for kind, text in pairs
    ]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def code_cells(text):
    return ["".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "code"]


def copy_lab(lab, course):
    """The lab as handed out, with its notebook, in another course."""
    copy = Lab(course / "labs" / lab.id)
    shutil.copytree(lab.folder, copy.folder, ignore=shutil.ignore_patterns("__pycache__"))
    copy.answer_path.write_text(lab.manifest.stub, encoding="utf-8")
    hand_out(copy)
    return copy


def hand_out(lab):
    lab.notebook_path.parent.mkdir(exist_ok=True)
    lab.notebook_path.write_text(notebooks.render(lab, lab.manifest.stub), encoding="utf-8")


def solution_of(lab):
    return Solution.read(lab.solution_path).unmarked()


def filled(text, stub, solution):
    """The notebook with each task's cell worked. Helpers go in the first of them."""
    lines, given = solution.split("\n"), split(stub, "")
    whole = {each.name: each.lines for each in split(solution, "") if each.name}
    methods = {p.name: dedented(lines, p.node) for p in functions(ast.parse(solution).body)}
    known = {ast.dump(each.node) for each in given}
    names = {each.name for each in given if each.name}
    helpers = [
        "\n".join(each.lines)
        for each in split(solution, "")
        if ast.dump(each.node) not in known and each.name not in names
    ]
    notebook = json.loads(text)
    in_stub = {part.name for part in functions(ast.parse(stub).body)}
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        is_answer = "raise NotImplementedError" in source and not source.startswith("# Given")
        if cell["cell_type"] != "code" or not is_answer:
            continue
        definition, *link = split(source, "")
        if link:
            owner = link[0].node.targets[0].value.id
            extra = [n for n in methods if n.startswith(f"{owner}.") and n not in in_stub]
            new = [
                "\n".join([*methods[name], f"{name} = {name.partition('.')[2]}"])
                for name in [*extra, f"{owner}.{definition.name}"]
            ]
        else:
            new = ["\n".join(whole[definition.name])]
        cell["source"], helpers = "\n\n\n".join(helpers + new), []
    return json.dumps(notebook)
