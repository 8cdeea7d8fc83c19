"""Finding a text in a prompt whose format is the answer's own, and quoting one in a message."""

import re

from pytest_agentlab import show

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|x([0-9a-fA-F]{2}))")
_BREAK = re.compile(r"(?:\\+r|\r)?(?:\\+n|\n)|<br ?/?>")
_QUOTE = re.compile(r"""["'\\]|&(?:quot|apos|#x27|#39|#34);""")


def _unescaped(text):
    """One form for all the ways to escape quotes, line breaks and non-ASCII text."""
    text = _ESCAPE.sub(lambda found: chr(int(found[found.lastindex], 16)), text)
    # JSON writes an emoji as two escapes, which this joins.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _QUOTE.sub("", re.sub(r"\\+t", "\t", _BREAK.sub("\n", text)))


class Prompt:
    """`text in Prompt(...)` holds however the text is escaped, or its lines are indented.

    With `joined`, a line break may have become a space. White space at the end of a text is not
    looked for, since an answer may strip its whole prompt.
    """

    def __init__(self, raw, *, joined=False):
        self.raw, self.joined, self.plain = raw, joined, None

    def __contains__(self, text):
        if text.rstrip() in self.raw:
            return True
        self.plain = self.plain or _unescaped(self.raw)
        first, *others = filter(None, _unescaped(text).rstrip().split("\n"))
        at = self.plain.find(first)
        while at >= 0 and not self._goes_on(at + len(first), others):
            at = self.plain.find(first, at + 1)
        return at >= 0

    def _goes_on(self, at, lines):
        for line in lines:
            start = self.plain.find(line, at, at + len(line) + 40)
            if start < 0 or not (self.joined or "\n" in self.plain[at:start]):
                return False
            at = start + len(line)
        return True


def brief(value):
    """A repr that fits in a sentence."""
    if isinstance(value, str) and len(value) > 60:
        return f"{value[:20]!r}...{value[-30:]!r} ({len(value):,} characters)"
    if isinstance(value, list | tuple):
        if len(value) > 6:
            ends = ", ".join([*map(brief, value[:2]), "...", brief(value[-1])])
            return f"[{ends}] ({len(value)} items)"
        return f"[{', '.join(map(brief, value))}]"
    return show(value)
