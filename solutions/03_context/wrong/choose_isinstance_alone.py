"""Knows only Python's own connection errors, and so none of the SDKs'."""

BREAKS = {"choose_recovery": 5}
REPLACE = {
    '"Connection" in classes or "Timeout" in classes': (
        "isinstance(outcome, (ConnectionError, TimeoutError))"
    ),
}
