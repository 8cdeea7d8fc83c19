"""Always sleeps a whole 30 s."""

BREAKS = "wait_for_resume"
REPLACE = {"min(POLL_SECONDS, left)": "POLL_SECONDS"}
