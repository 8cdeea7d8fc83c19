"""Leaves its findings on the error."""

BREAKS = {"classify_error": []}
REPLACE = {"statuses = {status}": "statuses = error.statuses = {status}"}
