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
from pytest_agentlab.authoring.operators import Edit, Operators
from pytest_agentlab.authoring.stubs import Solution
from pytest_agentlab.authoring.syntax import Definition, defines, last_line
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError

EQUIVALENT = "equivalent.toml"


class Key(NamedTuple):
    """Names a mutant without a line number, so that a record outlives edits elsewhere."""

    where: str  # the function, method or constant, such as "Session.close"
    old: str  # the line that changes, without its indentation
    new: str
    nth: int = 1  # among the mutants that share the other three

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
    source, found = solution.source, []
    seen: set[tuple[int, str | None]] = set()
    alike: Counter[Key] = Counter()
    for where, top, edit in _edits(solution):
        mutated = source[: edit.start] + edit.text + source[edit.end :]
        # Parsing only the top-level statement that changed is what keeps this quick.
        seen |= {(top.lineno, None), (top.lineno, _shape(source, top, 0))}
        shape = top.lineno, _shape(mutated, top, mutated.count("\n") - source.count("\n"))
        if shape in seen:
            continue
        seen.add(shape)
        start, end = source.rfind("\n", 0, edit.start) + 1, (source + "\n").index("\n", edit.end)
        old = source[start:end]
        new = source[start : edit.start] + edit.text + source[edit.end : end]
        key = Key(where, _flat(old), _flat(new))
        alike[key] += 1
        diff = [f"- {line}" for line in old.split("\n")]
        diff += [f"+ {line}" for line in new.split("\n") if line.strip()]
        line = source.count("\n", 0, start) + 1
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


def _edits(solution: Solution) -> Iterator[tuple[str, ast.stmt, Edit]]:
    operators = Operators(solution.source, solution.tree)
    for part in solution.parts:
        for statement in part.statements:
            names = [node.name for node in part.scope]
            top = next(s for s in solution.tree.body if last_line(s) >= statement.lineno)
            if not part.function:
                names += sorted(defines(statement))[:1]
            for edit in sorted(operators.edits(statement)):
                line = solution.source.count("\n", 0, edit.start) + 1
                members = statement.body if isinstance(statement, ast.ClassDef) else []
                inner = [
                    member.name
                    for member in members
                    if isinstance(member, Definition) and member.lineno <= line <= last_line(member)
                ]
                yield ".".join(names + inner), top, edit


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
