"""Does not count the line break after a message, but has a margin that always covers it."""

REPLACE = {
    "len(_render([message]))": "len(_render([message])) - 1",
    "MAX_PROMPT_CHARS - len(opening)": "MAX_PROMPT_CHARS - 2000 - len(opening)",
}
