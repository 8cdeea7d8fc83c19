"""Gives up on a KeyError or TypeError before it reads the text."""

BREAKS = {"classify_error": 4}
REPLACE = {
    "if 402 in statuses or": (
        "if type(error) in (KeyError, TypeError):\n"
        "        return ErrorType.PERMANENT\n"
        "    if 402 in statuses or"
    )
}
