"""Writes the raw error into the pause file."""

BREAKS = {"wait_for_resume": 2}
REPLACE = {"redact(error)": "error"}
