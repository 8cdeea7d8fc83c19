"""Takes a negative retry-after-ms for nonsense, and asks retry-after."""

BREAKS = {"parse_retry_after": [2, 5]}
REPLACE = {
    '""))) is not None:': (
        '""))) is not None and (\n        milliseconds >= 0 or not text\n    ):'
    ),
}
