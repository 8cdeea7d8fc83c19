"""Which files some checks need, judged by the modules and file names that their code mentions."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from pytest_agentlab.answers.statements import parse
from pytest_agentlab.basics.encodings import read_text


def needed(
    starts: Iterable[Path], candidates: Iterable[Path], root: Path
) -> tuple[set[Path], set[Path]]:
    """Of the `candidates` under `root`: the modules that `starts` lead to, and the files they name.

    The modules include `starts`.
    """
    parts = {path: path.relative_to(root).parts for path in candidates}
    modules, named, waiting = set[Path](), set[Path](), list(starts)
    while waiting:
        modules.add(path := waiting.pop())
        imported, patterns = _mentions(path)
        for other, names in parts.items():
            words = {name.removesuffix(".py") for name in names} - {"__init__"}
            words -= set(parts.get(path, ())[:-1])  # a relative import leaves these out
            if other.suffix == ".py" and words <= imported and other not in (*modules, *waiting):
                waiting.append(other)
            elif any(fnmatch(name, pattern) for name in names for pattern in patterns):
                named.add(other)
    return modules, named - modules


def _mentions(path: Path) -> tuple[set[str], set[str]]:
    """The words of a file's imports, and the texts in it that may name a file or a folder."""
    imported, texts = set[str](), set[str]()
    for node in _nodes(path):
        if isinstance(node, ast.alias | ast.ImportFrom):
            name = node.name if isinstance(node, ast.alias) else node.module or ""
            imported.update(name.split("."))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value)
        elif isinstance(node, ast.JoinedStr):
            pieces = (each.value if isinstance(each, ast.Constant) else "*" for each in node.values)
            texts.add("".join(map(str, pieces)))
    names = {text.rpartition("/")[2] for text in texts if len(text) < 200 and "\n" not in text}
    return imported, {name for name in names if any(map(str.isalnum, name)) and _is_name(name)}


def _is_name(text: str) -> bool:
    """A pattern counts only if it has an extension, as `case*.json` does."""
    return "[" not in text and (
        "*" not in text or text.rpartition(".")[2].isalnum() and "." in text
    )


def _nodes(path: Path) -> Iterator[ast.AST]:
    with suppress(SyntaxError, ValueError):  # collecting the checks will report it
        yield from ast.walk(parse(read_text(path)))
