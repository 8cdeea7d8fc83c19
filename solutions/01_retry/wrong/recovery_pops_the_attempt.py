"""Takes the last attempt out of the session to look at it."""

BREAKS = {"decide_recovery": []}
REPLACE = {"session.attempts[-1]": "session.attempts.pop()"}
