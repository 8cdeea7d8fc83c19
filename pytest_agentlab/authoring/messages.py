"""Finding the messages to translate, by reading code and never by running it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from pytest_agentlab.basics.course import Lab
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import is_stray
from pytest_agentlab.basics.language import FIELD
from pytest_agentlab.basics.text import title_of

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from None


def text_of(node: ast.AST) -> str | None:
    """A string as a message. Each value of an f-string becomes a `{field}`."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else None
    if not isinstance(node, ast.JoinedStr):
        return None
    text, names = "", []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            name = _name(part.value).strip("_").lower() or "value"
            names.append(name)
            text += f"{{{name}{names.count(name)}}}" if names.count(name) > 1 else f"{{{name}}}"
        else:
            text += text_of(part) or ""
    return text


def strings(node: ast.AST) -> Iterator[str]:
    """Every string in the code, but no docstring."""
    if (text := text_of(node)) is not None:
        yield text
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


class Checks:
    """Files of checks, with their helpers."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._trees = {path: parsed(path) for path in paths}
        self._defined: dict[str, list[tuple[Path, ast.AST]]] = defaultdict(list)
        for path, tree in self._trees.items():
            for node in tree.body:
                if isinstance(node, ast.Assign):
                    self._defined[_name(node.targets[0])].append((path, node.value))
            for each in ast.walk(tree):
                if isinstance(each, _Function | ast.ClassDef):
                    self._defined[each.name].append((path, each))

    @cached_property
    def messages(self) -> list[str]:
        """The checks' titles, and the hints that can be told from other text."""
        found: list[str] = []
        for path, tree in self._trees.items():
            for node in sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0)):
                if isinstance(node, _Function) and node.name[:4] == path.name[:4] == "test":
                    found.append(title_of(node.name, ast.get_docstring(node)))
                for hint in self._hints_given(node, path):
                    found += self._texts(hint, path, frozenset())
        return [text for text in dict.fromkeys(found) if re.search(r"\w", FIELD.sub("", text))]

    @cached_property
    def strings(self) -> set[str]:
        return {text for tree in self._trees.values() for text in strings(tree)}

    def text_beyond(self, other: "Checks") -> frozenset[str]:
        """The messages and strings that only these checks have."""
        return frozenset({*self.messages, *self.strings} - {*other.messages, *other.strings})

    def _hints_given(self, node: ast.AST, path: Path) -> Iterator[ast.expr]:
        """What is passed or assigned to the name `hint`."""
        if isinstance(node, ast.Call):
            yield from (each.value for each in node.keywords if each.arg == "hint")
            for _home, called in self._definitions(node.func, path):
                passed = zip(_parameters(called), node.args, strict=False)
                yield from (value for name, value in passed if name == "hint")
        elif isinstance(node, ast.Assign):
            names, values = node.targets[0], node.value
            pairs = [(names, values)]
            if isinstance(names, ast.Tuple) and isinstance(values, ast.Tuple):
                pairs = list(zip(names.elts, values.elts, strict=False))
            yield from (value for name, value in pairs if _name(name) == "hint")

    def _texts(self, node: ast.AST, path: Path, seen: frozenset[ast.AST]) -> Iterator[str]:
        """The strings that an expression may stand for. `seen` is the way that led here."""
        if node in seen:
            return
        if (text := text_of(node)) is not None:
            yield text
        parts = [(path, part) for part in _choices(node)] + self._definitions(node, path)
        for home, part in parts:
            yield from self._texts(part, home, seen | {node})

    def _definitions(self, node: ast.AST, path: Path) -> list[tuple[Path, ast.AST]]:
        """What a name in the file `path` may mean. That file's own definition comes first."""
        found = self._defined[_name(node)]
        if isinstance(node, ast.Attribute) and (owner := _name(node.value)) != "self":
            return [each for each in found if each[0].stem == owner]
        return [each for each in found if each[0] == path] or found


def public_checks(lab: Lab) -> Checks:
    return _without_answer(lab, lab.folder.rglob("*.py"))


def hidden_checks(lab: Lab) -> Checks:
    """With their helpers. The audit's answers, in the folders below, hold no messages."""
    paths = lab.solution_folder.rglob("*.py") if lab.hidden_check_files else ()
    return _without_answer(lab, (p for p in paths if p.parent.name not in ("right", "wrong")))


def _without_answer(lab: Lab, paths: Iterable[Path]) -> Checks:
    edited = {lab.answer_name, *lab.module_stubs}
    return Checks(sorted(p for p in paths if p.name not in edited and not is_stray(p)))


def _choices(node: ast.AST) -> list[ast.expr]:
    """The parts of an expression that its value, or a field of its text, may come from."""
    match node:
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.BoolOp() | ast.Dict():
            return node.values
        case ast.JoinedStr():
            return [each.value for each in node.values if isinstance(each, ast.FormattedValue)]
        case ast.FunctionDef():
            returns = (each for each in ast.walk(node) if isinstance(each, ast.Return))
            return [each.value for each in returns if each.value]
        case ast.Subscript():
            return [node.value]
        case ast.Call(func=ast.Attribute(attr="get", value=table)):
            return [table, *node.args[1:]]
        case ast.Call():
            return [node.func]
    return []


def _parameters(node: ast.AST) -> list[str]:
    """Of a function, or of a dataclass."""
    if isinstance(node, ast.ClassDef):
        return [_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
    arguments = node.args.args if isinstance(node, _Function) else []
    return [each.arg for each in arguments if each.arg not in ("self", "cls")]


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))
