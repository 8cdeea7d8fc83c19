"""Gives up after the last send, without looking."""

BREAKS = "run_once"
REPLACE = {
    "if in_doubt and effect.lookup:": ("if in_doubt and effect.lookup and sends < MAX_SENDS:"),
}
