"""Keeps only 8,000 characters of the summary."""

BREAKS = {"auto_compact": 4}
REPLACE = {
    "{summary}": "{summary[:8000]}",
}
