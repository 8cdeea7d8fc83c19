"""Adds no notice if the newest turn is one."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "    return [task, *kept, text": (
        '    if kept[-1:] == [text_message("user", CONTEXT_LOST)]:\n'
        "        kept = kept[:-1]\n"
        "    return [task, *kept, text"
    ),
}
