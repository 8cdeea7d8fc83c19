"""Takes the time that an attempt hung for a wait."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {"max(backoff,": "0 if isinstance(error, TimeoutError) else max(backoff,"}
