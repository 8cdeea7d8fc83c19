"""The package's public names load, and the labs import only names that the docs show."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

import pytest_agentlab
from pytest_agentlab import promises

ROOT = Path(__file__).parents[2]
DOCS = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
CODE_IN_DOCS = "\n".join(re.findall(r"```python\n.*?```|(?<!`)`[^`\n]+`", DOCS, re.S))
DOCUMENTED_NAMES = set(re.findall(r"\w+", CODE_IN_DOCS))
DOCUMENTED_MODULES = {promises.__name__, *re.findall(r"from (pytest_agentlab\S*) import", DOCS)}


def imports(path):
    """Each module of the package that a file imports, with a name that it takes from there."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("pytest_agentlab"):
            yield from ((node.module, alias.name) for alias in node.names if alias.name != "*")
        elif isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
            yield from ((name, None) for name in modules if name.startswith("pytest_agentlab"))


def test_the_labs_import_only_documented_names():
    found = {pair for path in (ROOT / "labs").rglob("*.py") for pair in imports(path)}
    assert ("pytest_agentlab", "expect") in found
    assert {module for module, _ in found} - DOCUMENTED_MODULES == set()
    assert {name for _, name in found if name} - DOCUMENTED_NAMES == set()
    from_the_top = {name for module, name in found if name and module == "pytest_agentlab"}
    assert from_the_top - {"promises", *pytest_agentlab.__all__} == set()


def test_every_public_name_is_documented():
    assert {*pytest_agentlab.__all__, *promises.__all__} - DOCUMENTED_NAMES == set()


def test_every_public_name_loads_as_the_object_that_type_checkers_see():
    source = Path(pytest_agentlab.__file__).read_text()
    for name in pytest_agentlab.__all__:
        module = f"pytest_agentlab.{pytest_agentlab._HOMES[name]}"
        assert f"from {module} import *" in source
        assert getattr(pytest_agentlab, name) is getattr(import_module(module), name)


def test_a_private_name_does_not_load():
    with pytest.raises(AttributeError, match="has no attribute 'Mismatch'"):
        _ = pytest_agentlab.Mismatch
