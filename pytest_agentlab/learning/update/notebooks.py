"""Updating a worked notebook: new text round the learner's cells, which keep their order."""

import hashlib
import json
import re
from difflib import SequenceMatcher
from typing import Any

from pytest_agentlab.answers.cells import PROSE, STAMP, digest
from pytest_agentlab.answers.notebooks import HANDLE
from pytest_agentlab.learning.update.code import Unsure, merge

Json = dict[str, Any]
_OUR_ID = re.compile(r"cell-\d+")
_TOOL = re.compile(rf"from pytest_agentlab\.notebook import open_lab\n\n.*|{HANDLE}\.\w+\(.*\)")
_LINK = re.compile(r"\]\([^)]*\)|\[|\b(src|href)=\"[^\"]*\"")
_DEFINED = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)


def merge_notebook(old: Json, new: Json, own: Json, old_handout: str) -> tuple[Json, list[str]]:
    """The updated notebook, and notes for the learner. `old` is made from the old lab's files."""
    if own.get("nbformat") != 4:
        raise Unsure("it is in an old format; open it in Jupyter and save it")
    old_code, new_code, own_code = (
        [cell for cell in book["cells"] if _is_lab_code(cell)] for book in (old, new, own)
    )
    merged = merge(*([*map(_source, cells)] for cells in (old_code, new_code, own_code)))
    for cell, source in zip(own_code, merged.cells, strict=True):
        if source != _source(cell):
            cell["source"] = source.splitlines(keepends=True)
    fresh = {new_code[index]["id"] for index in merged.fresh}
    cells = _Layout(old, new, own, old_handout).cells(fresh)
    stamps = {key: new["metadata"][key] for key in (STAMP, PROSE)}
    changes = {"cells": cells, "metadata": own.get("metadata", {}) | stamps}
    return own | changes | {"nbformat_minor": max(5, own.get("nbformat_minor", 0))}, merged.notes


class _Layout:
    def __init__(self, old: Json, new: Json, own: Json, old_handout: str) -> None:
        self._new: list[Json] = new["cells"]
        self._own: list[Json] = own["cells"]
        texts = [_source(c) for c in (*old["cells"], *self._new) if c["cell_type"] == "markdown"]
        self._known = {line for text in (old_handout, *texts) for line in _plain_lines(text)}
        ours = [c for c in self._own if c["cell_type"] != "code" and _has_our_id(c)]
        self._text_untouched = digest(map(_source, ours)) == own.get("metadata", {}).get(PROSE)
        self._dropped_tools = _tools(old["cells"]) - _tools(self._new)

    def cells(self, fresh: set[str]) -> list[Json]:
        """`fresh` has the ids of the new code cells that the learner's notebook lacks."""
        matcher = SequenceMatcher(None, [*map(_key, self._own)], [*map(_key, self._new)], False)
        result: list[Json] = []
        for tag, start, end, first, last in matcher.get_opcodes():
            own, new = self._own[start:end], self._new[first:last]
            if tag == "equal":
                for mine, theirs in zip(own, new, strict=True):
                    result += self._paired(mine, theirs)
                continue
            # The learner's cells from the first outdated text on belong under the new text.
            cut = next((n for n, cell in enumerate(own) if self._is_handout(cell)), len(own))
            result += [kept for cell in own[:cut] for kept in self._kept(cell)]
            result += [cell for cell in new if self._is_wanted(cell, fresh)]
            result += [kept for cell in own[cut:] for kept in self._kept(cell)]
        return _with_unique_ids(result)

    def _paired(self, mine: Json, theirs: Json) -> list[Json]:
        if mine["cell_type"] == "code":
            return [mine | {"id": theirs["id"]}]
        return [theirs, *self._kept(mine)]

    def _is_wanted(self, cell: Json, fresh: set[str]) -> bool:
        if _is_lab_code(cell):
            return cell["id"] in fresh
        return cell["cell_type"] != "code" or _source(cell) not in _tools(self._own)

    def _is_handout(self, cell: Json) -> bool:
        """Whether it is text that was handed out, perhaps with the learner's notes in it."""
        if cell["cell_type"] != "markdown":
            return False
        if self._text_untouched and _has_our_id(cell):
            return True
        lines = _plain_lines(_source(cell))
        return bool(lines) and lines[0] in self._known

    def _kept(self, cell: Json) -> list[Json]:
        """What is the learner's own in a cell of their notebook: all of it, a part, or nothing."""
        if cell["cell_type"] == "code" and _source(cell) in self._dropped_tools:
            return []
        cell_id = "" if _has_our_id(cell) else cell.get("id", "")
        if not self._is_handout(cell):
            return [cell | {"id": cell_id}]
        if self._text_untouched and _has_our_id(cell):
            return []
        paragraphs = re.findall(r"(?:```.*?```|[^\n]|\n(?!\s*\n))+", _source(cell), re.DOTALL)
        notes = [text.strip("\n") for text in paragraphs if set(_plain_lines(text)) - self._known]
        source = "\n\n".join(notes).splitlines(keepends=True)
        return [cell | {"id": cell_id, "source": source}] if notes else []


def _source(cell: Json) -> str:
    return "".join(cell.get("source", "")).replace("\r\n", "\n")


def _is_lab_code(cell: Json) -> bool:
    """False for text, and for the cells that only open the lab, check it or draw."""
    return cell["cell_type"] == "code" and not _TOOL.fullmatch(_source(cell))


def _tools(cells: list[Json]) -> set[str]:
    return {_source(c) for c in cells if c["cell_type"] == "code" and not _is_lab_code(c)}


def _has_our_id(cell: Json) -> bool:
    return bool(_OUR_ID.fullmatch(str(cell.get("id"))))


def _key(cell: Json) -> tuple[str, str]:
    """What tells that a cell of the learner's stands for one of the new notebook."""
    source = _source(cell)
    if not _is_lab_code(cell):
        return cell["cell_type"], source if cell["cell_type"] == "code" else source.split("\n")[0]
    defined = _DEFINED.findall(source)
    if source.startswith("# Given") or not defined:
        return "code", source.split("\n")[0]
    return "code", defined[-1]


def _plain_lines(text: str) -> list[str]:
    """Without the targets of links, which a notebook has in another form than its handout."""
    lines = (_LINK.sub("", line).strip() for line in text.split("\n"))
    return [line for line in lines if line]


def _with_unique_ids(cells: list[Json]) -> list[Json]:
    seen: set[str] = set()
    for number, cell in enumerate(cells):
        if not cell["id"] or cell["id"] in seen:
            facts = json.dumps([number, cell.get("source")])
            cell["id"] = hashlib.sha256(facts.encode()).hexdigest()[:12]
        seen.add(cell["id"])
    return cells
