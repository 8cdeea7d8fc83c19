"""Compares the log's size with the decoded output, in which a bad byte takes three."""

BREAKS = {"run_command": 5}
REPLACE = {
    "len(tail) < size": "len(output.encode()) < size",
}
