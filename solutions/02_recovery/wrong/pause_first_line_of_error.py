"""Keeps only the error's first line."""

BREAKS = {"wait_for_resume": 2}
REPLACE = {
    "redact(error)": 'redact(error).split("\\n")[0]',
}
