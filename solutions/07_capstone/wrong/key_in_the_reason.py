"""Redacts the log, but not the outcome."""

BREAKS = {"keeps_secrets": 2}
REPLACE = {"Retrying cannot help. {problem}": "Retrying cannot help. {error}"}
