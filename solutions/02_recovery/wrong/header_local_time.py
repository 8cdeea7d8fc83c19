"""Subtracts the local time from a date in GMT."""

BREAKS = {"parse_retry_after": 4}
REPLACE = {
    "moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()": (
        "(moment.replace(tzinfo=None) - datetime.now()).total_seconds()"
    )
}
