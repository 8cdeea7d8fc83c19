"""Does not wait when retry-after-ms is negative."""

BREAKS = {"waits_as_asked": 1}
REPLACE = {
    "max(backoff, _asked_wait(error))": (
        "0 if -1 < _asked_wait(error) < -0.001 else max(backoff, _asked_wait(error))"
    ),
}
