"""Finding a person by an id or a name, as different systems spell them."""

import hashlib
import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pytest_agentlab.term.tables import plain

_UNFIT = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)


def loose(name: str) -> str:
    """A name or student number, even after Excel has dropped its leading zeros."""
    return re.sub(r"^['#]?0*(\d+)([.,]0+)?$", r"\1", plain(name))


def words(name: str) -> list[str]:
    """Letters, digits and combining marks. Moodle leaves `amp;` behind where there was an `&`."""
    text = re.sub("&?amp;", "", plain(name))
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


def squeezed(name: str) -> str:
    return loose("".join(words(name)))


def without_id(sender: str, lms_id: str) -> str:
    return sender.removesuffix(f"_{lms_id.partition(':')[2]}") if lms_id else sender


def index(texts: Mapping[int, Iterable[str]]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for line, keys in texts.items():
        for key in {*map(loose, keys)} - {""}:
            found[key].append(line)
    return found


class Directory:
    """The people of a table, each known by their line in it."""

    def __init__(self, names: Mapping[int, str], keys: Mapping[int, list[str]]) -> None:
        """`keys` are student numbers, logins and email addresses."""
        self._by_key = index(
            {n: [*own, *(k.partition("@")[0] for k in own)] for n, own in keys.items()}
        )
        self._by_name = index({line: _spellings(name) for line, name in names.items()})

    def by_key(self, text: str) -> list[int]:
        return self._by_key.get(loose(text), [])

    def by_name(self, text: str) -> list[int]:
        return self._by_name.get(squeezed(text), [])

    def find(self, text: str) -> list[int]:
        """By key or name, or else by a long number in the text, as in `lab_1_20230001_ann`."""
        numbers = re.findall(r"\d{5,}", text)
        inside = sorted({line for number in numbers for line in self.by_key(number)})
        return self.by_key(text) or self.by_name(text) or inside


def _spellings(name: str) -> list[str]:
    """With the family name first or last."""
    parts = words(name)
    return ["".join(parts[start:] + parts[:start]) for start in range(len(parts))]


def folder_name(student: str, taken: set[str]) -> str:
    """A name that every file system takes. It is added to `taken`, which ignores case."""
    storable = os.fsdecode(student.encode(sys.getfilesystemencoding(), "replace"))
    folder = _UNFIT.sub("_", storable)[:60]
    if folder != student or folder.casefold() in taken:
        folder += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    taken.add(folder.casefold())
    return folder
