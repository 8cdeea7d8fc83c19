"""Ignores the doubt that it was called with."""

BREAKS = "run_once"
REPLACE = {
    "sends = 0": "sends, in_doubt = 0, False",
}
