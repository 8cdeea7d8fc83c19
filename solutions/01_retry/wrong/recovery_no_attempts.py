"""Crashes on a session with no attempts."""

BREAKS = "decide_recovery"
REPLACE = {" if session.attempts else None": ""}
