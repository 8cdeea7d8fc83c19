"""Takes any exception for a lost reply."""

BREAKS = "run_once"
REPLACE = {
    "except ReplyLost:": "except Exception:",
}
