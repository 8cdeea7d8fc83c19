"""The numbered rules in a task's section of the handout."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode


def numbered_rules(section: str) -> dict[int, str]:
    """Each rule's text, by the number that a reader sees.

    A rule is an item of a numbered list, or a row of a table whose first column is headed `#`.
    Lists inside a rule, and whatever is folded in `<details>`, such as hints, hold no rules.
    """
    rules: dict[int, str] = {}
    open_folds = 0
    for block in SyntaxTreeNode(MarkdownIt().enable("table").parse(section)).children:
        for node in block.walk():
            if node.type in ("html_block", "html_inline"):
                open_folds += len(re.findall(r"<details\b", node.content))
                open_folds -= node.content.count("</details>")
        if open_folds <= 0:
            for number, text in _rules_in(block):
                rules.setdefault(number, text)
    return rules


def _rules_in(block: SyntaxTreeNode) -> Iterator[tuple[int, str]]:
    if block.type == "ordered_list":
        for number, item in enumerate(block.children, int(block.attrs.get("start", 1))):
            yield number, " ".join(_texts(item))
    elif block.type == "table":
        header, *rows = (_texts(node) for node in block.walk() if node.type == "tr")
        for first, *cells in rows:
            if header[0] == "#" and first.isdecimal():
                yield int(first), " | ".join(cells)


def _texts(node: SyntaxTreeNode) -> list[str]:
    return [inner.content.replace("\n", " ") for inner in node.walk() if inner.type == "inline"]
