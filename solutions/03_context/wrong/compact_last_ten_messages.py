"""Sends at most ten messages, however many would fit."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "_newest_turns(history,": "_newest_turns(history[-10:],",
}
