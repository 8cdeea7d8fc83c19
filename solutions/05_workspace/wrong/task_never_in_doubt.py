"""Believes that a step which no checkpoint records has not happened."""

BREAKS = {"run_task": 3}
REPLACE = {
    "resumed and index == start": "False",
}
