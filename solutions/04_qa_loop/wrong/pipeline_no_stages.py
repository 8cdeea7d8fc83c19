"""Runs all the stages at once."""

BREAKS = {"run_pipeline": 3}
REPLACE = {
    "for stage in stages:": "for stage in [sum(stages, [])]:",
}
