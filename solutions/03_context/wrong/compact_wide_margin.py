"""Keeps a safety margin of 10,000 characters."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "MAX_PROMPT_CHARS - len(opening)": "70_000 - len(opening)",
}
