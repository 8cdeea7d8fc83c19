"""Counts every continuation of the run, not those in a row."""

BREAKS = {"handle_max_tokens": 1}
REPLACE = {
    "        counters.continuations = 0\n": "",
}
