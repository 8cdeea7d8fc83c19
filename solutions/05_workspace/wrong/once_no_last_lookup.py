"""Gives up after the last send, without looking."""

BREAKS = {"run_once": 3}
REPLACE = {
    "if in_doubt and effect.lookup:": ("if in_doubt and effect.lookup and sends < MAX_SENDS:"),
}
