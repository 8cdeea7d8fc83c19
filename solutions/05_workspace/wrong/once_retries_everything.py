"""Takes any exception for a lost reply."""

BREAKS = {"run_once": 6}
REPLACE = {
    "except ReplyLost:": "except Exception:",
}
