"""Finding the messages to translate, by reading code and never by running it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    text = ""
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            name = ["value", *re.findall(r"[A-Za-z]\w*", ast.unparse(part.value))][-1].lower()
            while f"{{{name}}}" in text:
                name += "_"
            text += f"{{{name}}}"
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
        self._values: dict[str, list[ast.expr]] = defaultdict(list)  # of constants and functions
        self._places: dict[str, set[int]] = defaultdict(set)  # of a parameter called `hint`
        for tree in self._trees.values():
            for node in tree.body:
                if isinstance(node, ast.Assign):
                    self._values[_name(node.targets[0])].append(node.value)
            for each in ast.walk(tree):
                self._learn(each)

    @property
    def messages(self) -> list[str]:
        """The checks' titles, and the hints that can be told from other text."""
        found: list[str] = []
        for path, tree in self._trees.items():
            for node in sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0)):
                is_test = isinstance(node, _Function) and node.name.startswith("test")
                if isinstance(node, _Function) and is_test and path.name.startswith("test_"):
                    found.append(title_of(node.name, ast.get_docstring(node)))
                for hint in self._hints_given(node):
                    found += self._texts(hint, frozenset())
        return [text for text in dict.fromkeys(found) if re.search(r"\w", FIELD.sub("", text))]

    @property
    def strings(self) -> set[str]:
        return {text for tree in self._trees.values() for text in strings(tree)}

    def text_beyond(self, other: "Checks") -> frozenset[str]:
        """The messages and strings that only these checks have."""
        return frozenset({*self.messages, *self.strings} - {*other.messages, *other.strings})

    def _learn(self, node: ast.AST) -> None:
        if isinstance(node, _Function):
            returns = (each.value for each in ast.walk(node) if isinstance(each, ast.Return))
            self._values[node.name] += filter(None, returns)
            names = [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
        elif isinstance(node, ast.ClassDef):
            names = [_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
        else:
            return
        if "hint" in names:
            self._places[node.name].add(names.index("hint"))

    def _hints_given(self, node: ast.AST) -> Iterator[ast.expr]:
        """What is passed or assigned to the name `hint`."""
        if isinstance(node, ast.Call):
            yield from (each.value for each in node.keywords if each.arg == "hint")
            places = self._places[_name(node.func)]
            yield from (each for place, each in enumerate(node.args) if place in places)
        elif isinstance(node, ast.Assign):
            names, values = node.targets[0], node.value
            pairs = [(names, values)]
            if isinstance(names, ast.Tuple) and isinstance(values, ast.Tuple):
                pairs = list(zip(names.elts, values.elts, strict=False))
            yield from (value for name, value in pairs if _name(name) == "hint")

    def _texts(self, node: ast.expr, seen: frozenset[str]) -> Iterator[str]:
        """The strings that an expression may stand for. `seen` are the names on the way here."""
        if (text := text_of(node)) is not None:
            yield text
        for part in _choices(node):
            yield from self._texts(part, seen)
        if isinstance(node, ast.Name | ast.Attribute) and (name := _name(node)) not in seen:
            for value in self._values[name]:
                yield from self._texts(value, seen | {name})


def public_checks(lab: Lab) -> Checks:
    return _without_answer(lab, lab.folder.rglob("*.py"))


def hidden_checks(lab: Lab) -> Checks:
    """With their helpers. The audit's answers, in the folders below, hold no messages."""
    paths = lab.solution_folder.rglob("*.py") if lab.hidden_check_files else ()
    return _without_answer(lab, (p for p in paths if p.parent.name not in ("right", "wrong")))


def _without_answer(lab: Lab, paths: Iterable[Path]) -> Checks:
    edited = {lab.answer_name, *lab.module_stubs}
    return Checks(sorted(p for p in paths if p.name not in edited and not is_stray(p)))


def _choices(node: ast.expr) -> list[ast.expr]:
    """The parts of an expression that its value, or a field of its text, may come from."""
    match node:
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.BoolOp() | ast.Dict() | ast.JoinedStr():
            return node.values
        case ast.Subscript() | ast.FormattedValue():
            return [node.value]
        case ast.Call(func=ast.Attribute(attr="get", value=table)):
            return [table, *node.args[1:]]
        case ast.Call():
            return [node.func]
    return []


def _name(node: ast.expr) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
