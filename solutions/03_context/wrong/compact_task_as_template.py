"""Formats a text that already holds the task."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "opening + _render(kept)": '(opening + "{turns}").replace("{turns}", _render(kept))',
}
