"""Does not count a failure that names a date."""

BREAKS = {"stays_within_budget": 1}
REPLACE = {
    "        retries += 1": "        retries += not free",
    "            log(problem)\n": (
        "            log(problem)\n"
        '            headers = getattr(getattr(error, "response", None), "headers", {})\n'
        '            free = "GMT" in headers.get("retry-after", "")\n'
    ),
    "retries == limits.max_retries": "retries == limits.max_retries and not free",
}
