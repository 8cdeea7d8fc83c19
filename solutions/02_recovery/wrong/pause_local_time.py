"""Writes times with no UTC offset."""

BREAKS = {"wait_for_resume": 2}
REPLACE = {"datetime.now(UTC)": "datetime.now()"}
