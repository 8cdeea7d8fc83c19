"""Does not count a 408."""

BREAKS = {"stays_within_budget": 1}
REPLACE = {
    "        retries += 1": "        retries += not free",
    "            log(problem)\n": (
        '            log(problem)\n            free = getattr(error, "status_code", 0) == 408\n'
    ),
    "retries == limits.max_retries": "retries == limits.max_retries and not free",
}
