"""Ignores the doubt that it was called with."""

BREAKS = {"run_once": 2}
REPLACE = {
    "sends = 0": "sends, in_doubt = 0, False",
}
