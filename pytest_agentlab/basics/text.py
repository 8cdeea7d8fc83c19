"""Reading text as people really save it, and making their text safe to store and show."""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING = re.compile(rb"\A(?:[^\n]*\n)?[ \t]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16, GBK or Windows-1252, and end every line with a plain newline."""
    text = _decode(data).lstrip("\ufeff").rstrip("\x1a")
    return re.sub(r"\r+\n|\r", "\n", text)


def _decode(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return data.decode(encoding, "replace")
    if data.count(0) > len(data) // 8:  # UTF-16 without its mark
        little = data[1::2].count(0) > data[::2].count(0)
        return data.decode("utf-16-le" if little else "utf-16-be", "replace")
    # UTF-8 goes first: an editor that converts a file leaves its old coding line behind.
    declared = _CODING.match(data)
    for encoding in ["utf-8", declared[1].decode()] if declared else ["utf-8"]:
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    return data.decode("gb18030") if _is_chinese(data) else data.decode("cp1252", "replace")


def _is_chinese(data: bytes) -> bool:
    """Tell GBK from Windows-1252, where an accent and the next letter also make a valid pair.

    Everyday Chinese uses pairs of two high bytes; Western text seldom has two in a row.
    """
    try:
        data.decode("gb18030")
    except UnicodeError:
        return False
    pairs = re.findall(rb"[\x81-\xfe].", data, re.DOTALL)
    return 2 * sum(pair[1] >= 0x80 for pair in pairs) >= len(pairs)


def printable(text: str) -> str:
    """Spell out terminal escapes and other control characters. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def inert(text: str) -> str:
    """Break up what a CI runner would obey in a log: `::error::` on a line, `##[error]` in one."""
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [")


def cut(text: str, limit: int) -> str:
    """Keep both ends of a long text, and say how much is left out."""
    if len(text) <= limit:
        return text
    head = limit * 2 // 3
    return f"{text[:head]} ...({len(text) - limit:,} more characters)... {text[head - limit :]}"
