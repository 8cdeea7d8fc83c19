"""Falls back on the whole context, which is still too long."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "[task, *kept,": "[task, *history,",
}
