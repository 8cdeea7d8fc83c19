"""Finds 429 inside a longer number."""

BREAKS = {"choose_recovery": 6}
REPLACE = {
    "status == 429 or": 'status == 429 or "429" in text or',
}
