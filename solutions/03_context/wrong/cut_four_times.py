"""Continues four times in a row."""

BREAKS = {"handle_max_tokens": 2}
REPLACE = {
    "continuations >= BUDGET": "continuations > BUDGET",
}
