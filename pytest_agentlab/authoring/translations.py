"""Keeping a course's catalogues and translated handouts in step with their sources."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polib

from pytest_agentlab.authoring.grader_messages import grader_messages
from pytest_agentlab.authoring.messages import Checks, hidden_checks, public_checks
from pytest_agentlab.basics.course import (
    ENGLISH,
    HANDOUT,
    TRANSLATED_FROM,
    Lab,
    language_of,
    translation_into,
)
from pytest_agentlab.basics.encodings import read_text
from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.files import PACKAGE, write_whole
from pytest_agentlab.basics.language import LOCALE, Catalogue, catalogue_in, read_po, usable_forms
from pytest_agentlab.basics.markdown import headings
from pytest_agentlab.basics.text import count
from pytest_agentlab.reports.pictures import find_pictures


@dataclass(frozen=True)
class Wanted:
    """What one catalogue is to hold."""

    path: Path
    messages: dict[str, str]  # each with its plural, if it has one
    allowed: set[str]  # further text of the source, which a translator may have added by hand
    private: frozenset[str] = frozenset()  # not even to be kept as an obsolete entry

    def problems(self) -> Iterator[str]:
        entries = [each for each in read_po(self.path) if not each.obsolete]
        done = {each.msgid for each in entries if usable_forms(each)}
        if missing := [text for text in self.messages if text not in done]:
            yield f"has {count(len(missing), 'message')} to translate, such as {missing[0][:60]!r}"
        if gone := [each.msgid for each in entries if not self._has(each.msgid)]:
            yield f"has {count(len(gone), 'outdated message')}, such as {gone[0][:60]!r}"

    def update(self, language: str, known: dict[str, list[str]]) -> None:
        """Add the new messages. Those that are gone stay at the end, marked as obsolete."""
        po = read_po(self.path) if self.path.exists() else _empty(language)
        old = {entry.msgid: entry for entry in po if entry.msgid not in self.private}
        po[:] = [old.pop(text, self._new(text, po, known)) for text in self.messages]
        po.extend(entry for entry in old.values() if entry.msgstr or usable_forms(entry))
        for entry in po:
            entry.obsolete = not self._has(entry.msgid)
        if po or self.path.exists():
            write_whole(self.path, str(po))

    def _has(self, text: str) -> bool:
        return text in self.messages or text in self.allowed

    def _new(self, text: str, po: polib.POFile, known: dict[str, list[str]]) -> polib.POEntry:
        if not self.messages[text]:
            return polib.POEntry(msgid=text, msgstr=known.get(text, [""])[0])
        forms = re.search(r"nplurals=(\d)", po.metadata.get("Plural-Forms", ""))
        empty = dict.fromkeys(range(int(forms[1]) if forms else 2), "")
        return polib.POEntry(msgid=text, msgid_plural=self.messages[text], msgstr_plural=empty)


def _empty(language: str) -> polib.POFile:
    po = polib.POFile(wrapwidth=0)
    po.metadata = {"Language": language, "Content-Type": "text/plain; charset=UTF-8"}
    return po


def catalogues(labs: list[Lab], language: str) -> Iterator[Wanted]:
    course, own_words = labs[0].course, {} if language == ENGLISH else grader_messages()
    is_translation = language != language_of(course)
    if course == PACKAGE.parent and catalogue_in(LOCALE, language).exists():
        yield Wanted(catalogue_in(LOCALE, language), own_words, set())
        lacking = {}
    else:
        shipped = Catalogue.read(language).forms
        lacking = {text: plural for text, plural in own_words.items() if text not in shipped}
    shared = Checks(sorted(course.glob("labs/*.py")) if is_translation else [])
    messages = lacking | dict.fromkeys(shared.messages, "")
    yield Wanted(catalogue_in(course / "labs", language), messages, shared.strings | {*own_words})
    for lab in labs if is_translation else ():
        public, hidden = public_checks(lab), hidden_checks(lab)
        private = hidden.text_beyond(public)
        captions = [each.caption for each in find_pictures(lab) if each.caption]
        messages = dict.fromkeys([*public.messages, *captions], "")
        yield Wanted(catalogue_in(lab.folder, language), messages, public.strings, private)
        messages = {text: "" for text in hidden.messages if text in private}
        yield Wanted(catalogue_in(lab.solution_folder, language), messages, hidden.strings)


def update_catalogues(labs: list[Lab], language: str) -> None:
    """A message that has moved, as from a visible check to a hidden one, keeps its translation."""
    known = Catalogue.of(labs, language).forms
    for wanted in list(catalogues(labs, language)):
        wanted.update(language, known)


def behind(labs: list[Lab], language: str) -> Iterator[str]:
    """A line for each way in which a translation is behind. One that was never begun is not."""
    course = labs[0].course

    def shown(path: Path) -> str:
        return path.relative_to(course).as_posix()

    for wanted in catalogues(labs, language):
        for problem in wanted.problems() if wanted.path.exists() else ():
            yield f"{shown(wanted.path)} {problem}"
    for folder in (course, *(lab.folder for lab in labs)):
        if (path := folder / f"README.{language}.md").exists() and not _is_current(path):
            yield (
                f"{shown(path)} is not stamped with today's {HANDOUT}; "
                f"bring it up to date, then run `agentlab stamp {shown(path)}`"
            )
    for lab in labs:
        translation = Lab(lab.folder, language)
        if _tasks(translation) != _tasks(lab):
            yield (
                f"{shown(translation.handout_path)} must have the names in the headings of "
                f"{HANDOUT}, in the same order and with as many hints each"
            )


def stamp(path: Path) -> None:
    """Record that a translation says what the README.md beside it says now."""
    if path.suffix != ".md" or not translation_into(path.name):
        raise InputError(f"{path} is not a translated handout, such as README.zh.md")
    text = re.sub(TRANSLATED_FROM, "", read_text(path)).rstrip("\n")
    write_whole(path, f"{text}\n\n<!-- Translated from {HANDOUT}: {_source_digest(path)} -->\n")


def _is_current(path: Path) -> bool:
    return re.findall(TRANSLATED_FROM, read_text(path)) == [_source_digest(path)]


def _source_digest(translation: Path) -> str:
    """White space does not count, so line ends and the filling of paragraphs may change."""
    words = read_text(translation.with_name(HANDOUT)).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]


def _tasks(lab: Lab) -> list[tuple[str, int]]:
    names = [name for heading in headings(lab.handout) for name in heading.names[:1]]
    return [(name, len(lab.hints(name))) for name in names]
