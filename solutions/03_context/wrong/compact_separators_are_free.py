"""Trusts a margin to cover what stands between the turns."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "len(_render([message]))": "len(_render([message])) - 2",
    "MAX_PROMPT_CHARS - len(opening)": "MAX_PROMPT_CHARS - 2000 - len(opening)",
    '+ "\\n" for message': '+ "\\n\\n" for message',
}
