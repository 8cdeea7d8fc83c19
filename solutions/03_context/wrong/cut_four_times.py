"""Continues four times in a row."""

BREAKS = "handle_max_tokens"
REPLACE = {
    "continuations >= BUDGET": "continuations > BUDGET",
}
