"""Does not count its own instructions against the limit."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "MAX_PROMPT_CHARS - len(opening)": "MAX_PROMPT_CHARS - len(_render([task]))",
}
