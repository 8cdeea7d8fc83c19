"""Logs an error only if there is a retry left."""

BREAKS = {"keeps_secrets": 1}
REPLACE = {"log(problem)": "retries < limits.max_retries and log(problem)"}
