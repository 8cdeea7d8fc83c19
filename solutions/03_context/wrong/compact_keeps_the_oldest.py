"""Sends the oldest 80,000 characters."""

BREAKS = {"auto_compact": 1}
REPLACE = {
    "summarize(opening + _render(kept))": (
        "summarize((opening + _render(history))[:MAX_PROMPT_CHARS])"
    ),
}
