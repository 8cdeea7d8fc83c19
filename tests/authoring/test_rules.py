"""Numbered rules, the wrong answers that name them, and what a strict audit changes."""

import re

import pytest
from authoring_kit import agentlab, edit, write, write_course

from pytest_agentlab.authoring.rules import numbered_rules

SOLUTION = """\
def greet(text: str) -> str:
    # BEGIN SOLUTION
    return "Hello, " + text
    # END SOLUTION
"""
CHECKS = """\
import pytest

@pytest.mark.task("greet", points=10)
def test_greet(lab):
    assert lab.greet("a\\nb ") == "Hello, a\\nb "
"""
STRICT = {"solutions/01_hello/audit.toml": "strict = true"}


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("1. One\n   more.\n1. Two\n   1. inner", {1: "One more.", 2: "Two inner"}),
        ("1. One\n\nProse.\n\n2. Two", {1: "One", 2: "Two"}),
        ("| # | If | Then |\n|-|-|-|\n| 1 | a | b |\n| 2 | c | d |", {1: "a | b", 2: "c | d"}),
        ("| Failures | Wait |\n|-|-|\n| 1 | 2 s |", {}),
        ("~~~\n1. code\n~~~\n\n- bullet", {}),
        ("<details><summary>Hint 1</summary>\n\n1. Step\n\n</details>\n\n2. Two", {2: "Two"}),
        ("<details>\n\n1. Step\n\nDone.</details>\n\n2. Two", {2: "Two"}),
    ],
)
def test_rules_are_numbered_as_a_reader_sees_them(section, expected):
    assert numbered_rules(section) == expected


@pytest.fixture
def course(tmp_path):
    write_course(tmp_path, "01_hello", SOLUTION, CHECKS, tasks=["greet"])
    rules = "`greet`\n\n1. Say hello.\n2. Keep the text.\n"
    edit(tmp_path / "labs/01_hello/README.md", "`greet`\n", rules)
    write_wrong(tmp_path, '{"greet": 1}')
    return tmp_path


def write_wrong(course, breaks):
    text = f'"""Says hi."""\nBREAKS = {breaks}\nREPLACE = {{"Hello": "Hi"}}\n'
    write(course, {"solutions/01_hello/wrong/hi.py": text})


def audit(course, *options):
    return agentlab(course, "audit", "--jobs=1", "--seeds=1", *options)


@pytest.mark.slow
def test_new_findings_are_brief_tips_until_the_lab_is_strict(course):
    done = audit(course)
    assert done.exit_code == 0, done.output
    assert "tip  rules          1 of 2 have a wrong answer" in done.output
    assert "tip  additions      3: 2 killed, 0 recorded as equivalent, 1 unexpl" in done.output
    assert "[:10000]" not in done.output
    assert "Tip: No wrong answer names rule 2" in audit(course, "--only=wrong", "-v").output

    write(course, STRICT)
    done = audit(course)
    assert done.exit_code == 1
    assert "No wrong answer names rule 2 of greet:\n    Keep the text." in done.output
    assert "+     text = text[:10000]" in done.output

    record = re.search(r"\[\[mutant\]\].*?why = ", done.output, re.DOTALL)[0]
    write(course, {"solutions/01_hello/equivalent.toml": record + '"Texts are short."'})
    write_wrong(course, '{"greet": [1, 2]}')
    done = audit(course)
    assert (done.exit_code, "tip" in done.output) == (0, False), done.output


def test_an_audit_of_some_wrong_answers_does_not_ask_for_the_others(course):
    write(course, STRICT)
    assert audit(course, "-k", "hi").exit_code == 0


@pytest.mark.parametrize(
    ("breaks", "cause"),
    [
        ('{"greet": 3}', "names rule 3 of greet, but its rules in README.md are: 1, 2"),
        ('{"greet": "1"}', "name the rules by number"),
    ],
)
def test_a_rule_that_does_not_exist_is_a_gap_in_any_lab(course, breaks, cause):
    write_wrong(course, breaks)
    done = audit(course, "--only=wrong")
    assert (done.exit_code, cause in done.output) == (1, True)


@pytest.mark.parametrize("text", ["strikt = true", "strict = 'yes'", "strict"])
def test_a_bad_setting_is_a_gap(course, text):
    write(course, {"solutions/01_hello/audit.toml": text})
    done = audit(course, "--only=right")
    assert (done.exit_code, "audit.toml: " in done.output) == (1, True)
