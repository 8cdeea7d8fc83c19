"""Asks the user before it retries a time-out that changed nothing."""

BREAKS = {"plan_recovery": 6}
REPLACE = {
    '"retry", True, False': '"retry", True, failure.cause == "timeout"',
}
