"""Writes the raw error into the pause file."""

BREAKS = "wait_for_resume"
REPLACE = {"redact(error)": "error"}
