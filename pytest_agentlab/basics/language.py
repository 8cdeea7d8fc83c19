"""The language that a learner reads, and the catalogues that translate into it.

Grading knows nothing of languages. A result is put into the learner's language only as it is shown:

    with speaking(Catalogue.of([lab], "zh")):
        print(_("Score: {points}").format(points="7/10"), translate(check.hint))
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentlab.basics.course import ENGLISH, Lab, language_of
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE

if TYPE_CHECKING:
    import polib

LOCALE = PACKAGE / "locale"
FIELD = re.compile(r"\{(\w+)\}")
_WORD = r"[A-Za-z]+|\w"  # Chinese puts no space between words


def catalogue_in(folder: Path, language: str) -> Path:
    return folder / f"messages.{language}.po"


def read_po(path: Path) -> "polib.POFile":
    import polib

    try:
        return polib.pofile(read_text(path) + "\n", encoding="utf-8", wrapwidth=0)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def usable_forms(entry: "polib.POEntry") -> list[str]:
    """The translation, in each of its plural forms. Nothing if it is unfinished or does not fit."""
    forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
    fits = all(text and _braces(text) <= _braces(entry.msgid) for text in forms)
    return forms if fits and entry.translated() else []


def _braces(text: str) -> set[str]:
    return set(re.findall(r"\{\w+\}|[{}]", text))


@dataclass(frozen=True)
class Catalogue:
    """Translations as plain data. A message that it lacks is shown as it was written."""

    language: str = ENGLISH
    forms: dict[str, list[str]] = field(default_factory=dict)  # by message
    plural: str = "n != 1"  # which form a number takes, as gettext writes it

    @classmethod
    def read(cls, language: str, folders: Sequence[Path] = ()) -> "Catalogue":
        """The package's catalogue, and those in `folders`. Of two translations the last counts."""
        forms: dict[str, list[str]] = {}
        plurals = []
        for path in (catalogue_in(folder, language) for folder in (LOCALE, *folders)):
            if path.exists():
                po = read_po(path)
                forms |= {entry.msgid: found for entry in po if (found := usable_forms(entry))}
                plurals += re.findall(r"plural=([^;]+)", po.metadata.get("Plural-Forms", ""))
        return cls(language, forms, *plurals[:1])

    @classmethod
    def of(cls, labs: Sequence[Lab], language: str | None = None) -> "Catalogue":
        """All that the labs' results need. The language is their course's, unless one is named."""
        if not labs:
            return cls()
        language = language or language_of(labs[0].course)
        folders = [folder for lab in labs for folder in (lab.folder, lab.solution_folder)]
        found = cls.read(language, [labs[0].folder.parent, *folders])
        for lab in labs:
            if (translation := Lab(lab.folder, language)).handout_path != lab.original.handout_path:
                found.forms[lab.original.title] = [translation.title]
        return found

    @classmethod
    def of_course(cls, course: Path, language: str | None = None) -> "Catalogue":
        """The grader's own words, without those of any lab."""
        return cls.read(language or language_of(course), [course / "labs"])

    def translate(self, text: str) -> str:
        if text in self.forms:
            return self.forms[text][0]
        for message, pieces in self._with_fields:
            if values := _fill_of(pieces, text):
                return self._filled(message, values)
        return text

    def _filled(self, message: str, values: dict[str, str]) -> str:
        """A field may hold a sentence to translate in turn. A single word is taken for a name."""
        values = {k: self.translate(v) if " " in v else v for k, v in values.items()}
        return FIELD.sub(lambda name: values[name[1]], self.forms[message][0])

    @cached_property
    def _with_fields(self) -> list[tuple[str, list[str]]]:
        """Messages with fields, split at them. Those with the most words of their own lead."""
        found = [(text, FIELD.split(text)) for text in self.forms if FIELD.search(text)]
        # A short one, such as "Note: {note}", would fit text that is not ours.
        found = [each for each in found if len(re.findall(_WORD, FIELD.sub("", each[0]))) > 1]
        return sorted(found, key=lambda each: -len(FIELD.sub("", each[0])))


def _fill_of(pieces: list[str], text: str) -> dict[str, str]:
    """What stands in each field if `text` was made from `pieces`: words, field, words and so on."""
    first, last = pieces[0], pieces[-1]
    if not (text.startswith(first) and text[len(first) :].endswith(last)):
        return {}
    rest, values = text[len(first) : len(text) - len(last)], {}
    for name, words in zip(pieces[1:-2:2], pieces[2:-1:2], strict=True):
        if words not in rest:
            return {}
        values[name], rest = rest.split(words, 1) if words else ("", rest)
    return values | {pieces[-2]: rest}


_NONE = Catalogue()
_SPOKEN = ContextVar("language", default=_NONE)


@contextmanager
def speaking(catalogue: Catalogue) -> Iterator[None]:
    token = _SPOKEN.set(catalogue)
    try:
        yield
    finally:
        _SPOKEN.reset(token)


def spoken() -> Catalogue:
    return _SPOKEN.get()


def _(message: str) -> str:
    """Translate a message. Write it out in the call, and fill its `{fields}` with `.format`."""
    return spoken().forms.get(message, [message])[0]


def N_(message: str) -> str:
    """Only mark a message for the catalogue. It is translated later, where it is shown."""
    return message


def ngettext(singular: str, plural: str, number: int) -> str:
    if forms := spoken().forms.get(singular):
        from gettext import c2py

        return forms[min(c2py(spoken().plural)(number), len(forms) - 1)]
    return singular if number == 1 else plural


def translate(text: str) -> str:
    """Translate text whose fields are filled in already, such as a hint in a result."""
    return spoken().translate(text)
