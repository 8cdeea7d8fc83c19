"""Counts equal messages only once."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "room -= len(_render([message]))": (
        "room -= 0 if message in messages[index + 1 :] else len(_render([message]))"
    ),
}
