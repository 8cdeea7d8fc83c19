"""Always sleeps a whole 30 s."""

BREAKS = {"wait_for_resume": 6}
REPLACE = {"min(POLL_SECONDS, left)": "POLL_SECONDS"}
