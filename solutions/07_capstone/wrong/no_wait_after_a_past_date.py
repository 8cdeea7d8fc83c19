"""Takes the server's wait as it is, even when it is over."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {"max(backoff, _asked_wait(error))": "_asked_wait(error) or backoff"}
