"""Fitting text to a terminal, in which a Chinese character takes two columns."""

import re
import textwrap
import unicodedata

_WIDE = "\u2e80-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\U00020000-\U0003ffff"
_OPENING, _CLOSING = "（《「『【“‘", "，。、；：！？）》」』】”’"
# A line may end after any wide character, but punctuation stays with the character that it is for.
_CHUNK = rf" +|[{_OPENING}]*(?:[{_WIDE}]|[^ {_WIDE}{_OPENING}]+)[{_CLOSING}]*"


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = [each for each in text if not unicodedata.combining(each)]
    return len(shown) + sum(unicodedata.east_asian_width(each) in "WF" for each in shown)


def ljust(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def rjust(text: str, width: int) -> str:
    return " " * (width - columns(text)) + text


def head(text: str, width: int) -> str:
    """The longest start of `text` that fits."""
    text = text[:width]
    while columns(text) > width:
        text = text[:-1]
    return text


def wrap(line: str, width: int, first: str = "", rest: str = "", *, cut: bool = True) -> list[str]:
    """Fold a line, with an indent for the `first` part and the `rest`. `cut` breaks long words."""
    if columns(line) == len(line):
        indents = textwrap.TextWrapper(width, first, rest, break_on_hyphens=False)
        indents.break_long_words = cut
        return indents.wrap(line)
    lines, indent = [first], first
    for chunk in re.findall(_CHUNK, line):
        if chunk.strip(" ") and lines[-1] != indent and columns(lines[-1] + chunk) > width:
            lines.append(indent := rest)
        lines[-1] += chunk
        while cut and columns(lines[-1].rstrip(" ")) > width:
            start = head(lines[-1], width)
            lines[-1:] = [start, (indent := rest) + lines[-1][len(start) :]]
    return [each.rstrip(" ") for each in lines]


def unfolded(paragraph: str) -> str:
    """As one line. Chinese has no space where a line ended."""
    if not paragraph.isascii():
        paragraph = re.sub(rf"(?<=[{_WIDE}])\n(?=[{_WIDE}])|(?<=[{_CLOSING}])\n", "", paragraph)
    return paragraph.replace("\n", " ")
