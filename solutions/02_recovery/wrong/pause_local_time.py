"""Writes times with no UTC offset."""

BREAKS = "wait_for_resume"
REPLACE = {"datetime.now(UTC)": "datetime.now()"}
