"""Does not count its own instructions against the limit."""

BREAKS = "auto_compact"
REPLACE = {
    "MAX_PROMPT_CHARS - len(opening)": "MAX_PROMPT_CHARS - len(_render([task]))",
}
