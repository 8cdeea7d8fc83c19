"""Gives up when a header advises against a retry."""

BREAKS = {"finishes": 3}
REPLACE = {
    "    if status in range(400": (
        '    headers = getattr(getattr(error, "response", None), "headers", {})\n'
        '    if headers.get("x-should-retry") == "false":\n'
        "        return True\n"
        "    if status in range(400"
    ),
}
