"""Lab 4 finds a text in a prompt however it is escaped, but not once it has been changed."""

import json
import runpy
from pathlib import Path
from textwrap import indent

import pytest

from pytest_agentlab.strategies import texts

WORDING = Path(__file__).parents[2] / "labs/04_qa_loop/qa_checks/wording.py"
Prompt = runpy.run_path(str(WORDING))["Prompt"]


@pytest.mark.parametrize("form", [str, repr, ascii, json.dumps, lambda text: indent(text, "> ")])
def test_any_escaping_holds_the_text(form):
    for text in texts("Use cents", empty=False):
        assert text in Prompt(f"Follow this:\n{form(text)}".strip())


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("one\ntwo", "one two"),
        ("one\ntwo", "one"),
        ("if paid:\n    refund()", "if paid:\nrefund()"),
        ("  padded", "padded"),
        ("a 余额 b", "a  b"),
    ],
)
def test_a_changed_text_is_not_found(text, changed):
    assert text not in Prompt(f"- {changed}")
