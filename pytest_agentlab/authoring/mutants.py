"""Mutants of a solution's marked parts, and the record of those that are equivalent to it."""

import ast
import json
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pytest_agentlab.answers.statements import first_line
from pytest_agentlab.authoring.additions import Additions
from pytest_agentlab.authoring.operators import Edit, Operators
from pytest_agentlab.authoring.stubs import Part, Solution
from pytest_agentlab.authoring.syntax import Definition, defines, last_line
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError

EQUIVALENT = "equivalent.toml"


class Key(NamedTuple):
    """Names a mutant without a line number, so that a record outlives edits elsewhere."""

    where: str  # the function, method or constant, such as "Session.close"
    old: str  # the line that changes, without its indentation
    new: str
    nth: int = 1  # tells apart the mutants that have the same `where`, `old` and `new`

    def record(self) -> str:
        """The entry for equivalent.toml, with the reason left to fill in."""
        texts = {"in": self.where, "old": self.old, "new": self.new}
        lines = [f"{name} = {_toml(text)}" for name, text in texts.items()]
        nth = [f"nth = {self.nth}"] if self.nth > 1 else []
        return "\n".join(["[[mutant]]", *lines, *nth, 'why = ""'])


@dataclass(frozen=True)
class Mutant:
    key: Key
    line: int
    diff: str
    source: str


def mutants(solution: Solution) -> list[Mutant]:
    """One mutant for each different slip in the marked parts."""
    return _mutants(solution, _slips(solution))


def additions(solution: Solution) -> list[Mutant]:
    """One mutant for each thing that a learner might add to the marked parts."""
    return _mutants(solution, _additions(solution))


def _mutants(solution: Solution, edits: Iterator[tuple[Part, Edit]]) -> list[Mutant]:
    source, found = solution.source, []
    seen: set[tuple[int, str | None]] = set()
    alike: Counter[Key] = Counter()
    for part, edit in edits:
        line = source.count("\n", 0, edit.start) + 1
        top = _statement_at(solution.tree.body, line)
        mutated = source[: edit.start] + edit.text + source[edit.end :]
        # Parsing only the top-level statement that changed is what keeps this quick.
        # An edit that is not Python, or that changes nothing, counts as seen already.
        seen |= {(top.lineno, None), (top.lineno, _shape(source, top, 0))}
        shape = top.lineno, _shape(mutated, top, mutated.count("\n") - source.count("\n"))
        if shape in seen:
            continue
        seen.add(shape)
        start, end = source.rfind("\n", 0, edit.start) + 1, (source + "\n").index("\n", edit.end)
        old = source[start:end]
        new = source[start : edit.start] + edit.text + source[edit.end : end]
        key = Key(_where(part, line), _flat(old), _flat(new))
        alike[key] += 1
        diff = [f"- {text}" for text in old.split("\n")]
        diff += [f"+ {text}" for text in new.split("\n") if text.strip()]
        found.append(Mutant(key._replace(nth=alike[key]), line, "\n".join(diff), mutated))
    return found


def read_equivalents(path: Path) -> set[Key]:
    if not path.exists():
        return set()
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    records = data.pop("mutant", [])
    if data or not isinstance(records, list):
        raise InputError(f"{path}: each record must start with [[mutant]]")
    keys = set()
    for number, record in enumerate(records, 1):
        match record:
            case {"in": str(where), "old": str(old), "new": str() | list() as new, "why": str(why)}:
                if not why.strip():
                    raise InputError(
                        f"{path}: record {number} (in {where}) needs a `why` that says how "
                        "no behaviour stated in the handout differs"
                    )
                for text in [new] if isinstance(new, str) else new:
                    nth = record.get("nth", 1)
                    if not isinstance(text, str) or not isinstance(nth, int):
                        raise InputError(f"{path}: record {number} has a bad `new` or `nth`")
                    keys.add(Key(where, _flat(old), _flat(text), nth))
            case _:
                raise InputError(f"{path}: record {number} needs `in`, `old`, `new` and `why`")
    return keys


def _slips(solution: Solution) -> Iterator[tuple[Part, Edit]]:
    operators = Operators(solution.source, solution.tree)
    for part in solution.parts:
        for statement in part.statements:
            yield from ((part, edit) for edit in sorted(operators.edits(statement)))


def _additions(solution: Solution) -> Iterator[tuple[Part, Edit]]:
    editor = Additions(solution.source, solution.tree)
    for part in solution.parts:
        yield from ((part, edit) for edit in sorted(editor.edits(part)))


def _where(part: Part, line: int) -> str:
    """The name of the function, method or constant that holds this line of the part."""
    statement = _statement_at(part.statements, line)
    names = [node.name for node in part.scope]
    if not part.function:
        names += sorted(defines(statement))[:1]
    if isinstance(statement, ast.ClassDef):
        names += [
            member.name
            for member in statement.body
            if isinstance(member, Definition) and member.lineno <= line <= last_line(member)
        ]
    return ".".join(names)


def _statement_at(statements: list[ast.stmt], line: int) -> ast.stmt:
    return next(statement for statement in statements if last_line(statement) >= line)


def _shape(source: str, top: ast.stmt, growth: int) -> str | None:
    """What the statement in `top`'s place means, whatever its layout; None if it is not Python."""
    text = "\n".join(source.split("\n")[first_line(top) - 1 : last_line(top) + growth])
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            compile(tree, "mutant", "exec", dont_inherit=True)
    except SyntaxError:
        return None
    return ast.dump(tree)


def _flat(text: str) -> str:
    return " ".join(line.strip() for line in text.split("\n")).strip()


def _toml(text: str) -> str:
    plain = "'" not in text and text.isprintable()
    return f"'{text}'" if plain else json.dumps(text, ensure_ascii=False)
