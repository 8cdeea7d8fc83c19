"""Turning bytes into text. What is not UTF-8 is left to chardet, unless the user names it."""

import codecs
import logging
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pytest_agentlab.basics.errors import InputError
from pytest_agentlab.basics.text import printable

VARIABLE = "AGENTLAB_ENCODING"
# What Windows saves in, by region. Korean is left out because short Chinese names pass for it.
IN_FILES = ("cp1252", "gb18030", "big5hkscs", "cp932", "cp1251")
IN_ZIP_NAMES = ("cp437", "gb18030", "big5hkscs", "cp932")
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+(?:[\x80-\xff][\x40-\xff]?[A-Za-z]*+)++")


def encoding_of(data: bytes, candidates: Sequence[str] = IN_FILES) -> tuple[str, bool]:
    """The encoding, and whether it is a guess that the user should be told of."""
    if b"\0" in data:
        candidates, sample = _WIDE, data
    elif is_utf8(data):
        return "utf-8", False  # most files end here, without the time that chardet takes to load
    elif named := os.environ.get(VARIABLE):
        return _known(named), False
    else:
        # Among much English or code, a little Chinese would be taken for Western accents.
        sample = b" ".join(_FOREIGN_WORD.findall(data))
    import chardet

    found = chardet.detect(sample, include_encodings=[*candidates, "utf-8"], compat_names=False)
    encoding = found["encoding"] or "utf-8"
    return encoding, encoding not in _WIDE and b"\0" not in data


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, without a byte order mark and with every line ending in a plain newline."""
    text = data.decode(encoding or encoding_of(data)[0], "replace")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def announced_encoding(data: bytes, what: str, candidates: Sequence[str] = IN_FILES) -> str:
    """The encoding of `data`. If it is a guess, the user is told so, with `what` as its name."""
    encoding, guessed = encoding_of(data, candidates)
    if guessed:
        _announce(what, encoding)
    return encoding


def read_text(path: Path) -> str:
    data = path.read_bytes()
    return decode(data, announced_encoding(data, str(path)))


@cache
def _announce(what: str, encoding: str) -> None:
    advice = f"If its words come out wrong, name the right encoding in {VARIABLE}."
    logging.getLogger(__name__).warning("Read %s as %s. %s", printable(what), encoding, advice)


def _known(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise InputError(
            f"{VARIABLE} is {name!r}, which is no encoding; try gbk or cp949"
        ) from None
