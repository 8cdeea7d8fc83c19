"""Falls back on the task alone, though many turns would fit."""

BREAKS = "auto_compact"
REPLACE = {
    "[task, *kept,": "[task,",
}
