"""Making people's text safe to store and show."""

import re

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out terminal escapes and other control characters. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def inert(text: str) -> str:
    """Break up what a CI runner would obey in a log: `::error::` on a line, `##[error]` in one."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [")


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def title_of(function: str, docstring: str | None) -> str:
    """A check's title: the first paragraph of its docstring, or else its name in words."""
    first_paragraph = " ".join((docstring or "").split("\n\n")[0].split())
    return first_paragraph or function.removeprefix("test_").replace("_", " ").capitalize()


def cut(text: str, limit: int) -> str:
    """Keep both ends of a long text, and say how much is left out."""
    if len(text) <= limit:
        return text
    head = limit * 2 // 3
    return f"{text[:head]} ...({len(text) - limit:,} more characters)... {text[head - limit :]}"
