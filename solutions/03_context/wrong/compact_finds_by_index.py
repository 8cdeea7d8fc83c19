"""Finds its place with index(), which gives the first of equal messages."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "start = index": "start = messages.index(message)",
}
