"""Believes that a step which no checkpoint records has not happened."""

BREAKS = "run_task"
REPLACE = {
    "resumed and index == start": "False",
}
