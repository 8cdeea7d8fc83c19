"""Compares the stored string with the enum's member, and so retries an AUTH failure."""

BREAKS = {"decide_recovery": 2}
REPLACE = {"ErrorType.AUTH.value": "ErrorType.AUTH"}
