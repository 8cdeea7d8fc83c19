"""Gives only the error's text as the reason, though that may be empty."""

BREAKS = {"finishes": 4}
REPLACE = {
    "Retrying cannot help. {problem}": "Failed. {problem}",
    "No retries are left. {problem}": "Failed. {problem}",
}
