"""Carrying the changes between two stubs into a learner's code, in a file or in cells.

The learner's text is edited in place, one statement at a time. So whatever the stub has no word
on, such as helpers, comments and their order, stays as it is.
"""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_agentlab.answers.functions import Function, is_empty
from pytest_agentlab.answers.statements import Definition, code_of, origins
from pytest_agentlab.learning.update.lines import merged_lines
from pytest_agentlab.learning.update.units import Span, Unit, units_in


class Unsure(Exception):
    """The new code and the learner's cannot both be kept for certain. The message says where."""


@dataclass(frozen=True)
class Merged:
    cells: list[str]  # the learner's, one for one
    fresh: set[int]  # the new cells that have no counterpart among the learner's
    notes: list[str]


def merge(old: list[str], new: list[str], own: list[str]) -> Merged:
    """`old` and `new` are the code as handed out then and now, and `own` is the learner's."""
    if old == new:
        return Merged(own, set(), [])
    merger = _Merger(own)
    merger.scope(_units(old), _units(new), _units(own), None)
    cells = merger.edited()
    _verify([*old, *merger.reformatted], own, cells)
    return Merged(cells, merger.fresh, merger.notes)


class _Merger:
    def __init__(self, own: list[str]) -> None:
        self._own = own
        self._edits: list[tuple[Span, list[str]]] = []
        self.fresh: set[int] = set()
        self.notes: list[str] = []
        self.reformatted: list[
            str
        ] = []  # given code that differed only in layout, and was replaced

    def edited(self) -> list[str]:
        cells = [source.split("\n") for source in self._own]
        edits = sorted(self._edits, key=lambda edit: (edit[0].start, edit[0].end))
        for span, lines in reversed(edits):
            cells[span.cell][span.start : span.end] = lines
        return ["\n".join(lines) for lines in cells]

    def scope(self, old: list[Unit], new: list[Unit], own: list[Unit], owner: Unit | None) -> None:
        """Merge the statements of the module, or those of the learner's class `owner`."""
        olds, news, owns = _by_key(old), _by_key(new), _by_key(own)
        for key, before in olds.items():
            after, mine = news.get(key, []), owns.get(key, [])
            if [each.whole.text for each in before] == [each.whole.text for each in after]:
                continue
            self._require_readable(key)
            if not after:
                self._remove(before, mine, own, new, owner)
            elif not mine:
                self._require_not_replaced(before, after, own)
            elif len(before) == len(after) == 1:
                for unit in mine:
                    self._unit(before[0], after[0], unit)
            elif len(before) == len(after) == len(mine):
                for three in zip(before, after, mine, strict=True):
                    self._unit(*three)
            else:
                raise Unsure(f"`{key}` has changed, and is defined more than once")
        handed_out = {_dump(each) for each in old}
        written = [each for each in own if _dump(each) not in handed_out]
        # An editor may have removed an import that only the new code uses.
        lacking = _uses(each for each in new if _dump(each) not in handed_out) - _binds(own)
        for unit in new:
            if unit.key in olds:
                if owner is None and unit.key not in owns and unit.statement.binds & lacking:
                    self._add(unit, new, owns, owner)
            elif not self._is_there(unit, owns, written):
                self._add(unit, new, owns, owner)

    def _unit(self, old: Unit, new: Unit, own: Unit) -> None:
        self._words(old.comment, new.comment, own.comment, new.margin, own.margin)
        blocks = all(each.is_block for each in (old, new, own))
        classes = {isinstance(each.node, ast.ClassDef) for each in (old, new, own)}
        if own.code.text == old.code.text or _only_reformatted(old, own):
            self.reformatted += own.code.lines
            self._edits.append((own.code, list(new.code.lines)))
        elif not blocks or len(classes) > 1:
            self._code(old, new, own, "code", _dump(old) == _dump(new))
        elif isinstance(own.node, ast.ClassDef):
            self._code(old, new, own, "head", False)
            self.scope(old.members, new.members, own.members, own)
        else:
            self._function(old, new, own)

    def _function(self, old: Unit, new: Unit, own: Unit) -> None:
        assert isinstance(old.node, Function) and isinstance(new.node, Function)
        assert isinstance(own.node, Function)
        if own.body.text not in (old.body.text, new.body.text):
            gone = (_parameters(old.node) - _parameters(new.node)) & _parameters(own.node)
            if used := sorted(gone & _names_in(own.node.body)):
                raise Unsure(f"`{own.key}` no longer has the parameter `{used[0]}`, which you use")
        self._code(old, new, own, "head", _call_of(old.node) == _call_of(new.node))
        self._words(old.docstring, new.docstring, own.docstring, new.inner_margin, own.inner_margin)
        blank = is_empty(old.node) and is_empty(new.node)
        if not (blank and own.body.text != old.body.text):
            self._code(old, new, own, "body", code_of(old.node) == code_of(new.node))

    def _code(self, old: Unit, new: Unit, own: Unit, part: str, cosmetic: bool) -> None:
        """Merge one part of a statement. A `cosmetic` change gives way to the learner's."""
        before, after, mine = (getattr(each, part) for each in (old, new, own))
        if after.text in (before.text, mine.text):
            return
        lines = merged_lines(*(list(span.lines) for span in (before, after, mine)))
        margins = {each.margin if part == "head" else each.inner_margin for each in (new, own)}
        if lines is not None and len(margins) == 1:
            self._edits.append((mine, lines))
        elif not cosmetic and _dump(own) != _dump(new):
            raise Unsure(f"`{own.key}` has changed in lines that you have changed too")

    def _words(self, old: Span, new: Span, own: Span, margin: str, own_margin: str) -> None:
        """Merge a comment or a docstring. Where both changed a line, the learner's stays."""
        before, after = (_moved(span.lines, margin, own_margin) for span in (old, new))
        mine = [line.rstrip() for line in own.lines]
        if after in (before, mine):
            return
        if (lines := merged_lines(before, after, mine)) is not None:
            self._edits.append((own, lines))
        elif mine:
            self.notes.append(f"kept your wording of {mine[0].strip()[:50]!r}")

    def _remove(
        self,
        old: list[Unit],
        mine: list[Unit],
        own: list[Unit],
        new: list[Unit],
        owner: Unit | None,
    ) -> None:
        """Drop what the stub no longer has, unless the learner has changed it or may use it."""
        texts = [each.code.text for each in old]
        provided = _binds(new)
        for unit in mine:
            names = unit.statement.binds - provided
            mentions = Counter(re.findall(r"\w+", "\n".join(self._own)))
            mentions.subtract(re.findall(r"\w+", "\n".join(unit.code.lines)))
            only_member = owner is not None and len(own) == 1
            if unit.code.text not in texts:
                self.notes.append(f"kept your `{unit.key}`, which the lab no longer hands out")
            elif not any(mentions[name] for name in names) and not only_member:
                self._edits.append((unit.code, []))

    def _require_not_replaced(self, old: list[Unit], new: list[Unit], own: list[Unit]) -> None:
        """Given code that the learner took to a module of their own would miss the change."""
        imported = {name for each in own for name in origins(each.node)}
        if new[0].key in imported and list(map(_behaviour, old)) != list(map(_behaviour, new)):
            raise Unsure(f"`{new[0].key}` has changed, and you import your own in its place")

    def _require_readable(self, key: str) -> None:
        for cell, source in enumerate(self._own):
            defines = re.search(rf"^\s*((async +)?def +|class +)?{re.escape(key)}\b", source, re.M)
            if defines and units_in(cell, source) is None:
                raise Unsure(f"`{key}` has changed, and your code round it has a syntax error")

    def _is_there(self, unit: Unit, owns: dict[str, list[Unit]], written: list[Unit]) -> bool:
        """Whether the learner has this new statement already. Their own names must not clash."""
        if any(_dump(each) == _dump(unit) for each in owns.get(unit.key, [])):
            return True
        self._require_readable(unit.key)
        for other in written:
            for name in sorted(unit.statement.binds & other.statement.binds):
                origin = origins(unit.node).get(name)
                if origin is None or origin != origins(other.node).get(name):
                    raise Unsure(f"the lab now defines `{name}`, and so do you; rename yours")
        return False

    def _add(
        self, unit: Unit, new: list[Unit], owns: dict[str, list[Unit]], owner: Unit | None
    ) -> None:
        """Put a new statement beside the one that it stands beside in the new code."""
        at = new.index(unit)
        above, below = (
            [owns[each.key][0] for each in side if each.cell == unit.cell and each.key in owns]
            for side in (new[:at], new[at + 1 :])
        )
        if owner and owner.inner_margin != unit.margin:
            raise Unsure(f"`{owner.key}` has a new member, and you have indented it differently")
        gap = [""] * (2 if owner is None else 1) if isinstance(unit.node, Definition) else []
        lines = list(unit.whole.lines)
        if above:
            # The learner may have moved something that it needs further down.
            needed = [
                each
                for found in owns.values()
                for each in found[:1]
                if each.statement.binds & unit.statement.needs and each.cell == above[-1].cell
            ]
            last = max([above[-1], *needed], key=lambda each: each.code.end).code
            self._edits.append((Span(last.cell, last.end, last.end, ()), gap + lines))
        elif below:
            first = below[0].whole
            self._edits.append((Span(first.cell, first.start, first.start, ()), lines + gap))
        elif owner:
            raise Unsure(f"`{owner.key}` has a new member, and you have rewritten the class")
        else:
            self.fresh.add(unit.cell)


def _verify(old: list[str], own: list[str], result: list[str]) -> None:
    """The last guard: the code still loads, and no line that the learner wrote is lost."""
    for cell, (before, after) in enumerate(zip(own, result, strict=True)):
        if units_in(cell, before) is not None and units_in(cell, after) is None:
            raise Unsure("the new code and yours do not make valid Python together")
    if early := sorted(_used_too_early(result) - _used_too_early(own)):
        raise Unsure(f"the new code needs `{early[0]}` above the place where you have it")
    if lost := sorted(_lines(own) - _lines(old) - _lines(result)):
        raise Unsure(f"the new code would replace your line `{lost[0]}`")


def _used_too_early(cells: list[str]) -> set[str]:
    """The names that a cell needs before it defines them. Grading puts whole cells in order."""
    found, earlier = set(), set(vars(builtins))
    for cell, source in enumerate(cells):
        units = units_in(cell, source) or []
        own_names = _binds(units)
        for unit in units:
            found |= (unit.statement.needs & own_names) - earlier - unit.statement.binds
            earlier |= unit.statement.binds
    return found


def _only_reformatted(old: Unit, own: Unit) -> bool:
    old_comments, own_comments = (re.findall(r"#.*", "\n".join(u.code.text)) for u in (old, own))
    return _dump(old) == _dump(own) and old.margin == own.margin and old_comments == own_comments


def _binds(units: Iterable[Unit]) -> set[str]:
    return {name for each in units for name in each.statement.binds}


def _uses(units: Iterable[Unit]) -> set[str]:
    return {name for each in units for name in each.statement.uses}


def _units(cells: list[str]) -> list[Unit]:
    return [unit for cell, source in enumerate(cells) for unit in units_in(cell, source) or []]


def _by_key(units: list[Unit]) -> dict[str, list[Unit]]:
    found: dict[str, list[Unit]] = {}
    for unit in units:
        found.setdefault(unit.key, []).append(unit)
    return found


def _lines(cells: list[str]) -> set[str]:
    return {line.strip() for source in cells for line in source.split("\n")} - {""}


def _moved(lines: Iterable[str], margin: str, new_margin: str) -> list[str]:
    moved = (new_margin + x.removeprefix(margin) if x.startswith(margin) else x for x in lines)
    return [line.rstrip() for line in moved]


def _dump(unit: Unit) -> str:
    return ast.dump(unit.node)


def _behaviour(unit: Unit) -> object:
    """Equal for two statements that differ only in comments, or in a function's docstring."""
    node = unit.node
    return (_call_of(node), code_of(node)) if isinstance(node, Function) else _dump(unit)


def _call_of(node: Function) -> str:
    """Its signature and decorators, without annotations."""
    args = node.args
    defaults = [ast.dump(each) for each in (*args.defaults, *args.kw_defaults) if each]
    names = [each.arg for each in ast.walk(args) if isinstance(each, ast.arg)]
    return repr((type(node), names, defaults, [*map(ast.dump, node.decorator_list)]))


def _parameters(node: Function) -> set[str]:
    return {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}


def _names_in(body: list[ast.stmt]) -> set[str]:
    return {each.id for node in body for each in ast.walk(node) if isinstance(each, ast.Name)}
