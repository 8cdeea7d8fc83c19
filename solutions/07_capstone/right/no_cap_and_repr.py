"""Doubles its backoff with no cap, and logs the repr of an error."""

REPLACE = {
    "min(2**retries, 30)": "2**retries",
    'f"{type(error).__name__}: {error}"': "repr(error)",
}
