"""Runs all the stages at once."""

BREAKS = "run_pipeline"
REPLACE = {
    "for stage in stages:": "for stage in [sum(stages, [])]:",
}
