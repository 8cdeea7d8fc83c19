"""Logs an error as it came."""

BREAKS = "keeps_secrets"
REPLACE = {"log(problem)": "log(str(error))"}
