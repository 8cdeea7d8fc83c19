"""The examples of docs/test-your-agent.md run, and fail where the page says that they do."""

import os
import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/test-your-agent.md").read_text(encoding="utf-8")
CODE = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S))


@pytest.fixture
def page(monkeypatch):
    """Runs the page's code, after replacing a piece of it, and gives its names."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)

    def load(old="", new=""):
        assert old in CODE
        names = {"__name__": "page"}
        exec(CODE.replace(old, new), names)
        return names

    return load


@pytest.mark.parametrize(
    ("name", "fixtures"),
    [row for row in re.findall(r"def (test_\w+)\((.*)\)", CODE) if row[0] != "test_ask"],
)
def test_an_example_passes(page, request, name, fixtures):
    wanted = [fixture for fixture in fixtures.split(", ") if fixture != "world"]
    page()[name](**{fixture: request.getfixturevalue(fixture) for fixture in wanted})


def test_the_ordinary_wrapper_fails_with_the_text_on_the_page(page):
    with pytest.raises(AssertionError) as caught:
        page()["test_ask"]()
    assert f"```text\n{caught.value}\n```" in PAGE


def test_the_second_flaw_is_found_once_the_first_is_mended(page):
    with pytest.raises(AssertionError, match=r"script\(QuotaExhausted\(\), 'ok'\)"):
        page(' and error.code != "insufficient_quota"')["test_ask_well"]()


def test_a_charge_with_no_key_happens_twice(page):
    with pytest.raises(AssertionError, match="An effect happened twice"):
        page(', idempotency_key="order-7"')["test_charges_once"]()
