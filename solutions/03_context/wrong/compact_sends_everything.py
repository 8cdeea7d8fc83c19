"""Sends the whole context, which is known to be too long."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "summarize(opening + _render(kept))": "summarize(opening + _render(history))",
}
