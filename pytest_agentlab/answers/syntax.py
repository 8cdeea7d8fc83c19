"""Explaining a syntax error, above all the ones that a learner cannot see."""

import re
import unicodedata

from pytest_agentlab.answers.answer import Answer
from pytest_agentlab.basics.text import cut

_MERGE = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_NAMED = re.compile(r"U\+([0-9A-F]{4,6})")


def explain_syntax(error: SyntaxError, answer: Answer) -> tuple[str, int]:
    """The message for an answer that Python cannot read, and its line."""
    line, cause = error.lineno or 1, cause_of(error)
    if marker := _MERGE.search(answer.source):
        line = answer.source.count("\n", 0, marker.start()) + 1
        cause = "a git merge conflict marker. Keep one version and delete the marker lines."
    elif "\0" in answer.source:
        line = answer.source.count("\n", 0, answer.source.index("\0")) + 1
    return f"Syntax error in {answer.place(line)}: {cause}\n    {cut(answer.code(line), 200)}", line


def explain_module_syntax(error: SyntaxError, name: str, source: str) -> str:
    """The same message for one of an answer's own modules."""
    places = [f"{name}, line {number + 1}" for number in range(source.count("\n") + 2)]
    return explain_syntax(error, Answer(name, source, "", places=places))[0]


def cause_of(error: SyntaxError) -> str:
    """Python's own words, unless a look-alike character is to blame."""
    named = _NAMED.search(error.msg)
    if not named:
        return f"{error.msg.rstrip('.')}."
    character, code = chr(int(named[1], 16)), named[0]
    name = unicodedata.name(character, "control character").lower()
    plain = unicodedata.normalize("NFKC", character)
    if character in "\u00a0\u202f":
        return f"a non-breaking space ({code}), often pasted from a web page. Type a plain space."
    if character in "‘’“”„":
        return f"a smart quote, {character} ({code}). Type a straight quote instead."
    if plain != character and unicodedata.east_asian_width(character) == "F":
        return f"full-width punctuation, {character!r} ({code}). Type {plain!r} instead."
    if character in "。、【】「」《》":
        return f"full-width punctuation, {character!r} ({code}). Type its ASCII form instead."
    return f"a character that Python does not allow, {name} ({code}). Delete or retype it."
