"""Ends an auth pause after 7,200 s."""

BREAKS = {"wait_for_resume": 5}
REPLACE = {"reset_in = None  # no": "timeout, reset_in = min(timeout, 7200), None  # no"}
