"""Uses timedelta.seconds, which leaves out the days and the sign."""

BREAKS = {"parse_retry_after": 3}
REPLACE = {
    "moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()": (
        "(moment.replace(tzinfo=UTC) - datetime.now(UTC)).seconds"
    )
}
