"""Falls back on the task alone, though many turns would fit."""

BREAKS = {"auto_compact": 5}
REPLACE = {
    "[task, *kept,": "[task,",
}
