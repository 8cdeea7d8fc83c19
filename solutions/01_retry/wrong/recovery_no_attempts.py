"""Crashes on a session with no attempts."""

BREAKS = {"decide_recovery": 3}
REPLACE = {" if session.attempts else None": ""}
