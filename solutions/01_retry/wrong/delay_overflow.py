"""Raises OverflowError in a long outage."""

BREAKS = "get_retry_delay"
REPLACE = {"except OverflowError:": "except ZeroDivisionError:"}
