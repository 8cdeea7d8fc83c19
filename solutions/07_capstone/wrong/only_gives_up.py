"""Keeps every promise but the first by stopping at any failure."""

BREAKS = [
    "finishes",
    "stays_within_budget",
    "waits_as_asked",
    "never_retries_hopeless",
    "each_effect_once",
    "whole_replies_only",
    "keeps_secrets",
    "stops_on_cancel",
]
REPLACE = {"if _is_hopeless(error):": "if True:"}
