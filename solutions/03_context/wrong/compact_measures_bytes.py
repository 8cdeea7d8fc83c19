"""Measures in bytes, and so sends a third of the Chinese that would fit."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "len(_render([message]))": "len(_render([message]).encode())",
}
