"""Sends the last characters that fit, starting in the middle of a turn."""

BREAKS = {"auto_compact": 3}
REPLACE = {
    "summarize(opening + _render(kept))": (
        "summarize(opening + _render(history)[len(opening) - MAX_PROMPT_CHARS :])"
    ),
}
