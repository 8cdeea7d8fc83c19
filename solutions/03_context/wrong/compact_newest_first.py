"""Sends the turns in the order in which it picked them."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "summarize(opening + _render(kept))": "summarize(opening + _render(kept[::-1]))",
}
