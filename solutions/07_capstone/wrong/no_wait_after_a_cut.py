"""Asks again at once after a reply with no stop reason."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {"max(backoff,": "0 if isinstance(error, ConnectionError) else max(backoff,"}
