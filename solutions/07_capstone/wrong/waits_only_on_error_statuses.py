"""Reads retry-after only on an error status, and so not in the middle of a stream."""

BREAKS = {"waits_as_asked": 2}
REPLACE = {
    "    value = headers.get(": (
        '    if getattr(error, "status_code", 0) == 200:\n'
        "        return 0\n"
        "    value = headers.get("
    ),
}
