"""Merging two sets of changes to the same lines."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise


def merged_lines(old: list[str], new: list[str], own: list[str]) -> list[str] | None:
    """`old` with the changes of both `new` and `own`. None if they touch the same line."""
    changes = sorted({*_changes(old, new), *_changes(old, own)})
    for (start, end, _), (next_start, next_end, _) in pairwise(changes):
        # Lines that are added right beside another change might belong on either side of it.
        adds = start == end or next_start == next_end
        if next_start < end or (next_start == end and adds):
            return None
    result = list(old)
    for start, end, lines in reversed(changes):
        result[start:end] = lines
    return result


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield start, end, tuple(new[first:last])
