"""Retries a refusal when a header advises it."""

BREAKS = {"never_retries_hopeless": 1}
REPLACE = {
    "    if status in range(400": (
        '    headers = getattr(getattr(error, "response", None), "headers", {})\n'
        '    if headers.get("x-should-retry") == "true":\n'
        "        return False\n"
        "    if status in range(400"
    ),
}
