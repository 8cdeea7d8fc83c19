"""Drops an assistant's text that would be the first turn after a cut."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "    return messages[start:]": (
        "    first = messages[start : start + 1]\n"
        '    if start and first and first[0]["role"] == "assistant" and "tool_use" not in str'
        "(first):\n"
        "        start += 1\n"
        "    return messages[start:]"
    ),
}
