"""Backs off from a 401, which no wait can cure."""

BREAKS = {"choose_recovery": 6}
REPLACE = {
    "status == 429 or": "status in (401, 429) or",
}
