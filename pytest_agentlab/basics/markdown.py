"""The structure of a handout: its headings, paragraphs and fenced code."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate


@dataclass(frozen=True)
class Block:
    kind: str  # "heading", "paragraph", "fence", "bullet_list" and so on
    start: int  # as an index into the whole text
    end: int
    text: str  # of a heading or a fence, without its marks
    level: int  # of a heading: 1 for `#`, 2 for `##`
    nested: bool  # inside a list or a quotation

    @property
    def names(self) -> list[str]:
        """What a heading has in backticks. `Session.wait(seconds)` counts as `wait`."""
        return re.findall(r"`(?:\w+\.)?([^`(]+)[^`]*`", self.text)


@lru_cache(maxsize=32)
def blocks(markdown: str) -> list[Block]:
    from markdown_it import MarkdownIt

    # With HTML on, a heading in the line after `</details>` would count as part of that HTML.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.disable(["inline", "lheading"]).parse(markdown)
    offsets = [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]
    found = []
    for index, token in enumerate(tokens):
        if token.map and token.type != "inline":
            kind = token.type.removesuffix("_open")
            start, end = (min(offsets[line], len(markdown)) for line in token.map)
            text, level = token.content, 0
            if kind == "heading":
                text, level = tokens[index + 1].content, len(token.markup)
            found.append(Block(kind, start, end, text, level, nested=token.level > 0))
    return found


def headings(markdown: str) -> list[Block]:
    return [block for block in blocks(markdown) if block.kind == "heading" and not block.nested]
