"""Keeps the log clean by keeping it empty."""

BREAKS = "keeps_secrets"
REPLACE = {"log(problem)": "pass"}
