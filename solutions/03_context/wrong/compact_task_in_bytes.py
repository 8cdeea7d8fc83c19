"""Measures the task in bytes."""

BREAKS = {"auto_compact": 2}
REPLACE = {
    "len(opening))": "len(opening.encode()))",
}
