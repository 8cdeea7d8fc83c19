"""Keeps the log clean by keeping it empty."""

BREAKS = {"keeps_secrets": 1}
REPLACE = {"log(problem)": "pass"}
