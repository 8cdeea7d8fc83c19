"""A disguised copy is listed, and answers that were written apart are not."""

import ast
import builtins
from pathlib import Path

import pytest

from pytest_agentlab.answers.functions import functions
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.basics.course import find_labs
from pytest_agentlab.term.copies import alike, fingerprints

LABS = find_labs(Path(__file__).parents[2])


def disguised(source):
    """With other names for all local variables, new comments, and a line of its own."""
    tree = ast.parse(source)
    for part in functions(tree.body):
        names = [node for node in ast.walk(part.node) if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - set(dir(builtins))
        for node in (each for each in names if each.id in local):
            node.id = f"my_{node.id[::-1]}"
    return (
        ast.unparse(tree).replace("\ndef ", "\n# I wrote this.\ndef ") + "\nprint('done', [1, 2])"
    )


def written_apart(lab):
    """What each right answer writes itself, without the solution that it is laid over."""
    return {path.stem: path.read_text("utf-8") for path in lab.solution_folder.glob("right/*.py")}


@pytest.mark.parametrize("lab", LABS, ids=lambda lab: lab.id)
def test_only_the_copy_is_listed(lab):
    solution = Solution.read(lab.solution_path)
    sources = {"original": solution.source, "copy": disguised(solution.source), "stub": lab.stub}
    sources |= {"stub too": lab.stub, **written_apart(lab)}
    found = alike({name: fingerprints([text], lab.stub) for name, text in sources.items()})
    assert [set(names) for names, _ in found] == [{"original", "copy"}]


def test_many_identical_answers_are_one_group_and_short_ones_none():
    lab = LABS[0]
    prints = fingerprints([lab.solution_path.read_text("utf-8")], lab.stub)
    short = fingerprints(["def f(n):\n    return 2 * n"], "")
    found = alike({f"s{n}": prints for n in range(40)} | {"a": short, "b": short})
    assert [(len(names), share) for names, share in found] == [(40, 1.0)]
