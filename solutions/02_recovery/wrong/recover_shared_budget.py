"""Counts concurrency errors as failed attempts."""

BREAKS = {"execute_recovery": 3}
REPLACE = {"RETRY:\n        again = setbacks.count(False)": "RETRY:\n        again = len(setbacks)"}
