"""Finding answers that are unusually alike. It is evidence for a person, and changes no grade.

Code is compared by the shape of its syntax tree, so names, comments and layout play no part.
"""

import ast
import builtins
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from pytest_agentlab.answers.functions import Function
from pytest_agentlab.answers.statements import parse

_RUN = 12  # nodes in one fingerprint
_SAMPLE = 3  # one fingerprint in so many is kept
_LEAST = 25  # fingerprints; shorter answers are alike by chance
_COMMON = 25  # answers; what more of them share is an idiom, and would make the search quadratic
_ALIKE = 0.7


def fingerprints(sources: list[str], stub: str) -> Sequence[int]:
    own = set[int]().union(*map(_runs, sources)) - _given(stub)
    return array("I", sorted(each for each in own if each % _SAMPLE == 0))


def alike(prints: Mapping[str, Sequence[int]]) -> list[tuple[list[str], float]]:
    """Groups of identical answers, then similar pairs, each with the share that is common."""
    same = defaultdict(list)
    for name, own in prints.items():
        if len(own) >= _LEAST:
            same[tuple(own)].append(name)
    groups, holders = list(same.items()), defaultdict(list)
    for place, (each, _) in enumerate(groups):
        for fingerprint in each:
            holders[fingerprint].append(place)
    rare = [places for places in holders.values() if len(places) <= _COMMON]
    sizes = Counter(place for places in rare for place in places)
    shared = Counter(pair for places in rare for pair in combinations(places, 2))
    found = [(names, 1.0) for _, names in groups if len(names) > 1]
    for (first, second), count in shared.items():
        if count >= _LEAST and (share := count / min(sizes[first], sizes[second])) >= _ALIKE:
            found.append(([groups[first][1][0], groups[second][1][0]], min(share, 0.99)))
    return sorted(found, key=lambda each: (-each[1], each[0]))


@lru_cache(maxsize=1)
def _given(stub: str) -> set[int]:
    return _runs(stub)


def _runs(source: str) -> set[int]:
    """Each top-level statement or method stands alone, so that their order plays no part."""
    found = set()
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        body = parse(source).body
        members = [m for node in body if isinstance(node, ast.ClassDef) for m in node.body]
        for node in (each for each in body + members if not isinstance(each, ast.ClassDef)):
            shape = list(_shape(node))
            for start in range(max(len(shape) - _RUN, 0) + 1):
                found.add(
                    zlib.crc32(" ".join(shape[start : start + _RUN]).encode(errors="replace"))
                )
    return found


def _shape(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Constant()):  # a docstring
            return
        case ast.Name(name):
            yield name if hasattr(builtins, name) else "name"
            return
        case ast.Constant(value):
            yield repr(value)[:80]
        case ast.Attribute(_, name):
            yield "." + name
        case _:
            yield type(node).__name__
    children = node.body if isinstance(node, Function) else ast.iter_child_nodes(node)
    for child in children:
        if not isinstance(child, ast.expr_context):
            yield from _shape(child)
