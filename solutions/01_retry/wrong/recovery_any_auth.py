"""Escalates for an AUTH failure anywhere in the history."""

BREAKS = {"decide_recovery": 2}
REPLACE = {
    "last_error == ErrorType.AUTH.value": 'any(a["error_type"] == "auth" for a in session.attempts)'
}
