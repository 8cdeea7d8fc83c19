"""Logs an error as it came."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {"log(problem)": "log(str(error))"}
